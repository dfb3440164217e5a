/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The order of the rules. */
#include "core/plan.h"

#include "core/exempt.h"
#include "core/plan/harm.h"
#include "core/plan/mixed.h"
#include "core/plan/notes.h"
#include "core/plan/partition_list.h"
#include "core/plan/placement.h"
#include "core/plan/quirks.h"
#include "core/plan/selection.h"
#include "core/plan/settings.h"
#include "core/plan/steering.h"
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

/* One try at a plan. */
struct attempt {
    const struct cluster *cluster;
    const struct partition *home;
    const char *partitions;
    struct terms terms;
    struct candidates *candidates; /* where the job is not kept to one type */
};

/* Pools the types that share the job's partition if it is too large for one, as Slurm would. */
static bool pool_types(struct attempt *attempt, const struct shape *shape)
{
    attempt->terms.pooled = true; /* the terms that the candidates are gathered on */
    attempt->terms.pooled = attempt->home->member_count > 1 &&
                            candidates_gather(attempt->candidates, attempt->cluster,
                                              attempt->home->name, shape, &attempt->terms) &&
                            candidates_need_each_other(attempt->candidates);
    return attempt->terms.pooled;
}

static struct sizing size_in_partitions(struct attempt *attempt, const struct shape *shape)
{
    attempt->terms.pooled = false;
    if (!partition_lists_types(attempt->home)) {
        struct sizing sizing = select_type(attempt->cluster, shape, attempt->home, &attempt->terms);
        /* Under --gpus-per-task, mpirun's daemon has one GPU's memory for all of a node's ranks, so
         * a type with more GPUs a node is no substitute. */
        if ((sizing.fit != FIT_NONE && !shape->gpus_per_task) || !pool_types(attempt, shape))
            return sizing;
    }
    return size_mixed(attempt->candidates, attempt->cluster, attempt->partitions, shape,
                      &attempt->terms);
}

/* The job with CPUs for each task, unless that takes more nodes. `shape` is for it to point to. */
static struct sizing without_overcommit(struct attempt *attempt, const struct sizing *sizing,
                                        const struct shape *shape)
{
    struct sizing plain = size_in_partitions(attempt, shape);
    /* As typed, Slurm refuses an exclusive job that needs a raise. */
    if (plain.fit == FIT_NONE && shape->request->exclusive &&
        release_has(shape->request->release, QUIRK_OVERCOMMIT_PENDS))
        return sizing_refusal(NOTE(NOTE_OVERCOMMIT_WOULD_PEND, NULL, NULL, 0));
    if (plain.fit == FIT_NONE || plain.layout.nodes > sizing->layout.nodes)
        return size_in_partitions(attempt, sizing->layout.shape);
    sizing_note(&plain, NOTE(NOTE_OVERCOMMIT_DROPPED, NULL, NULL, 0));
    plain.asked = sizing->asked;
    return plain;
}

/* Slurm gives each of a job's nodes a GPU, but keeps it to them only if it asks for as many.
 * Rewrites the request and its shape. */
static struct sizing with_a_gpu_a_node(struct plan *plan, struct attempt *attempt,
                                       const struct sizing *sizing, struct request *request,
                                       struct shape *shape)
{
    struct text gpus = text_on(plan->gpus_buffer, PLAN_STRING_MAX);
    gres_add(request->gres_per_job, GRES_GPU, sizing->layout.nodes - shape->gpus.total, &gpus);
    if (gpus.truncated)
        return *sizing;
    request->gres_per_job = gpus.buffer;
    *shape = shape_of(request);
    struct sizing raised = size_in_partitions(attempt, shape);
    raised.asked.gpus = sizing->asked.gpus;
    return sizing_because(NOTE(NOTE_GPU_FOR_EACH_NODE, NULL, NULL, shape->gpus.total), raised);
}

static void place_mixed(struct plan *plan, struct attempt *attempt, const struct sizing *sizing)
{
    if (plan->job.partition != sizing_request(sizing)->partition)
        plan->partitions = plan->job.partition;
    plan_steer(plan, attempt->candidates, sizing);
    if (plan->job.reservation && !plan->job.partition) {
        plan_note(plan, NOTE(NOTE_RESERVATION_DECIDES, NULL, NULL, 0));
        plan->exact = false;
    }
}

static bool try_plan(struct plan *plan, struct attempt *attempt, struct request request)
{
    plan->note_count = 0;
    plan->partitions = plan->asked_partitions;
    plan->steps = (struct step_setup){.ntasks = UNSET, .node_memory_mib = UNSET};
    struct shape shape = shape_of(&request);
    if (!check_options(plan, &shape))
        return false;
    struct note restatement;
    bool restated = quirk_restate_gpu_options(&request, &shape, &restatement);
    struct sizing sizing = size_in_partitions(attempt, &shape);
    if (sizing.lacks_gpus)
        sizing = with_a_gpu_a_node(plan, attempt, &sizing, &request, &shape);
    if (quirk_restate_gpu_memory(&request, &sizing, &restatement)) {
        restated = true;
        shape = shape_of(&request);
        sizing = size_in_partitions(attempt, &shape);
    }
    struct request plain = request;
    struct shape plain_shape;
    if (sizing.fit != FIT_NONE && quirk_defeats_overcommit(&sizing)) {
        plain.overcommit = false;
        if ((plain.exclusive || plain.spare_cores > 0) && !shape.node_range)
            plain.min_nodes = plain.max_nodes = sizing.layout.nodes;
        plain_shape = shape_of(&plain);
        sizing = without_overcommit(attempt, &sizing, &plain_shape);
    }
    if (sizing.fit == FIT_NONE)
        return plan_refuse(plan, sizing.notes[0]);
    plan_from_sizing(plan, &sizing);
    quirk_drop_spread_job(plan, &sizing.layout);
    plan_spare_steps(plan, &sizing);
    if (partition_lists_types(attempt->home) || attempt->terms.pooled)
        place_mixed(plan, attempt, &sizing);
    else if (!plan_place(plan, attempt->cluster, attempt->home, &sizing))
        return false;
    if (restated)
        plan_note(plan, restatement);
    if (plan->partition->whole_nodes)
        plan_note(plan, NOTE(NOTE_WHOLE_NODES_ONLY, NULL, plan->partition->name, 0));
    return true;
}

