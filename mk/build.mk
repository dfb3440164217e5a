# SPDX-License-Identifier: GPL-2.0-or-later
# The CLI, the plugin, the unit tests and the manual pages.

# The --prefix that Slurm was configured with, if the compiler needs telling.
export SLURM_PREFIX
SLURM_CPPFLAGS := $(if $(SLURM_PREFIX),-isystem $(SLURM_PREFIX)/include)

# By its full path, so that a mistyped prefix does not fall back on another Slurm's headers.
SLURM_HEADER := $(if $(SLURM_PREFIX),$(SLURM_PREFIX)/include/)slurm/slurm.h
SLURM_HEADERS_SUM := $(shell text=$$($(CC) $(SLURM_CPPFLAGS) $(CPPFLAGS) -E -P -dD \
	-include $(SLURM_HEADER) -x c /dev/null 2>/dev/null) && printf %s "$$text" | cksum)

define NO_PLUGIN
The plugin is not built: the compiler cannot read $(SLURM_HEADER).
Install libslurm-dev (Debian) or slurm-devel (RPM), or set SLURM_PREFIX to
the folder that holds Slurm's include/. The resplan command needs neither.
endef

# A package's files keep the times they were built at, so an upgrade shows only in their content.
$(BUILD)/slurm-headers.sum: FORCE
	$(if $(SLURM_HEADERS_SUM),,$(error $(NO_PLUGIN)))
	@mkdir -p $(@D)
	@echo '$(SLURM_HEADERS_SUM)' | cmp -s - $@ || echo '$(SLURM_HEADERS_SUM)' >$@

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

PRODUCT := $(BUILD)/resplan $(BUILD)/job_submit_resplan.so

.PHONY: all man clean
all: man $(BUILD)/resplan $(if $(SLURM_HEADERS_SUM),$(BUILD)/job_submit_resplan.so)
	$(if $(SLURM_HEADERS_SUM),,$(info $(NO_PLUGIN)))

$(BUILD)/obj/%.o: %.c
	@mkdir -p $(@D)
	$(call step,CC,$<)$(COMPILE) $(HARDEN_CFLAGS) -MMD -MP -c -o $@ $<

$(BUILD)/asan/%.o: %.c
	@mkdir -p $(@D)
	$(call step,CC,$<)$(COMPILE) -O1 $(SANITIZE) -MMD -MP -c -o $@ $<

# The shipped policy, as the bytes of an array's initializer.
$(BUILD)/shipped_policy.inc: etc/resplan.yaml
	@mkdir -p $(@D)
	$(Q)od -An -v -tu1 $< | sed 's/[0-9][0-9]*/&,/g' >$@

# Once an object is built, its .d file says whether it includes the policy.
$(foreach kind,obj asan fuzz/obj,$(call objects,$(kind),$(CLI_SOURCES))): \
	| $(BUILD)/shipped_policy.inc

$(BUILD)/resplan: $(call objects,obj,$(CLI_SOURCES) $(CORE_SOURCES))
	$(call step,LD,$@)$(CC) $(CFLAGS) -pie $(HARDEN_LDFLAGS) $(LDFLAGS) -o $@ $^ -lyaml -ljansson

$(call objects,obj,$(PLUGIN_SOURCES)) $(call objects,asan,$(PLUGIN_SOURCES)): \
	$(BUILD)/slurm-headers.sum

# With -z nodelete, a thread that still waits for the directory service outlives dlclose.
$(BUILD)/job_submit_resplan.so: $(call objects,obj,$(PLUGIN_SOURCES) $(CORE_SOURCES)) \
		mk/job_submit.map
	$(call step,LD,$@)$(CC) $(CFLAGS) $(HARDEN_LDFLAGS) $(LDFLAGS) -shared -pthread \
		-Wl,-z,nodelete -Wl,--version-script=mk/job_submit.map -o $@ $(filter %.o,$^) -lyaml

# Each tests/unit/test_NAME.c is a program of its own, and takes what it needs from this archive.
$(BUILD)/asan/libresplan.a: \
		$(call objects,asan,$(CORE_SOURCES) $(filter-out src/cli/main.c,$(CLI_SOURCES)))
	$(Q)rm -f $@
	$(Q)$(AR) rcs $@ $^

UNIT_PROGRAMS := $(UNIT_SOURCES:tests/unit/%.c=$(BUILD)/unit/%)

$(UNIT_PROGRAMS): $(BUILD)/unit/%: $(BUILD)/asan/tests/unit/%.o $(BUILD)/asan/tests/unit/main.o \
		$(BUILD)/asan/libresplan.a
	@mkdir -p $(@D)
	$(call step,LD,$@)$(CC) $(SANITIZE) $(LDFLAGS) -o $@ $^ -lyaml -ljansson \
		$$(pkg-config --libs check)

# The manual pages are built and installed where there is scdoc.
SCDOC ?= scdoc
HAVE_SCDOC := $(shell command -v $(SCDOC))
CLI_PAGES := man1/resplan.1 man5/resplan.yaml.5
PLUGIN_PAGES := man8/job_submit_resplan.8

built_pages = $(if $(HAVE_SCDOC),$(addprefix $(BUILD)/man/,$(notdir $(1))))

man: $(call built_pages,$(CLI_PAGES) $(PLUGIN_PAGES))
	$(if $(HAVE_SCDOC),,$(info The manual pages are not built: install scdoc to get them.))

$(BUILD)/man/%: man/%.scd
	@mkdir -p $(@D)
	$(call step,SCDOC,$<)$(SCDOC) <$< >$@

clean:
	rm -rf $(BUILD)

-include $(shell find $(BUILD)/obj $(BUILD)/asan -name '*.d' 2>/dev/null)
