/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "cli/sbatch/component.h"

#include "cli/sbatch/bad_value.h"
#include "cli/sbatch/interactive.h"
#include "cli/sbatch/node_list.h"
#include "cli/sbatch/resources.h"
#include "cli/slurm/release.h"
#include "core/syntax/hostlist.h"

#include <inttypes.h>

/* An empty value asks for the default, as no value does. */
static const char *name_of(const struct settings *settings, enum option_key key)
{
    const char *text = setting_text(settings, key);
    return text && *text ? text : NULL;
}

static void copy_plain_values(const struct settings *settings, struct request *request)
{
    request->ntasks = setting_number(settings, KEY_NTASKS);
    request->cpus_per_task = setting_number(settings, KEY_CPUS_PER_TASK);
    request->ntasks_per_node = setting_number(settings, KEY_NTASKS_PER_NODE);
    request->ntasks_per_socket = setting_number(settings, KEY_NTASKS_PER_SOCKET);
    request->ntasks_per_core = setting_number(settings, KEY_NTASKS_PER_CORE);
    request->ntasks_per_gpu = setting_number(settings, KEY_NTASKS_PER_GPU);
    request->min_cpus_per_node = setting_number(settings, KEY_MINCPUS);
    request->cpus_per_gpu = setting_number(settings, KEY_CPUS_PER_GPU);
    request->mem_mib = setting_number(settings, KEY_MEM);
    request->mem_per_cpu_mib = setting_number(settings, KEY_MEM_PER_CPU);
    request->mem_per_gpu_mib = setting_number(settings, KEY_MEM_PER_GPU);
    request->time_minutes = setting_number(settings, KEY_TIME);
    request->overcommit = setting_of(settings, KEY_OVERCOMMIT) != NULL;
    request->spread_job = setting_of(settings, KEY_SPREAD_JOB) != NULL;
    request->spare_cores = count_max(setting_number(settings, KEY_CORE_SPEC),
                                     setting_number(settings, KEY_THREAD_SPEC));
    if (setting_number(settings, KEY_DISTRIBUTION) == DISTRIBUTION_PLANE)
        request->plane_size = count_max(settings->of[KEY_DISTRIBUTION].value.part[1], 1);
    request->partition = name_of(settings, KEY_PARTITION);
    request->constraint = name_of(settings, KEY_CONSTRAINT);
    request->prefer = name_of(settings, KEY_PREFER);
    request->reservation = name_of(settings, KEY_RESERVATION);
    request->account = name_of(settings, KEY_ACCOUNT);
    request->qos = name_of(settings, KEY_QOS);
    request->min_nodes = setting_number(settings, KEY_NODES);
    if (is_set(request->min_nodes))
        request->max_nodes = settings->of[KEY_NODES].value.part[1];
}

static void set_exclusive(const struct settings *settings, struct request *request)
{
    const struct setting *exclusive = setting_of(settings, KEY_EXCLUSIVE);
    if (!setting_is_later(exclusive, setting_of(settings, KEY_OVERSUBSCRIBE)))
        return;
    request->exclusive = !exclusive->text || exclusive->value.part[0] == 1;
}

/* -B sets all three of sockets, cores and threads, even those that it leaves open. */
static int64_t layout_part(const struct settings *settings, enum option_key key, size_t part)
{
    const struct setting *layout = setting_of(settings, KEY_EXTRA_NODE_INFO);
    if (setting_is_later(layout, setting_of(settings, key)) && !layout->faulty)
        return layout->value.part[part];
    return setting_number(settings, key);
}

/* sbatch reads a hint only once it is in force, so one that is overridden may be anything. */
static int64_t hint_flags(struct reading *reading, const struct setting *hint)
{
    if (!hint)
        return 0;
    struct sbatch_option checked = *hint->option;
    struct value value = {0};
    checked.kind = &VALUE_HINT;
    return value_check(reading, &checked, hint->text, hint->span, &value) ? value.part[0] : 0;
}

static void set_layout(struct reading *reading, const struct settings *settings,
                       struct request *request)
{
    request->sockets_per_node = layout_part(settings, KEY_SOCKETS_PER_NODE, 0);
    request->cores_per_socket = layout_part(settings, KEY_CORES_PER_SOCKET, 1);
    request->threads_per_core = layout_part(settings, KEY_THREADS_PER_CORE, 2);
    int64_t hint = hint_flags(reading, setting_of(settings, KEY_HINT));
    /* A typed hint clears -B, and with it whatever else gave sockets or cores. */
    if ((hint & HINT_ANY_LAYOUT) || setting_is_typed(settings, KEY_HINT))
        request->sockets_per_node = request->cores_per_socket = UNSET;
    if (hint & HINT_ONE_CORE)
        request->cores_per_socket = 1;
    if (hint & HINT_ONE_THREAD)
        request->threads_per_core = 1;
    request->multithread = (hint & HINT_SHARED_CORES) && !(hint & HINT_ONE_THREAD);
}

static bool has_fixed_nodes(const struct request *request)
{
    return !is_set(request->max_nodes) || request->min_nodes == request->max_nodes;
}

/* With a node count, sbatch makes a task of each socket, core or thread that is asked for. srun
 * does so only where all three are. */
