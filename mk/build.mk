# SPDX-License-Identifier: GPL-2.0-or-later
# The CLI, the plugin and the unit tests.

CFLAGS ?= -O2 -g
PROJECT_CPPFLAGS := -Isrc -I$(BUILD) $(SLURM_CPPFLAGS) -D_GNU_SOURCE \
	-DRESPLAN_VERSION='"$(VERSION)"'
PROJECT_CFLAGS := -std=c11 -Wall -Wextra -Wshadow -Wformat=2 -Wstrict-prototypes -fPIC \
	-fvisibility=hidden $(if $(WERROR),-Werror)
COMPILE = $(CC) $(PROJECT_CPPFLAGS) $(CPPFLAGS) $(PROJECT_CFLAGS) $(CFLAGS)
SANITIZE := -fsanitize=address,undefined -fno-sanitize-recover=all

# _FORTIFY_SOURCE needs optimization, and a distribution's own level stands.
FORTIFY := $(if $(findstring _FORTIFY_SOURCE,$(CPPFLAGS) $(CFLAGS)),,\
	$(if $(filter-out -O0,$(filter -O%,$(CFLAGS))),-U_FORTIFY_SOURCE -D_FORTIFY_SOURCE=2))
HARDEN_CFLAGS := $(strip $(FORTIFY)) -fstack-protector-strong -fstack-clash-protection
# With -z now, a symbol that slurmctld lacks stops the plugin from loading instead of crashing
# the controller at the first job that needs it.
HARDEN_LDFLAGS := -Wl,-z,relro,-z,now,-z,noexecstack

sources = $(sort $(shell find $(1) -name '*.c'))
CORE_SOURCES := $(call sources,src/core)
CLI_SOURCES := $(call sources,src/cli)
PLUGIN_SOURCES := $(call sources,src/job_submit)
UNIT_SOURCES := $(wildcard tests/unit/test_*.c)

objects = $(patsubst %.c,$(BUILD)/$(1)/%.o,$(2))

.PHONY: all clean
all: $(BUILD)/resplan $(if $(SLURM_HEADERS_SUM),$(BUILD)/job_submit_resplan.so)
	$(if $(SLURM_HEADERS_SUM),,$(info $(NO_PLUGIN)))

$(BUILD)/obj/%.o: %.c
	@mkdir -p $(@D)
	$(COMPILE) $(HARDEN_CFLAGS) -MMD -MP -c -o $@ $<

$(BUILD)/asan/%.o: %.c
	@mkdir -p $(@D)
	$(COMPILE) -O1 $(SANITIZE) -MMD -MP -c -o $@ $<

# The shipped policy, as the bytes of an array's initializer.
$(BUILD)/shipped_policy.inc: etc/resplan.yaml
	@mkdir -p $(@D)
	od -An -v -tu1 $< | sed 's/[0-9][0-9]*/&,/g' >$@

# Once an object is built, its .d file says whether it includes the policy.
$(foreach kind,obj asan fuzz/obj,$(call objects,$(kind),$(CLI_SOURCES))): \
	| $(BUILD)/shipped_policy.inc

$(BUILD)/resplan: $(call objects,obj,$(CLI_SOURCES) $(CORE_SOURCES))
	$(CC) $(CFLAGS) -pie $(HARDEN_LDFLAGS) $(LDFLAGS) -o $@ $^ -lyaml -ljansson

$(call objects,obj,$(PLUGIN_SOURCES)) $(call objects,asan,$(PLUGIN_SOURCES)): \
	$(BUILD)/slurm-headers.sum

# With -z nodelete, a thread that still waits for the directory service outlives dlclose.
$(BUILD)/job_submit_resplan.so: $(call objects,obj,$(PLUGIN_SOURCES) $(CORE_SOURCES)) \
		mk/job_submit.map
	$(CC) $(CFLAGS) $(HARDEN_LDFLAGS) $(LDFLAGS) -shared -pthread -Wl,-z,nodelete \
		-Wl,--version-script=mk/job_submit.map -o $@ $(filter %.o,$^) -lyaml

# Each tests/unit/test_NAME.c is a program of its own, and takes what it needs from this archive.
$(BUILD)/asan/libresplan.a: \
		$(call objects,asan,$(CORE_SOURCES) $(filter-out src/cli/main.c,$(CLI_SOURCES)))
	rm -f $@
	$(AR) rcs $@ $^

UNIT_PROGRAMS := $(UNIT_SOURCES:tests/unit/%.c=$(BUILD)/unit/%)

$(UNIT_PROGRAMS): $(BUILD)/unit/%: $(BUILD)/asan/tests/unit/%.o $(BUILD)/asan/tests/unit/main.o \
		$(BUILD)/asan/libresplan.a
	@mkdir -p $(@D)
	$(CC) $(SANITIZE) $(LDFLAGS) -o $@ $^ -lyaml -ljansson $$(pkg-config --libs check)

clean:
	rm -rf $(BUILD)

-include $(shell find $(BUILD)/obj $(BUILD)/asan -name '*.d' 2>/dev/null)
