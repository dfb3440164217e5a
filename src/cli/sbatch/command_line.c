/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Reads the command line: resplan's own options, the client's, and the script's name. It also
 * finds the options that a site's SPANK plugins add to the client. */
#include "cli/sbatch/parts.h"
#include "cli/slurm/conf.h"
#include "cli/slurm/stream.h"
#include "core/spelling.h"

#include <string.h>
#include <unistd.h>

#define HEADING "Options provided by plugins:"
#define OPTION_START "      --" /* the lines of a description are indented further */
#define HELP_SECONDS 2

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

struct string_list client_option_names(enum client_kind kind)
{
    const struct client client = {.kind = kind};
    struct string_list names = {0};
    for (size_t i = 0; i < OWN_COUNT; i++)
        string_list_add(&names, "%s", own_names[i]);
    const struct sbatch_option *option;
    for (size_t at = 0; (option = client_next_option(&client, &at));)
        string_list_add(&names, "%s", option->name);
    return names;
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
    if (!meant || name != word->text + 2 ||
        client_by_prefix(&arguments->reading->client, name, length, &everywhere))
        return false;
    arguments->reading->met_unknown_option = true;
    report(arguments->reading, word->span, LEVEL_ERROR, "unknown_option",
           string_printf("--%s%s", meant, name + length),
           "There is no option --%.*s. Did you mean --%s?", (int)length, name, meant);
    read_own(arguments, own, find_own(string_printf("--%s", meant)));
    return true;
}

/* Passes over the arguments of a script or a command. srun's end at a colon. */
static void skip_arguments(struct arguments *arguments, const char *name)
{
    const struct client *client = &arguments->reading->client;
    const char *what = client->kind == CLIENT_SBATCH ? "script" : "command";
    bool runs_srun = client->kind == CLIENT_SALLOC && strcmp(basename(name), "srun") == 0;
    for (; arguments->next < arguments->words->count; arguments->next++) {
        const struct word *word = &arguments->words->at[arguments->next];
        if (client->kind == CLIENT_SRUN && strcmp(word->text, ":") == 0)
            return;
        if (strncmp(word->text, "--", 2) != 0)
            continue;
        const struct sbatch_option *option =
            client_by_name(client, word->text + 2, strcspn(word->text + 2, "="));
        /* salloc's command is often srun, with options of its own. */
        bool shapes_job = option && option->key != KEY_NONE && !key_is_path(option->key) &&
                          option->key < KEY_FIRST_CONDITION;
        if ((shapes_job && !runs_srun) || find_own(word->text) != OWN_COUNT)
            report(arguments->reading, word->span, LEVEL_ADVICE, "option_after_script", NULL,
                   QUOTED " follows the %s's name, so it goes to the %s. If it is meant as an "
                          "option, put it before the name.",
                   word->text, what, what);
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
    struct string typed = {0};
    string_add(&typed, "%s", client_name(&reading->client));
    for (int i = 0; i < argc; i++) {
        words_add(&words, (struct word){argv[i], command->span});
        string_add(&typed, " %s", argv[i]);
    }
    command->launch = launch_of(string_end(&typed));
    struct arguments arguments = {.reading = reading, .words = &words};
    arguments.settings = components_add(reading, &command->components, command->span);
    const char *name = NULL;
    while (arguments.next < words.count) {
        read_options(&arguments, command);
        if (arguments.next < words.count) {
            name = words.at[arguments.next++].text;
            skip_arguments(&arguments, name);
        }
    }

    for (size_t i = 0; i < command->components.count; i++) {
        const struct settings *settings = command->components.at[i];
        command->own.help |= setting_of(settings, KEY_HELP) != NULL;
        command->own.version |= setting_of(settings, KEY_VERSION) != NULL;
        if (setting_of(settings, KEY_WRAP))
            command->wrap = setting_text(settings, KEY_WRAP);
    }
    if (name && command->wrap)
        report(reading, command->span, LEVEL_ERROR, "script_with_wrap", NULL,
               "--wrap stands in the place of a script, but " QUOTED " follows it. Put quotes "
               "around the whole command.",
               name);
    else if (reading->client.kind == CLIENT_SBATCH)
        command->script_path = name;
}

static const struct policy *(*find_policy)(const char *path);

void site_options_find_policy_with(const struct policy *(*find)(const char *path))
{
    find_policy = find;
}

static void add_from_policy(struct client *client, const struct policy *policy)
{
    static const enum option_arity arities[] = {[TAKES_NO_VALUE] = ARITY_NONE,
                                                [TAKES_VALUE] = ARITY_REQUIRED,
                                                [TAKES_OPTIONAL_VALUE] = ARITY_OPTIONAL};
    for (size_t i = 0; i < policy->site_option_count; i++)
        client_add_option(client, policy->site_options[i].name,
                          arities[policy->site_options[i].takes]);
}

/* A failure only leaves the options unknown. */
static void add_from_help(struct client *client)
{
    /* Without a slurm.conf, even --help looks for a controller in DNS. */
    const char *conf = slurm_conf_path();
    if (!conf || access(conf, R_OK) != 0)
        return;
    const char *const argv[] = {client_name(client), "--help", NULL};
    struct failure failure;
    struct slurm_stream *stream =
        slurm_open(&(struct slurm_source){.seconds = HELP_SECONDS}, argv, &failure);
    if (!stream)
        return;
    bool of_plugins = false;
    for (const char *line; (line = slurm_line(stream));) {
        if (*line && *line != ' ') {
            of_plugins = strcmp(line, HEADING) == 0;
        } else if (of_plugins && strncmp(line, OPTION_START, strlen(OPTION_START)) == 0) {
            const char *name = line + strlen(OPTION_START);
            size_t length = strcspn(name, "= ");
            client_add_option(client, string_safe(string_copy(name, length)),
                              name[length] == '=' ? ARITY_UNKNOWN : ARITY_NONE);
        }
    }
    slurm_close(stream, &failure);
}

bool site_options_add(struct client *client, const struct own_options *own)
{
    const struct policy *policy = find_policy ? find_policy(own->policy) : NULL;
    if (policy)
        add_from_policy(client, policy);
    if (own->live || !(own->offline || own->json || own->directives))
        add_from_help(client);
    return client->added_count > 0;
}
