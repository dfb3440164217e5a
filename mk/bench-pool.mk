# SPDX-License-Identifier: GPL-2.0-or-later
# The benchmark of resplan pool. See docs/performance.md.

PACKAGES_bench-pool += build cluster

.PHONY: bench-pool
bench: bench-pool

bench-pool: $(BUILD)/resplan
	@$(WITH_BUILD) PYTHONPATH=tests $(PYTHON) bench/pool.py
