/* SPDX-License-Identifier: GPL-2.0-or-later */
/* A GPU is of use only with some of its node's CPUs and memory. */
#include "core/plan/steps.h"

/* A GPU is of no use with less than this part of its even share of a node. */
#define USABLE_SHARE_DIVISOR 4

static bool strands_gpus(const struct node_type *type, const struct share *held)
{
    int64_t left = type->gpus - held->gpus;
    int64_t parts = USABLE_SHARE_DIVISOR * type->gpus;
    return left > 0 && ((type->cpus - held->cpus) * parts < type->cpus * left ||
                        (type->memory_mib - held->memory_mib) * parts < type->memory_mib * left);
}

/* Only of what is so on every type that the job may land on. */
static void warn_of_idle_gpus(struct plan *plan)
{
    const struct node_type *type = plan->type;
    const struct share *held = &plan->busiest_node;
    bool strands = true;
    for (size_t i = 0; i < plan->type_count; i++) {
        if (plan->types[i]->gpus == 0)
            return;
        strands &= strands_gpus(plan->types[i], held);
    }
    /* Shards and the like are a share of a GPU, and an exclusive job has them all. */
    if (held->gpus == 0 && !plan->job.gres_per_node && !plan->job.gres_per_job &&
        !plan->job.gres_per_task)
        notes_add(&plan->notes, NOTE(NOTE_ASKS_NO_GPU));
    else if (strands && held->gpus > 0 && plan->nodes_fixed)
        notes_add(&plan->notes,
                  NOTE(NOTE_STRANDS_GPUS, .given = type->cpus - held->cpus,
                       .given_mib = count_max(type->memory_mib - held->memory_mib, 0),
                       .gpus = type->gpus - held->gpus, .each = type->cpus / type->gpus,
                       .each_mib = type->memory_mib / type->gpus));
}

bool plan_check_gpus(struct plan *plan)
{
    const struct partition_limits *limits = &plan->partition->limits;
    int64_t most_cpus =
        round_up(limits->cpus_per_gpu * plan->total.gpus, plan->type->threads_per_core);
    if (most_cpus == 0 || plan->total.cpus <= most_cpus) {
        warn_of_idle_gpus(plan);
        return true;
    }
    struct note note =
        NOTE(NOTE_MANY_CPUS_A_GPU, .name = plan->partition->name, .given = plan->total.cpus,
             .gpus = plan->total.gpus, .limit = limits->cpus_per_gpu,
             .limit_mib = limits->cpus_per_gpu * plan->ratio_mib);
    if (limits->above_cpus_per_gpu == CEILING_REFUSES) {
        note.code = NOTE_TOO_MANY_CPUS_A_GPU;
        return notes_refuse(&plan->notes, note);
    }
    notes_add(&plan->notes, note);
    return true;
}
