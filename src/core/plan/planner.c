/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The planner takes the steps of docs/rules.md once, in order:
 *
 *   request -> candidates, or an overflow -> defaults -> ratio -> kind -> CPUs -> memory ->
 * steering
 *
 * The defaults follow the candidates because they are those of the partition where the job runs. */
#include "core/exempt.h"
#include "core/plan/partition_list.h"
#include "core/plan/steps.h"

/* sbatch refuses most of these itself, but REST and scrontab do not. */
bool plan_check_options(const struct shape *shape, struct notes *notes)
{
    const struct request *request = shape->request;
    bool per_gpu = is_set(request->mem_per_gpu_mib);
    if (is_set(request->mem_mib) + is_set(request->mem_per_cpu_mib) + per_gpu > 1)
        return notes_refuse(notes, NOTE(NOTE_TWO_MEMORY_OPTIONS));
    if (!shape_has_gpus(shape) && (per_gpu || request->cpus_per_gpu > 0))
        return notes_refuse(notes, NOTE(NOTE_GPU_OPTION_WITHOUT_GPUS,
                                        .name = per_gpu ? "--mem-per-gpu" : "--cpus-per-gpu"));
    return request->mem_per_gpu_mib != 0 || notes_refuse(notes, NOTE(NOTE_ZERO_GPU_MEMORY));
}

/* Narrows the candidates to those of the job with its defaults. Defaults that no node can hold are
 * left out, its memory first. `full` and `shape` are for the candidates to point to. */
static void follow_defaults(struct candidates *candidates, struct request *full,
                            struct shape *shape, struct notes *notes)
{
    const struct shape *typed = candidates->shape;
    *full = with_defaults(candidates);
    if (request_names_memory(full) == request_names_memory(typed->request) &&
        full->cpus_per_gpu == typed->request->cpus_per_gpu)
        return;
    *shape = shape_of(full);
    candidates->shape = shape;
    if (!candidates_gather(candidates, candidates->place)) {
        int64_t cpus_per_gpu = full->cpus_per_gpu;
        *full = *typed->request;
        full->cpus_per_gpu = cpus_per_gpu;
        if (!candidates_gather(candidates, candidates->place)) {
            *full = *typed->request;
            candidates_gather(candidates, candidates->place);
        }
    }
    note_defaults(typed->request, full, notes);
}

/* Fills `planned` with each candidate as it holds the sized job. */
static bool finds_its_nodes(const struct candidates *candidates, const struct sizing *sizing,
                            struct candidate *planned)
{
    struct shape shape = shape_of(&sizing->job);
    struct layout layout;
    for (size_t i = 0; i < candidates->count; i++)
        planned[i] = candidate_for(candidates, candidates->items[i], &shape, &layout);
    return candidates_suffice(candidates, planned);
}

static void note_what_slurm_decides(struct plan *plan, struct destination place)
{
    const struct partition_limits *limits = &plan->partition->limits;
    struct note limit =
        NOTE(NOTE_BEYOND_LIMIT, .name = "MaxMemPerNode", .limit = limits->mem_per_node_mib);
    if (limits->max_nodes > 0 && plan->nodes > limits->max_nodes)
        limit = NOTE(NOTE_BEYOND_LIMIT, .name = "MaxNodes", .limit = limits->max_nodes);
    else if (plan->nodes < limits->min_nodes)
        limit = NOTE(NOTE_BEYOND_LIMIT, .name = "MinNodes", .limit = limits->min_nodes);
    if (!place.with_limits && limit.limit > 0)
        notes_add(&plan->notes, limit);
    if (request_follows_reservation(&plan->job))
        notes_add(&plan->notes, NOTE(NOTE_RESERVATION_DECIDES));
    plan->nodes_fixed &= place.with_limits;
    plan->exact &= place.with_limits && !request_follows_reservation(&plan->job);
}

