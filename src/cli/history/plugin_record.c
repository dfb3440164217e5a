/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "cli/history/plugin_record.h"

#include "cli/slurm/values.h"
#include "cli/util/format.h"
#include "cli/util/memory.h"
#include "core/plan/shape.h"
#include "core/syntax/size.h"
#include "core/typed.h"

#include <ctype.h>
#include <stdlib.h>

#define RECORD_START "asked cpus="
/* In JSON a quote ends the record, and in text a semicolon. */
#define RECORD_ENDS "\";"

/* The value of the first `key`; empty if there is none. */
static char *find_value(const char *words, const char *key)
{
    const char *value = words ? strstr(words, key) : NULL;
    value = value ? value + strlen(key) : "";
    return string_copy(value, strcspn(value, " "));
}

static bool read_totals(const char *words, struct recorded_totals *totals)
{
    const char *memory = find_value(words, " mem=");
    totals->partition = find_value(words, " partition=");
    totals->memory_mib = strcmp(memory, "all") == 0 ? 0 : UNSET;
    return slurm_read_count(find_value(words, " cpus="), &totals->cpus) && *totals->partition &&
           (totals->memory_mib == 0 || strcmp(memory, "default") == 0 ||
            size_parse_sbatch(memory, &totals->memory_mib) == SIZE_OK);
}

static const char *unescape(char *value)
{
    char *to = value;
    for (const char *at = value; *at; at++) {
        bool escaped = *at == '%' && isxdigit(at[1] & 0xFF) && isxdigit(at[2] & 0xFF);
        *to++ = (char)(escaped ? strtol((const char[]){at[1], at[2], '\0'}, NULL, 16) : *at);
        at += escaped ? 2 : 0;
    }
    *to = '\0';
    return value;
}

static bool read_field(const struct typed_field *field, char *value, void *at)
{
    int64_t number = 0;
    if (field->kind == TYPED_TEXT)
        *(const char **)at = unescape(value);
    else if (!slurm_read_count(value, &number))
        return false;
    else if (field->kind == TYPED_COUNT)
        *(int64_t *)at = number;
    else if (field->kind == TYPED_FLAG)
        *(bool *)at = number != 0;
    else
        *(unsigned *)at = (unsigned)number;
    return true;
}

/* False unless the words are whole. */
static bool read_options(char *words, struct request *typed)
{
    for (char *value; (value = strsep(&words, " "));) {
        const char *word = strsep(&value, "=");
        if (!value && strcmp(word, &TYPED_END[1]) == 0)
            return typed->origin <= ORIGIN_LATER_COMPONENT && typed->launch <= LAUNCH_COMMAND;
        for (const struct typed_field *field = typed_fields; value && field->word; field++) {
            if (strcmp(field->word, word) == 0 &&
                !read_field(field, value, (char *)typed + field->offset))
                return false;
        }
    }
    return false;
}

struct plugin_record plugin_record_read(const char *comment)
{
    struct plugin_record record = {.least_cpus = UNSET, .typed = request_empty()};
    const char *start = comment ? strstr(comment, RECORD_START) : NULL;
    if (!start)
        return record;
    char *words = string_copy(start, strcspn(start, RECORD_ENDS));
    const char *granted = strstr(words, " granted ");
    char *nodes = find_value(granted, " nodes=");
    if (!read_totals(words, &record.asked) ||
        !slurm_read_count(strsep(&nodes, "+"), &record.asked.nodes))
        return record;
    record.found = true;
    record.rewritten = strcmp(find_value(granted, " rewritten="), "no") != 0;
    record.granted.nodes = record.asked.nodes;
    char *options = strstr(words, TYPED_START " ");
    if (read_totals(granted, &record.granted) &&
        slurm_read_count(find_value(granted, " least-cpus="), &record.least_cpus))
        record.has_options = options && read_options(options, &record.typed);
    if (!record.typed.partition)
        record.typed.default_partition = record.asked.partition;
    return record;
}

bool plugin_record_is_outdated(const struct plugin_record *record, const struct sacct_record *job)
{
    const struct recorded_totals *granted = &record->granted;
    const struct totals *shown = &job->requested;
    if (!is_set(record->least_cpus))
        return false;
    if (job->partition && !list_within(job->partition, granted->partition))
        return true;
    if (shown->cpus <= 0)
        return false;
    if (shown->cpus < count_min(record->least_cpus, granted->cpus) || shown->cpus > granted->cpus)
        return true;
    /* What Slurm shows as requested counts neither memory by the GPU nor whole nodes, and counts
     * memory by the CPU before it rounds up to whole cores. */
    const struct shape shape = shape_of(&record->typed);
    bool by_gpu = (shape_has_gpus(&shape) || shown->gpus > 0) && !is_set(record->typed.mem_mib) &&
                  !is_set(record->typed.mem_per_cpu_mib);
    if (shown->memory_mib <= 0 || by_gpu || record->asked.memory_mib == 0 ||
        record->typed.exclusive)
        return false;
    return shown->memory_mib > granted->memory_mib ||
           count_times(shown->memory_mib, granted->cpus) <
               count_times(granted->memory_mib, shown->cpus);
}
