# SPDX-License-Identifier: GPL-2.0-or-later
# The tests and the demo. See docs/testing.md.

RELEASES ?= 22.05 24.11 26.05
# A file's tests stay in one process, since they often share one batch of jobs.
PYTEST_FLAGS ?= --numprocesses=auto --maxprocesses=4 --dist=loadfile
WITH_BUILD = RESPLAN_BUILD='$(BUILD)'
PYTEST = $(WITH_BUILD) $(PYTHON) -m pytest $(PYTEST_FLAGS)
PRODUCT := $(BUILD)/resplan $(BUILD)/job_submit_resplan.so

PACKAGES_demo += build cluster
PACKAGES_test-unit += build test
PACKAGES_test-live += build cluster live
PACKAGES_test += build cluster live test

UNIT_RUNS := $(UNIT_PROGRAMS:$(BUILD)/unit/%=run-%)

.PHONY: demo test test-unit test-live test-releases $(UNIT_RUNS)
demo: $(PRODUCT)
	@$(WITH_BUILD) PYTHONPATH=tests $(PYTHON) scripts/demo.py

test: $(PRODUCT) test-unit
	$(PYTEST)

test-unit: $(UNIT_RUNS)

$(UNIT_RUNS): run-%: $(BUILD)/unit/%
	$<

test-live: $(PRODUCT)
	$(PYTEST) tests/live

# Goes on after a failure, which is most useful to know about on every release.
test-releases:
	@failed=; for release in $(RELEASES); do \
		echo "Slurm $$release"; \
		scripts/in-release $$release make test-live PYTEST_FLAGS='$(PYTEST_FLAGS)' || \
			failed="$$failed $$release"; \
	done; \
	if [ "$$failed" ]; then echo "The live tests failed on Slurm$$failed."; exit 1; fi; \
	echo "The live tests passed on Slurm $(RELEASES)."

REQUESTS ?= 2000
SEED ?= 1
PACKAGES_differential += build cluster

.PHONY: differential
differential: $(PRODUCT)
	$(WITH_BUILD) PYTHONPATH=tests $(PYTHON) -m differential.run $(REQUESTS) $(SEED)
