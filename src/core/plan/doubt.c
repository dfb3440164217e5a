/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "core/plan/doubt.h"

#include "core/plan/cpus.h"
#include "core/plan/notes.h"
#include "core/syntax/gres.h"

/* Whether a node's tasks may have fewer CPUs than --mincpus. Without QUIRK_MINCPUS_ADDS_CPUS
 * the node gets no more than its tasks have, and beside --ntasks-per-node the job is refused.
 * Threads that only round up a core do not count. With no task count, one node is simply filled. */
bool falls_short_of_mincpus(const struct layout *layout, int64_t unit_cpus)
{
    const struct request *request = layout->shape->request;
    bool fills_nodes = layout->shape->tasks_implied && !layout->unit_is_gpu && !request->overcommit;
    return !(fills_nodes && layout->max_nodes == 1) && !layout->exclusive &&
           request->min_cpus_per_node > count_times(layout_fewest_units(layout), unit_cpus);
}

static bool has_gres(const struct layout *layout)
{
    return layout->shape->request->gres_per_node || shape_has_gpus(layout->shape) ||
           (layout->exclusive && layout->type->gpus > 0);
}

/* --core-spec can make a job exclusive. */
bool may_ignore_overcommit(const struct layout *layout)
{
    return has_gres(layout) || layout->exclusive || layout->shape->request->spare_cores > 0;
}

static bool doubt(struct note *note, enum note_code code, const char *options)
{
    *note = NOTE(code, NULL, options, 0);
    return true;
}

/* Slurm may refuse the job, or give each of its tasks a node. */
static bool doubt_nodes(struct sizing *sizing, struct note *note, const char *options)
{
    struct layout *layout = &sizing->layout;
    if (!is_set(sizing->job.max_nodes))
        layout->max_nodes = count_max(layout->shape->tasks.total, layout->nodes);
    return doubt(note, NOTE_SLURM_MAY_REFUSE, options);
}

/* 22.05 and 24.11 put a plane on a node that has too few free CPUs for it. */
static bool plane_may_not_fit(const struct sizing *sizing)
{
    return is_set(sizing->job.plane_size) && sizing->layout.max_nodes > 1 &&
           sizing->job.cpus_per_task > 1;
}

/* Shapes on which the releases disagree, or that depend on what the policy does not say. They are
 * sized so that the ratio holds whatever comes of them. */
