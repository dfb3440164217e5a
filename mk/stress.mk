# SPDX-License-Identifier: GPL-2.0-or-later
# The plugin under load and sanitizers, inside a real slurmctld. See docs/testing.md.

SUBMISSIONS ?= 20000
THREAD_SUBMISSIONS ?= 3000
STRESS = $(WITH_BUILD) PYTHONPATH=tests $(PYTHON) tests/stress/run.py

PACKAGES_stress += build cluster
PACKAGES_stress-memory += build cluster
PACKAGES_stress-threads += build cluster

.PHONY: stress stress-memory stress-threads
stress: stress-memory stress-threads

# The plugin with a sanitizer, in a build folder of its own.
$(BUILD)/stress/%/job_submit_resplan.so: FORCE
	+@$(MAKE) --silent BUILD=$(@D) $@ \
		CFLAGS='-O1 -g -fno-omit-frame-pointer -U_FORTIFY_SOURCE $(SANITIZE_$*)'

SANITIZE_address := $(SANITIZE)
SANITIZE_thread := -fsanitize=thread

$(BUILD)/stress/address/job_submit_heap.so: tests/stress/heap.c $(BUILD)/slurm-headers.sum
	@mkdir -p $(@D)
	$(COMPILE) -fvisibility=default -shared -o $@ $<

stress-memory: $(addprefix $(BUILD)/stress/address/job_submit_,resplan.so heap.so)
	@$(STRESS) address $(SUBMISSIONS) "$$($(CC) -print-file-name=libasan.so)"

stress-threads: $(BUILD)/stress/thread/job_submit_resplan.so
	@$(STRESS) thread $(THREAD_SUBMISSIONS) "$$($(CC) -print-file-name=libtsan.so)"
