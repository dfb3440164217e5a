# SPDX-License-Identifier: GPL-2.0-or-later
# The Open OnDemand helper. See docs/ondemand.md.

# OnDemand looks only here, whatever PREFIX is.
OOD_ROOT ?= /var/www/ood
OOD_APP_DIR = $(OOD_ROOT)/apps/sys/resplan
OOD_EXAMPLE_DIR = $(DATADIR)/resplan/ondemand-example
PORT ?= 8642
POLICY ?= etc/resplan.yaml
# Debian has it only under the name of its Ruby.
RBS ?= $(firstword $(shell command -v rbs) $(wildcard /usr/bin/rbs[0-9]*) rbs)

files_under = $(patsubst $(1)/%,%,$(shell find $(1) -type f))
OOD_APP_FILES = $(call files_under,src/ondemand/resplan)
OOD_EXAMPLE_FILES = $(call files_under,src/ondemand/example)

# Arguments: the folder, its files, and where they go. A program stays one.
install_tree = for file in $(2); do \
		if [ -x $(1)/$$file ]; then mode=755; else mode=644; fi; \
		$(INSTALL) -D -m $$mode $(1)/$$file '$(DESTDIR)$(3)'/$$file || exit; \
	done
# Arguments: the files, and their folder. What a site has added stays.
remove_tree = for file in $(1); do rm -f '$(DESTDIR)$(2)'/$$file; done; \
	[ ! -d '$(DESTDIR)$(2)' ] || find '$(DESTDIR)$(2)' -type d -empty -delete

PACKAGES_try-ondemand += build ondemand
PACKAGES_test-ondemand += build cluster live ondemand browser
PACKAGES_test += ondemand browser
PACKAGES_bench-ondemand += build cluster ondemand
PACKAGES_bench += ondemand
PACKAGES_lint-ondemand += lint-ondemand
PACKAGES_lint += lint-ondemand

.PHONY: install-ondemand uninstall-ondemand try-ondemand test-ondemand bench-ondemand lint-ondemand
install-ondemand: install-cli
	@$(call install_tree,src/ondemand/resplan,$(OOD_APP_FILES),$(OOD_APP_DIR))
	@$(call install_tree,src/ondemand/example,$(OOD_EXAMPLE_FILES),$(OOD_EXAMPLE_DIR))
	@$(INSTALL) -d '$(DESTDIR)$(OOD_APP_DIR)/bin'
	@ln -sfn '$(BINDIR)/resplan' '$(DESTDIR)$(OOD_APP_DIR)/bin/resplan'
	@$(INSTALL) -D -m 644 -t '$(DESTDIR)$(OOD_ROOT)/public' src/ondemand/resplan/public/resplan.js
	@echo 'Installed $(OOD_APP_DIR), $(OOD_ROOT)/public/resplan.js'
	@echo 'and $(OOD_EXAMPLE_DIR). To switch them on, see docs/ondemand.md.'

# The command stays, since it may be in use without OnDemand.
uninstall-ondemand:
	@$(call remove_tree,$(OOD_APP_FILES) bin/resplan,$(OOD_APP_DIR))
	@$(call remove_tree,$(OOD_EXAMPLE_FILES),$(OOD_EXAMPLE_DIR))
	rm -f '$(DESTDIR)$(OOD_ROOT)/public/resplan.js'
	@rmdir '$(DESTDIR)$(DATADIR)/resplan' 2>/dev/null || true

try-ondemand: $(BUILD)/resplan
	@echo 'Open http://127.0.0.1:$(PORT)/ in a browser. Ctrl-C stops the server.'
	@RESPLAN_COMMAND='$(abspath $<)' RESPLAN_POLICY='$(POLICY)' \
		puma --quiet --environment none --bind 'tcp://127.0.0.1:$(PORT)' src/ondemand/trial/config.ru

test-ondemand: $(PRODUCT)
	$(PYTEST) tests/cli/test_form.py tests/ondemand

bench: bench-ondemand
bench-ondemand: $(BUILD)/resplan
	@$(WITH_BUILD) PYTHONPATH=tests $(PYTHON) bench/ondemand.py

# Only Debian's own node finds the modules of Debian's eslint without NODE_PATH.
lint: lint-ondemand
lint-ondemand:
	rubocop --cache false --format simple src tests bench
	$(RBS) -r pathname -r erb -I src/ondemand/sig validate --silent
	NODE_PATH=/usr/share/nodejs eslint --format unix $(shell find src tests bench -name '*.js')
	tsc --project src/ondemand
