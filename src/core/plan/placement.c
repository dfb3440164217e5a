/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "core/plan/placement.h"

#include "core/plan/notes.h"
#include "core/plan/partition_list.h"
#include "core/plan/steering.h"
#include "core/syntax/constraint.h"

static const struct partition *partition_holding(const struct cluster *cluster,
                                                 const struct node_type *type)
{
    if (type->host->route_count > 0)
        return type->host->routes[0].to;
    for (const struct partition *partition = cluster->partitions;; partition++) {
        for (size_t i = 0; i < partition->member_count; i++) {
            if (partition->members[i].type == type)
                return partition;
        }
    }
}

/* Partitions that hold the type stay, those of the home's type follow it, and the rest go. */
static bool move_partitions(struct plan *plan, const struct cluster *cluster,
                            const struct partition *home)
{
    const struct node_type *type = plan->type;
    struct text list = text_on(plan->partition_buffer, sizeof(plan->partition_buffer));
    bool moved = false;
    bool dropped = false;
    const char *cursor = plan->asked_partitions;
    plan->partition = NULL;
    for (const struct partition *from; partition_list_next(cluster, &cursor, &from);) {
        const struct partition *to = from ? node_type_reach(type, from) : NULL;
        if (!to || (to != from && from->owner != home->owner)) {
            dropped = true;
        } else if (!partition_list_has(cluster, list.buffer, to)) {
            text_add(&list, plan->partition ? "," : "");
            text_add(&list, to->name);
            plan->partition = plan->partition ? plan->partition : to;
            moved |= to != from;
        }
        if (list.truncated)
            return plan_refuse(plan, NOTE(NOTE_TOO_LONG, type, "--partition", PLAN_STRING_MAX - 1));
    }
    if (!plan->partition)
        return plan_refuse(plan,
                           NOTE(NOTE_UNREACHABLE, type, partition_holding(cluster, type)->name, 0));

    plan->partitions = list.buffer;
    if (moved || dropped)
        plan->job.partition = list.buffer;
    if (dropped)
        plan_note(plan, NOTE(NOTE_PARTITIONS_DROPPED, type, list.buffer, 0));
    else if (moved && !plan_has_note(plan, NOTE_REDIRECT_PER_CPU) &&
             !plan_has_note(plan, NOTE_REDIRECT_PER_NODE))
        plan_note(plan, NOTE(NOTE_PARTITION_CHANGED, type, list.buffer, 0));
    return true;
}

/* Nothing keeps the job off the other types of its partition. It holds the same CPUs and memory
 * there, unless it takes whole nodes. */
static void allow_straying(struct plan *plan)
{
    plan_note(plan, NOTE(NOTE_MAY_STRAY, plan->type, NULL, 0));
    plan->exact &= !plan->job.exclusive;
}

static bool narrow(struct plan *plan, const struct cluster *cluster, const char **constraint,
                   char buffer[PLAN_STRING_MAX], const char *option)
{
    const struct node_type *type = plan->type;
    if (constraint_requires(*constraint, type->feature))
        return true;
    if (constraint_counted_nodes(*constraint) > 0) {
        if (type != cluster->standard)
            return plan_refuse(plan, NOTE(NOTE_COUNTED_CONSTRAINT, type, type->feature, 0));
        allow_straying(plan);
        return true;
    }
    struct text text = text_on(buffer, PLAN_STRING_MAX);
    constraint_narrow(*constraint, type->feature, &text);
    if (text.truncated)
        return plan_refuse(plan, NOTE(NOTE_TOO_LONG, type, option, PLAN_STRING_MAX - 1));
    *constraint = buffer;
    return true;
}

/* Slurm tries --prefer in place of --constraint, so both need the feature. */
static bool add_feature(struct plan *plan, const struct cluster *cluster)
{
    const struct node_type *type = plan->type;
    struct request *job = &plan->job;
    if (!type->shares_partitions)
        return true;
    if (!type->feature) {
        if (plan->total.gpus == 0 || job->exclusive)
            allow_straying(plan);
        return true;
    }
    if (!narrow(plan, cluster, &job->constraint, plan->constraint_buffer, "--constraint") ||
        (job->prefer && !narrow(plan, cluster, &job->prefer, plan->prefer_buffer, "--prefer")))
        return false;
    if (job->constraint == plan->constraint_buffer && type != cluster->standard)
        plan_note(plan, NOTE(NOTE_FEATURE_ADDED, type, type->feature, 0));
    return true;
}

static bool fits_every_type(const struct plan *plan, const struct cluster *cluster)
{
    for (size_t i = 0; i < cluster->type_count; i++) {
        if (cluster->types[i].mem_per_cpu_mib < plan->type->mem_per_cpu_mib)
            return false;
    }
    return !plan->job.exclusive;
}

/* A job with a reservation and no partition goes to the reservation's, which a plugin cannot look
 * up. It may go there if its plan keeps within every ratio; otherwise the partition is stated. */
static void settle_reservation(struct plan *plan, const struct cluster *cluster)
{
    if (!plan->job.reservation || plan->job.partition)
        return;
    if (fits_every_type(plan, cluster)) {
        plan_note(plan, NOTE(NOTE_RESERVATION_DECIDES, plan->type, NULL, 0));
        plan->exact = false;
    } else {
        plan_note(plan, NOTE(NOTE_RESERVATION_OVERRIDDEN, plan->type, plan->partitions, 0));
        plan->job.partition = plan->partitions;
    }
}

static void note_leaner_neighbours(struct plan *plan, const struct sizing *sizing)
{
    for (size_t i = 0; plan_has_note(plan, NOTE_MAY_STRAY) && i < plan->partition->member_count;
         i++) {
        const struct node_type *type = plan->partition->members[i].type;
        bool holds = type->memory_mib >= plan->job.mem_mib && type->cpus >= plan->cpus_per_task &&
                     type->gpus >= sizing->layout.shape->gpus_to_hold;
        if (type != plan->type && holds && !sizing->layout.exclusive &&
            plan_note_leaner(plan, type, layout_memory_a_thread(&sizing->layout, &plan->job)))
            return;
    }
}

bool plan_place(struct plan *plan, const struct cluster *cluster, const struct partition *home,
                const struct sizing *sizing)
{
    if (!move_partitions(plan, cluster, home) || !add_feature(plan, cluster))
        return false;
    note_leaner_neighbours(plan, sizing);
    settle_reservation(plan, cluster);
    if (plan->job.ntasks > 1 && !is_set(plan->job.ntasks_per_node) &&
        constraint_counted_nodes(plan->job.constraint) > 0)
        plan_note(plan, NOTE(NOTE_COUNT_MAY_WAIT, plan->type, NULL, 0));
    return true;
}
