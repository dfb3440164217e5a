# SPDX-License-Identifier: GPL-2.0-or-later
# The tests and the demo. See tests/README.md.

RELEASES ?= 22.05 24.11 26.05
# A file's tests stay in one process, since they often share one batch of jobs.
PYTEST_FLAGS ?= --numprocesses=auto --maxprocesses=4 --dist=loadfile
WITH_BUILD = RESPLAN_BUILD='$(BUILD)'
PYTEST = $(WITH_BUILD) $(PYTHON) -m pytest $(PYTEST_FLAGS)
RUN_PYTHON = $(WITH_BUILD) PYTHONPATH=tests $(PYTHON)

PACKAGES_demo += build cluster
PACKAGES_test-unit += build test
PACKAGES_test-live += build cluster live
PACKAGES_test += build cluster live test

UNIT_RUNS := $(UNIT_PROGRAMS:$(BUILD)/unit/%=run-%)

.PHONY: demo test test-unit test-live test-releases $(UNIT_RUNS)
demo: QUIET := 1
demo: $(PRODUCT)
	@$(RUN_PYTHON) scripts/demo.py

test: $(PRODUCT) test-unit
	$(Q)$(PYTEST)

test-unit: $(UNIT_RUNS)

$(UNIT_RUNS): run-%: $(BUILD)/unit/%
	$(Q)$<

test-live: $(PRODUCT)
	$(Q)$(PYTEST) tests/live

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
PACKAGES_differential += build cluster

CLUSTERS ?= 25
PACKAGES_differential-mixed += build cluster

.PHONY: differential differential-mixed
differential-mixed: $(PRODUCT)
	@$(RUN_PYTHON) -m differential.mixed $(CLUSTERS) $(SEED)

differential: $(PRODUCT)
	@$(RUN_PYTHON) -m differential.run $(REQUESTS) $(SEED)

PACKAGES_test-harm += build cluster
PACKAGES_test-real += build cluster
PACKAGES_test-mpi += build cluster live mpi
PACKAGES_test-clients += build cluster live mpi clients
MICROMAMBA ?= micromamba
CLIENTS_ENV ?= $(BUILD)/clients
# MPI and Dask listen on every address, so they get a network that has only loopback.
# Slurm resolves no name while 127.0.0.1 is the only address.
CLIENTS = $(WITH_BUILD) CLIENTS_ENV='$(abspath $(CLIENTS_ENV))' unshare --net \
	sh -c 'ip link set lo up && ip address add 127.0.0.2/8 dev lo && exec "$$@"' - \
	$(PYTHON) -m pytest

HARM = $(RUN_PYTHON) -m harm $(SEED:%=--seed=%) $(COUNT:%=--count=%) $(ONLY:%=--only=%) \
	$(HARM_FLAGS)

.PHONY: test-harm test-real test-mpi test-clients
test-harm: $(PRODUCT)
	@$(HARM)

test-real: $(PRODUCT)
	@test -f '$(JOBS)' || { echo 'Name a file of jobs: make test-real JOBS=FILE' >&2; exit 2; }
	@$(HARM) --jobs='$(JOBS)' --policy='$(POLICY)' $(CLUSTER:%=--cluster=%)

test-mpi: $(PRODUCT)
	$(Q)$(CLIENTS) tests/harm/clients/check_clients.py -k test_mpirun

test-clients: $(PRODUCT) $(CLIENTS_ENV)/bin/dask
	$(Q)$(CLIENTS) tests/harm/clients/check_clients.py

$(CLIENTS_ENV)/bin/dask:
	$(MICROMAMBA) create -q -y -p $(abspath $(CLIENTS_ENV)) -c conda-forge submitit dask-jobqueue

MINUTES ?= 20
PACKAGES_test-shares += build cluster live

.PHONY: test-shares
test-shares: $(PRODUCT)
	@$(RUN_PYTHON) tests/slow/shares.py $(MINUTES)

# The live preview against real slurmdbd, under random limits

PACKAGES_differential-limits += build cluster live

.PHONY: differential-limits
differential-limits: REQUESTS = 300
differential-limits: $(PRODUCT)
	@$(RUN_PYTHON) -m differential.limits $(REQUESTS) $(SEED)

# Open OnDemand

PORT ?= 8642
POLICY ?= etc/resplan.yaml
PACKAGES_try-ondemand += build ondemand
PACKAGES_test-ondemand += build cluster live ondemand browser
PACKAGES_test += ondemand browser

