/* SPDX-License-Identifier: GPL-2.0-or-later */
/* A part whose partitions bill reaches Slurm as typed. Its plan is then Slurm's own grant, and its
 * price is Slurm's billing units. Offline, both rest on the policy: its copy of Slurm's defaults,
 * and the weights that match its ratio. Live, they are worked out again from Slurm's own. */
#include "cli/limits/job.h"
#include "cli/limits/words.h"
#include "cli/preview/answer.h"
#include "cli/preview/private.h"
#include "cli/site/as_typed.h"
#include "cli/site/default_memory.h"
#include "cli/slurm/weights.h"
#include "cli/util/memory.h"
#include "cli/util/phrase.h"

#include <string.h>

#define AS_TYPED_TEXT "The policy only bills here, so Slurm gets the job as typed."

static const struct cluster *with_slurms_defaults(const struct cluster *cluster,
                                                  const struct snapshot *snapshot)
{
    struct partition *partitions = allocate(cluster->partition_count, sizeof(*partitions));
    for (size_t i = 0; i < cluster->partition_count; i++) {
        partitions[i] = cluster->partitions[i];
        const struct live_partition *live = snapshot_partition(snapshot, partitions[i].name);
        if (!live)
            continue;
        struct partition settings = snapshot_settings(snapshot, live);
        partitions[i].defaults = settings.defaults;
        partitions[i].whole_nodes = settings.whole_nodes;
    }
    struct cluster *copy = allocate(1, sizeof(*copy));
    *copy = *cluster;
    copy->partitions = partitions;
    return copy;
}

/* Above MaxMemPerCPU, Slurm adds CPUs by rules of its own. */
static bool is_raised_by_slurm(const struct plan *plan, const struct snapshot *snapshot)
{
    int64_t most_mib = max_mem_per_cpu_mib(snapshot, plan->partition->name);
    return most_mib > 0 && plan->total.memory_mib > count_times(plan->total.cpus, most_mib);
}

/* Live, Slurm's own verdict takes the place of the warning. */
static void explain_no_grant(struct part *part, bool is_live)
{
    remarks_add(&part->remarks, LEVEL_ADVICE, "bill_mode", AS_TYPED_TEXT);
    if (is_live)
        return;
    struct remark *warning = remarks_add(
        &part->remarks, LEVEL_WARNING, "no_node_known",
        "No node that the policy knows in the job's partition can run it, so Slurm may refuse it.");
    if (part->plan.notes.count > 0) {
        const struct remark *why = remarks_add_note(&(struct remarks){0}, part->plan.notes.items);
        warning->text = string_printf("%s %s", warning->text, why->text);
    }
}

void bill_plan(const struct answer *answer, const struct snapshot *snapshot, struct part *part)
{
    struct plan *plan = &part->plan;
    part->billed = true;
    part->remarks = (struct remarks){0};
    part->charge = (struct charge){0};
    plan_as_typed(snapshot ? with_slurms_defaults(answer->cluster, snapshot) : answer->cluster,
                  part->request, plan);
    if (plan->status != PLAN_PLANNED) {
        explain_no_grant(part, snapshot != NULL);
        return;
    }
    if (snapshot && is_raised_by_slurm(plan, snapshot)) {
        plan->status = PLAN_UNMANAGED;
        remarks_add(&part->remarks, LEVEL_ADVICE, "bill_mode",
                    AS_TYPED_TEXT " Its memory is above Slurm's MaxMemPerCPU, so Slurm decides "
                                  "what it gets.");
        return;
    }
    remarks_add(&part->remarks, LEVEL_CHANGE, "bill_mode", AS_TYPED_TEXT);
    for (size_t i = 0; i < plan->notes.count; i++)
        remarks_add_note(&part->remarks, &plan->notes.items[i]);
    if (!request_names_memory(part->request) && plan->job.mem_mib == 0)
        remarks_add(&part->remarks, LEVEL_WARNING, "all_memory",
                    "The job names no memory, and %s, so it gets all of each node's. Add --mem or "
                    "--mem-per-cpu.",
                    snapshot ? "its partition has no default"
                             : "the policy knows no default for its partition");
    launch_lines_warn(answer->submission, part->request, plan, &part->remarks);
}

static struct live_job job_of(const struct cluster *cluster, const struct part *part)
{
    struct live_job job = live_job_as_planned(cluster, part->request, &part->plan);
    job.partitions = part->request->partition;
    job.cpus_unraised = job.held.cpus;
    job.filled_mib = 0;
    return job;
}

