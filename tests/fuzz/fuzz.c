/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "fuzz.h"

#include <locale.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <wchar.h>
#include <wctype.h>

#define NOTICE_PREFIX "resplan: "

void fuzz_fail(const char *file, int line, const char *condition)
{
    fprintf(stderr, "%s:%d: not true: %s\n", file, line, condition);
    abort();
}

bool is_safe_line(const char *string)
{
    static locale_t utf8;
    if (!utf8)
        utf8 = newlocale(LC_CTYPE_MASK, "C.UTF-8", NULL);
    HOLDS(utf8);
    locale_t usual = uselocale(utf8);
    mbstate_t state = {0};
    bool safe = true;
    for (size_t left = string ? strlen(string) : 0; safe && left > 0;) {
        wchar_t character;
        size_t length = mbrtowc(&character, string, left, &state);
        safe = length <= left && !iswcntrl((wint_t)character);
        if (safe) {
            string += length;
            left -= length;
        }
    }
    uselocale(usual);
    return safe;
}

static void check_words(const struct plan *plan)
{
    HOLDS(plan->notes.count < PLAN_NOTES_MAX);
    HOLDS(plan->status == PLAN_PLANNED || plan->notes.count == 1);
    for (size_t i = 0; i < plan->notes.count; i++) {
        char buffer[NOTE_TEXT_MAX];
        struct text note = text_on(buffer, sizeof(buffer));
        note_describe(&plan->notes.items[i], &note);
        HOLDS(note.length > 0 && !note.truncated && is_safe_line(buffer));
    }

    char buffer[PLAN_NOTES_MAX * NOTE_TEXT_MAX + PLAN_STRING_MAX];
    struct text notice = text_on(buffer, sizeof(buffer));
    plan_describe_notice(plan, NOTICES_ALL, NOTICE_PREFIX, &notice);
    HOLDS(plan->status != PLAN_REFUSED || notice.length > 0);
    for (char *rest = notice.length > 0 ? buffer : NULL; rest;) {
        const char *line = strsep(&rest, "\n");
        HOLDS(strncmp(line, NOTICE_PREFIX, strlen(NOTICE_PREFIX)) == 0 && is_safe_line(line));
    }
}

/* The exceptions to the ratio that docs/rules.md gives for partitions that mix nodes. */
static bool says_it_cannot_pay(const struct plan *plan)
{
    return partition_lists_types(plan->partition) &&
           (plan_has_note(plan, NOTE_PAYS_ALL_IT_CAN) || plan_has_note(plan, NOTE_KEEPS_ITS_NODES));
}

static void check_grant(const struct plan *plan, const struct request *request)
{
    const struct node_type *type = plan->type;
    const struct share *node = &plan->busiest_node;
    HOLDS(node->cpus > 0 && node->cpus <= type->cpus);
    HOLDS(node->memory_mib > 0 && node->memory_mib <= type->memory_mib);
    HOLDS(node->gpus <= type->gpus);
    HOLDS(plan->nodes > 0 && plan->nodes <= type->nodes);
    HOLDS(plan->whole_node || says_it_cannot_pay(plan) ||
          node->memory_mib <= node->cpus * type->mem_per_cpu_mib);
    HOLDS(plan->job.cpus_per_task >= request->cpus_per_task);
    HOLDS(plan->job.mem_mib >= request->mem_mib);
}

static void check_replanning(const struct cluster *cluster, const struct plan *plan,
                             const struct request *request)
{
    struct plan again;
    plan_request(cluster, &plan->job, &again);
    HOLDS(again.status == PLAN_PLANNED && again.type == plan->type);
    HOLDS(again.total.cpus == plan->total.cpus);
    /* More is filled once a site's default is typed, or a raise has ruled out a leaner type. */
    bool may_fill = !request_names_memory(request) || partition_lists_types(plan->partition);
    HOLDS(again.total.memory_mib == plan->total.memory_mib ||
          (may_fill && again.total.memory_mib > plan->total.memory_mib));
    HOLDS(again.nodes == plan->nodes && again.tasks == plan->tasks);
}

void check_planning(const struct cluster *cluster, const struct request *request)
{
    struct plan plan;
    plan_request(cluster, request, &plan);
    check_words(&plan);
    if (plan.status == PLAN_PLANNED) {
        check_grant(&plan, request);
        check_replanning(cluster, &plan, request);
    }
}
