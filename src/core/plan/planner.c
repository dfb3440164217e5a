/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The order of the rules. */
#include "core/plan.h"

#include "core/exempt.h"
#include "core/plan/harm.h"
#include "core/plan/notes.h"
#include "core/plan/placement.h"
#include "core/plan/quirks.h"
#include "core/plan/selection.h"
#include "core/plan/totals.h"

static const char *partitions_asked(const struct cluster *cluster, const struct request *request)
{
    if (request->partition && *request->partition)
        return request->partition;
    return request->default_partition ? request->default_partition : cluster->default_partition;
}

/* Rule 1. A reservation could lead to a governed partition, so the default one is stated. */
static void leave_alone(struct plan *plan, const struct request *request)
{
    plan->status = PLAN_UNMANAGED;
    plan_note(plan, NOTE(NOTE_UNMANAGED, NULL, plan->asked_partitions, 0));
    if (request->reservation && !request->partition)
        plan->job.partition = plan->asked_partitions;
}

/* sbatch refuses most of these itself, but REST and scrontab do not. */
static bool check_options(struct plan *plan, const struct shape *shape)
{
    const struct request *request = shape->request;
    bool per_gpu = is_set(request->mem_per_gpu_mib);
    if (is_set(request->mem_mib) + is_set(request->mem_per_cpu_mib) + per_gpu > 1)
        return plan_refuse(plan, NOTE(NOTE_TWO_MEMORY_OPTIONS, NULL, NULL, 0));
    if (!shape_has_gpus(shape) && (per_gpu || request->cpus_per_gpu > 0)) {
        const char *option = per_gpu ? "--mem-per-gpu" : "--cpus-per-gpu";
        return plan_refuse(plan, NOTE(NOTE_GPU_OPTION_WITHOUT_GPUS, NULL, option, 0));
    }
    if (request->mem_per_gpu_mib == 0)
        return plan_refuse(plan, NOTE(NOTE_ZERO_GPU_MEMORY, NULL, NULL, 0));
    return true;
}

/* Slurm shows the first component's kind of memory to the steps of every component. */
static void check_components(struct plan *plan)
{
    if (plan->job.first_has_memory_by_cpu && is_set(plan->job.mem_mib))
        plan_note(plan, NOTE(NOTE_COMPONENTS_MIX_MEMORY, plan->type, NULL, plan->job.mem_mib));
}

/* The job with CPUs for each task, unless that takes more nodes. `shape` is for it to point to. */
static struct sizing without_overcommit(const struct sizing *sizing, const struct cluster *cluster,
                                        const struct shape *shape, const struct partition *home)
{
    struct sizing plain = select_type(cluster, shape, home);
    if (plain.fit == FIT_NONE || plain.layout.nodes > sizing->layout.nodes)
        return *sizing;
    sizing_note(&plain, NOTE(NOTE_OVERCOMMIT_DROPPED, NULL, NULL, 0));
    plain.asked = sizing->asked;
    return plain;
}

static bool plan_governed(struct plan *plan, const struct cluster *cluster, struct request request,
                          const struct partition *home)
{
    struct shape shape = shape_of(&request);
    if (!check_options(plan, &shape))
        return false;
    struct note restatement;
    bool restated = quirk_restate_gpu_options(&request, &shape, &restatement);
    struct sizing sizing = select_type(cluster, &shape, home);
    if (sizing.fit == FIT_NONE)
        return plan_refuse(plan, sizing.notes[0]);
    struct request plain = request;
    struct shape plain_shape;
    if (quirk_defeats_overcommit(&sizing)) {
        plain.overcommit = false;
        plain_shape = shape_of(&plain);
        sizing = without_overcommit(&sizing, cluster, &plain_shape, home);
    }
    plan_from_sizing(plan, &sizing);
    quirk_drop_spread_job(plan, &shape);
    plan_spare_steps(plan, &sizing);
    if (!plan_place(plan, cluster, home))
        return false;
    if (restated)
        plan_note(plan, restatement);
    return true;
}

bool cluster_governs(const struct cluster *cluster, const char *partitions)
{
    return placement_home(cluster, partitions ? partitions : cluster->default_partition) != NULL;
}

void plan_request(const struct cluster *cluster, const struct request *request, struct plan *plan)
{
    plan->type = NULL;
    plan->partition = NULL;
    plan->note_count = 0;
    plan->job = *request;
    plan->steps = (struct step_setup){.ntasks = UNSET, .node_memory_mib = UNSET};
    plan->partitions = plan->asked_partitions = partitions_asked(cluster, request);

    struct note exemption;
    if (exemption_applies(&cluster->exempt, request, &exemption)) {
        plan->status = PLAN_UNMANAGED;
        plan_note(plan, exemption);
        return;
    }
    const struct partition *home = placement_home(cluster, plan->asked_partitions);
    if (!home) {
        leave_alone(plan, request);
        return;
    }
    if (!plan_governed(plan, cluster, *request, home))
        plan->job = *request;
    else
        check_components(plan);
}
