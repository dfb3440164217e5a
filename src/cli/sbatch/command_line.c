/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "cli/sbatch/command_line.h"

#include "cli/sbatch/arguments.h"
#include "core/spelling.h"

#include <string.h>

/* These have no abbreviations, so that each of sbatch's keeps its meaning. --help and --version are
 * in sbatch's table. */
enum own_option {
    OWN_POLICY,
    OWN_JSON,
    OWN_STRICT,
    OWN_DIRECTIVES,
    OWN_OFFLINE,
    OWN_LIVE,
    OWN_COUNT,
};

static const char *const own_names[OWN_COUNT] = {"policy",     "json",    "strict",
                                                 "directives", "offline", "live"};

struct option_name command_line_option(size_t index)
{
    if (index < OWN_COUNT)
        return (struct option_name){.name = own_names[index], .needs_value = index == OWN_POLICY};
    const struct sbatch_option *option = option_at(index - OWN_COUNT);
    if (!option)
        return (struct option_name){0};
    return (struct option_name){option->name, option->arity == ARITY_REQUIRED};
}

/* OWN_COUNT for any other word. */
static enum own_option find_own(const char *word)
{
    enum own_option own = OWN_POLICY;
    size_t length = strcspn(word, "=");
    while (own < OWN_COUNT &&
           !(strncmp(word, "--", 2) == 0 && length == strlen(own_names[own]) + 2 &&
             strncmp(word + 2, own_names[own], length - 2) == 0))
        own++;
    return own;
}

static void read_own(struct arguments *arguments, struct own_options *own, enum own_option which)
{
    const struct word *word = &arguments->words->at[arguments->next++];
    const char *equals = strchr(word->text, '=');
    own->json |= which == OWN_JSON;
    own->strict |= which == OWN_STRICT;
    own->directives |= which == OWN_DIRECTIVES;
    own->offline |= which == OWN_OFFLINE;
    own->live |= which == OWN_LIVE;
    if (which != OWN_POLICY) {
        if (equals)
            report(arguments->reading, word->span, LEVEL_ERROR, "unexpected_value", NULL,
                   "--%s takes no value. Give it alone, or leave it out.", own_names[which]);
        return;
    }
    const char *path = equals ? equals + 1 : "";
    if (!equals && arguments->next < arguments->words->count)
        path = arguments->words->at[arguments->next++].text;
    if (*path)
        own->policy = path;
    else
        report(arguments->reading, word->span, LEVEL_ERROR, "missing_value", NULL,
               "--policy has no value. Give it the policy's file.");
}

/* Takes the next word if it is a misspelling of one of resplan's own options. */
static bool read_misspelt_own(struct arguments *arguments, struct own_options *own)
{
    const struct word *word = &arguments->words->at[arguments->next];
    const char *name = word->text + strspn(word->text, "-");
    size_t length = strcspn(name, "=");
    const char *meant = spelling_nearest(name, length, own_names, OWN_COUNT);
    bool everywhere;
    if (!meant || name != word->text + 2 || option_by_prefix(name, length, &everywhere))
        return false;
    report(arguments->reading, word->span, LEVEL_ERROR, "unknown_option",
           string_printf("--%s%s", meant, name + length),
           "There is no option --%.*s. Did you mean --%s?", (int)length, name, meant);
    read_own(arguments, own, find_own(string_printf("--%s", meant)));
    return true;
}

static void warn_of_late_options(struct arguments *arguments)
{
    for (; arguments->next < arguments->words->count; arguments->next++) {
        const struct word *word = &arguments->words->at[arguments->next];
        if (strncmp(word->text, "--", 2) != 0)
            continue;
        const struct sbatch_option *option =
            option_by_name(word->text + 2, strcspn(word->text + 2, "="));
        if ((option && option->key != KEY_NONE) || find_own(word->text) != OWN_COUNT)
            report(arguments->reading, word->span, LEVEL_ADVICE, "option_after_script", NULL,
                   QUOTED " follows the script's name, so it goes to the script. If it is meant as "
                          "an option, put it before the name.",
                   word->text);
    }
}

static void read_options(struct arguments *arguments, struct command_line *command)
{
    while (arguments->next < arguments->words->count) {
        const char *word = arguments->words->at[arguments->next].text;
        if (strcmp(word, "--") == 0) {
            arguments->next++;
            return;
        }
        if (strcmp(word, ":") == 0) {
            arguments->next++;
            arguments->settings =
                components_add(arguments->reading, &command->components, command->span);
        } else if (find_own(word) != OWN_COUNT) {
            read_own(arguments, &command->own, find_own(word));
        } else if (is_option_like(word)) {
            if (read_misspelt_own(arguments, &command->own))
                continue;
            command->has_options = true;
            arguments_read_option(arguments);
        } else {
            return;
        }
    }
}

void command_line_read(struct reading *reading, int argc, char **argv, struct command_line *command)
{
    struct line line = {.layer = LAYER_COMMAND_LINE, .source = "command line"};
    *command = (struct command_line){.span = span_of_line(line)};
    struct words words = {0};
    for (int i = 0; i < argc; i++)
        words_add(&words, (struct word){argv[i], command->span});
    struct arguments arguments = {.reading = reading, .words = &words};
    arguments.settings = components_add(reading, &command->components, command->span);
    read_options(&arguments, command);

    for (size_t i = 0; i < command->components.count; i++) {
        const struct settings *settings = command->components.at[i];
        command->own.help |= setting_of(settings, KEY_HELP) != NULL;
        command->own.version |= setting_of(settings, KEY_VERSION) != NULL;
        if (setting_of(settings, KEY_WRAP))
            command->wrap = setting_text(settings, KEY_WRAP);
    }
    if (arguments.next == words.count)
        return;
    const char *path = words.at[arguments.next++].text;
    if (command->wrap)
        report(reading, command->span, LEVEL_ERROR, "script_with_wrap", NULL,
               "--wrap stands in the place of a script, but " QUOTED " follows it. Put quotes "
               "around the whole command.",
               path);
    else
        command->script_path = path;
    warn_of_late_options(&arguments);
}
