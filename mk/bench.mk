# SPDX-License-Identifier: GPL-2.0-or-later
# The benchmarks. See docs/performance.md. Another file adds one with `bench: bench-NAME`.

PACKAGES_bench += build cluster
PACKAGES_bench-preview += build cluster

.PHONY: bench bench-preview
bench: bench-preview

# Benchmarks that ran side by side would slow each other.
ifneq ($(filter bench,$(MAKECMDGOALS)),)
.NOTPARALLEL:
endif

bench-preview: $(BUILD)/resplan $(BUILD)/job_submit_resplan.so
	@$(WITH_BUILD) PYTHONPATH=tests $(PYTHON) bench/preview.py
