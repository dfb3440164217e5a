# SPDX-License-Identifier: GPL-2.0-or-later
# The libFuzzer targets. See docs/testing.md.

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
	$(FUZZ_CC) $(PROJECT_CPPFLAGS) $(CPPFLAGS) -std=c11 -O1 -g $(SANITIZE) \
		-fsanitize=fuzzer-no-link -MMD -MP -c -o $@ $<

$(BUILD)/fuzz/libresplan.a: $(call objects,fuzz/obj,$(CORE_SOURCES) tests/fuzz/fuzz.c \
		$(filter-out src/cli/main.c,$(CLI_SOURCES)))
	rm -f $@
	$(AR) rcs $@ $^

$(BUILD)/fuzz/script/fuzzer: FUZZ_LDFLAGS := -Wl,--wrap=script_read_named_file

$(FUZZ_PROGRAMS): $(BUILD)/fuzz/%/fuzzer: $(BUILD)/fuzz/obj/tests/fuzz/fuzz_%.o \
		$(BUILD)/fuzz/libresplan.a
	@mkdir -p $(@D)/corpus
	$(FUZZ_CC) $(SANITIZE) -fsanitize=fuzzer $(FUZZ_LDFLAGS) -o $@ $^ -lyaml -ljansson

# The corpus grows from run to run. An input that fails is saved beside it.
$(FUZZ_RUNS): fuzz-%: $(BUILD)/fuzz/%/fuzzer
	@PYTHONPATH=tests $(PYTHON) tests/fuzz/seeds.py $* $(<D)
	@$< -max_total_time=$(FUZZ_SECONDS) -max_len=4096 -len_control=0 -timeout=60 \
		-dict=$(<D)/dictionary -artifact_prefix=$(<D)/ $(FUZZ_FLAGS) \
		$(<D)/corpus $(<D)/seeds >$(<D)/log 2>&1 || \
		{ grep -v '^#[0-9]' $(<D)/log | tail -n 80; exit 1; }
	@echo "fuzz-$*: $$(grep '^Done' $(<D)/log), no fault."

-include $(shell find $(BUILD)/fuzz/obj -name '*.d' 2>/dev/null)