static bool find_doubt(struct sizing *sizing, struct note *note)
{
    const struct request *job = &sizing->job;
    const struct layout *layout = &sizing->layout;
    const struct shape *shape = layout->shape;
    int64_t node_tasks = divide_up(spread_total(shape->tasks, layout->nodes), layout->nodes);
    /* See quirk_defeats_overcommit. It comes first, since it also leaves the nodes open. */
    if (job->overcommit && may_ignore_overcommit(layout) &&
        count_times(node_tasks, count_max(job->cpus_per_task, 1)) > cpus_to_raise_into(layout))
        return doubt_nodes(sizing, note, "--overcommit beside GRES or whole nodes");
    /* Slurm wants room on a node for a socket's tasks, unless it is told how many the node has. */
    if (!is_set(job->ntasks_per_node) && job->cpus_per_task > shape->request->cpus_per_task &&
        count_times(count_max(job->ntasks_per_socket, 0), job->cpus_per_task) > layout->node_cpus) {
        if (!(layout_nodes_fixed(layout) || shape->tasks_implied) ||
            layout_fewest_units(layout) != node_tasks)
            return doubt(note, NOTE_SLURM_MAY_REFUSE, "--ntasks-per-socket");
        sizing->job.ntasks_per_node = node_tasks;
    }
    /* The policy does not count sockets. 25.11 counts the tasks that --mincpus makes. */
    if (job->ntasks_per_socket > 0 &&
        (shape->tasks_implied && !layout->unit_is_gpu ? layout->units.per_node : node_tasks) >
            request_socket_places(job))
        return doubt(note, NOTE_SLURM_MAY_REFUSE, "--ntasks-per-socket");
    /* From 24.11 both are refused. */
    if (shape->gpus_per_task && job->overcommit && node_tasks > 1)
        return doubt(note, NOTE_SLURM_MAY_REFUSE, "--overcommit beside --gpus-per-task");
    if (job->overcommit && has_gres(layout) && node_tasks > 1 && layout->nodes > 1)
        return doubt(note, NOTE_SLURM_DECIDES, "--overcommit beside GRES");
    if (shape->gpus_per_task && gres_count(job->gres_per_node, GRES_GPU) > shape->gpus_per_task)
        return doubt(note, NOTE_SLURM_MAY_REFUSE, "GPUs both by the task and by the node");
    /* 22.05 can refuse GRES to tasks that would share a core. */
    if (has_gres(layout) && node_tasks > 1 && job->cpus_per_task > 1 &&
        job->cpus_per_task % layout->core_cpus != 0)
        return doubt_nodes(sizing, note, "GRES beside an odd --cpus-per-task");
    if (sizing->unit_tasks > layout->unit_cpus)
        return doubt_nodes(sizing, note, "more tasks than --cpus-per-gpu has CPUs for");
    if (shape_has_fewer_gpus(shape, layout->nodes))
        return doubt(note, NOTE_SLURM_DECIDES, "a job with fewer GPUs than nodes");
    /* Any release may give fewer GPUs than the total. */
    if (job->gres_per_socket && job->gres_per_job)
        return doubt(note, NOTE_SLURM_DECIDES, "--gpus-per-socket beside --gpus");
    /* sbatch may have turned a count for each node into a total for one. */
    if (layout->min_nodes > shape->min_nodes && !shape->tasks_implied &&
        !is_set(shape->tasks.total))
        return doubt(note, NOTE_SLURM_DECIDES, "a job with no count of nodes under MinNodes");
    if (plane_may_not_fit(sizing))
        return doubt(note, NOTE_SLURM_DECIDES, "--distribution=plane");
    /* 26.05 counts it in cores under CR_ONE_TASK_PER_CORE, and may add whole nodes for it. An odd
     * count is rounded up to cores under CR_CPU too, and on 22.05 not on every node. */
    const struct partition *partition = layout->offer.partition;
    bool threads = layout->type->cores > 0 || (layout->core_cpus > 1 && layout->nodes > 1);
    if (layout->unit_is_gpu &&
        (partition->whole_nodes || (partition->one_task_per_core && layout->core_cpus > 1) ||
         (threads && layout->unit_cpus % 2 != 0)))
        return doubt(note, NOTE_SLURM_DECIDES, "--cpus-per-gpu");
    if (!layout->unit_is_gpu && job->min_cpus_per_node > layout_usable_cpus(layout))
        return doubt(note, NOTE_SLURM_MAY_REFUSE, "--mincpus");
    /* It makes the job exclusive where AllowSpecResourcesUsage is on, and else does nothing. */
    if (job->spare_cores > 0)
        return doubt(note, needs_spare_cores(layout) ? NOTE_SLURM_MAY_REFUSE : NOTE_SLURM_DECIDES,
                     "--core-spec");
    if (falls_short_of_mincpus(layout, layout->unit_is_gpu ? layout->unit_cpus
                                                           : count_max(job->cpus_per_task, 1)))
        return doubt(note,
                     job->ntasks_per_node > 0 || job->ntasks_per_socket > 0 || job->overcommit
                         ? NOTE_SLURM_MAY_REFUSE
                         : NOTE_SLURM_DECIDES,
                     "--mincpus");
    /* 26.05 gives a core for each of those CPUs. */
    if (job->overcommit && job->ntasks_per_core == 1 && layout->core_cpus > 1 &&
        request_has_mincpus_above_task(shape->request))
        return doubt(note, NOTE_SLURM_DECIDES, "--mincpus");
    return false;
}

void admit_doubt(struct sizing *sizing)
{
    struct note note;
    if (find_doubt(sizing, &note)) {
        sizing->inexact = true;
        sizing_note(sizing, note);
    }
    if (plane_may_not_fit(sizing) && !sizing->layout.exclusive &&
        !is_set(sizing->job.ntasks_per_node) &&
        sizing->job.cpus_per_task != sizing_request(sizing)->cpus_per_task)
        sizing_note(sizing, NOTE(NOTE_PLANE_MAY_NOT_FIT, NULL, NULL, 0));
}

/* With no limit of nodes, each task may get its own, and 23.11 adds nodes to those that a job
 * without tasks names, the more so after a raise. */
void doubt_spread_job(struct plan *plan, const struct layout *layout, bool adds_nodes)
{
    struct request *job = &plan->job;
    bool outgrows_list = job->nodelist && !is_set(job->ntasks) && !is_set(job->max_nodes);
    if (outgrows_list && plan->nodes_fixed &&
        job->cpus_per_task != layout->shape->request->cpus_per_task) {
        job->min_nodes = job->max_nodes = plan->nodes;
        outgrows_list = false;
    }
    if (!adds_nodes && (!plan->nodes_fixed || is_set(job->max_nodes) ||
                        (plan->tasks <= plan->nodes && !outgrows_list)))
        return;
    plan->nodes_fixed = plan->exact = false;
    /* Those releases also run out of CPUs for tasks that would share a core. */
    bool shares_cores = adds_nodes && layout->unit_cpus % layout->core_cpus != 0;
    plan_note(plan, NOTE(shares_cores ? NOTE_SLURM_MAY_REFUSE : NOTE_SLURM_DECIDES, NULL,
                         "--spread-job", 0));
}
