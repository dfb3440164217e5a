/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "cli/sbatch/submission.h"

#include "cli/sbatch/array.h"
#include "cli/sbatch/component.h"
#include "cli/sbatch/conflicts.h"
#include "cli/sbatch/directives.h"
#include "cli/sbatch/foreign.h"
#include "cli/sbatch/resources.h"
#include "cli/sbatch/script.h"
#include "cli/sbatch/warnings.h"
#include "cli/util/memory.h"

#include <string.h>

/* Short enough that reading_safe() cuts nothing off. */
#define CORRECTED_LINE_MAX 250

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

static const char *line_part(const struct line *line, size_t start, size_t end)
{
    char *part = string_copy(line->text + start, end - start);
    for (char *tab = part; (tab = strchr(tab, '\t'));)
        *tab = ' ';
    return reading_safe(part);
}

/* One for each key. */
static struct option_place *places_of(const struct settings *settings)
{
    struct option_place *places = allocate(KEY_COUNT, sizeof(*places));
    for (size_t key = 0; key < KEY_COUNT; key++) {
        if (!setting_of(settings, key))
            continue;
        struct span span = settings->of[key].span;
        const struct line *line = span.line;
        places[key] = (struct option_place){.source = reading_safe(line->source),
                                            .line = line->number,
                                            .in_script = line->number > 0};
        if (line->layer == LAYER_SBATCH && line->length <= CORRECTED_LINE_MAX &&
            strncmp(line->text + span.start, "--", 2) == 0) {
            places[key].before = line_part(line, 0, span.start);
            places[key].after = line_part(line, span.end, line->length);
        }
    }
    return places;
}

static void make_components(struct reading *reading, const struct sources *sources,
                            struct submission *submission)
{
    size_t count = sources->command.components.count;
    count = sources->directives.count > count ? sources->directives.count : count;
    submission->component_count = count;
    submission->components = allocate(count, sizeof(*submission->components));
    submission->places = allocate(count, sizeof(struct option_place *));

    struct settings settings = sources->start;
    for (size_t i = 0; i < count; i++) {
        advance(reading, sources, i, &settings);
        submission->components[i] = component_request(reading, &settings);
        if (count > 1)
            submission->components[i].origin = i ? ORIGIN_LATER_COMPONENT : ORIGIN_FIRST_COMPONENT;
        submission->components[i].first_has_memory_by_cpu =
            i > 0 && request_has_memory_by_cpu(&submission->components[0]);
        resources_check(reading, &settings, &submission->components[i]);
        warnings_report(reading, &settings, &submission->components[i]);
        submission->places[i] = places_of(&settings);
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
    struct reading reading = {0};

    struct sources *sources = allocate(1, sizeof(*sources));
    command_line_read(&reading, argc, argv, &sources->command);
    start_from_command_line(&sources->command.components, &sources->start);
    settings_read_variables(&reading, &sources->variables);
    struct script script;
    /* sbatch puts three lines before a wrapped command. */
    const char *text =
        sources->command.wrap ? string_printf("\n\n\n%s", sources->command.wrap) : NULL;
    bool wants_script = !sources->command.own.help && !sources->command.own.version;
    if (wants_script && (bytes ? script_accept(&reading, "script", bytes, length, &script)
                               : script_load(&reading, &sources->command, &script))) {
        text = script.bytes;
        directives_read(&reading, &script, &sources->directives);
        if (!ignores_foreign(sources))
            foreign_read(&reading, &script, sources->directives.at[0], &sources->foreign);
    }
    struct submission *submission = allocate(1, sizeof(*submission));
    make_components(&reading, sources, submission);
    if (submission->component_count > 0)
        submission->components[0].script = text;
    reading_finish(&reading);
    submission->own = sources->command.own;
    submission->script_name = reading.script_name;
    submission->empty = !reading.script_name && !sources->command.has_options;
    submission->findings = reading.findings;
    submission->invalid = reading.invalid;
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

struct option_place submission_find_option(const struct submission *submission, size_t component,
                                           const char *name)
{
    const struct sbatch_option *option = option_by_name(name, strlen(name));
    if (!option || option->key == KEY_NONE || component >= submission->component_count)
        return (struct option_place){0};
    return submission->places[component][option->key];
}
