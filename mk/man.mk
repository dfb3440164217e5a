# SPDX-License-Identifier: GPL-2.0-or-later
# The manual pages, which are built and installed where there is scdoc.

MANDIR ?= $(DATADIR)/man
SCDOC ?= scdoc
HAVE_SCDOC := $(shell command -v $(SCDOC))
CLI_PAGES := man1/resplan.1 man5/resplan.yaml.5
PLUGIN_PAGES := man8/job_submit_resplan.8

built_pages = $(if $(HAVE_SCDOC),$(addprefix $(BUILD)/man/,$(notdir $(1))))

.PHONY: man install-cli-man install-plugin-man uninstall-cli-man uninstall-plugin-man
all: man
install-cli: install-cli-man
install-plugin: install-plugin-man
uninstall-cli: uninstall-cli-man
uninstall-plugin: uninstall-plugin-man

man: $(call built_pages,$(CLI_PAGES) $(PLUGIN_PAGES))
	$(if $(HAVE_SCDOC),,$(info The manual pages are not built: install scdoc to get them.))

$(BUILD)/man/%: man/%.scd
	@mkdir -p $(@D)
	$(SCDOC) <$< >$@

install-cli-man uninstall-cli-man: PAGES := $(CLI_PAGES)
install-plugin-man uninstall-plugin-man: PAGES := $(PLUGIN_PAGES)
install-cli-man: $(call built_pages,$(CLI_PAGES))
install-plugin-man: $(call built_pages,$(PLUGIN_PAGES))

install-cli-man install-plugin-man:
	for page in $(if $^,$(PAGES)); do \
		$(INSTALL) -D -m 644 $(BUILD)/man/$${page#*/} '$(DESTDIR)$(MANDIR)'/$$page || exit; \
	done

uninstall-cli-man uninstall-plugin-man:
	rm -f $(foreach page,$(PAGES),'$(DESTDIR)$(MANDIR)/$(page)')
