/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "core/plan.h"

#include "core/exempt.h"
#include "core/plan/notes.h"
#include "core/plan/placement.h"
#include "core/plan/selection.h"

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

/* Two pairs of GPU options give what the release or the free sockets decide, and can break the
 * ratio. Each is said again in options that mean the same everywhere. True if one was. */
static bool restate_gpu_options(struct request *request, const struct shape *shape,
                                struct note *note)
{
    if (shape->gpus_per_task && request->cpus_per_gpu > 0 && !request->overcommit) {
        request->cpus_per_task = count_times(request->cpus_per_gpu, shape->gpus_per_task);
        request->cpus_per_gpu = UNSET;
        *note = NOTE(NOTE_CPUS_RESTATED, NULL, NULL, request->cpus_per_task);
        return true;
    }
    if (shape->gpus_by_socket && request->mem_per_gpu_mib > 0) {
        request->mem_mib = count_times(request->mem_per_gpu_mib, shape->gpus_to_hold);
        request->mem_per_gpu_mib = UNSET;
        *note = NOTE(NOTE_MEMORY_RESTATED, NULL, NULL, request->mem_mib);
        return true;
    }
    return false;
}

/* With GRES, 26.05 wants room for every task's CPUs in spite of --overcommit, and adds nodes or
 * refuses the job. One whose raise leads to that is better off with CPUs for each task. */
static bool raise_defeats_overcommit(const struct plan *plan, const struct request *request)
{
    bool has_gres = request->gres_per_node || plan->total.gpus > 0;
    return request->overcommit && has_gres && plan->job.cpus_per_task > request->cpus_per_task &&
           count_times(divide_up(plan->tasks, plan->nodes), plan->cpus_per_task) > plan->type->cpus;
}

/* False, and the plan is spoilt, if that takes more nodes. */
static bool select_without_overcommit(struct plan *plan, const struct cluster *cluster,
                                      struct request request, const struct partition *home)
{
    struct share asked = plan->asked;
    int64_t nodes = plan->nodes;
    request.overcommit = false;
    struct shape shape = shape_of(&request);
    plan->note_count = 0;
    if (!plan_select(plan, cluster, &shape, home) || plan->nodes > nodes)
        return false;
    plan_note(plan, NOTE(NOTE_OVERCOMMIT_DROPPED, NULL, NULL, 0));
    plan->asked = asked;
    return true;
}

static bool plan_governed(struct plan *plan, const struct cluster *cluster, struct request request,
                          const struct partition *home)
{
    struct shape shape = shape_of(&request);
    if (!check_options(plan, &shape))
        return false;
    struct note restatement;
    bool restated = restate_gpu_options(&request, &shape, &restatement);
    if (!plan_select(plan, cluster, &shape, home))
        return false;
    if (raise_defeats_overcommit(plan, &request) &&
        !select_without_overcommit(plan, cluster, request, home)) {
        plan->note_count = 0;
        plan_select(plan, cluster, &shape, home);
    }
    if (!plan_place(plan, cluster, home))
        return false;
    if (restated)
        plan_note(plan, restatement);
    return true;
}

void plan_request(const struct cluster *cluster, const struct request *request, struct plan *plan)
{
    plan->type = NULL;
    plan->partition = NULL;
    plan->note_count = 0;
    plan->job = *request;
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

int64_t plan_cpu_minutes(const struct plan *plan)
{
    int64_t minutes = plan->job.time_minutes;
    if (plan->partition->free)
        return 0;
    if (!is_set(minutes) || minutes == TIME_UNLIMITED)
        return UNSET;
    return count_times(plan->total.cpus, minutes);
}

/* "10 CPUs and 50G on 1 standard node, partition standard." */
static void describe_grant(const struct plan *plan, struct text *text)
{
    text_add_count(text, plan->total.cpus, "CPU");
    text_add(text, " and ");
    text_add_size(text, plan->total.memory_mib);
    text_add(text, plan->nodes_fixed ? " on " : " on at least ");
    text_add_number(text, plan->nodes);
    text_add(text, " ");
    node_type_describe(plan->type, text);
    text_add(text, plan->nodes == 1 ? " node" : " nodes");
    /* A reservation may have a partition of its own. */
    if (plan->job.partition || !plan->job.reservation) {
        text_add(text, ", partition ");
        text_add(text, plan->partitions);
    }
    text_add(text, ".");
}

static void add_notes(const struct plan *plan, enum note_level level, const char *before,
                      const char *label, struct text *text)
{
    for (size_t i = 0; i < plan->note_count; i++) {
        const struct note *note = &plan->notes[i];
        if (note_is_announced(note) && note_level(note) == level) {
            text_add(text, level == LEVEL_WARNING ? "\n" : "");
            text_add(text, before);
            text_add(text, label);
            note_describe(note, text);
        }
    }
}

void plan_describe_notice(const struct plan *plan, const char *prefix, struct text *text)
{
    size_t first = 0;
    while (first < plan->note_count && !note_is_announced(&plan->notes[first]))
        first++;
    if (first == plan->note_count)
        return;
    text_add(text, prefix);
    if (plan->status != PLAN_PLANNED) {
        note_describe(&plan->notes[first], text);
        return;
    }
    describe_grant(plan, text);
    add_notes(plan, LEVEL_CHANGE, " ", "", text);
    add_notes(plan, LEVEL_WARNING, prefix, "Warning: ", text);
}
