/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Is the plugin listed, installed, and built for the Slurm that runs? */
#include "cli/cmd/check/audit.h"
#include "cli/slurm/release.h"
#include "cli/util/list.h"

#include <ctype.h>
#include <fcntl.h>
#include <link.h>
#include <string.h>
#include <unistd.h>

#define VERSION_SYMBOL "plugin_version"

typedef ElfW(Ehdr) file_header;
typedef ElfW(Shdr) section_header;
typedef ElfW(Sym) symbol_entry;

struct elf_file {
    int file;
    file_header header;
};

/* Every offset comes from the file, so each is only ever handed to pread. */
static bool read_at(const struct elf_file *object, uint64_t offset, void *bytes, size_t size)
{
    return pread(object->file, bytes, size, (off_t)offset) == (ssize_t)size;
}

static bool read_section(const struct elf_file *object, size_t index, section_header *section)
{
    return index < object->header.e_shnum &&
           read_at(object, object->header.e_shoff + index * sizeof(*section), section,
                   sizeof(*section));
}

static bool find_in_table(const struct elf_file *object, const section_header *table,
                          symbol_entry *symbol)
{
    section_header names;
    char found[sizeof(VERSION_SYMBOL)];
    if (!read_section(object, table->sh_link, &names))
        return false;
    for (uint64_t at = 0; at < table->sh_size; at += sizeof(*symbol)) {
        if (!read_at(object, table->sh_offset + at, symbol, sizeof(*symbol)))
            return false;
        if (symbol->st_shndx != SHN_UNDEF &&
            read_at(object, names.sh_offset + symbol->st_name, found, sizeof(found)) &&
            memcmp(found, VERSION_SYMBOL, sizeof(found)) == 0)
            return true;
    }
    return false;
}

/* Reads the constant from a shared object without loading it, so none of its code runs. False
 * unless the file is an ELF object of this machine's kind that exports it. */
static bool read_version(struct elf_file *object, uint32_t *value)
{
    if (!read_at(object, 0, &object->header, sizeof(object->header)) ||
        memcmp(object->header.e_ident, ELFMAG, SELFMAG) != 0 ||
        object->header.e_shentsize != sizeof(section_header))
        return false;
    section_header section;
    for (size_t i = 0; read_section(object, i, &section); i++) {
        if (section.sh_type != SHT_DYNSYM)
            continue;
        symbol_entry symbol;
        return find_in_table(object, &section, &symbol) && symbol.st_size == sizeof(*value) &&
               read_section(object, symbol.st_shndx, &section) && section.sh_type == SHT_PROGBITS &&
               read_at(object, section.sh_offset + (symbol.st_value - section.sh_addr), value,
                       sizeof(*value));
    }
    return false;
}

static bool is_plugin(struct item item, const char *name)
{
    const char *slash = memrchr(item.text, '/', item.length);
    size_t skipped = slash ? (size_t)(slash + 1 - item.text) : 0;
    return list_has_item(name, (struct item){item.text + skipped, item.length - skipped});
}

static void check_listed(struct audit *audit, const char *plugins)
{
    static const char *const leave_resources = "logging,require_timelimit,throttle";
    struct string others = {0};
    bool listed = false;
    struct item before = {0};
    struct item after = {0};
    for (struct item item; list_next_item(&plugins, &item);) {
        if (is_plugin(item, "resplan")) {
            listed = true;
            continue;
        }
        string_add(&others, "%.*s,", (int)item.length, item.text);
        if (!is_plugin(item, leave_resources))
            *(listed ? &after : &before) = item;
    }
    const char *first = string_end(&others);
    if (!listed)
        audit_add(audit, (struct mismatch){PLUGIN_NOT_LISTED, .value = first});
    else if (after.text)
        audit_add(audit,
                  (struct mismatch){PLUGIN_ORDER, .name = string_copy(after.text, after.length),
                                    .value = first});
    if (before.text)
        audit_add(audit, (struct mismatch){PLUGIN_AFTER_ANOTHER,
                                           .name = string_copy(before.text, before.length)});
}

static void check_filters(struct audit *audit, const char *filters)
{
    for (struct item item; list_next_item(&filters, &item);) {
        if (is_plugin(item, "none,syslog"))
            continue;
        audit_add(audit, (struct mismatch){PLUGIN_CLI_FILTER,
                                           .name = string_copy(item.text, item.length)});
        return;
    }
}

/* The first one, as Slurm searches. */
static char *find_plugin(const char *folders)
{
    for (const char *at = folders; *at; at += strspn(at, ":")) {
        size_t length = strcspn(at, ":");
        char *path = string_printf("%.*s/" PLUGIN_FILE, (int)length, at);
        if (access(path, F_OK) == 0)
            return path;
        at += length;
    }
    return NULL;
}

static void check_release(struct audit *audit, const char *path, const char *running)
{
    uint32_t version;
    struct elf_file object = {.file = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK)};
    bool readable = object.file >= 0 && read_version(&object, &version);
    if (object.file >= 0)
        close(object.file);
    if (!readable) {
        audit_add(audit, (struct mismatch){PLUGIN_UNREADABLE, .name = path});
        return;
    }
    const char *built =
        string_printf("%u.%02u.%u", version >> 16, (version >> 8) & 0xff, version & 0xff);
    size_t length = strlen(built);
    /* A release candidate has a suffix. */
    if (strncmp(running, built, length) != 0 || isdigit((unsigned char)running[length]))
        audit_add(audit, (struct mismatch){PLUGIN_RELEASE, .name = path, .value = built});
}

void audit_in_force(struct audit *audit, const char *cluster, const char *named)
{
    if (!plugin_is_listed(audit->snapshot->config.submit_plugins))
        return;
    audit_turn_to(audit, "cluster", audit->snapshot->config.cluster_name);
    const char *own = site_policy_path(NULL);
    bool draft = named && (!own || strcmp(named, own) != 0);
    struct in_force found;
    struct failure failure;
    if (!in_force_compare(&found, cluster, draft ? named : own, !draft, &failure)) {
        audit_add(audit, (struct mismatch){POLICY_NOT_COMPARED, .value = failure.remark.text});
        return;
    }
    audit_adopt(audit, &found.faults, draft);
}

void audit_plugin(struct audit *audit, bool local)
{
    const struct live_config *config = &audit->snapshot->config;
    check_filters(audit, config->cli_filter_plugins);
    if (audit->rewrites) {
        check_listed(audit, config->submit_plugins);
        if (config->version && !release_can_copy_jobs(config->release) &&
            audit->cluster->choices.updates != UPDATES_REFUSE_ALL)
            audit_add(audit, (struct mismatch){.kind = RELEASE_UPDATES});
        if (config->version && release_has(config->release, QUIRK_REFUSES_WIDE_TASKS))
            audit_add(audit, (struct mismatch){.kind = RELEASE_FAULTY});
    } else if (!plugin_is_listed(config->submit_plugins)) {
        return;
    }
    if (!local || !config->plugin_dirs || !config->version) {
        audit_add(audit, (struct mismatch){.kind = PLUGIN_NOT_CHECKED});
        return;
    }
    char *path = find_plugin(config->plugin_dirs);
    if (path)
        check_release(audit, path, config->version);
    else
        audit_add(audit, (struct mismatch){.kind = PLUGIN_NOT_FOUND});
}
