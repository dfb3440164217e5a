/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "cli/sbatch/foreign.h"

#include "cli/sbatch/pbs_resources.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

#define COMMANDS_SEARCHED                                                                          \
    100 /* sbatch looks this many lines that are not comments into a script                        \
         */

typedef void translator(struct translation *translation, const char *value);

struct foreign_option {
    char letter;
    enum option_arity arity;
    const char *name;      /* its long form, or NULL */
    const char *meaning;   /* sbatch's option that gets the value as it is, or NULL */
    translator *translate; /* for a value that needs more; with neither, sbatch drops the option */
};

struct dialect {
    const char *marker;
    const struct foreign_option *options; /* ends in a letter of 0 */
};

static void pbs_mail(struct translation *translation, const char *value)
{
    if (!strpbrk(value, "abenABEN"))
        report(translation->reading, translation->span, LEVEL_ERROR, "bad_value", NULL,
               "#PBS -m takes n, or some of the letters a, b and e, not " QUOTED ".", value);
}

static void pbs_attributes(struct translation *translation, const char *value)
{
    if (take_prefix(&value, "umask=") && (unsigned long)strtol(value, NULL, 0) > 0777)
        report(translation->reading, translation->span, LEVEL_ERROR, "bad_value", NULL,
               "umask takes an octal number up to 0777, not " QUOTED ".", value);
}

static void bsub_hosts(struct translation *translation, const char *value)
{
    char *list = string_copy(value, strlen(value));
    for (char *space = list; (space = strchr(space, ' '));)
        *space = ',';
    translation_put(translation, "nodelist", list);
}

/* LSF counts memory in K. */
static void bsub_memory(struct translation *translation, const char *value)
{
    bool bare = *value && isdigit((unsigned char)value[strlen(value) - 1]);
    translation_put(translation, "mem-per-cpu", string_printf("%s%s", value, bare ? "K" : ""));
}

/* Of "FEWEST,MOST", sbatch takes the second. */
static void bsub_tasks(struct translation *translation, const char *value)
{
    const char *comma = strchr(value, ',');
    translation_put(translation, "ntasks", comma ? comma + 1 : value);
}

static const struct foreign_option pbs_options[] = {
    {'a', ARITY_REQUIRED, "start_time", "begin", NULL},
    {'A', ARITY_REQUIRED, "account", "account", NULL},
    {'c', ARITY_REQUIRED, "checkpoint", NULL, NULL},
    {'C', ARITY_REQUIRED, "working_dir", NULL, NULL},
    {'d', ARITY_REQUIRED, NULL, "chdir", NULL},
    {'e', ARITY_REQUIRED, "error", "error", NULL},
    {'h', ARITY_NONE, "hold", "hold", NULL},
    {'I', ARITY_NONE, "interactive", NULL, NULL},
    {'j', ARITY_OPTIONAL, "join", NULL, NULL},
    {'J', ARITY_REQUIRED, "job_array", "array", NULL},
    {'k', ARITY_REQUIRED, "keep", NULL, NULL},
    {'l', ARITY_REQUIRED, "resource_list", NULL, pbs_resources_translate},
    {'m', ARITY_REQUIRED, "mail_options", NULL, pbs_mail},
    {'M', ARITY_REQUIRED, "mail_user_list", "mail-user", NULL},
    {'N', ARITY_REQUIRED, "job_name", "job-name", NULL},
    {'o', ARITY_REQUIRED, "out", "output", NULL},
    {'p', ARITY_REQUIRED, "priority", "nice", NULL},
    {'q', ARITY_REQUIRED, "destination", "partition", NULL},
    {'r', ARITY_REQUIRED, "rerunable", NULL, NULL},
    {'S', ARITY_REQUIRED, "script_path", NULL, NULL},
    {'t', ARITY_REQUIRED, "array", "array", NULL},
    {'u', ARITY_REQUIRED, "running_user", NULL, NULL},
    {'v', ARITY_REQUIRED, "variable_list", "export", NULL},
    {'V', ARITY_NONE, "all_env", NULL, NULL},
    {'w', ARITY_REQUIRED, NULL, "chdir", NULL},
    {'W', ARITY_REQUIRED, "attributes", NULL, pbs_attributes},
    {'z', ARITY_NONE, "no_std", NULL, NULL},
    {0},
};

static const struct foreign_option bsub_options[] = {
    {'c', ARITY_REQUIRED, "cwd", "chdir", NULL},
    {'e', ARITY_REQUIRED, "error_file", "error", NULL},
    {'J', ARITY_REQUIRED, "job_name", "job-name", NULL},
    {'m', ARITY_REQUIRED, "hostname", NULL, bsub_hosts},
    {'M', ARITY_REQUIRED, "memory_limit", NULL, bsub_memory},
    {'n', ARITY_REQUIRED, NULL, NULL, bsub_tasks},
    {'o', ARITY_REQUIRED, "output_file", "output", NULL},
    {'q', ARITY_REQUIRED, "queue_name", "partition", NULL},
    {'W', ARITY_REQUIRED, "time", "time", NULL},
    {'x', ARITY_NONE, "exclusive", "exclusive", NULL},
    {0},
};

