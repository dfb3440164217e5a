/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Words the cheaper requests that site/search.h finds, each with its price beside the job's own. */
#include "cli/preview/private.h"
#include "cli/print/cost.h"
#include "cli/util/memory.h"
#include "cli/util/phrase.h"
#include "core/policy/bounds.h"

#include <inttypes.h>

/* "2 CPUs", with the nodes where there are several and the cost where there is one. */
static void add_price(struct string *text, const struct plan *plan)
{
    string_add(text, "%s", count_phrase(plan->total.cpus, "CPU"));
    if (plan->nodes > 1)
        string_add(text, " on %" PRId64 " nodes", plan->nodes);
    if (array_cpu_minutes(plan) > 0)
        string_add(text, " (%s%s)", cost_phrase(array_cpu_minutes(plan)),
                   plan->job.array_size > 1 ? " for the array" : "");
}

static void add_prices(struct string *text, const struct subject *subject,
                       const struct plan *better)
{
    string_add(text, " takes ");
    add_price(text, better);
    const struct plan *plan = subject->plan;
    if (plan->status == PLAN_PLANNED && plan->total.cpus == better->total.cpus) {
        string_add(text, ", as it does now");
    } else if (plan->status == PLAN_PLANNED) {
        string_add(text, " instead of ");
        add_price(text, plan);
    }
    string_add(text, ".");
}

static void add_memory_option(struct string *text, const struct request *request)
{
    struct memory_option option = memory_option_of(request);
    string_add(text, "--%s=%s", option.name, option_size_phrase(option.mib));
}

static void add_node_counts(struct string *text, const struct subject *subject)
{
    const struct node_type *type = subject->plan->type;
    const struct node_type *standard = subject->cluster->standard;
    if (standard->nodes == POLICY_NODES_MAX || type->nodes >= standard->nodes)
        return;
    string_add(text,
               "%s has %" PRId64 " %s node%s and %" PRId64 " %s ones, so expect a longer wait. ",
               subject->cluster->title, type->nodes, type->name, type->nodes == 1 ? "" : "s",
               standard->nodes, standard->name);
}

/* Adds the cheaper request's memory option and what it gets. */
static void add_other_memory(struct string *text, const struct subject *subject,
                             const struct suggestion *found)
{
    add_memory_option(text, &found->request);
    if (subject->plan->status == PLAN_PLANNED && plan_is_elsewhere(&found->plan, subject->plan)) {
        if (!found->plan.partition->usual)
            string_add(text, " stays in %s and", found->plan.partition->name);
        else
            string_add(text, " stays on %s nodes and", found->plan.type->name);
    }
    add_prices(text, subject, &found->plan);
}

static bool advise_total(const struct subject *subject, struct suggestion *found,
                         struct string *text)
{
    if (!search_meant_as_total(subject, found))
        return false;
    int64_t mib = subject->request->mem_per_cpu_mib;
    add_memory_option(text, subject->request);
    string_add(text, " is for each of %" PRId64 " CPUs, %s in all. If you meant %s for the job, ",
               found->plan.asked.cpus, size_phrase(count_times(mib, found->plan.asked.cpus)),
               size_phrase(mib));
    add_other_memory(text, subject, found);
    return true;
}

static bool advise_local_ratio(const struct subject *subject, struct suggestion *found,
                               struct string *text)
{
    const struct cluster *origin;
    if (!search_local_ratio(subject, found, &origin))
        return false;
    string_add(text, "%s a CPU is %s's ratio, and %s's is %s. If this was written for %s, ",
               size_phrase(subject->request->mem_per_cpu_mib), origin->title,
               subject->cluster->title, size_phrase(found->request.mem_per_cpu_mib), origin->title);
    add_other_memory(text, subject, found);
    return true;
}

static bool advise_near_miss(const struct subject *subject, struct suggestion *found,
                             struct string *text)
{
    if (!search_near_miss(subject, found))
        return false;
    int64_t less = memory_option_of(subject->request).mib - memory_option_of(&found->request).mib;
    string_add(text, "If the job can do with %s less, ", size_phrase(less));
    add_other_memory(text, subject, found);
    return true;
}

static bool advise_one_task(const struct subject *subject, struct suggestion *found,
                            struct string *text)
{
    if (!search_one_task(subject, found))
        return false;
    string_add(text,
               "Each of the %" PRId64 " tasks is rounded up to whole CPUs, but the script shows no "
               "srun or mpirun. Unless its program starts MPI ranks or reads $SLURM_NTASKS, use "
               "one task: the same %s then",
               subject->plan->tasks, size_phrase(subject->plan->asked.memory_mib));
    add_prices(text, subject, &found->plan);
    return true;
}

static bool advise_standard_nodes(const struct subject *subject, struct suggestion *found,
                                  struct string *text)
{
    if (!search_standard_nodes(subject, found))
        return false;
    const char *size = size_phrase(subject->plan->asked.memory_mib);
    if (!found->plan.partition->usual) {
        string_add(text, "The job need not be in %s: in %s, the same %s",
                   subject->plan->partition->name, found->plan.partition->name, size);
    } else {
        add_node_counts(text, subject);
        string_add(text, "The same %s on %s nodes", size, found->plan.type->name);
    }
    add_prices(text, subject, &found->plan);
    return true;
}

/* Returns the remark that the adviser added, or NULL. */
static struct remark *
consult(bool (*adviser)(const struct subject *, struct suggestion *, struct string *),
        const char *code, const struct subject *subject, struct remarks *remarks)
{
    struct string text = {0};
    struct suggestion *found = allocate(1, sizeof(*found));
    bool advised = adviser(subject, found, &text);
    struct remark remark = {LEVEL_ADVICE, code, string_end(&text), .suggestion = found};
    return advised ? remarks_push(remarks, remark) : NULL;
}

void advise(const struct subject *subject, bool starts_no_tasks, struct remarks *remarks)
{
    const struct plan *plan = subject->plan;
    if (plan->status == PLAN_UNMANAGED)
        return;
    struct remark *total = consult(advise_total, "probably_total", subject, remarks);
    if (total) {
        /* Asking for more than the node has is very likely a mistake, so --strict stops it. */
        if (plan->status == PLAN_PLANNED && plan->asked.memory_mib > plan->type->memory_mib)
            total->level = LEVEL_WARNING;
        return;
    }
    if (starts_no_tasks)
        consult(advise_one_task, "one_task", subject, remarks);
    if (!consult(advise_local_ratio, "other_clusters_ratio", subject, remarks))
        consult(advise_near_miss, "near_miss", subject, remarks);
    consult(advise_standard_nodes, "standard_nodes", subject, remarks);
}