static void count_tasks_by_layout(const struct reading *reading, const struct settings *settings,
                                  struct request *request, int64_t nodes)
{
    const int64_t parts[] = {request->sockets_per_node, request->cores_per_socket,
                             request->threads_per_core};
    if (is_set(request->ntasks) || is_set(request->ntasks_per_node) || !has_fixed_nodes(request) ||
        (!is_set(nodes) && !setting_of(settings, KEY_EXTRA_NODE_INFO)))
        return;
    if (reading->client.kind == CLIENT_SRUN &&
        !(is_set(parts[0]) && is_set(parts[1]) && is_set(parts[2])))
        return;
    for (size_t i = 0; i < ARRAY_LENGTH(parts); i++)
        if (is_set(parts[i]))
            request->ntasks = count_times(value_or(request->ntasks, count_max(nodes, 1)), parts[i]);
}

static void limit_nodes_to_tasks(struct reading *reading, const struct settings *settings,
                                 struct request *request, int64_t nodes)
{
    int64_t tasks = setting_number(settings, KEY_NTASKS);
    if (!is_set(tasks))
        return;
    request->max_nodes = count_min(request->max_nodes, tasks);
    if (nodes <= tasks)
        return;
    request->min_nodes = request->max_nodes = tasks;
    report(reading, settings->of[KEY_NTASKS].span, LEVEL_WARNING, "nodes_lowered", NULL,
           "Each node needs a task, so %s lowers the nodes from %" PRId64 " to %" PRId64
           ". --ntasks is the job's total; for tasks on each node, use --ntasks-per-node.",
           client_name(&reading->client), nodes, tasks);
}

static void apply_distribution(struct reading *reading, const struct settings *settings,
                               struct request *request, int64_t nodes)
{
    const struct setting *distribution = &settings->of[KEY_DISTRIBUTION];
    int64_t method = setting_number(settings, KEY_DISTRIBUTION);
    if (method == DISTRIBUTION_ARBITRARY && !request->nodelist)
        report(reading, distribution->span, LEVEL_ERROR, "missing_option", NULL,
               "--distribution=arbitrary needs each task's node. Name them with --nodelist.");
    else if (method == DISTRIBUTION_ARBITRARY && !is_set(request->ntasks))
        request->ntasks = hostlist_count(request->nodelist);

    int64_t tasks = value_or(
        request->ntasks, count_times(count_max(nodes, 1), value_or(request->ntasks_per_node, 1)));
    if (method == DISTRIBUTION_PLANE && nodes > 1 &&
        count_times(nodes - 1, distribution->value.part[1]) >= tasks)
        report(reading, distribution->span, LEVEL_ERROR, "inconsistent_options", NULL,
               "Planes of %" PRId64 " tasks leave one of %" PRId64 " nodes empty. Ask for more "
               "tasks or a smaller plane.",
               distribution->value.part[1], nodes);
}

/* Every release but 23.02 sends this product where something is asked for each task. Otherwise only
 * 22.05 does. The planner derives the same, so the release is not asked. */
static void count_tasks_by_node(struct request *request)
{
    bool per_task = is_set(request->cpus_per_task) || request->gres_per_task;
    if (per_task && !is_set(request->ntasks) && is_set(request->ntasks_per_node) &&
        request->min_nodes > 0 && request->min_nodes == request->max_nodes)
        request->ntasks = count_times(request->min_nodes, request->ntasks_per_node);
}

static void count_named_nodes(struct reading *reading, const struct settings *settings,
                              struct request *request)
{
    if (!request->nodelist || request->tasks_listed)
        return;
    int64_t named = hostlist_tally(request->nodelist).nodes;
    if (is_set(request->min_nodes) &&
        (named <= request->min_nodes || !slurm_installed_has(QUIRK_OLD_NODE_COUNTS)))
        return;
    request->min_nodes = named;
    if (request->max_nodes > 0 && named > request->max_nodes)
        report(reading, settings->of[KEY_NODES].span, LEVEL_ERROR, "inconsistent_options", NULL,
               "The list of nodes names %" PRId64 ", and on this release the job gets them all. "
               "Raise --nodes, or name fewer.",
               named);
}

struct request component_request(struct reading *reading, const struct settings *settings)
{
    struct request request = request_empty();
    copy_plain_values(settings, &request);
    set_exclusive(settings, &request);
    set_layout(reading, settings, &request);
    request.nodelist = node_list_read(reading, settings);
    request.excluded_nodes = setting_text(settings, KEY_EXCLUDE);
    resources_read(reading, settings, &request);

    request.tasks_listed = setting_number(settings, KEY_DISTRIBUTION) == DISTRIBUTION_ARBITRARY;
    interactive_count_nodes(reading, settings, &request);
    count_named_nodes(reading, settings, &request);
    int64_t nodes = request.min_nodes;
    apply_distribution(reading, settings, &request, nodes);
    count_tasks_by_layout(reading, settings, &request, nodes);
    limit_nodes_to_tasks(reading, settings, &request, nodes);
    interactive_count_tasks(reading, settings, &request);
    count_tasks_by_node(&request);
    return request;
}
