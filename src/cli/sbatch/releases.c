/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "cli/sbatch/releases.h"

#include "cli/sbatch/resources.h"

static void warn(struct reading *reading, const struct setting *setting, const char *rest)
{
    report(reading, setting->span, LEVEL_WARNING, "release_dependent", NULL,
           "Current Slurm releases, though not 22.05, refuse --%s %s.", setting->option->name,
           rest);
}

void releases_warn(struct reading *reading, const struct settings *settings,
                   const struct request *request)
{
    if (setting_is_typed(settings, KEY_EXCLUSIVE) && setting_is_typed(settings, KEY_OVERSUBSCRIBE))
        warn(reading, &settings->of[KEY_OVERSUBSCRIBE],
             "together with --exclusive. Keep one of the two");
    if (is_set(request->threads_per_core) && request->ntasks_per_core > request->threads_per_core)
        warn(reading, &settings->of[KEY_NTASKS_PER_CORE], "above the threads a core. Lower it");
    if (request->tasks_listed && setting_of(settings, KEY_NODES))
        warn(reading, &settings->of[KEY_NODES],
             "together with --distribution=arbitrary. Remove it");
    if (is_set(request->cpus_per_gpu) && !resources_have_gpus(request))
        warn(reading, &settings->of[KEY_CPUS_PER_GPU],
             "in a job without GPUs. Add --gpus, or remove it");
    if (setting_of(settings, KEY_GPUS_PER_TASK) && is_set(request->ntasks_per_node) &&
        !is_set(request->ntasks) && !is_set(request->min_nodes) && !request->gres_per_job)
        warn(reading, &settings->of[KEY_GPUS_PER_TASK],
             "without --ntasks, --nodes or --gpus. Add one");
}
