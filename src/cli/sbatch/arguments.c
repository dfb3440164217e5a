/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Reads options from a list of words, by the rules of getopt_long. Unlike it, this goes on after
 * a fault as if the word were what was probably meant, so that one run finds every fault. */
#include "cli/sbatch/parts.h"
#include "cli/util/list.h"

#include <string.h>
#include <unistd.h>

#define SPLITS_MAX 8 /* more than a list of mail types needs */

/* An option as it was met: `value` is what was attached to it, or NULL. */
struct use {
    const struct sbatch_option *option;
    const char *value;
    struct span span;
};

static bool starts_option(const char *word)
{
    return word[0] == '-' && word[1] != '\0';
}

static const char *plain_start(const char *word)
{
    const char *plain = typography_plain(word);
    return plain + strspn(plain, " ");
}

bool is_option_like(const char *word)
{
    return starts_option(word) || (typography_find(word) && starts_option(plain_start(word)));
}

static const struct word *peek(const struct arguments *arguments)
{
    return arguments->next < arguments->words->count ? &arguments->words->at[arguments->next]
                                                     : NULL;
}

/* The next word, if it is on the span's line and is no option. */
static const struct word *peek_loose(const struct arguments *arguments, struct span span)
{
    const struct word *word = peek(arguments);
    return word && word->span.line == span.line && !is_option_like(word->text) ? word : NULL;
}

static const char *take_into(struct arguments *arguments, struct span *span)
{
    const struct word *word = &arguments->words->at[arguments->next++];
    if (word->span.line == span->line)
        span->end = word->span.end;
    else
        *span = word->span;
    return word->text;
}

static bool is_in_script(struct span span)
{
    return span.line->number > 0;
}

/* The value that spaces have split, as in "--mem = 10g", "--mem=10 G" and "--nice 5". It takes the
 * words that belong to it. NULL if the value is not split. */
static const char *take_split_value(struct arguments *arguments, struct use *use, bool *sure)
{
    const struct word *loose = peek_loose(arguments, use->span);
    const char *head = use->value ? use->value : "";
    /* Where any text or none will do, nothing says that the next word is the value. */
    if (!loose || (!use->value && !use->option->kind))
        return NULL;
    bool unfinished = !*head || strcmp(head, "=") == 0;
    /* On the command line a loose word is the script, unless the value is refused without it. */
    if (!is_in_script(use->span) &&
        (!use->value || !unfinished || value_is_valid(use->option, head)))
        return NULL;
    const char *joined = string_printf("%s%s", unfinished ? "" : head, loose->text);
    bool continues = unfinished || strchr(",:", head[strlen(head) - 1]) || loose->text[0] == ',' ||
                     ((use->option->kind == &VALUE_SIZE || use->option->kind == &VALUE_DURATION) &&
                      strspn(loose->text, "0123456789") == 0);
    const char *mended = continues ? value_mend(use->option, joined, sure) : NULL;
    if (mended)
        take_into(arguments, &use->span);
    /* --nice takes any word, as 0. */
    if (mended && use->option->kind == &VALUE_NICE && !strpbrk(mended, "0123456789"))
        *sure = false;
    return mended;
}

/* The same, where it may be split more than once: "--mem = 10 GB". */
static const char *take_split_values(struct arguments *arguments, struct use *use, bool *sure)
{
    const char *joined = take_split_value(arguments, use, sure);
    for (int i = 0; i < SPLITS_MAX && joined && use->option->kind; i++) {
        bool also_sure = false;
        use->value = joined;
        const char *longer = take_split_value(arguments, use, &also_sure);
        if (!longer)
            break;
        joined = longer;
        *sure &= also_sure;
    }
    return joined;
}

/* Takes the next word as the value, as sbatch does even when that word is the next option. */
static bool take_value(struct arguments *arguments, struct use *use)
{
    const struct sbatch_option *option = use->option;
    const struct word *word = peek(arguments);
    bool is_next_option = word && starts_option(word->text) &&
                          (word->text[1] == '-' || word->span.line != use->span.line);
    if (!word || (is_next_option && !value_is_valid(option, word->text))) {
        report(arguments->reading, use->span, LEVEL_ERROR, "missing_value", NULL,
               "--%s has no value. Give it %s, or remove it.", option->name,
               option->kind ? option->kind->expects : "one");
        return false;
    }
    if (is_next_option)
        report(arguments->reading, use->span, LEVEL_WARNING, "missing_value", NULL,
               "--%s has no value, so %s takes the next option, " QUOTED ", for it. Give it one, "
               "or remove it.",
               option->name, client_name(&arguments->reading->client), word->text);
    use->value = take_into(arguments, &use->span);
    return true;
}

