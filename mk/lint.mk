# SPDX-License-Identifier: GPL-2.0-or-later
# Formatters and linters. `make format` mends what lint-format finds.

JOBS ?= $(shell nproc)
# A make that was given -j shares its job slots; any other gets one a core.
PARALLEL_MAKE = $(MAKE) $(if $(filter -j%,$(MAKEFLAGS)),,-j$(JOBS)) --keep-going --output-sync

C_FILES = $(shell find src tests $(wildcard bench) -name '*.[ch]')
SHELL_FILES = $(shell grep -rIlE '^.!.*\b(ba)?sh$$|^. shellcheck shell=' \
	.ci scripts tests/harm $(wildcard etc src packaging debian))
# The MPI program is left out, since its header is not among the packages of lint.
TIDY_STAMPS = $(patsubst %.c,$(BUILD)/tidy/%.ok,$(filter-out tests/harm/%,$(filter %.c,$(C_FILES))))

PACKAGES_lint += build test lint lint-ondemand
PACKAGES_lint-ondemand += lint-ondemand
PACKAGES_format += lint

LINTS := lint-format lint-includes lint-shell lint-python lint-warnings lint-tidy lint-ondemand

.PHONY: lint $(LINTS) format
lint: $(LINTS)

format:
	@clang-format -i $(C_FILES)

lint-format:
	@echo clang-format
	@clang-format --dry-run --Werror $(C_FILES)

lint-includes:
	@echo includes
	@$(PYTHON) scripts/check_includes.py src

lint-shell:
	@echo shellcheck
	@shellcheck $(SHELL_FILES)

lint-python:
	@echo flake8
	@$(PYTHON) -m flake8

# In a folder of its own, since objects that are up to date would hide their warnings.
lint-warnings:
	@echo $(CC) -Werror
	+@$(PARALLEL_MAKE) --silent WERROR=1 BUILD=$(BUILD)/werror \
		$(patsubst $(BUILD)/%,$(BUILD)/werror/%,$(PRODUCT) $(call objects,obj,$(UNIT_SOURCES)))

lint-tidy:
	@echo clang-tidy
	+@$(PARALLEL_MAKE) --silent $(TIDY_STAMPS)

# Its count of the warnings that it hid, in system headers, is noise.
$(BUILD)/tidy/%.ok: %.c .clang-tidy $(BUILD)/shipped_policy.inc
	@mkdir -p $(@D)
	@$(CC) $(PROJECT_CPPFLAGS) $(CPPFLAGS) -MM -MP -MT $@ -MF $(@:.ok=.d) $<
	clang-tidy --quiet $< -- $(PROJECT_CPPFLAGS) $(CPPFLAGS) -std=c11 -fno-caret-diagnostics
	@touch $@

-include $(shell find $(BUILD)/tidy -name '*.d' 2>/dev/null)

# Debian has it only under the name of its Ruby.
RBS ?= $(firstword $(shell command -v rbs) $(wildcard /usr/bin/rbs[0-9]*) rbs)

# Only Debian's own node finds the modules of Debian's eslint without NODE_PATH.
lint-ondemand:
	rubocop --cache false --format simple src tests bench
	$(RBS) -r pathname -r erb -I src/ondemand/sig validate --silent
	NODE_PATH=/usr/share/nodejs eslint --format unix $(shell find src tests bench -name '*.js')
	tsc --project src/ondemand
