/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "cli/sbatch/sources.h"

#include "cli/sbatch/array.h"
#include "cli/sbatch/component.h"
#include "cli/sbatch/conflicts.h"
#include "cli/sbatch/directives.h"
#include "cli/sbatch/foreign.h"
#include "cli/sbatch/resources.h"
#include "cli/sbatch/warnings.h"
#include "cli/util/memory.h"

/* sbatch goes over the whole command line once before it reads the script. What carries over is
 * thus in force from the first component on, whichever part gives it, with a variable's weight. */
static void start_from_command_line(const struct components *parts, struct settings *settings)
{
    for (size_t i = 0; i < parts->count; i++)
        for (size_t key = 0; key < KEY_COUNT; key++) {
            const struct setting *setting = setting_of(parts->at[i], key);
            if (setting && (setting->option->traits & CARRIES_OVER)) {
                settings->of[key] = *setting;
                settings->of[key].provisional = true;
            }
        }
}

static bool ignores_foreign(const struct sources *sources)
{
    for (size_t i = 0; i < sources->command.components.count; i++)
        if (setting_of(sources->command.components.at[i], KEY_IGNORE_PBS))
            return true;
    return setting_of(&sources->variables, KEY_IGNORE_PBS) ||
           setting_of(sources->directives.at[0], KEY_IGNORE_PBS);
}

void sources_read_script(struct reading *reading, struct sources *sources,
                         const struct script *script)
{
    directives_read(reading, script, &sources->directives);
    if (!ignores_foreign(sources))
        foreign_read(reading, script, sources->directives.at[0], &sources->foreign);
}

/* Takes the settings from those of the component before to those of this one. */
static void advance(struct reading *reading, const struct sources *sources, size_t component,
                    struct settings *settings)
{
    for (size_t key = 0; key < KEY_COUNT; key++)
        if (settings->of[key].option && !(settings->of[key].option->traits & CARRIES_OVER))
            settings->of[key] = (struct setting){0};
    if (component < sources->directives.count)
        settings_overlay(reading, settings, sources->directives.at[component]);
    if (!setting_of(settings, KEY_IGNORE_PBS))
        settings_overlay(reading, settings, &sources->foreign);
    settings_overlay(reading, settings, &sources->variables);
    /* The command line's last part also applies to the script's further components. */
    const struct components *parts = &sources->command.components;
    settings_overlay(reading, settings,
                     parts->at[component < parts->count ? component : parts->count - 1]);
    conflicts_resolve(reading, settings);
}

static enum request_origin origin_of(const struct reading *reading, size_t index, size_t count)
{
    if (reading->client.kind != CLIENT_SBATCH)
        return ORIGIN_INTERACTIVE;
    if (count == 1)
        return ORIGIN_BATCH;
    return index ? ORIGIN_LATER_COMPONENT : ORIGIN_FIRST_COMPONENT;
}

static void count_array(struct reading *reading, struct component *components, size_t count)
{
    const struct setting *array = setting_of(&components[count - 1].settings, KEY_ARRAY);
    if (array && count > 1)
        report(reading, array->span, LEVEL_WARNING, "bad_array", NULL,
               "Slurm's controller will refuse this job: a heterogeneous job cannot be an array. "
               "Remove --array.");
    else
        components->request.array_size = array_size(reading, array);
}

struct component *sources_components(struct reading *reading, const struct sources *sources,
                                     size_t *count)
{
    *count = sources->command.components.count;
    *count = sources->directives.count > *count ? sources->directives.count : *count;
    struct component *components = allocate(*count, sizeof(*components));
    struct settings settings = {0};
    if (reading->client.kind == CLIENT_SBATCH)
        start_from_command_line(&sources->command.components, &settings);
    for (size_t i = 0; i < *count; i++) {
        advance(reading, sources, i, &settings);
        components[i] = (struct component){settings, component_request(reading, &settings)};
        struct request *request = &components[i].request;
        request->origin = origin_of(reading, i, *count);
        request->launch = sources->command.launch;
        request->first_has_memory_by_cpu = request->origin == ORIGIN_LATER_COMPONENT &&
                                           request_has_memory_by_cpu(&components->request);
        resources_check(reading, &settings, request);
        warnings_report(reading, &settings, request);
    }
    count_array(reading, components, *count);
    return components;
}
