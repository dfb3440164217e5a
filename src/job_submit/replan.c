/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Slurm hands one update to each record of an array in turn, so what is written into it here comes
 * back as if the user had typed it. It is then planned like any other value. */
#include "job_submit/update.h"

#include "job_submit/apply.h"
#include "job_submit/environment.h"
#include "job_submit/release.h"
#include "job_submit/request.h"
#include "job_submit/tell.h"

#include <stdlib.h>
#include <string.h>

struct replanning {
    const job_desc_msg_t *update;
    const job_desc_msg_t *job;
    struct request before;
    struct request asked;
    struct plan plan;
};

/* These shape a job, and are never planned again. */
static bool changes_fixed_fields(const job_desc_msg_t *update)
{
    return update->ntasks_per_node != NO_VAL16 || update->ntasks_per_socket != NO_VAL16 ||
           (update->ntasks_per_tres != NO_VAL16 && update->ntasks_per_tres != 0) ||
           update->sockets_per_node != NO_VAL16 || update->cores_per_socket != NO_VAL16 ||
           update->threads_per_core != NO_VAL16 || update->core_spec != NO_VAL16 ||
           update->shared != NO_VAL16 || update->req_nodes || release_has_size_list(update) ||
           update->tres_per_job || update->tres_per_node || update->tres_per_socket ||
           update->tres_per_task || update->cpus_per_tres || update->mem_per_tres ||
           /* With a list, a job that named no partition follows each reservation into its own. */
           (update->reservation && strchr(update->reservation, ','));
}

bool update_changes_shape(const job_desc_msg_t *update)
{
    return update->min_cpus != NO_VAL || update->max_cpus != NO_VAL ||
           update->pn_min_cpus != NO_VAL16 || update->cpus_per_task != NO_VAL16 ||
           update->pn_min_memory != NO_VAL64 || update->min_nodes != NO_VAL ||
           update->max_nodes != NO_VAL || update->num_tasks != NO_VAL || update->features ||
           update->prefer || changes_fixed_fields(update);
}

static struct request merge(const struct request *before, const job_desc_msg_t *update)
{
    struct request given = request_from(update);
    struct request asked = *before;
    asked.ntasks = value_or(given.ntasks, before->ntasks);
    asked.cpus_per_task = value_or(given.cpus_per_task, before->cpus_per_task);
    asked.min_nodes = value_or(given.min_nodes, before->min_nodes);
    if (is_set(given.min_nodes) || is_set(given.max_nodes))
        asked.max_nodes = value_or(given.max_nodes, given.min_nodes);
    /* The record's CPUs a node were worked out from these. */
    if (is_set(given.ntasks) || is_set(given.cpus_per_task) || is_set(given.min_nodes))
        asked.min_cpus_per_node = UNSET;
    asked.min_cpus_per_node = value_or(given.min_cpus_per_node, asked.min_cpus_per_node);
    if (update->pn_min_memory != NO_VAL64) {
        asked.mem_mib = given.mem_mib;
        asked.mem_per_cpu_mib = given.mem_per_cpu_mib;
    }
    if (update->partition)
        asked.partition = given.partition;
    return asked;
}

static bool differs(const char *given, const char *planned)
{
    return given && (!planned || strcmp(given, planned) != 0);
}

static int64_t cpus_of(const struct request *request)
{
    return value_or(request->cpus_per_task, 1);
}

static bool nodes_change(const struct request *from, const struct request *to)
{
    return from->min_nodes != to->min_nodes || from->max_nodes != to->max_nodes;
}

/* Slurm applies CPUs, then these, then memory, and keeps what it has done if one of them fails. */
static bool can_stop_midway(const job_desc_msg_t *update)
{
    return update->time_limit != NO_VAL || update->time_min != NO_VAL || update->end_time ||
           update->deadline || update->priority != NO_VAL || update->nice != NO_VAL ||
           update->contiguous != NO_VAL16 || update->cluster_features || update->clusters;
}

