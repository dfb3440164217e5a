/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "cli/sbatch/submission.h"

#include "cli/sbatch/array.h"
#include "cli/sbatch/component.h"
#include "cli/sbatch/conflicts.h"
#include "cli/sbatch/directives.h"
#include "cli/sbatch/foreign.h"
#include "cli/sbatch/script.h"
#include "cli/sbatch/slips.h"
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
    struct components directives;
    struct settings foreign;
    struct settings variables;
    struct command_line command;
};

/* sbatch reads the command line after the #PBS lines, too late for its --ignore-pbs to act on them.
 */
static void read_foreign(struct reading *reading, const struct script *script,
                         struct sources *sources)
{
    const struct settings *first = sources->directives.at[0];
    if (setting_of(first, KEY_IGNORE_PBS) || setting_of(&sources->variables, KEY_IGNORE_PBS))
        return;
    bool found = foreign_read(reading, script, first, &sources->foreign);
    if (found && setting_of(sources->command.components.at[0], KEY_IGNORE_PBS))
        report(
            reading, sources->command.span, LEVEL_WARNING, "ignored_option", NULL,
            "sbatch reads #PBS and #BSUB lines in spite of --ignore-pbs on the command line. Put "
            "\"#SBATCH --ignore-pbs\" in the script, or set SBATCH_IGNORE_PBS=1.");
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

    struct settings settings = {0};
    for (size_t i = 0; i < count; i++) {
        advance(reading, sources, i, &settings);
        submission->components[i] = component_request(reading, &settings);
        slips_report(reading, &settings);
        keep_places(reading, &settings, submission->storage->places[i]);
    }
    submission->clusters = setting_text(&settings, KEY_CLUSTERS);
    submission->uid = setting_text(&settings, KEY_UID);
    const struct setting *array = setting_of(&settings, KEY_ARRAY);
    if (array && count > 1)
        report(reading, array->span, LEVEL_ERROR, "conflicting_options", NULL,
               "Slurm runs no arrays of heterogeneous jobs. Remove --array.");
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
    settings_read_variables(&reading, &sources->variables);
    struct script script;
    bool wants_script = !submission->own.help && !submission->own.version;
    if (wants_script && (bytes ? script_accept(&reading, "script", bytes, length, &script)
                               : script_load(&reading, &sources->command, &script))) {
        directives_read(&reading, &script, &sources->directives);
        read_foreign(&reading, &script, sources);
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
