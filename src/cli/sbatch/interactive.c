/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "cli/sbatch/interactive.h"

#include "cli/slurm/release.h"
#include "core/syntax/hostlist.h"

#include <inttypes.h>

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

static void check_options(struct reading *reading, const struct settings *settings,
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

void interactive_count_nodes(struct reading *reading, const struct settings *settings,
                             struct request *request)
{
    check_options(reading, settings, request);
    if (reading->client.kind != CLIENT_SRUN || !request->nodelist || request->tasks_listed)
        return;
    int64_t named = hostlist_tally(request->nodelist).nodes;
    bool counted = is_set(request->min_nodes);
    if (counted && (named <= request->min_nodes || !slurm_installed_has(QUIRK_OLD_NODE_COUNTS)))
        return;
    /* It drops the named nodes that it has no task or no count for. */
    if (counted)
        request->min_nodes = count_min(named, value_or(request->max_nodes, named));
    int64_t kept =
        count_min(counted ? request->min_nodes : named, value_or(request->ntasks, named));
    if (kept < named)
        keep_first_nodes(request, kept);
    if (kept < named && !counted)
        request->max_nodes = kept;
}

static void count_for_srun(struct reading *reading, const struct settings *settings,
                           struct request *request)
{
    int64_t nodes = request->min_nodes;
    if (!is_set(nodes) && request->nodelist)
        nodes = hostlist_tally(request->nodelist).nodes;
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

void interactive_count_tasks(struct reading *reading, const struct settings *settings,
                             struct request *request)
{
    if (!is_set(request->ntasks_per_node))
        return;
    if (reading->client.kind == CLIENT_SRUN) {
        count_for_srun(reading, settings, request);
    } else if (reading->client.kind == CLIENT_SALLOC && !is_set(request->ntasks) &&
               request->min_nodes > 0 && request->max_nodes > request->min_nodes &&
               slurm_installed_has(QUIRK_OLD_NODE_COUNTS)) {
        /* It counts the tasks of the fewest nodes, and then keeps the nodes to those tasks. */
        request->ntasks = count_times(request->min_nodes, request->ntasks_per_node);
        request->max_nodes = count_min(request->max_nodes, request->ntasks);
    }
}
