# SPDX-License-Identifier: GPL-2.0-or-later
# The targets are in mk/, one file a job. tests/README.md lists them.

VERSION := 0.2.0
BUILD ?= build
PYTHON ?= /usr/bin/python3

.DEFAULT_GOAL := all
.DELETE_ON_ERROR:
.PHONY: FORCE
MAKEFLAGS += --no-print-directory

# V=1 shows commands. Otherwise $(call step,TOOL,FILE) prints a short line, unless QUIET or -s is on.
make_flag = $(findstring $(1),$(filter-out -%,$(firstword $(MAKEFLAGS))))
QUIET := $(call make_flag,s)
Q := $(if $(filter 1,$(V)),,@)
step = $(if $(Q),@$(if $(QUIET),,printf '  %-6s%s\n' $(1) $(2); ))

include $(patsubst %,mk/%.mk,build install test lint package bench)

# PACKAGES_goal names the groups of scripts/packages.list that a goal needs. Installing them as the
# recipe of an included file comes before every other recipe, and has make look for Slurm's headers
# again afterwards.
PACKAGE_GROUPS := $(sort $(foreach goal,$(MAKECMDGOALS),$(PACKAGES_$(goal))))
DRY_RUN := $(call make_flag,n)
PACKAGES := SLURM_PREFIX='$(SLURM_PREFIX)' scripts/packages

ifneq ($(and $(PACKAGE_GROUPS),$(if $(MAKE_RESTARTS)$(DRY_RUN),,first)),)
ifneq ($(shell $(PACKAGES) missing $(PACKAGE_GROUPS) 2>&1),)
include $(BUILD)/packages.mk
$(BUILD)/packages.mk: FORCE
	@$(PACKAGES) install $(PACKAGE_GROUPS)
	@mkdir -p $(@D) && touch $@
endif
endif