.PHONY: try-ondemand test-ondemand
try-ondemand: $(BUILD)/resplan
	@echo 'Open http://127.0.0.1:$(PORT)/ in a browser. Ctrl-C stops the server.'
	@RESPLAN_COMMAND='$(abspath $<)' RESPLAN_POLICY='$(POLICY)' \
		puma --quiet --environment none --bind 'tcp://127.0.0.1:$(PORT)' src/ondemand/trial/config.ru

test-ondemand: $(PRODUCT)
	$(Q)$(PYTEST) tests/cli/test_form.py tests/ondemand

# The plugin under load and sanitizers, inside a real slurmctld

SUBMISSIONS ?= 20000
THREAD_SUBMISSIONS ?= 3000
STRESS = $(RUN_PYTHON) tests/stress/run.py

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
	$(call step,CC,$<)$(COMPILE) -fvisibility=default -shared -o $@ $<

stress-memory: $(PRODUCT) $(addprefix $(BUILD)/stress/address/job_submit_,resplan.so heap.so)
	@$(STRESS) address $(SUBMISSIONS) "$$($(CC) -print-file-name=libasan.so)"

stress-threads: $(PRODUCT) $(BUILD)/stress/thread/job_submit_resplan.so
	@$(STRESS) thread $(THREAD_SUBMISSIONS) "$$($(CC) -print-file-name=libtsan.so)"

# The libFuzzer targets

FUZZ_CC ?= clang
FUZZ_SECONDS ?= 10
FUZZ_FLAGS ?=
FUZZ_TARGETS := $(patsubst tests/fuzz/fuzz_%.c,%,$(wildcard tests/fuzz/fuzz_*.c))
FUZZ_RUNS := $(FUZZ_TARGETS:%=fuzz-%)
FUZZ_PROGRAMS := $(FUZZ_TARGETS:%=$(BUILD)/fuzz/%/fuzzer)

$(foreach goal,fuzz $(FUZZ_RUNS),$(eval PACKAGES_$(goal) += build fuzz))

.PHONY: fuzz $(FUZZ_RUNS)
fuzz: $(FUZZ_RUNS)

$(BUILD)/fuzz/obj/%.o: %.c
	@mkdir -p $(@D)
	$(call step,CC,$<)$(FUZZ_CC) $(PROJECT_CPPFLAGS) $(CPPFLAGS) -std=c11 -O1 -g $(SANITIZE) \
		-fsanitize=fuzzer-no-link -MMD -MP -c -o $@ $<

$(BUILD)/fuzz/libresplan.a: $(call objects,fuzz/obj,$(CORE_SOURCES) tests/fuzz/fuzz.c \
		$(filter-out src/cli/main.c,$(CLI_SOURCES)))
	$(Q)rm -f $@
	$(Q)$(AR) rcs $@ $^

$(BUILD)/fuzz/script/fuzzer: FUZZ_LDFLAGS := -Wl,--wrap=script_read_named_file

$(FUZZ_PROGRAMS): $(BUILD)/fuzz/%/fuzzer: $(BUILD)/fuzz/obj/tests/fuzz/fuzz_%.o \
		$(BUILD)/fuzz/libresplan.a
	@mkdir -p $(@D)/corpus
	$(call step,LD,$@)$(FUZZ_CC) $(SANITIZE) -fsanitize=fuzzer $(FUZZ_LDFLAGS) -o $@ $^ \
		-lyaml -ljansson

# The corpus grows from run to run. An input that fails is saved beside it.
$(FUZZ_RUNS): fuzz-%: $(BUILD)/fuzz/%/fuzzer
	@PYTHONPATH=tests $(PYTHON) tests/fuzz/seeds.py $* $(<D)
	@$< -max_total_time=$(FUZZ_SECONDS) -max_len=4096 -len_control=0 -timeout=60 \
		-dict=$(<D)/dictionary -artifact_prefix=$(<D)/ $(FUZZ_FLAGS) \
		$(<D)/corpus $(<D)/seeds >$(<D)/log 2>&1 || \
		{ grep -v '^#[0-9]' $(<D)/log | tail -n 80; exit 1; }
	@echo "fuzz-$*: $$(grep '^Done' $(<D)/log), no fault."

-include $(shell find $(BUILD)/fuzz/obj -name '*.d' 2>/dev/null)
