# SPDX-License-Identifier: GPL-2.0-or-later
# The benchmarks. See docs/evidence.md.

BENCHES := bench-plugin bench-pool bench-replay bench-preview bench-live bench-ondemand

$(foreach goal,bench $(BENCHES),$(eval PACKAGES_$(goal) += build cluster))
PACKAGES_bench += live ondemand
PACKAGES_bench-plugin += live
PACKAGES_bench-live += live
PACKAGES_bench-ondemand += ondemand

# Benchmarks that ran side by side would slow each other.
ifneq ($(filter bench,$(MAKECMDGOALS)),)
.NOTPARALLEL:
endif

.PHONY: bench $(BENCHES)
bench: $(BENCHES)

$(BENCHES): bench-%: $(PRODUCT)
	@$(RUN_PYTHON) bench/$*.py

bench-plugin: $(patsubst %,$(BUILD)/bench/job_submit_%.so,start stop)

# Slow: the same day of jobs with and without the plugin. See docs/enforce-or-bill.md.
PACKAGES_bench-policy += build cluster

.PHONY: bench-policy
bench-policy: $(PRODUCT)
	@test -f '$(JOBS)' || { echo 'Name a file of jobs: make bench-policy JOBS=FILE' >&2; exit 2; }
	@$(WITH_BUILD) PYTHONPATH=tests:bench $(PYTHON) -m policy --jobs='$(JOBS)' $(SEED:%=--seed=%) \
		$(HOURS:%=--hours=%)

# Slow, and for root alone: `init` and the plugin on the shapes of real clusters, which are not part
# of this repository.
SITES ?= ../shared/sites
PACKAGES_bench-sites += build cluster network

.PHONY: bench-sites
bench-sites: $(PRODUCT)
	@test -f '$(SITES)/measure.py' || \
		{ echo 'There is no $(SITES)/measure.py. Name its folder with SITES=.' >&2; exit 1; }
	@RESPLAN_BUILD='$(abspath $(BUILD))' $(PYTHON) -B '$(SITES)/measure.py' --out '$(BUILD)/sites'

$(BUILD)/bench/job_submit_%.so: bench/plugin_probe.c $(BUILD)/slurm-headers.sum
	@mkdir -p $(@D)
	$(call step,CC,$<)$(COMPILE) -fvisibility=default -DPROBE='"$*"' $(HARDEN_LDFLAGS) \
		-shared -o $@ $<
