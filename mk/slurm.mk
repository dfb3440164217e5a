# SPDX-License-Identifier: GPL-2.0-or-later
# Finding Slurm. SLURM_PREFIX is the --prefix it was configured with, if the compiler needs telling.

export SLURM_PREFIX
SLURM_CPPFLAGS := $(if $(SLURM_PREFIX),-isystem $(SLURM_PREFIX)/include)

# By its full path, so that a mistyped prefix does not fall back on another Slurm's headers.
SLURM_HEADER := $(if $(SLURM_PREFIX),$(SLURM_PREFIX)/include/)slurm/slurm.h
SLURM_HEADERS_SUM := $(shell text=$$($(CC) $(SLURM_CPPFLAGS) $(CPPFLAGS) -E -P -dD \
	-include $(SLURM_HEADER) -x c /dev/null 2>/dev/null) && printf %s "$$text" | cksum)

define NO_PLUGIN
The plugin is not built: the compiler cannot read $(SLURM_HEADER).
Install libslurm-dev (Debian) or slurm-devel (RPM), or set SLURM_PREFIX to
the folder that holds Slurm's include/. The resplan command needs neither.
endef

# A package's files keep the times they were built at, so an upgrade shows only in their content.
$(BUILD)/slurm-headers.sum: FORCE
	$(if $(SLURM_HEADERS_SUM),,$(error $(NO_PLUGIN)))
	@mkdir -p $(@D)
	@echo '$(SLURM_HEADERS_SUM)' | cmp -s - $@ || echo '$(SLURM_HEADERS_SUM)' >$@
