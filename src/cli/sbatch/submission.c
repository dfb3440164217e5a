/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "cli/sbatch/submission.h"

#include "cli/sbatch/array.h"
#include "cli/sbatch/component.h"
#include "cli/sbatch/conflicts.h"
#include "cli/sbatch/directives.h"
#include "cli/sbatch/foreign.h"
#include "cli/sbatch/memory_mistakes.h"
#include "cli/sbatch/script.h"
#include "core/arena.h"

#include <string.h>

/* Short enough that reading_safe() cuts nothing off. */
#define CORRECTED_LINE_MAX 250

struct submission_storage {
    struct arena *arena;
    struct option_place (*places)[KEY_COUNT]; /* by component */
};

/* All that was read, a member for each layer. */
struct sources {
    struct settings start;
    struct components directives;
    struct settings foreign;
    struct settings variables;
    struct command_line command;
};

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
    return setting_of(&sources->start, KEY_IGNORE_PBS) ||
           setting_of(&sources->variables, KEY_IGNORE_PBS) ||
           setting_of(sources->directives.at[0], KEY_IGNORE_PBS);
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

static const char *line_part(struct reading *reading, const struct line *line, size_t start,
                             size_t end)
{
    char *part = reading_copy(reading, line->text + start, end - start);
    for (char *tab = part; (tab = strchr(tab, '\t'));)
        *tab = ' ';
    return reading_safe(reading, part);
}

static void keep_places(struct reading *reading, const struct settings *settings,
                        struct option_place places[KEY_COUNT])
{
    for (size_t key = 0; key < KEY_COUNT; key++) {
        if (!setting_of(settings, key))
            continue;
        struct span span = settings->of[key].span;
        const struct line *line = span.line;
        places[key] = (struct option_place){.source = reading_safe(reading, line->source),
                                            .line = line->number,
                                            .in_script = line->number > 0};
        if (line->layer == LAYER_SBATCH && line->length <= CORRECTED_LINE_MAX &&
            strncmp(line->text + span.start, "--", 2) == 0) {
            places[key].before = line_part(reading, line, 0, span.start);
            places[key].after = line_part(reading, line, span.end, line->length);
        }
    }
}

static void make_components(struct reading *reading, const struct sources *sources)
{
    struct submission *submission = reading->submission;
    size_t count = sources->command.components.count;
    count = sources->directives.count > count ? sources->directives.count : count;
    submission->component_count = count;
    submission->components = reading_alloc(reading, count, sizeof(*submission->components));
    submission->storage->places =
        reading_alloc(reading, count, sizeof(*submission->storage->places));

    struct settings settings = sources->start;
    for (size_t i = 0; i < count; i++) {
        advance(reading, sources, i, &settings);
        submission->components[i] = component_request(reading, &settings);
        if (count > 1)
            submission->components[i].origin = i ? ORIGIN_LATER_COMPONENT : ORIGIN_FIRST_COMPONENT;
        submission->components[i].first_has_memory_by_cpu =
            i > 0 && request_has_memory_by_cpu(&submission->components[0]);
        memory_mistakes_report(reading, &settings);
        keep_places(reading, &settings, submission->storage->places[i]);
    }
    submission->clusters = setting_text(&settings, KEY_CLUSTERS);
    submission->uid = setting_text(&settings, KEY_UID);
    const struct setting *array = setting_of(&settings, KEY_ARRAY);
    if (array && count > 1)
        report(reading, array->span, LEVEL_WARNING, "bad_array", NULL,
               "Slurm's controller will refuse this job: a heterogeneous job cannot be an array. "
               "Remove --array.");
    else
        submission->components[0].array_size = array_size(reading, array);
}

/* bytes is NULL to load the script from where the command line says. */
static struct submission *read_submission(int argc, char **argv, const char *bytes, size_t length)
{
    struct reading reading;
    struct submission *submission = reading_start(&reading);
    submission->storage = reading_alloc(&reading, 1, sizeof(*submission->storage));
    submission->storage->arena = reading.arena;

    struct sources *sources = reading_alloc(&reading, 1, sizeof(*sources));
    command_line_read(&reading, argc, argv, &sources->command);
    start_from_command_line(&sources->command.components, &sources->start);
    settings_read_variables(&reading, &sources->variables);
    struct script script;
    bool wants_script = !submission->own.help && !submission->own.version;
    if (wants_script && (bytes ? script_accept(&reading, "script", bytes, length, &script)
                               : script_load(&reading, &sources->command, &script))) {
        directives_read(&reading, &script, &sources->directives);
        if (!ignores_foreign(sources))
            foreign_read(&reading, &script, sources->directives.at[0], &sources->foreign);
    }
    submission->empty = !submission->script_name && !sources->command.has_options;
    make_components(&reading, sources);
    reading_finish(&reading);
    return submission;
}

struct submission *submission_read(int argc, char **argv)
{
    return read_submission(argc, argv, NULL, 0);
}

struct submission *submission_read_script(int argc, char **argv, const char *bytes, size_t length)
{
    return read_submission(argc, argv, bytes ? bytes : "", length);
}

void submission_destroy(struct submission *submission)
{
    if (submission)
        arena_destroy(submission->storage->arena);
}

struct option_place submission_find_option(const struct submission *submission, size_t component,
                                           const char *name)
{
    const struct sbatch_option *option = option_by_name(name, strlen(name));
    if (!option || option->key == KEY_NONE || component >= submission->component_count)
        return (struct option_place){0};
    return submission->storage->places[component][option->key];
}
