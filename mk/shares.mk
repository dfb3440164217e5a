# SPDX-License-Identifier: GPL-2.0-or-later
# The slow proof of group shares on real Slurm. See docs/shares.md.

MINUTES ?= 20
PACKAGES_test-shares += build cluster live

.PHONY: test-shares
test-shares: $(BUILD)/resplan $(BUILD)/job_submit_resplan.so
	@$(WITH_BUILD) PYTHONPATH=tests $(PYTHON) tests/slow/shares.py $(MINUTES)
