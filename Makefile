# SPDX-License-Identifier: GPL-2.0-or-later
# Each file in mk/ adds the targets of one concern.

VERSION := 0.1.0
BUILD ?= build

.DEFAULT_GOAL := all
.DELETE_ON_ERROR:

include mk/build.mk
include $(filter-out mk/build.mk,$(sort $(wildcard mk/*.mk)))