/* Whether the next word may be an option's value, and is not the script's file. */
static bool value_may_follow(const struct arguments *arguments, struct span span)
{
    const struct word *loose = peek_loose(arguments, span);
    return loose && (is_in_script(span) || access(loose->text, F_OK) != 0);
}

/* Most options of plugins need their value, so only the last word of all may be the script. */
static bool wants_next_word(const struct arguments *arguments, struct use use)
{
    if (use.option->arity != ARITY_UNKNOWN)
        return use.option->arity == ARITY_REQUIRED;
    return value_may_follow(arguments, use.span) ||
           (peek_loose(arguments, use.span) && arguments->next + 1 < arguments->words->count);
}

static void apply(struct arguments *arguments, struct use use)
{
    struct reading *reading = arguments->reading;
    const struct sbatch_option *option = use.option;
    if (option->arity == ARITY_NONE) {
        if (use.value)
            report(reading, use.span, LEVEL_ERROR, "unexpected_value",
                   string_printf("--%s", option->name),
                   "--%s takes no value. Give it alone, or leave it out.", option->name)
                ->sure = list_has("yes,true,on,1", use.value);
        use.value = NULL;
    } else {
        if (!use.value && wants_next_word(arguments, use) && !take_value(arguments, &use))
            return;
        bool sure = false;
        const char *joined = take_split_values(arguments, &use, &sure);
        if (joined) {
            report(reading, use.span, LEVEL_ERROR, "space_in_option",
                   option_spell(option, joined, use.span),
                   "A space splits --%s from its value, or the value itself. Write them as one "
                   "word, joined by \"=\".",
                   option->name)
                ->sure = sure;
            use.value = joined;
        }
    }
    settings_put(reading, arguments->settings, option, use.value, use.span);
}

/* Splits "name=value". */
static struct use long_use(const struct sbatch_option *option, const char *name, struct span span)
{
    const char *equals = strchr(name, '=');
    return (struct use){option, equals ? equals + 1 : NULL, span};
}

/* How the word of a use is written correctly. A value in the next word stays there. */
static const char *respell(struct use use)
{
    return use.value ? option_spell(use.option, use.value, use.span)
                     : string_printf("--%s", use.option->name);
}

/* What follows an unknown option is probably its value; for srun and salloc, the command. */
static void skip_loose_words(struct arguments *arguments, struct span span)
{
    while (arguments->reading->client.kind == CLIENT_SBATCH && value_may_follow(arguments, span))
        arguments->next++;
}

/* The options that start with the name, as "--a, --b". NULL unless there are several. */
static const char *list_completions(const struct client *client, const char *name, size_t length)
{
    struct string list = {0};
    size_t count = 0;
    const struct sbatch_option *option;
    for (size_t at = 0; length > 0 && (option = client_next_option(client, &at));)
        if (strncmp(option->name, name, length) == 0)
            string_add(&list, "%s--%s", count++ ? ", " : "", option->name);
    const char *completions = string_end(&list);
    return count > 1 ? completions : NULL;
}

static const char *clients_of(const struct sbatch_option *option)
{
    struct string list = {0};
    for (struct client client = {0}; client.kind <= CLIENT_SALLOC; client.kind++)
        if (client_by_name(&client, option->name, strlen(option->name)))
            string_join(&list, " and ", "%s", client_name(&client));
    return string_end(&list);
}

