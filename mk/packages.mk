# SPDX-License-Identifier: GPL-2.0-or-later
# Installs what the goals on the command line need. Doing so as the recipe of an included file
# puts it before every other recipe, and has make look for Slurm's headers again afterwards.

PACKAGE_GROUPS := $(sort $(foreach goal,$(MAKECMDGOALS),$(PACKAGES_$(goal))))
DRY_RUN := $(findstring n,$(filter-out -%,$(firstword $(MAKEFLAGS))))
PACKAGES := SLURM_PREFIX='$(SLURM_PREFIX)' scripts/packages

ifneq ($(and $(PACKAGE_GROUPS),$(if $(MAKE_RESTARTS)$(DRY_RUN),,first)),)
ifneq ($(shell $(PACKAGES) missing $(PACKAGE_GROUPS) 2>&1),)
include $(BUILD)/packages.mk
$(BUILD)/packages.mk: FORCE
	@$(PACKAGES) install $(PACKAGE_GROUPS)
	@mkdir -p $(@D) && touch $@
endif
endif
