/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "cli/sbatch/warnings.h"

#include "cli/sbatch/bad_value.h"
#include "cli/sbatch/resources.h"
#include "cli/slurm/release.h"
#include "core/syntax/gres.h"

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

/* An error where this host's release refuses it, and a warning where there is no Slurm to ask. */
static void refuse_since(struct reading *reading, struct quirk quirk, const struct setting *setting,
                         const char *rest)
{
    int64_t release = reading->of_past_job ? UNSET : slurm_installed_release();
    int64_t first = quirk.first;
    if (release_has(release, quirk))
        report(reading, setting->span, is_set(release) ? LEVEL_ERROR : LEVEL_WARNING,
               "release_dependent", NULL, "From Slurm %d.%02d, %s refuses --%s %s.",
               (int)(first / 10000), (int)(first / 100 % 100), client_name(&reading->client),
               setting->option->name, rest);
}

static void check_releases(struct reading *reading, const struct settings *settings,
                           const struct request *request)
{
    const struct setting *of = settings->of;
    if (setting_is_typed(settings, KEY_EXCLUSIVE) && setting_is_typed(settings, KEY_OVERSUBSCRIBE))
        refuse_since(reading, QUIRK_SINCE(230200), &of[KEY_OVERSUBSCRIBE],
                     "together with --exclusive. Keep one of the two");
    if (is_set(request->threads_per_core) && request->ntasks_per_core > request->threads_per_core)
        refuse_since(reading, QUIRK_SINCE(230200), &of[KEY_NTASKS_PER_CORE],
                     "above the threads a core. Lower it");
    if (request->tasks_listed && setting_of(settings, KEY_NODES))
        refuse_since(reading, QUIRK_SINCE(231104), &of[KEY_NODES],
                     "together with --distribution=arbitrary. Remove it");
    if (is_set(request->cpus_per_gpu) && !resources_have_gpus(request))
        refuse_since(reading, QUIRK_SINCE(230200), &of[KEY_CPUS_PER_GPU],
                     "in a job without GPUs. Add --gpus, or remove it");
    if (setting_of(settings, KEY_GPUS_PER_TASK) && is_set(request->ntasks_per_node) &&
        !is_set(request->ntasks) && !is_set(request->min_nodes) && !request->gres_per_job)
        refuse_since(reading, QUIRK_SINCE(230200), &of[KEY_GPUS_PER_TASK],
                     "without --ntasks, --nodes or --gpus. Add one");
    if (setting_is_typed(settings, KEY_GET_USER_ENV) && of[KEY_GET_USER_ENV].text)
        refuse_since(reading, QUIRK_SINCE(250500), &of[KEY_GET_USER_ENV],
                     "with a value. Remove the value");
    if (setting_of(settings, KEY_GPUS_PER_NODE) &&
        gres_count(setting_text(settings, KEY_GRES), GRES_GPU) > 0)
        refuse_since(reading, QUIRK_SINCE(260500), &of[KEY_GPUS_PER_NODE],
                     "together with GPUs in --gres. Keep one of the two");
    int64_t segment = setting_number(settings, KEY_SEGMENT);
    if (segment > 0 && request->min_nodes > segment && request->min_nodes % segment != 0)
        refuse_since(reading, QUIRK_SINCE(260500), &of[KEY_SEGMENT],
                     "unless it divides the job's nodes. Change one of the two");
}

void warnings_report(struct reading *reading, const struct settings *settings,
                     const struct request *request)
{
    check_releases(reading, settings, request);
    check_memory(reading, setting_of(settings, KEY_MEM));
    check_memory(reading, setting_of(settings, KEY_MEM_PER_CPU));
    check_memory(reading, setting_of(settings, KEY_MEM_PER_GPU));
}