static bool plan_job(struct plan *plan, const struct cluster *cluster,
                     const struct request *request)
{
    struct shape typed = shape_of(request);
    struct choices choices = cluster->choices;
    struct candidate items[candidates_most(cluster, plan->asked_partitions)];
    struct candidates candidates = candidates_in(items, ARRAY_LENGTH(items), cluster, &typed);
    if (!plan_check_options(&typed, &plan->notes) || !route_job(plan, &candidates, &choices))
        return false;

    struct request full;
    struct shape shape;
    follow_defaults(&candidates, &full, &shape, &plan->notes);

    /* A default is the site's own choice, so it is not filled, capped or refused. */
    struct basis basis = basis_of(&candidates);
    basis.default_memory =
        request_names_memory(candidates.shape->request) && !request_names_memory(request);
    basis.choices = basis.default_memory ? (struct choices){.above_ratio = ABOVE_ADD_CPUS,
                                                            .spare_memory = SPARE_KEEP}
                                         : choices;

    size_t notes_before = plan->notes.count;
    struct sizing sizing;
    struct note refusal;
    bool sized = size_job(&basis, &sizing, &plan->notes, &refusal);
    if (!sized && !basis.default_memory)
        return notes_refuse(&plan->notes, refusal);
    if (sized)
        give_memory(&basis, &sizing, &plan->notes);

    struct candidate planned[candidates.count];
    if (!sized || !finds_its_nodes(&candidates, &sizing, planned)) {
        plan->notes.count = notes_before;
        sizing = size_as_typed(&basis, &plan->notes);
        finds_its_nodes(&candidates, &sizing, planned);
    }

    plan_totals(plan, &basis, &sizing);
    if (plan->partitions != plan->asked_partitions)
        plan->job.partition = plan->partitions;
    if (!steer_job(plan, &candidates, planned, &basis, &sizing))
        return false;
    plan_types(plan, &candidates, planned, &sizing);
    note_what_slurm_decides(plan, candidates.place);
    return plan_submission(plan, &basis, &sizing) && plan_check_gpus(plan);
}

enum mode cluster_mode_in(const struct cluster *cluster, const char *list)
{
    const struct partition *partitions[PARTITION_LIST_MAX];
    const struct partition *strictest = NULL;
    for (size_t i =
             partition_list_read(cluster, list ? list : cluster->default_partition, partitions);
         i-- > 0;) {
        if (partitions[i] && (!strictest || partitions[i]->mode < strictest->mode))
            strictest = partitions[i];
    }
    return strictest ? strictest->mode : cluster->mode;
}

bool cluster_governs(const struct cluster *cluster, const char *list)
{
    return partition_list_home(cluster, list ? list : cluster->default_partition) != NULL;
}

const char *plan_partitions_asked(const struct cluster *cluster, const struct request *request)
{
    if (request->partition && *request->partition)
        return request->partition;
    return request->default_partition ? request->default_partition : cluster->default_partition;
}

void plan_request(const struct cluster *cluster, const struct request *request, struct plan *plan)
{
    plan->status = PLAN_UNMANAGED;
    plan->type = NULL;
    plan->partition = NULL;
    plan->left_to_slurm = false;
    plan->notes.count = 0;
    plan->job = *request;
    plan->step_tasks = UNSET;
    plan->partitions = plan->asked_partitions = plan_partitions_asked(cluster, request);
    plan->mode = cluster_mode_in(cluster, plan->asked_partitions);

    struct note exemption;
    if (exemption_applies(&cluster->exempt, request, &exemption)) {
        notes_add(&plan->notes, exemption);
    } else if (!cluster_governs(cluster, plan->asked_partitions)) {
        notes_add(&plan->notes, NOTE(NOTE_UNMANAGED, .name = plan->asked_partitions));
        /* A reservation could lead to a governed partition, so the default one is stated. */
        if (request_follows_reservation(request))
            plan->job.partition = plan->asked_partitions;
    } else if (plan_job(plan, cluster, request)) {
        plan->status = PLAN_PLANNED;
    } else {
        plan->status = PLAN_REFUSED;
        plan->job = *request;
        plan->step_tasks = UNSET;
    }
}
