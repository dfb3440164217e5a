/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Turns the settings in force for one component into the request that the client would send.
 * Most values are copied. The counts of nodes and tasks are not: the clients derive them from
 * other options, each in its own way, and the order of the steps in component_request() is
 * theirs. */
#include "cli/sbatch/component.h"

#include "cli/sbatch/parts.h"
#include "cli/slurm/release.h"
#include "cli/util/node_list.h"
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
    struct option_value value = {0};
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
    int64_t named = hostlist_count(request->nodelist);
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

bool srun_is_step(const struct settings *settings)
{
    return setting_of(settings, KEY_JOBID) || setting_of(settings, KEY_NO_ALLOCATE);
}

static void keep_first_nodes(struct request *request, int64_t count)
{
    struct string list = {0};
    for (int64_t i = 0; i < count_min(count, HOSTLIST_COMPARED_MAX); i++) {
        char buffer[HOST_NAME_SIZE];
        struct text name = text_on(buffer, sizeof(buffer));
        hostlist_name(request->nodelist, i, &name);
        string_join(&list, ",", "%s", buffer);
    }
    request->nodelist = string_end(&list);
}

static void check_interactive_options(struct reading *reading, const struct settings *settings,
                                      const struct request *request)
{
    const struct setting *signal = setting_of(settings, KEY_SIGNAL);
    if (signal && !signal->faulty && signal->value.part[1] &&
        reading->client.kind != CLIENT_SBATCH &&
        slurm_installed_has(QUIRK_BATCH_SIGNAL_ONLY_IN_SBATCH))
        report(reading, signal->span, LEVEL_ERROR, "bad_value", NULL,
               "The B of --signal is for a batch script, and %s has none. Remove it.",
               client_name(&reading->client));
    if (setting_of(settings, KEY_RELATIVE) && !srun_is_step(settings))
        report(reading, settings->of[KEY_RELATIVE].span, LEVEL_ERROR, "inconsistent_options", NULL,
               "--relative is for a step inside a job, and this srun asks for a new job. Remove "
               "it.");
    if (setting_of(settings, KEY_NO_ALLOCATE) && !request->nodelist)
        report(reading, settings->of[KEY_NO_ALLOCATE].span, LEVEL_ERROR, "missing_option", NULL,
               "--no-allocate needs --nodelist. Add that.");
}

static void count_nodes_for_srun(const struct reading *reading, struct request *request)
{
    if (reading->client.kind != CLIENT_SRUN || !request->nodelist || request->tasks_listed)
        return;
    int64_t named = hostlist_count(request->nodelist);
    bool counted = is_set(request->min_nodes);
    if (counted && (named <= request->min_nodes || !slurm_installed_has(QUIRK_OLD_NODE_COUNTS)))
        return;
    /* srun drops the named nodes that it has no task or no count for. */
    if (counted)
        request->min_nodes = count_min(named, value_or(request->max_nodes, named));
    int64_t kept =
        count_min(counted ? request->min_nodes : named, value_or(request->ntasks, named));
    if (kept < named)
        keep_first_nodes(request, kept);
    if (kept < named && !counted)
        request->max_nodes = kept;
}

static void count_tasks_for_srun(struct reading *reading, const struct settings *settings,
                                 struct request *request)
{
    int64_t nodes = request->min_nodes;
    if (!is_set(nodes) && request->nodelist)
        nodes = hostlist_count(node_list_without_repeats(request->nodelist));
    /* A count of tasks that a variable gives yields to typed nodes. */
    if (nodes > 0 && setting_of(settings, KEY_NTASKS) && !setting_is_typed(settings, KEY_NTASKS) &&
        setting_is_typed(settings, KEY_NODES) == (setting_of(settings, KEY_NODES) != NULL) &&
        !slurm_installed_has(QUIRK_OLD_NODE_COUNTS))
        request->ntasks = UNSET;
    if (!is_set(request->ntasks)) {
        request->ntasks = count_times(count_max(nodes, 1), request->ntasks_per_node);
    } else if (nodes > 0 && request->ntasks_per_node != request->ntasks / nodes &&
               slurm_installed_has(QUIRK_DROPS_TASKS_PER_NODE)) {
        if (request->ntasks > request->ntasks_per_node)
            report(reading, settings->of[KEY_NTASKS_PER_NODE].span, LEVEL_WARNING, "ignored_option",
                   NULL,
                   "srun ignores --ntasks-per-node, since %" PRId64 " tasks on %" PRId64 " nodes "
                   "do not come to that. Make them agree, or remove it.",
                   request->ntasks, nodes);
        request->ntasks_per_node = UNSET;
    }
}

static void count_interactive_tasks(struct reading *reading, const struct settings *settings,
                                    struct request *request)
{
    if (!is_set(request->ntasks_per_node))
        return;
    if (reading->client.kind == CLIENT_SRUN) {
        count_tasks_for_srun(reading, settings, request);
    } else if (reading->client.kind == CLIENT_SALLOC && !is_set(request->ntasks) &&
               request->min_nodes > 0 && request->max_nodes > request->min_nodes &&
               slurm_installed_has(QUIRK_OLD_NODE_COUNTS)) {
        /* salloc counts the tasks of the fewest nodes, and then keeps the nodes to those tasks. */
        request->ntasks = count_times(request->min_nodes, request->ntasks_per_node);
        request->max_nodes = count_min(request->max_nodes, request->ntasks);
    }
}

/* The clients send each name once. Later releases keep the repeats of a list that places tasks;
 * where they are dropped, it places them no more. Returns whether any were. */
static bool drop_repeated_nodes(struct request *request)
{
    const char *once = node_list_without_repeats(request->nodelist);
    if (once == request->nodelist ||
        (request->tasks_listed && !slurm_installed_has(QUIRK_DROPS_REPEATED_NODES)))
        return false;
    request->nodelist = once;
    return true;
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
    bool dropped_repeats = drop_repeated_nodes(&request);
    check_interactive_options(reading, settings, &request);
    count_nodes_for_srun(reading, &request);
    count_named_nodes(reading, settings, &request);
    int64_t nodes = request.min_nodes;
    apply_distribution(reading, settings, &request, nodes);
    count_tasks_by_layout(reading, settings, &request, nodes);
    limit_nodes_to_tasks(reading, settings, &request, nodes);
    count_interactive_tasks(reading, settings, &request);
    count_tasks_by_node(&request);
    request.tasks_listed &= !dropped_repeats;
    return request;
}