static const char *fault_in_update(const struct replanning *state)
{
    const job_desc_msg_t *update = state->update;
    const struct request *planned = &state->plan.job;
    if (changes_fixed_fields(update) || differs(update->features, planned->constraint) ||
        differs(update->prefer, planned->prefer))
        return "Only a job's memory, CPUsPerTask, MinCPUsNode, NumTasks, NumNodes and Partition "
               "can be planned again." UPDATE_ADVICE;
    if (can_stop_midway(update))
        return "Slurm could stop halfway through this update. Change the job's resources in one "
               "update, and its time, priority and the like in another.";
    if ((update->min_cpus != NO_VAL && update->min_cpus != state->plan.least_cpus) ||
        update->max_cpus != NO_VAL)
        return "NumCPUs follows from the job's tasks. Change CPUsPerTask or NumTasks.";
    struct request given = request_from(update);
    if ((update->num_tasks != NO_VAL && !is_set(given.ntasks)) ||
        (update->min_nodes != NO_VAL && !is_set(given.min_nodes)) ||
        (update->max_nodes != NO_VAL && !is_set(given.max_nodes)) ||
        planned->min_nodes > value_or(planned->max_nodes, INT64_MAX) ||
        planned->min_nodes > value_or(planned->ntasks, INT64_MAX))
        return "A job needs at least one node, and a task for each. Change NumNodes and NumTasks "
               "to match.";
    if (given.max_nodes > state->plan.type->nodes)
        return "NumNodes is more than the cluster has of the job's node type. Ask for fewer.";
    return NULL;
}

static const char *fault_in_layout(const struct replanning *state)
{
    const struct request *before = &state->before;
    const struct request *planned = &state->plan.job;
    if (state->plan.uses_fewest_nodes)
        return "The job would need a floor of CPUs a node. Give NumNodes too.";
    if (planned->exclusive != before->exclusive)
        return "The job would need whole nodes, which an update cannot give it." UPDATE_ADVICE;
    if (planned->cpus_per_gpu != before->cpus_per_gpu ||
        planned->mem_per_gpu_mib != before->mem_per_gpu_mib ||
        planned->gres_per_job != before->gres_per_job ||
        planned->gres_per_node != before->gres_per_node)
        return "The job would need another --gpus, --cpus-per-gpu or --mem-per-gpu." UPDATE_ADVICE;
    if (state->job->max_cpus != 0 && state->job->max_cpus < state->plan.total.cpus)
        return "The job would need more CPUs than the most that it asked for." UPDATE_ADVICE;
    bool reshaped = nodes_change(before, planned) || planned->ntasks != before->ntasks;
    bool tied = is_set(before->ntasks_per_node) || before->nodelist || before->tasks_listed;
    if (planned->ntasks_per_node != before->ntasks_per_node || (reshaped && tied) ||
        environment_get(state->job, "SLURM_NTASKS_PER_GPU"))
        return "An update cannot change how this job's tasks lie on its nodes." UPDATE_ADVICE;
    return NULL;
}

/* Whether srun will start the planned tasks, each with its memory, from the stored environment. */
static bool steps_follow(const struct replanning *state)
{
    const job_desc_msg_t *job = state->job;
    const struct request *planned = &state->plan.job;
    /* Before 23.11, a SLURM_NTASKS in the environment is not brought up to date as the job starts.
     */
    if (planned->ntasks != state->before.ntasks && release_has(RELEASE, QUIRK_BEFORE(231100)) &&
        environment_get(job, "SLURM_NTASKS"))
        return false;
    const char *told = environment_get(job, "SLURM_NPROCS");
    if (told && !is_set(planned->ntasks) && strtoll(told, NULL, 10) != state->plan.tasks)
        return false;
    if (cpus_of(planned) == cpus_of(&state->before))
        return true;
    /* On these releases, nor is SLURM_TRES_PER_TASK. */
    bool stale = release_has(RELEASE, QUIRK_BETWEEN(231100, 241101)) ||
                 release_has(RELEASE, QUIRK_BETWEEN(250500, 260505));
    if (stale && job->tres_per_task &&
        (strstr(job->tres_per_task, "cpu=") || strstr(job->tres_per_task, "cpu:")))
        return false;
    bool inherits = !release_has(RELEASE, QUIRK_SRUN_IGNORES_JOB_CPUS);
    const char *cpus =
        environment_get(job, inherits ? "SLURM_CPUS_PER_TASK" : "SRUN_CPUS_PER_TASK");
    if (!cpus)
        return state->asked.mem_per_cpu_mib <= planned->mem_per_cpu_mib || is_set(planned->mem_mib);
    return inherits || (is_set(planned->mem_mib) && strtoll(cpus, NULL, 10) <= cpus_of(planned));
}

