/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "core/plan/shape.h"

#include "core/syntax/constraint.h"
#include "core/syntax/gres.h"
#include "core/syntax/hostlist.h"

/* Slurm takes a count of 0 as none given. */
static int64_t positive(int64_t value)
{
    return value > 0 ? value : UNSET;
}

static int64_t gpus_in(const char *list)
{
    return list ? positive(gres_count(list, GRES_GPU)) : UNSET;
}

static void read_gpus(struct shape *shape)
{
    const struct request *request = shape->request;
    int64_t per_socket = gpus_in(request->gres_per_socket);
    shape->gpus = (struct spread){gpus_in(request->gres_per_job), gpus_in(request->gres_per_node)};
    shape->gpus_per_task = value_or(gpus_in(request->gres_per_task), 0);
    if (is_set(per_socket) && !is_set(shape->gpus.per_node)) {
        shape->gpus_to_hold = count_times(per_socket, count_max(request->sockets_per_node, 1));
        if (!is_set(shape->gpus.total))
            shape->gpus.per_node = shape->gpus_to_hold;
    }
}

/* --gpus-per-task and --ntasks-per-gpu make either of tasks and GPUs follow from the other. */
static void tie(int64_t *tasks, int64_t *gpus, int64_t gpus_per_task, int64_t tasks_per_gpu)
{
    int64_t per_task = count_max(gpus_per_task, 1);
    int64_t per_gpu = gpus_per_task ? 1 : tasks_per_gpu;
    if (is_set(*gpus) && !is_set(*tasks))
        *tasks = count_times(divide_up(*gpus, per_task), per_gpu);
    else if (is_set(*tasks) && (!is_set(*gpus) || gpus_per_task))
        *gpus = count_times(divide_up(*tasks, per_gpu), per_task);
}

static void read_tasks(struct shape *shape)
{
    const struct request *request = shape->request;
    struct spread *tasks = &shape->tasks;
    *tasks = (struct spread){positive(request->ntasks), positive(request->ntasks_per_node)};
    /* Slurm holds no spare places for a job of one task. */
    if (tasks->total == 1)
        tasks->per_node = count_min(tasks->per_node, 1);
    if (shape->gpus_per_task && !is_set(tasks->total) && !is_set(tasks->per_node) &&
        !is_set(shape->gpus.total) && !is_set(shape->gpus.per_node))
        tasks->per_node = 1;
    if (shape->gpus_per_task || request->ntasks_per_gpu > 0) {
        tie(&tasks->total, &shape->gpus.total, shape->gpus_per_task, request->ntasks_per_gpu);
        tie(&tasks->per_node, &shape->gpus.per_node, shape->gpus_per_task, request->ntasks_per_gpu);
    }
    shape->tasks_implied = !is_set(tasks->total) && !is_set(tasks->per_node);
    if (shape->tasks_implied)
        tasks->per_node = 1;
}

/* Every node needs a task, and a GPU if the job has any. With a count for each node as well, the
 * total decides how many nodes there are. */
static void bound_nodes(struct shape *shape, struct spread spread, bool nodes_given)
{
    if (!is_set(spread.total))
        return;
    shape->max_nodes = count_min(shape->max_nodes, spread.total);
    shape->min_nodes = count_min(shape->min_nodes, shape->max_nodes);
    if (is_set(spread.per_node) && !nodes_given) {
        int64_t nodes = count_min(divide_up(spread.total, spread.per_node), shape->max_nodes);
        shape->min_nodes = shape->max_nodes = count_max(shape->min_nodes, nodes);
    }
}

/* With no count of nodes, Slurm spreads tasks that are not tied to GPUs as if there were none. From
 * 24.11 each further node brings a GPU. */
static bool may_outgrow_gpus(const struct shape *shape)
{
    const struct request *request = shape->request;
    return is_set(shape->tasks.total) && !is_set(shape->tasks.per_node) &&
           !is_set(shape->gpus.per_node) && !request->overcommit && request->cpus_per_gpu <= 0 &&
           request->ntasks_per_gpu <= 0;
}

static void read_nodes(struct shape *shape)
{
    const struct request *request = shape->request;
    bool given = request->max_nodes > 0;
    shape->min_nodes = count_max(request->min_nodes, 1);
    /* The clients drop repeated names, unless the list has an entry for each task. The start of a
     * long such list tells only the fewest nodes. */
    int64_t names = request->nodelist ? hostlist_count(request->nodelist) : 0;
    bool all_named = request->tasks_listed && names <= HOSTLIST_SHORT_MAX;
    if (request->tasks_listed && names > 0)
        names = hostlist_count_different(request->nodelist);
    if (!given)
        shape->min_nodes = count_max(shape->min_nodes, names);
    shape->max_nodes = given ? count_max(request->max_nodes, shape->min_nodes) : INT64_MAX;
    if (request->constraint) {
        int64_t counted = constraint_counted_nodes(request->constraint);
        shape->min_nodes = count_max(shape->min_nodes, count_min(counted, shape->max_nodes));
    }
    bound_nodes(shape, shape->tasks, given);
    if (given || !may_outgrow_gpus(shape))
        bound_nodes(shape, shape->gpus, given);
    bool may_spread =
        is_set(shape->gpus.total) || (is_set(shape->tasks.total) && !request->overcommit);
    if (!given && (!may_spread || all_named))
        shape->max_nodes = shape->min_nodes;
    shape->node_range = given && shape->max_nodes > shape->min_nodes;
}

struct shape shape_of(const struct request *request)
{
    struct shape shape = {.request = request};
    read_gpus(&shape);
    read_tasks(&shape);
    read_nodes(&shape);
    if (!is_set(shape.gpus.total) && !is_set(shape.gpus.per_node))
        shape.gpus.per_node = 0;
    int64_t on_a_node = value_or(shape.gpus.per_node, count_max(shape.gpus_per_task, 1));
    shape.gpus_to_hold = count_max(shape.gpus_to_hold, on_a_node);
    return shape;
}

int64_t spread_nodes(struct spread spread, int64_t room)
{
    if (is_set(spread.per_node) ? spread.per_node > room : room == 0)
        return INT64_MAX;
    return is_set(spread.total) ? divide_up(spread.total, value_or(spread.per_node, room)) : 1;
}

int64_t spread_most(struct spread spread, int64_t nodes, int64_t room, int64_t least)
{
    if (is_set(spread.per_node))
        return spread.per_node;
    return count_max(count_min(room, spread.total - count_times(nodes - 1, least)), 1);
}

int64_t spread_fewest(struct spread spread, int64_t nodes, int64_t room)
{
    if (!is_set(spread.total))
        return spread.per_node;
    return count_max(spread.total - count_times(nodes - 1, value_or(spread.per_node, room)), 1);
}