/* A default is the site's own choice. It is not filled up, capped or refused, it moves no job, and
 * it costs CPUs only where it is well above the ratio. One that no node can hold is left out. */
static void follow_defaults(struct plan *plan, struct attempt *attempt, const struct request *typed)
{
    struct request full = *typed;
    if (!settings_add_defaults(&full, attempt->cluster, plan))
        return;
    bool moved = strcmp(plan->partitions, plan->asked_partitions) != 0;
    const char *partitions = attempt->partitions;
    struct terms terms = attempt->terms;
    if (moved && partition_lists_types(attempt->home))
        attempt->partitions = full.partition = plan->partitions;
    if (request_names_memory(&full) && !request_names_memory(typed)) {
        attempt->terms.default_memory = attempt->terms.lenient = true;
        attempt->terms.choices =
            (struct choices){.large_mem_per_cpu = LARGE_ADD_CPUS, .spare_memory = SPARE_KEEP};
    }
    bool planned = try_plan(plan, attempt, full);
    if (planned && attempt->terms.lenient && plan->total.cpus > plan->asked.cpus) {
        attempt->terms.lenient = false;
        planned = try_plan(plan, attempt, full);
    }
    if (planned && full.partition != typed->partition) {
        plan->partitions = full.partition;
        plan_note_first(plan, NOTE(NOTE_OVERFLOWED, NULL, plan->asked_partitions, 0));
    }
    if (planned && moved == (strcmp(plan->partitions, plan->asked_partitions) != 0)) {
        plan_note_defaults(plan, typed, &full);
        return;
    }
    attempt->partitions = partitions;
    attempt->terms = terms;
    try_plan(plan, attempt, *typed);
}

static bool is_about_size(enum note_code refusal)
{
    return refusal >= NOTE_TOO_MUCH_MEMORY && refusal <= NOTE_PARTITION_LACKS_GPUS &&
           refusal != NOTE_ABOVE_RATIO && refusal != NOTE_TOO_MANY_CPUS_A_GPU &&
           refusal != NOTE_BEYOND_CPU_LIMIT && refusal != NOTE_EXCLUSIVE_BEYOND_LIMIT;
}

static bool plan_governed(struct plan *plan, const struct cluster *cluster,
                          const struct request *request, const struct partition *home)
{
    struct candidate items[candidates_most(cluster, plan->asked_partitions)];
    struct candidates candidates = {.items = items, .capacity = ARRAY_LENGTH(items)};
    struct attempt attempt = {
        cluster,
        home,
        plan->asked_partitions,
        {.choices = cluster->choices, .gres = named_gres_of(cluster, request)},
        &candidates};
    if (!try_plan(plan, &attempt, *request)) {
        enum note_code code = plan->notes[0].code;
        attempt.terms.beyond_limits = true;
        /* Those two refusals are the site's and the client's, at any limit. */
        if (code == NOTE_ABOVE_RATIO || code == NOTE_NEEDS_TASK_COUNT ||
            !try_plan(plan, &attempt, *request)) {
            plan->left_to_slurm = partition_lists_types(home) && is_about_size(plan->notes[0].code);
            if (plan->left_to_slurm)
                plan_note(plan, NOTE(NOTE_LEFT_TO_SLURM, NULL, NULL, 0));
            return false;
        }
    }
    follow_defaults(plan, &attempt, request);
    if (attempt.terms.beyond_limits)
        plan_note_limit(plan);
    return plan_check_gpus(plan);
}

enum mode cluster_mode_in(const struct cluster *cluster, const char *partitions)
{
    enum mode mode = cluster->mode;
    partitions = partitions ? partitions : cluster->default_partition;
    for (const struct partition *partition;
         partition_list_next(cluster, &partitions, &partition);) {
        if (partition && partition->mode == MODE_ENFORCE)
            return MODE_ENFORCE;
        mode = partition ? partition->mode : mode;
    }
    return mode;
}

bool cluster_governs(const struct cluster *cluster, const char *partitions)
{
    return partition_list_home(cluster, partitions ? partitions : cluster->default_partition) !=
           NULL;
}

void plan_request(const struct cluster *cluster, const struct request *request, struct plan *plan)
{
    plan->type = NULL;
    plan->left_to_slurm = false;
    plan->partition = NULL;
    plan->note_count = 0;
    plan->job = *request;
    plan->steps = (struct step_setup){.ntasks = UNSET, .node_memory_mib = UNSET};
    plan->partitions = plan->asked_partitions = partitions_asked(cluster, request);
    plan->mode = cluster_mode_in(cluster, plan->asked_partitions);

    struct note exemption;
    if (exemption_applies(&cluster->exempt, request, &exemption)) {
        plan->status = PLAN_UNMANAGED;
        plan_note(plan, exemption);
        return;
    }
    const struct partition *home = partition_list_home(cluster, plan->asked_partitions);
    if (!home) {
        leave_alone(plan, request);
        return;
    }
    if (!plan_governed(plan, cluster, request, home))
        plan->job = *request;
    else
        check_components(plan);
}