static const char *find_fault(const struct replanning *state)
{
    if (state->before.origin == ORIGIN_INTERACTIVE ||
        environment_get(state->job, ENVIRONMENT_COMPONENT))
        return "Jobs of srun and salloc, and heterogeneous jobs, are not planned "
               "again." UPDATE_ADVICE;
    const char *fault = fault_in_update(state);
    fault = fault ? fault : fault_in_layout(state);
    if (!fault && !steps_follow(state))
        return "srun inside the job would keep the CPUs or tasks that it was submitted "
               "with." UPDATE_ADVICE;
    return fault;
}

/* min_cpus is always set, so that Slurm refuses a job that has started before it changes any. */
static void rewrite(job_desc_msg_t *update, const struct replanning *state)
{
    const struct request *before = &state->before;
    const struct plan *plan = &state->plan;
    const struct request *planned = &plan->job;
    update->min_cpus = (uint32_t)plan->least_cpus;
    update->pn_min_cpus =
        (uint16_t)count_max(plan->least_cpus_per_node, planned->min_cpus_per_node);
    update->cpus_per_task = (uint16_t)cpus_of(planned);
    if (planned->ntasks != before->ntasks) {
        update->num_tasks = (uint32_t)planned->ntasks;
        update->bitflags |= JOB_NTASKS_SET;
    }
    /* From 25.05 a new task count would also move a node limit that the user never gave. */
    if (nodes_change(before, planned) || update->num_tasks != NO_VAL ||
        update->min_nodes != NO_VAL || update->max_nodes != NO_VAL) {
        update->min_nodes = (uint32_t)planned->min_nodes;
        update->max_nodes = (uint32_t)value_or(planned->max_nodes, NO_VAL);
    }
    if (!is_set(planned->mem_per_gpu_mib))
        update->pn_min_memory = planned_memory(planned);
    if (planned->constraint != before->constraint)
        slurm_string_replace(&update->features, planned->constraint);
    if (planned->prefer != before->prefer)
        slurm_string_replace(&update->prefer, planned->prefer);
    if (planned->partition != before->partition)
        slurm_string_replace(&update->partition, plan->partitions);
}

int replan(const struct cluster *cluster, job_desc_msg_t *update, const job_desc_msg_t *job,
           struct text *reason)
{
    struct replanning state = {.update = update, .job = job, .before = request_from(job)};
    struct request asked = state.asked = merge(&state.before, update);
    struct cluster without_exemptions = *cluster;
    without_exemptions.exempt = (struct exemptions){0};
    plan_request(&without_exemptions, &asked, &state.plan);
    /* A job that is left to Slurm may only move. Slurm could apply half of any other update. */
    if (state.plan.status == PLAN_UNMANAGED || state.plan.mode == MODE_BILL ||
        (state.plan.left_to_slurm && !update_changes_shape(update)))
        return SLURM_SUCCESS;
    if (state.plan.status == PLAN_REFUSED) {
        note_describe(&state.plan.notes.items[0], reason);
        return refusal_code(&state.plan);
    }
    const char *fault = find_fault(&state);
    /* An update is not told its warnings, so a plan that would harm the job is refused. */
    const struct note *warning = plan_find_harm(&state.plan);
    if (fault)
        text_add(reason, fault);
    else if (warning)
        note_describe(warning, reason);
    if (fault || warning)
        return UPDATE_REFUSED;
    tell_figures(&state.asked, &state.plan, reason);
    rewrite(update, &state);
    return SLURM_SUCCESS;
}
