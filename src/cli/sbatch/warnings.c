/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "cli/sbatch/warnings.h"

#include "cli/sbatch/bad_value.h"
#include "cli/sbatch/resources.h"

#include <ctype.h>
#include <inttypes.h>
#include <string.h>

/* Small jobs do ask for 100 or 500 MiB; hardly any program runs in less. */
#define PLAUSIBLE_MIB 100

/* Values that are probably not meant, whatever the cluster. */
static void check_memory(struct reading *reading, const struct setting *setting)
{
    if (!setting || setting->faulty)
        return;
    int64_t mib = setting->value.part[0];
    bool has_unit = isalpha((unsigned char)setting->text[strlen(setting->text) - 1]);
    const char *name = setting->option->name;
    if (!has_unit && mib > 0 && mib < PLAUSIBLE_MIB) {
        const char *meant = string_printf("%" PRId64 "G", mib);
        report(reading, setting->span, LEVEL_WARNING, "memory_without_unit",
               option_spell(setting->option, meant, setting->span),
               "Without a unit, --%s=%" PRId64 " is %" PRId64 " MiB. Write %s for gigabytes, or "
               "%" PRId64 "M if so little is meant.",
               name, mib, mib, meant, mib);
    } else if (has_unit && mib == 0) {
        report(reading, setting->span, LEVEL_WARNING, "zero_memory",
               option_spell(setting->option, "512M", setting->span),
               "--%s=%.20s asks for all of a node's memory. If it is a fraction such as 0.5 that "
               "was cut off, write it in M; if the whole node is meant, write 0.",
               name, setting->text);
    }
}

static void warn(struct reading *reading, const struct setting *setting, const char *rest)
{
    report(reading, setting->span, LEVEL_WARNING, "release_dependent", NULL,
           "Current Slurm releases, though not 22.05, refuse --%s %s.", setting->option->name,
           rest);
}

/* The sbatch of 22.05 sends these, and later ones refuse them. resplan does not know which release
 * a site runs, so it plans them and warns. */
static void check_releases(struct reading *reading, const struct settings *settings,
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

void warnings_report(struct reading *reading, const struct settings *settings,
                     const struct request *request)
{
    check_releases(reading, settings, request);
    check_memory(reading, setting_of(settings, KEY_MEM));
    check_memory(reading, setting_of(settings, KEY_MEM_PER_CPU));
    check_memory(reading, setting_of(settings, KEY_MEM_PER_GPU));
}
