# SPDX-License-Identifier: GPL-2.0-or-later
# Installing and removing. Nothing here writes beside slurm.conf: the policy there is the site's.

PREFIX ?= /usr/local
BINDIR ?= $(PREFIX)/bin
DATADIR ?= $(PREFIX)/share
EXAMPLES_DIR = $(DATADIR)/resplan/examples
EXAMPLE_POLICIES := etc/resplan.yaml $(wildcard etc/examples/*.yaml)
COMPLETIONS_DIR = $(DATADIR)/bash-completion/completions
INSTALL ?= install

# A shell expression: the folder that the user named, or else Slurm's own.
plugin_dir = $(if $(PLUGIN_DIR),'$(PLUGIN_DIR)',$$(scripts/slurm-plugin-dir))

.PHONY: install install-cli install-plugin uninstall uninstall-cli uninstall-plugin
install: install-cli $(if $(SLURM_HEADERS_SUM),install-plugin)
	$(if $(SLURM_HEADERS_SUM),,$(info $(NO_PLUGIN)))

install-cli: $(BUILD)/resplan
	$(INSTALL) -D -m 755 -t '$(DESTDIR)$(BINDIR)' $<
	$(INSTALL) -D -m 644 -t '$(DESTDIR)$(EXAMPLES_DIR)' $(EXAMPLE_POLICIES)
	$(INSTALL) -D -m 644 -t '$(DESTDIR)$(COMPLETIONS_DIR)' etc/bash-completion/resplan

# install(1) makes a new file, so a running slurmctld keeps the plugin that it has mapped.
install-plugin: $(BUILD)/job_submit_resplan.so
	@dir=$(plugin_dir) && $(INSTALL) -v -D -m 644 -t '$(DESTDIR)'"$$dir" $<
	@echo 'To switch the plugin on, see docs/install.md.'

uninstall: uninstall-cli uninstall-plugin

uninstall-cli:
	rm -f '$(DESTDIR)$(BINDIR)/resplan' '$(DESTDIR)$(COMPLETIONS_DIR)/resplan'
	rm -f $(foreach name,$(notdir $(EXAMPLE_POLICIES)),'$(DESTDIR)$(EXAMPLES_DIR)/$(name)')
	@rmdir '$(DESTDIR)$(EXAMPLES_DIR)' '$(DESTDIR)$(DATADIR)/resplan' 2>/dev/null || true

# A host without Slurm has no plugin to remove.
uninstall-plugin:
	@if dir=$(plugin_dir); then rm -fv '$(DESTDIR)'"$$dir/job_submit_resplan.so"; fi