static void read_unknown(struct arguments *arguments, const char *name, struct span span)
{
    struct reading *reading = arguments->reading;
    const char *client = client_name(&reading->client);
    size_t length = strcspn(name, "=");
    int shown = (int)count_min((int64_t)length, 80);
    const char *completions = list_completions(&reading->client, name, length);
    const struct sbatch_option *of_others = option_by_name(name, length);
    bool sure = false;
    struct use use = long_use(
        completions || of_others ? NULL : guess_option(&reading->client, name, length, &sure), name,
        span);
    reading->met_unknown_option = true;
    if (use.option) {
        report(reading, span, LEVEL_ERROR, "unknown_option", respell(use),
               "%s has no option --%.*s. Did you mean --%s?", client, shown, name, use.option->name)
            ->sure = sure;
        apply(arguments, use);
        return;
    }
    if (completions)
        report(reading, span, LEVEL_ERROR, "ambiguous_option", NULL,
               "--%.*s is short for several options. Write one out: %s.", shown, name, completions);
    else if (of_others)
        report(reading, span, LEVEL_ERROR, "unknown_option", NULL,
               "--%s is an option of %s, not of %s. Remove it.", of_others->name,
               clients_of(of_others), client);
    else
        report(reading, span, LEVEL_ERROR, "unknown_option", NULL,
               "%s has no option --%.*s. Remove it; or if a plugin of your site adds it, have it "
               "listed under sbatch_options in the policy.",
               client, shown, name);
    skip_loose_words(arguments, span);
}

static void read_long(struct arguments *arguments, const char *name, struct span span)
{
    size_t length = strcspn(name, "=");
    bool everywhere;
    struct use use = long_use(
        client_by_prefix(&arguments->reading->client, name, length, &everywhere), name, span);
    if (!use.option) {
        read_unknown(arguments, name, span);
        return;
    }
    if (!everywhere)
        report(arguments->reading, span, LEVEL_WARNING, "ambiguous_option", respell(use),
               "Only some Slurm releases take --%.*s for --%s. Write it out.", (int)length, name,
               use.option->name)
            ->sure = true;
    apply(arguments, use);
}

/* Whether sbatch gets through a word of short options, such as -Hn4. */
static bool reads_as_short(const struct client *client, const char *letters)
{
    for (; *letters; letters++) {
        const struct sbatch_option *option = client_by_letter(client, *letters);
        if (!option)
            return false;
        if (option->arity != ARITY_NONE)
            return !letters[1] || value_is_valid(option, letters + 1);
    }
    return true;
}

/* "-mem=4G" is -m with the value "em=4G". Returns whether the word is dealt with. */
static bool read_lost_dash(struct arguments *arguments, const char *name, struct span span)
{
    struct reading *reading = arguments->reading;
    struct use use =
        long_use(client_by_name(&arguments->reading->client, name, strcspn(name, "=")), name, span);
    if (!use.option)
        return false;
    bool accepted = reads_as_short(&reading->client, name);
    report(reading, span, accepted ? LEVEL_WARNING : LEVEL_ERROR, "missing_dash", respell(use),
           "--%s needs two dashes. With one, %s reads it as -%c.", use.option->name,
           client_name(&reading->client), name[0])
        ->sure = true;
    if (!accepted)
        apply(arguments, use);
    return !accepted;
}

static void read_short(struct arguments *arguments, const char *letters, struct span span)
{
    if (read_lost_dash(arguments, letters, span))
        return;
    const struct client *client = &arguments->reading->client;
    for (const char *letter = letters; *letter; letter++) {
        const struct sbatch_option *option = client_by_letter(client, *letter);
        if (!option) {
            report(arguments->reading, span, LEVEL_ERROR, "unknown_option", NULL,
                   "%s has no option -%c. Remove it; \"man %s\" lists the options.",
                   client_name(client), *letter, client_name(client));
            skip_loose_words(arguments, span);
            return;
        }
        bool takes_rest = option->arity != ARITY_NONE && letter[1];
        apply(arguments, (struct use){option, takes_rest ? letter + 1 : NULL, span});
        if (takes_rest)
            return;
    }
}

/* The plain form of an option whose name or dashes hold look-alike characters. */
static const char *retype(const struct client *client, const char *word)
{
    char *name = typography_plain(word);
    name += strspn(name, " -");
    size_t length = strcspn(name, "= ");
    bool sure;
    bool is_long =
        length > 1 && (guess_option(client, name, length, &sure) || !reads_as_short(client, name));
    if (name[length] == '=' && !strpbrk(name + length, " '\"")) {
        /* A dash in a file's name may be meant. */
        name = string_printf("%.*s%s", (int)length, name, strchr(word, '='));
    } else if (name[length] == ' ') {
        const char *value = name + length + strspn(name + length, " =");
        name = string_printf("%.*s%s%s", (int)length, name, is_long && *value ? "=" : "", value);
    }
    return string_printf("%s%s", is_long ? "--" : "-", name);
}