static const struct dialect BSUB = {"#BSUB", bsub_options};
static const struct dialect PBS = {"#PBS", pbs_options};

struct walk {
    const struct dialect *dialect;
    struct translation translation;
    struct words words;
    size_t next;
};

static const struct foreign_option *find_letter(const struct dialect *dialect, char letter)
{
    const struct foreign_option *option = dialect->options;
    while (option->letter && option->letter != letter)
        option++;
    return option->letter ? option : NULL;
}

/* No long name is the start of another, so a full one is a unique abbreviation too. */
static const struct foreign_option *find_name(const struct dialect *dialect, const char *name)
{
    const struct foreign_option *found = NULL;
    for (const struct foreign_option *option = dialect->options; option->letter; option++) {
        if (!option->name || strncmp(option->name, name, strcspn(name, "=")) != 0)
            continue;
        if (found)
            return NULL;
        found = option;
    }
    return found;
}

static void refuse_rest_of_line(struct walk *walk, const struct word *word, const char *code)
{
    report(walk->translation.reading, word->span, LEVEL_ERROR, code, NULL,
           "sbatch reads %s lines too, and cannot translate " QUOTED ". Rewrite the line for "
           "Slurm, or add \"#SBATCH --ignore-pbs\" to have all such lines passed over.",
           walk->dialect->marker, word->text);
    while (walk->next < walk->words.count &&
           walk->words.at[walk->next].span.line == word->span.line)
        walk->next++;
}

static void apply(struct walk *walk, const struct foreign_option *option, const char *value,
                  bool needs_value)
{
    struct translation *translation = &walk->translation;
    if (!value && needs_value && walk->next == walk->words.count) {
        report(translation->reading, translation->span, LEVEL_ERROR, "missing_value", NULL,
               "%s -%c has no value. Give it one, or remove it.", walk->dialect->marker,
               option->letter);
        return;
    }
    if (!value && needs_value)
        value = walk->words.at[walk->next++].text;
    if (option->meaning)
        translation_put(translation, option->meaning, value);
    else if (option->translate && value)
        option->translate(translation, value);
}

static bool read_long(struct walk *walk, const char *name)
{
    const struct foreign_option *option = find_name(walk->dialect, name);
    const char *equals = strchr(name, '=');
    if (!option || (equals && option->arity == ARITY_NONE))
        return false;
    apply(walk, option, equals ? equals + 1 : NULL, option->arity == ARITY_REQUIRED);
    return true;
}

static bool read_short(struct walk *walk, const char *letters)
{
    for (; *letters; letters++) {
        const struct foreign_option *option = find_letter(walk->dialect, *letters);
        if (!option)
            return false;
        bool takes_value = option->arity != ARITY_NONE;
        apply(walk, option, takes_value && letters[1] ? letters + 1 : NULL, takes_value);
        if (takes_value)
            break;
    }
    return true;
}

static void read_word(struct walk *walk)
{
    /* sbatch knows LSF's -cwd only in every other word, where it expects an option. */
    bool is_cwd = walk->dialect == &BSUB && walk->next % 2 == 0 &&
                  strcmp(walk->words.at[walk->next].text, "-cwd") == 0;
    const struct word *word = &walk->words.at[walk->next++];
    const char *text = is_cwd ? "-c" : word->text;
    walk->translation.span = word->span;
    if (strcmp(text, "--") == 0 && walk->next == walk->words.count)
        return;
    if (text[0] != '-' || !text[1])
        refuse_rest_of_line(walk, word, "stray_word");
    else if (!(text[1] == '-' ? read_long(walk, text + 2) : read_short(walk, text + 1)))
        refuse_rest_of_line(walk, word, "unknown_option");
}

static bool read_dialect(const struct dialect *dialect, const struct script *script,
                         struct translation translation)
{
    struct walk walk = {.dialect = dialect, .translation = translation};
    struct line line = {.layer = LAYER_FOREIGN};
    bool found = false;
    for (int commands = 0; commands <= COMMANDS_SEARCHED && script_next_line(script, &line);) {
        commands += line.text[0] != '#';
        if (line_starts_with(&line, dialect->marker)) {
            found = true;
            words_split(translation.reading, &walk.words, line, strlen(dialect->marker));
        }
    }
    while (walk.next < walk.words.count && !reading_gave_up(translation.reading))
        read_word(&walk);
    return found;
}

void foreign_read(struct reading *reading, const struct script *script,
                  const struct settings *below, struct settings *settings)
{
    struct translation translation = {.reading = reading, .below = below, .settings = settings};
    if (!read_dialect(&BSUB, script, translation))
        read_dialect(&PBS, script, translation);
}
