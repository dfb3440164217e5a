/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Works out what sbatch, srun or salloc would send to the controller, without running it.
 *
 * The command line, the variables and the script are split into words (script.c), and the words
 * are read as options (arguments.c) into one layer of settings each (settings.c). The layers are
 * laid over each other for each component of the job (sources.c), which gives its request
 * (component.c). A fault does not end the reading: it becomes a remark (reading.c), with a
 * corrected line where one can be found (mend.c). */
#include "cli/sbatch/submission.h"

#include "cli/sbatch/component.h"
#include "cli/sbatch/mend.h"
#include "cli/sbatch/parts.h"
#include "cli/util/memory.h"

#include <stdio.h>
#include <string.h>

/* A longer line is not offered for copying. */
#define CORRECTED_LINE_MAX 250

static struct submission *make_submission(struct reading *reading, const struct sources *sources)
{
    struct submission *submission = allocate(1, sizeof(*submission));
    size_t count;
    const struct component *components = sources_components(reading, sources, &count);
    submission->component_count = count;
    submission->components = allocate(count, sizeof(*submission->components));
    submission->as_read = components;
    for (size_t i = 0; i < count; i++)
        submission->components[i] = components[i].request;
    const struct settings *last = &components[count - 1].settings;
    submission->clusters = setting_text(last, KEY_CLUSTERS);
    submission->uid = setting_text(last, KEY_UID);
    submission->highest_index = array_highest_index(setting_of(last, KEY_ARRAY));
    submission->is_step = srun_is_step(last);
    submission->own = sources->command.own;
    submission->script_name = reading->script_name;
    submission->empty = !reading->script_name && !sources->command.has_options;
    return submission;
}

/* bytes is NULL to load the script from where the command line says. */
static struct submission *read_submission(struct reading *reading, int argc, char **argv,
                                          const char *bytes, size_t length)
{
    struct sources *sources = allocate(1, sizeof(*sources));
    struct command_line *command = &sources->command;
    command_line_read(reading, argc, argv, command);
    variables_read(reading, &sources->variables);
    struct script script = {0};
    bool wants_script =
        reading->client.kind == CLIENT_SBATCH && !command->own.help && !command->own.version;
    bool has_script =
        wants_script && (bytes ? script_accept(reading, "script", bytes, length, &script)
                               : script_load(reading, command, &script));
    if (has_script)
        sources_read_script(reading, sources, &script);
    struct submission *submission = make_submission(reading, sources);
    if (has_script) {
        submission->script = script.bytes;
        mend_suggest(reading, &script);
    } else if (command->wrap) {
        /* sbatch puts three lines before a wrapped command. */
        submission->script = string_printf("\n\n\n%s", command->wrap);
    }
    reading_finish(reading);
    submission->remarks = reading->remarks;
    submission->invalid = reading->invalid;
    return submission;
}

static enum client_kind chosen_client;

void submission_choose_client(enum client_kind kind)
{
    chosen_client = kind;
}

struct submission *submission_read(int argc, char **argv)
{
    struct reading first = {.client.kind = chosen_client};
    struct submission *submission = read_submission(&first, argc, argv, NULL, 0);
    /* Few jobs have an option of the site's own, so only those pay for looking them up. */
    struct reading second = {.client.kind = chosen_client, .loaded = first.loaded};
    if (first.met_unknown_option && site_options_add(&second.client, &submission->own))
        submission = read_submission(&second, argc, argv, NULL, 0);
    return submission;
}

struct submission *submission_read_script(int argc, char **argv, const char *bytes, size_t length)
{
    return read_submission(&(struct reading){0}, argc, argv, bytes ? bytes : "", length);
}

struct option_place submission_find_option(const struct submission *submission, size_t component,
                                           const char *name)
{
    const struct sbatch_option *option = option_by_name(name, strlen(name));
    const struct setting *setting =
        option && component < submission->component_count
            ? setting_of(&submission->as_read[component].settings, option->key)
            : NULL;
    if (!setting)
        return (struct option_place){0};
    struct span span = setting->span;
    const struct line *line = span.line;
    struct option_place place = {reading_safe(line->source), setting->text, line->number,
                                 .in_script = line->number > 0};
    if (line->layer == LAYER_SBATCH && line->length <= CORRECTED_LINE_MAX &&
        strncmp(line->text + span.start, "--", 2) == 0) {
        place.before = line_shown(line->text, span.start);
        place.after = line_shown(line->text + span.end, line->length - span.end);
    }
    return place;
}
