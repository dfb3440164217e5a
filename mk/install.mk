# SPDX-License-Identifier: GPL-2.0-or-later
# Installing and removing. Nothing here writes beside slurm.conf: the policy there is the site's.

PREFIX ?= /usr/local
BINDIR ?= $(PREFIX)/bin
DATADIR ?= $(PREFIX)/share
MANDIR ?= $(DATADIR)/man
EXAMPLES_DIR = $(DATADIR)/resplan/examples
EXAMPLE_POLICIES := etc/resplan.yaml $(wildcard etc/examples/*.yaml)
COMPLETIONS_DIR = $(DATADIR)/bash-completion/completions
INSTALL ?= install

# A shell expression: the folder that the user named, or else Slurm's own.
plugin_dir = $(if $(PLUGIN_DIR),'$(PLUGIN_DIR)',$$(scripts/slurm-plugin-dir))

.PHONY: install install-cli install-plugin uninstall uninstall-cli uninstall-plugin
install: install-cli $(if $(SLURM_HEADERS_SUM),install-plugin)
	$(if $(SLURM_HEADERS_SUM),,$(info $(NO_PLUGIN)))

install-cli: $(BUILD)/resplan install-cli-man
	$(Q)$(INSTALL) -D -m 755 -t '$(DESTDIR)$(BINDIR)' $<
	$(Q)$(INSTALL) -D -m 644 -t '$(DESTDIR)$(EXAMPLES_DIR)' $(EXAMPLE_POLICIES)
	$(Q)$(INSTALL) -D -m 644 -t '$(DESTDIR)$(COMPLETIONS_DIR)' etc/bash-completion/resplan
	@echo 'Installed $(DESTDIR)$(BINDIR)/resplan.'

# install(1) makes a new file, so a running slurmctld keeps the plugin that it has mapped.
install-plugin: $(BUILD)/job_submit_resplan.so install-plugin-man
	@dir=$(plugin_dir) && $(INSTALL) -v -D -m 644 -t '$(DESTDIR)'"$$dir" $<
	@echo 'To switch the plugin on, see docs/rollout.md.'

uninstall: uninstall-cli uninstall-plugin

uninstall-cli: uninstall-cli-man
	$(Q)rm -f '$(DESTDIR)$(BINDIR)/resplan' '$(DESTDIR)$(COMPLETIONS_DIR)/resplan'
	$(Q)rm -f $(foreach name,$(notdir $(EXAMPLE_POLICIES)),'$(DESTDIR)$(EXAMPLES_DIR)/$(name)')
	@rmdir '$(DESTDIR)$(EXAMPLES_DIR)' '$(DESTDIR)$(DATADIR)/resplan' 2>/dev/null || true

# A host without Slurm has no plugin to remove.
uninstall-plugin: uninstall-plugin-man
	@if dir=$(plugin_dir); then rm -fv '$(DESTDIR)'"$$dir/job_submit_resplan.so"; fi

.PHONY: install-cli-man install-plugin-man uninstall-cli-man uninstall-plugin-man
install-cli-man uninstall-cli-man: PAGES := $(CLI_PAGES)
install-plugin-man uninstall-plugin-man: PAGES := $(PLUGIN_PAGES)
install-cli-man: $(call built_pages,$(CLI_PAGES))
install-plugin-man: $(call built_pages,$(PLUGIN_PAGES))

install-cli-man install-plugin-man:
	$(Q)for page in $(if $^,$(PAGES)); do \
		$(INSTALL) -D -m 644 $(BUILD)/man/$${page#*/} '$(DESTDIR)$(MANDIR)'/$$page || exit; \
	done

uninstall-cli-man uninstall-plugin-man:
	$(Q)rm -f $(foreach page,$(PAGES),'$(DESTDIR)$(MANDIR)/$(page)')

# OnDemand looks only here, whatever PREFIX is.
OOD_ROOT ?= /var/www/ood
OOD_APP_DIR = $(OOD_ROOT)/apps/sys/resplan
OOD_MODULES = src/ondemand/resplan/public/resplan
OOD_MODULE_DIR = $(OOD_ROOT)/public/resplan
OOD_EXAMPLE_DIR = $(DATADIR)/resplan/ondemand-example

files_under = $(patsubst $(1)/%,%,$(shell find $(1) -type f))
OOD_APP_FILES = $(call files_under,src/ondemand/resplan)
OOD_MODULE_FILES = $(call files_under,$(OOD_MODULES))
OOD_EXAMPLE_FILES = $(call files_under,src/ondemand/example)

# Arguments: the folder, its files, and where they go. A program stays one.
install_tree = for file in $(2); do \
		if [ -x $(1)/$$file ]; then mode=755; else mode=644; fi; \
		$(INSTALL) -D -m $$mode $(1)/$$file '$(DESTDIR)$(3)'/$$file || exit; \
	done
# Arguments: the files, and their folder. What a site has added stays.
remove_tree = for file in $(1); do rm -f '$(DESTDIR)$(2)'/$$file; done; \
	[ ! -d '$(DESTDIR)$(2)' ] || find '$(DESTDIR)$(2)' -type d -empty -delete

.PHONY: install-ondemand install-ondemand-files uninstall-ondemand
install-ondemand: install-cli install-ondemand-files

# What the package holds: none of it is compiled.
install-ondemand-files:
	@$(call install_tree,src/ondemand/resplan,$(OOD_APP_FILES),$(OOD_APP_DIR))
	@$(call install_tree,src/ondemand/example,$(OOD_EXAMPLE_FILES),$(OOD_EXAMPLE_DIR))
	@sed -i 's|/var/www/ood/|$(OOD_ROOT)/|' '$(DESTDIR)$(OOD_EXAMPLE_DIR)/submit.yml.erb'
	@$(INSTALL) -d '$(DESTDIR)$(OOD_APP_DIR)/bin'
	@ln -sfn '$(BINDIR)/resplan' '$(DESTDIR)$(OOD_APP_DIR)/bin/resplan'
	@$(call install_tree,$(OOD_MODULES),$(OOD_MODULE_FILES),$(OOD_MODULE_DIR))
	@$(INSTALL) -D -m 644 -t '$(DESTDIR)$(OOD_ROOT)/public' src/ondemand/resplan/public/resplan.js
	@echo 'Installed $(OOD_APP_DIR), $(OOD_ROOT)/public/resplan.js'
	@echo 'and $(OOD_EXAMPLE_DIR). To switch them on, see docs/ondemand.md.'

# The command stays, since it may be in use without OnDemand.
uninstall-ondemand:
	@$(call remove_tree,$(OOD_APP_FILES) bin/resplan,$(OOD_APP_DIR))
	@$(call remove_tree,$(OOD_EXAMPLE_FILES),$(OOD_EXAMPLE_DIR))
	@$(call remove_tree,$(OOD_MODULE_FILES),$(OOD_MODULE_DIR))
	$(Q)rm -f '$(DESTDIR)$(OOD_ROOT)/public/resplan.js'
	@rmdir '$(DESTDIR)$(DATADIR)/resplan' 2>/dev/null || true
