# SPDX-License-Identifier: GPL-2.0-or-later
# The plugin's benchmark. See docs/performance.md.

PACKAGES_bench += live
PACKAGES_bench-plugin += build cluster live

.PHONY: bench-plugin
bench: bench-plugin

$(BUILD)/bench/job_submit_%.so: bench/plugin_probe.c $(BUILD)/slurm-headers.sum
	@mkdir -p $(@D)
	$(COMPILE) -fvisibility=default -DPROBE='"$*"' $(HARDEN_LDFLAGS) -shared -o $@ $<

bench-plugin: $(BUILD)/job_submit_resplan.so \
		$(patsubst %,$(BUILD)/bench/job_submit_%.so,start stop)
	@$(WITH_BUILD) PYTHONPATH=tests $(PYTHON) bench/plugin.py