static void count_units(struct part *part, const struct cluster *cluster, const char *flags,
                        double usage_factor)
{
    struct charge *charge = &part->charge;
    struct live_job job = job_of(cluster, part);
    struct tres_list weights = tres_list_read(charge->weights);
    charge->units = live_job_billing(&job, &job.held, &weights, flags);
    job.held.memory_mib = 0;
    charge->units_without_memory = live_job_billing(&job, &job.held, &weights, flags);
    int64_t minutes = part->request->time_minutes;
    int64_t jobs = value_or(part->request->array_size, 1);
    charge->minutes = UNSET;
    if (is_set(minutes) && minutes != TIME_UNLIMITED)
        charge->minutes = count_of_real(
            (double)count_times(charge->units, count_times(minutes, jobs)) * usage_factor);
}

static void explain_charge(struct part *part, bool is_live)
{
    const struct charge *charge = &part->charge;
    const char *memory = size_phrase(part->plan.total.memory_mib);
    if (charge->units > charge->units_without_memory)
        remarks_add(&part->remarks, LEVEL_CHANGE, "memory_billed",
                    "Its %s of memory raises the charge from %s to %s.", memory,
                    tres_phrase("billing", charge->units_without_memory),
                    number_phrase(charge->units));
    else if (charge->units > 0)
        remarks_add(&part->remarks, LEVEL_CHANGE, "memory_not_billed",
                    "Its %s of memory adds nothing to the charge of %s.", memory,
                    tres_phrase("billing", charge->units));
    if (charge->units > 0 && part->plan.partition->free &&
        strcmp(charge->partition, part->plan.partition->name) == 0)
        remarks_add(&part->remarks, LEVEL_CHANGE, "bill_mode",
                    "The policy calls %s free, but Slurm's weights there charge for the job.",
                    charge->partition);
    if (strchr(part->plan.partitions, ','))
        remarks_add(&part->remarks, LEVEL_ADVICE, "charge_may_differ",
                    "The charge is that of %s. Another of the job's partitions may have other "
                    "weights.",
                    charge->partition);
    if (charge->assumed && is_live)
        remarks_add(&part->remarks, LEVEL_ADVICE, "weights_assumed",
                    "The charge assumes PriorityFlags=MAX_TRES, which Slurm does not show under "
                    "priority/basic.");
    else if (charge->assumed && !part->plan.partition->free)
        remarks_add(&part->remarks, LEVEL_ADVICE, "weights_assumed",
                    "The charge assumes the weights that match the ratio of %s a CPU: %s, under "
                    "MAX_TRES%s. A live preview uses Slurm's own.",
                    size_phrase(part->plan.ratio_mib), charge->weights,
                    part->plan.total.gpus > 0 ? ", and none for GPUs" : "");
}

struct live_job live_job_billed(const struct answer *answer, const struct snapshot *snapshot,
                                const struct part *part)
{
    if (part->plan.status != PLAN_PLANNED || !part->plan.exact)
        return live_job_as_typed(part->request);
    struct live_job job = job_of(answer->cluster, part);
    /* A forecast would take hidden flags for none, and has no charge for an inexact job. */
    job.exact &= !config_hides_priority_flags(&snapshot->config);
    return job;
}

void bill_charge(const struct answer *answer, const struct facts *facts, struct part *part)
{
    const struct forecast *forecast = &part->forecast;
    if (part->plan.status != PLAN_PLANNED)
        return;
    const struct partition *own = part->plan.partition;
    const char *name = facts && forecast->partition ? forecast->partition : own->name;
    const struct live_partition *live = facts ? snapshot_partition(&facts->snapshot, name) : NULL;
    if (live) {
        const struct qos *qos =
            forecast->qos ? accounts_qos(&facts->accounts, forecast->qos) : NULL;
        bool assumed = live->billing_text && config_hides_priority_flags(&facts->snapshot.config);
        part->charge = (struct charge){live->name, live->billing_text, .assumed = assumed};
        count_units(part, answer->cluster,
                    assumed ? "MAX_TRES" : facts->snapshot.config.priority_flags,
                    qos ? qos->usage_factor : 1);
    } else {
        part->charge = (struct charge){
            own->name, own->free ? "CPU=0" : matching_weights(own->mem_per_cpu_mib, 1),
            .assumed = true};
        count_units(part, answer->cluster, "MAX_TRES", 1);
    }
    explain_charge(part, live != NULL);
}

const char *charge_phrase(const struct part *part)
{
    const struct charge *charge = &part->charge;
    if (charge->units == 0)
        return string_printf("nothing in %s.", charge->partition);
    if (!is_set(charge->minutes))
        return string_printf("%s in %s, for as long as %s runs.",
                             tres_phrase("billing", charge->units), charge->partition,
                             part->request->array_size > 1 ? "each job" : "it");
    return string_printf("%s in %s%s.", tres_minutes_phrase("billing", charge->minutes),
                         charge->partition,
                         part->request->array_size > 1 ? ", for the whole array" : "");
}
