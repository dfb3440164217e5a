# SPDX-License-Identifier: GPL-2.0-or-later
# Each file in mk/ adds the targets of one concern. It may add prerequisites to all, test, lint,
# install and uninstall, and set PACKAGES_goal to the groups of scripts/packages.list that a goal
# of its own needs.

VERSION := 0.1.0
BUILD ?= build
PYTHON ?= /usr/bin/python3

.DEFAULT_GOAL := all
.DELETE_ON_ERROR:
.PHONY: FORCE
MAKEFLAGS += --no-print-directory

FIRST := mk/slurm.mk mk/build.mk mk/install.mk
LAST := mk/packages.mk
include $(FIRST) $(filter-out $(FIRST) $(LAST),$(sort $(wildcard mk/*.mk))) $(LAST)
