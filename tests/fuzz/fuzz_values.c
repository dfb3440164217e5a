/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Each input is read as a size, a GRES list, a node list, a constraint and a script's commands. */
#include "fuzz.h"

#include "cli/sbatch/srun.h"
#include "cli/util/format.h"
#include "cli/util/memory.h"
#include "cli/util/node_list.h"
#include "core/plan.h"
#include "core/syntax/constraint.h"
#include "core/syntax/gres.h"
#include "core/syntax/hostlist.h"
#include "core/syntax/size.h"

#include <stdlib.h>
#include <string.h>

#define FEATURE "hm"

static void check_reads_back(int64_t mib)
{
    char buffer[32];
    struct text text = text_on(buffer, sizeof(buffer));
    text_add_size(&text, mib);
    int64_t again = UNSET;
    HOLDS(mib >= 0 && size_parse_sbatch(buffer, &again) == SIZE_OK && again == mib);
    HOLDS(mib == 0 || (size_parse(buffer, &again) == SIZE_OK && again == mib));
}

static void check_size(const char *value)
{
    int64_t written = UNSET;
    enum size_status status = size_parse(value, &written);
    HOLDS(is_set(written) == (status == SIZE_OK || status == SIZE_INEXACT));
    if (is_set(written))
        check_reads_back(written);

    int64_t submitted = UNSET;
    status = size_parse_sbatch(value, &submitted);
    HOLDS(is_set(submitted) == (status == SIZE_OK));
    if (is_set(submitted))
        check_reads_back(submitted);
    HOLDS(!is_set(written) || !is_set(submitted) || written == submitted);
}

static void check_gres(const char *list)
{
    const char *end = list + strlen(list);
    int64_t all = 0;
    int64_t last = 0;
    struct gres entry;
    for (const char *cursor = list, *before = list; gres_next(&cursor, &entry); before = cursor) {
        HOLDS(before < cursor && cursor <= end);
        HOLDS(before <= entry.name && entry.name + entry.name_length <= cursor);
        HOLDS(!entry.model || entry.model + entry.model_length <= cursor);
        HOLDS(!is_set(entry.count) || (entry.count >= 0 && entry.name_length > 0));
        if (entry.count > 0 && gres_is(&entry, GRES_GPU)) {
            all = count_plus(all, entry.count);
            last = entry.count;
        }
    }
    int64_t gpus = gres_count(list, GRES_GPU);
    HOLDS(last <= gpus && gpus <= all);
}

static void check_node_list(const char *list)
{
    int64_t nodes = hostlist_count(list);
    HOLDS(!is_set(nodes) || nodes >= 0);
    if (!is_set(nodes))
        return;
    char *longer = string_printf("%s,n[1-2]", list);
    HOLDS(hostlist_count(longer) == count_plus(nodes, 2));

    int64_t distinct = hostlist_count(node_list_without_repeats(list));
    HOLDS(hostlist_count_different(list) <= distinct);
    HOLDS(distinct <= nodes && (distinct > 0) == (nodes > 0));
    char *twice = string_printf("%s,%s", list, list);
    int64_t again = hostlist_count(node_list_without_repeats(twice));
    HOLDS(again == distinct || again == hostlist_count(twice));
}

/* A second reading of constraint.h's grammar, without counts. It works out whether a node that has
 * every feature but FEATURE satisfies the expression: if so, the feature is not required.
 * `may_open` holds the brackets that can open here. False for what is malformed. */
/* NOLINTNEXTLINE(misc-no-recursion): `may_open` bounds it. */
static bool evaluate(const char **cursor, const char *may_open, bool *satisfied)
{
    for (char join = '\0';; join = *(*cursor)++) {
        bool term;
        size_t length = strcspn(*cursor, "&,|()[]*");
        if (length > 0) {
            term = length != strlen(FEATURE) || memcmp(*cursor, FEATURE, length) != 0;
            *cursor += length;
        } else {
            const char *bracket = **cursor ? strchr(may_open, *(*cursor)++) : NULL;
            if (!bracket || !evaluate(cursor, bracket + 1, &term) ||
                *(*cursor)++ != (*bracket == '[' ? ']' : ')'))
                return false;
        }
        *satisfied = join == '|' ? *satisfied || term : term && (!join || *satisfied);
        if (!**cursor || !strchr("&,|", **cursor))
            return true;
    }
}

static bool is_well_formed(const char *constraint, bool *satisfied)
{
    return evaluate(&constraint, "[(", satisfied) && !*constraint;
}

static void check_constraint(const char *constraint)
{
    bool required = constraint_requires(constraint, FEATURE);
    HOLDS(!required || constraint_names(constraint, FEATURE));
    HOLDS((constraint_counted_nodes(constraint) > 0) == (strchr(constraint, '*') != NULL));

    char buffer[PLAN_STRING_MAX];
    struct text narrowed = text_on(buffer, sizeof(buffer));
    constraint_narrow(constraint, FEATURE, &narrowed);
    bool satisfied = false;
    if (narrowed.truncated || !is_well_formed(constraint, &satisfied))
        return;
    HOLDS(required == !satisfied);
    HOLDS(is_well_formed(buffer, &satisfied) && !satisfied);
    HOLDS(constraint_requires(buffer, FEATURE));
}

static bool is_step_count(int64_t count)
{
    return !is_set(count) || (count > 0 && count <= INT32_MAX) || count == SRUN_JOB_CPUS ||
           count == SRUN_JOB_TASKS || count == SRUN_JOB_NODES;
}

static void check_srun_lines(const char *script)
{
    struct srun_reader reader = {.at = script, .line = 1};
    struct srun_line line;
    int last = 1;
    for (const char *before = script; srun_next(&reader, &line); before = reader.at) {
        HOLDS(before < reader.at && last <= line.number && line.number <= reader.line);
        HOLDS(is_step_count(line.ntasks) && is_step_count(line.nodes));
        HOLDS(is_step_count(line.ntasks_per_node) && is_step_count(line.cpus_per_task));
        HOLDS(line.mem_mib >= UNSET && line.mem_per_cpu_mib >= UNSET);
        last = line.number;
    }
    int lines = 1;
    for (; *script; script++)
        lines += *script == '\n';
    HOLDS(reader.at == script && reader.line == lines);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    char *value = string_copy((const char *)data, size);
    check_size(value);
    check_gres(value);
    check_node_list(value);
    check_constraint(value);
    check_srun_lines(value);

    char *shown = string_safe(value);
    HOLDS(is_safe_line(shown));
    memory_release(0);
    return 0;
}
