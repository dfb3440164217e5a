# SPDX-License-Identifier: GPL-2.0-or-later
# The time and memory that resplan replay takes. See docs/performance.md.

PACKAGES_bench-replay += build cluster

.PHONY: bench-replay
bench: bench-replay

bench-replay: $(BUILD)/resplan
	@$(WITH_BUILD) PYTHONPATH=tests $(PYTHON) bench/replay.py
