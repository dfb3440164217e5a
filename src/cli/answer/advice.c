/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "cli/answer/advice.h"

#include "cli/answer/cost.h"
#include "cli/util/memory.h"
#include "cli/util/phrase.h"

#include <inttypes.h>
#include <stdlib.h>

/* "2 CPUs", with the nodes where there are several and the cost where there is one. */
static void add_price(struct text *text, const struct plan *plan)
{
    text_add_count(text, plan->total.cpus, "CPU");
    if (plan->nodes > 1)
        text_printf(text, " on %" PRId64 " nodes", plan->nodes);
    if (array_cpu_minutes(plan) > 0)
        text_printf(text, " (%s%s)", cost_phrase(array_cpu_minutes(plan)).text,
                    plan->job.array_size > 1 ? " for the array" : "");
}

static void add_prices(struct text *text, const struct subject *subject, const struct plan *better)
{
    text_add(text, " takes ");
    add_price(text, better);
    const struct plan *plan = subject->plan;
    if (plan->status == PLAN_PLANNED && plan->total.cpus == better->total.cpus) {
        text_add(text, ", as it does now");
    } else if (plan->status == PLAN_PLANNED) {
        text_add(text, " instead of ");
        add_price(text, plan);
    }
    text_add(text, ".");
}

static void add_memory_option(struct text *text, const struct request *request)
{
    struct memory_option option = memory_option_of(request);
    text_printf(text, "--%s=", option.name);
    text_add_size(text, option.mib);
}

static void add_node_counts(struct text *text, const struct subject *subject)
{
    const struct node_type *type = subject->plan->type;
    const struct node_type *standard = subject->cluster->standard;
    if (!is_set(type->nodes) || type->nodes >= standard->nodes)
        return;
    text_printf(text,
                "%s has %" PRId64 " %s node%s and %" PRId64 " %s ones, so expect a longer wait. ",
                subject->cluster->title, type->nodes, type_phrase(type).text,
                type->nodes == 1 ? "" : "s", standard->nodes, type_phrase(standard).text);
}

/* Adds the cheaper request's memory option and what it gets. */
static void add_other_memory(struct text *text, const struct subject *subject,
                             const struct suggestion *found)
{
    add_memory_option(text, &found->request);
    if (subject->plan->status == PLAN_PLANNED && found->plan.type != subject->plan->type)
        text_printf(text, " stays on %s nodes and", type_phrase(found->plan.type).text);
    add_prices(text, subject, &found->plan);
}

static bool advise_total(const struct subject *subject, struct suggestion *found, struct text *text)
{
    if (!search_meant_as_total(subject, found))
        return false;
    int64_t mib = subject->request->mem_per_cpu_mib;
    add_memory_option(text, subject->request);
    text_printf(text, " is for each of %" PRId64 " CPUs, %s in all. If you meant %s for the job, ",
                found->plan.asked.cpus, size_phrase(count_times(mib, found->plan.asked.cpus)).text,
                size_phrase(mib).text);
    add_other_memory(text, subject, found);
    return true;
}

static bool advise_local_ratio(const struct subject *subject, struct suggestion *found,
                               struct text *text)
{
    const struct cluster *origin;
    if (!search_local_ratio(subject, found, &origin))
        return false;
    text_printf(text, "%s a CPU is %s's ratio, and %s's is %s. If this was written for %s, ",
                size_phrase(subject->request->mem_per_cpu_mib).text, origin->title,
                subject->cluster->title, size_phrase(found->request.mem_per_cpu_mib).text,
                origin->title);
    add_other_memory(text, subject, found);
    return true;
}

static bool advise_near_miss(const struct subject *subject, struct suggestion *found,
                             struct text *text)
{
    if (!search_near_miss(subject, found))
        return false;
    int64_t less = memory_option_of(subject->request).mib - memory_option_of(&found->request).mib;
    text_printf(text, "If the job can do with %s less, ", size_phrase(less).text);
    add_other_memory(text, subject, found);
    return true;
}

static bool advise_standard_nodes(const struct subject *subject, struct suggestion *found,
                                  struct text *text)
{
    if (!search_standard_nodes(subject, found))
        return false;
    add_node_counts(text, subject);
    text_printf(text, "The same %s on %s nodes", size_phrase(subject->plan->asked.memory_mib).text,
                type_phrase(found->plan.type).text);
    add_prices(text, subject, &found->plan);
    return true;
}

/* Returns the remark that the adviser added, or NULL. */
static struct remark *
consult(bool (*adviser)(const struct subject *, struct suggestion *, struct text *),
        const char *code, const struct subject *subject, struct remarks *remarks)
{
    char buffer[NOTE_TEXT_MAX];
    struct text text = text_on(buffer, sizeof(buffer));
    struct suggestion *found = allocated(malloc(sizeof(*found)));
    if (!adviser(subject, found, &text)) {
        free(found);
        return NULL;
    }
    struct remark *remark = remarks_add(remarks, LEVEL_ADVICE, code, buffer);
    remark->suggestion = found;
    return remark;
}

void advise(const struct subject *subject, struct remarks *remarks)
{
    const struct plan *plan = subject->plan;
    if (plan->status == PLAN_UNMANAGED)
        return;
    struct remark *total = consult(advise_total, "probably_total", subject, remarks);
    if (total) {
        /* More than the node has: very likely a mistake, so --strict is to stop it. */
        if (plan->status == PLAN_PLANNED && plan->asked.memory_mib > plan->type->memory_mib)
            total->level = LEVEL_WARNING;
        return;
    }
    if (!consult(advise_local_ratio, "other_clusters_ratio", subject, remarks))
        consult(advise_near_miss, "near_miss", subject, remarks);
    consult(advise_standard_nodes, "standard_nodes", subject, remarks);
}