/* Names a look-alike character in the part of the word that is not a value. */
static const char *lookalike_in_name(const struct client *client, const char *word)
{
    if (!typography_find(word) || (word[0] == '-' && client_by_letter(client, word[1])))
        return NULL;
    return typography_find(string_copy(word, strcspn(word, "=")));
}

/* Outside a script a fix is the corrected option. Only its last remark has all the corrections. */
static void share_last_fix(struct remarks *remarks, size_t first)
{
    for (size_t i = first; i + 1 < remarks->count; i++)
        remarks->items[i].fix = remarks->items[remarks->count - 1].fix;
}

void arguments_read_option(struct arguments *arguments)
{
    size_t first_remark = arguments->reading->remarks.count;
    const struct word *word = &arguments->words->at[arguments->next++];
    const char *text = word->text;
    const struct client *client = &arguments->reading->client;
    const char *lookalike = lookalike_in_name(client, text);
    if (lookalike) {
        text = retype(client, text);
        report(arguments->reading, word->span, LEVEL_ERROR, "typographic_character",
               word->span.line->text ? retype(client, span_text(word->span)) : text,
               QUOTED " holds %s, which %s cannot read. Type it again in plain characters.",
               word->text, lookalike, client_name(client))
            ->sure = true;
    }
    if (text[1] == '-')
        read_long(arguments, text + 2, word->span);
    else
        read_short(arguments, text + 1, word->span);
    if (!is_in_script(word->span))
        share_last_fix(&arguments->reading->remarks, first_remark);
}

/* `before` is the word before them on their line, or NULL. */
static void report_stray(struct reading *reading, struct span span, const struct word *before,
                         bool ends_line)
{
    const char *typed = span_text(span);
    const char *lookalike = typography_find(typed);
    const char *opening = before ? strchr(before->text, '<') : NULL;
    if (opening && strchr(typed, '>')) {
        report(reading, span, LEVEL_ERROR, "stray_word", NULL,
               "\"%.40s %.80s\" is a blank to fill in. Put your own value in its place.", opening,
               typed);
    } else if (lookalike) {
        /* Curly quotes open in the word before. */
        if (before && typography_find(before->text))
            span.start = before->span.start;
        report(reading, span, LEVEL_ERROR, "typographic_character",
               typography_plain(span_text(span)),
               QUOTED " holds %s, which sbatch cannot read. Type it again in plain characters.",
               typed, lookalike)
            ->sure = true;
    } else {
        report(reading, span, LEVEL_ERROR, "stray_word",
               ends_line ? string_printf("# %s", typed) : "",
               QUOTED " is neither an option nor a value. Put \"#\" before a comment, and quotes "
                      "around a value that has spaces.",
               typed);
    }
}

static void read_stray(struct arguments *arguments)
{
    struct reading *reading = arguments->reading;
    const struct word *word = &arguments->words->at[arguments->next++];
    struct span span = word->span;
    const char *name = word->text;
    if (strspn(name, "-") == strlen(name) && peek_loose(arguments, span))
        name = take_into(arguments, &span);
    struct use use =
        long_use(client_by_name(&arguments->reading->client, name, strcspn(name, "=")), name, span);
    if (use.option && (use.value || name != word->text)) {
        report(reading, span, LEVEL_ERROR, "missing_dash", respell(use),
               "--%s needs two dashes directly before it.", use.option->name)
            ->sure = true;
        apply(arguments, use);
        return;
    }

    while (peek_loose(arguments, span))
        take_into(arguments, &span);
    bool follows = word > arguments->words->at && word[-1].span.line == span.line;
    report_stray(reading, span, follows ? &word[-1] : NULL,
                 !peek(arguments) || peek(arguments)->span.line != span.line);
}

void arguments_read_directives(struct reading *reading, const struct words *words,
                               struct settings *settings)
{
    struct arguments arguments = {.reading = reading, .words = words, .settings = settings};
    while (peek(&arguments) && !reading_gave_up(reading)) {
        const char *text = peek(&arguments)->text;
        bool ends_options = strcmp(text, "--") == 0;
        if (ends_options && arguments.next + 1 == words->count)
            return;
        if (!ends_options && is_option_like(text))
            arguments_read_option(&arguments);
        else
            read_stray(&arguments);
    }
}
