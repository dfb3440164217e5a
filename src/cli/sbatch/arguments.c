/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "cli/sbatch/arguments.h"

#include "cli/sbatch/bad_value.h"
#include "cli/sbatch/typography.h"

#include <string.h>
#include <unistd.h>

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
static const char *take_split_value(struct arguments *arguments, struct use *use)
{
    const struct word *loose = peek_loose(arguments, use->span);
    const char *head = use->value ? use->value : "";
    if (!loose)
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
    const char *mended = continues ? value_mend(use->option, joined) : NULL;
    if (mended)
        take_into(arguments, &use->span);
    return mended;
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
               "--%s has no value, so sbatch takes the next option, " QUOTED ", for it. Give it "
               "one, or remove it.",
               option->name, word->text);
    use->value = take_into(arguments, &use->span);
    return true;
}

static void apply(struct arguments *arguments, struct use use)
{
    struct reading *reading = arguments->reading;
    const struct sbatch_option *option = use.option;
    if (option->arity == ARITY_NONE) {
        if (use.value)
            report(reading, use.span, LEVEL_ERROR, "unexpected_value",
                   string_printf("--%s", option->name),
                   "--%s takes no value. Give it alone, or leave it out.", option->name);
        use.value = NULL;
    } else {
        if (!use.value && option->arity == ARITY_REQUIRED && !take_value(arguments, &use))
            return;
        const char *joined = take_split_value(arguments, &use);
        if (joined) {
            report(reading, use.span, LEVEL_ERROR, "space_in_option",
                   option_spell(option, joined, use.span),
                   "A space splits --%s from its value, or the value itself. Write them as one "
                   "word, joined by \"=\".",
                   option->name);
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

/* What follows an unknown option is probably its value, unless it is the script's file. */
static void skip_loose_words(struct arguments *arguments, struct span span)
{
    while (peek_loose(arguments, span) &&
           (is_in_script(span) || access(peek(arguments)->text, F_OK) != 0))
        arguments->next++;
}

/* The options that start with the name, as "--a, --b". NULL unless there are several. */
static const char *list_completions(const char *name, size_t length)
{
    struct string list = {0};
    size_t count = 0;
    for (size_t i = 0; length > 0 && option_at(i); i++)
        if (strncmp(option_at(i)->name, name, length) == 0)
            string_add(&list, "%s--%s", count++ ? ", " : "", option_at(i)->name);
    const char *completions = string_end(&list);
    return count > 1 ? completions : NULL;
}

static void read_unknown(struct arguments *arguments, const char *name, struct span span)
{
    struct reading *reading = arguments->reading;
    size_t length = strcspn(name, "=");
    int shown = (int)count_min((int64_t)length, 80);
    const char *completions = list_completions(name, length);
    struct use use = long_use(completions ? NULL : option_nearest(name, length), name, span);
    if (use.option) {
        report(reading, span, LEVEL_ERROR, "unknown_option", respell(use),
               "sbatch has no option --%.*s. Did you mean --%s?", shown, name, use.option->name);
        apply(arguments, use);
        return;
    }
    if (completions)
        report(reading, span, LEVEL_ERROR, "ambiguous_option", NULL,
               "--%.*s is short for several options. Write one out: %s.", shown, name, completions);
    else
        report(reading, span, LEVEL_ERROR, "unknown_option", NULL,
               "sbatch has no option --%.*s. Remove it, or if a plugin of your site adds it, leave "
               "it out of the preview.",
               shown, name);
    skip_loose_words(arguments, span);
}

static void read_long(struct arguments *arguments, const char *name, struct span span)
{
    size_t length = strcspn(name, "=");
    bool everywhere;
    struct use use = long_use(option_by_prefix(name, length, &everywhere), name, span);
    if (!use.option) {
        read_unknown(arguments, name, span);
        return;
    }
    if (!everywhere)
        report(arguments->reading, span, LEVEL_WARNING, "ambiguous_option", respell(use),
               "Only some Slurm releases take --%.*s for --%s. Write it out.", (int)length, name,
               use.option->name);
    apply(arguments, use);
}

/* Whether sbatch gets through a word of short options, such as -Hn4. */
static bool reads_as_short(const char *letters)
{
    for (; *letters; letters++) {
        const struct sbatch_option *option = option_by_letter(*letters);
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
    struct use use = long_use(option_by_name(name, strcspn(name, "=")), name, span);
    if (!use.option)
        return false;
    bool accepted = reads_as_short(name);
    report(reading, span, accepted ? LEVEL_WARNING : LEVEL_ERROR, "missing_dash", respell(use),
           "--%s needs two dashes. With one, sbatch reads it as -%c.", use.option->name, name[0]);
    if (!accepted)
        apply(arguments, use);
    return !accepted;
}

static void read_short(struct arguments *arguments, const char *letters, struct span span)
{
    if (read_lost_dash(arguments, letters, span))
        return;
    for (const char *letter = letters; *letter; letter++) {
        const struct sbatch_option *option = option_by_letter(*letter);
        if (!option) {
            report(arguments->reading, span, LEVEL_ERROR, "unknown_option", NULL,
                   "sbatch has no option -%c. Remove it; \"man sbatch\" lists the options.",
                   *letter);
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
static const char *retype(const char *word)
{
    char *name = typography_plain(word);
    name += strspn(name, " -");
    size_t length = strcspn(name, "= ");
    bool is_long = length > 1 && (option_nearest(name, length) || !reads_as_short(name));
    if (name[length] == ' ') {
        const char *value = name + length + strspn(name + length, " =");
        name = string_printf("%.*s%s%s", (int)length, name, is_long && *value ? "=" : "", value);
    }
    return string_printf("%s%s", is_long ? "--" : "-", name);
}

/* Names a look-alike character in the part of the word that is not a value. */
static const char *lookalike_in_name(const char *word)
{
    if (!typography_find(word) || (word[0] == '-' && option_by_letter(word[1])))
        return NULL;
    return typography_find(string_copy(word, strcspn(word, "=")));
}

void arguments_read_option(struct arguments *arguments)
{
    const struct word *word = &arguments->words->at[arguments->next++];
    const char *text = word->text;
    const char *lookalike = lookalike_in_name(text);
    if (lookalike) {
        text = retype(text);
        report(arguments->reading, word->span, LEVEL_ERROR, "typographic_character", text,
               QUOTED " holds %s, which sbatch cannot read. Type it again in plain characters.",
               word->text, lookalike);
    }
    if (text[1] == '-')
        read_long(arguments, text + 2, word->span);
    else
        read_short(arguments, text + 1, word->span);
}

static void read_stray(struct arguments *arguments)
{
    struct reading *reading = arguments->reading;
    const struct word *word = &arguments->words->at[arguments->next++];
    struct span span = word->span;
    const char *name = word->text;
    if (strspn(name, "-") == strlen(name) && peek_loose(arguments, span))
        name = take_into(arguments, &span);
    struct use use = long_use(option_by_name(name, strcspn(name, "=")), name, span);
    if (use.option && (use.value || name != word->text)) {
        report(reading, span, LEVEL_ERROR, "missing_dash", respell(use),
               "--%s needs two dashes directly before it.", use.option->name);
        apply(arguments, use);
        return;
    }

    const char *lookalike = typography_find(word->text);
    while (peek_loose(arguments, span)) {
        const char *more = take_into(arguments, &span);
        lookalike = lookalike ? lookalike : typography_find(more);
    }
    const char *typed = string_copy(span.line->text + span.start, span.end - span.start);
    bool ends_line = !peek(arguments) || peek(arguments)->span.line != span.line;
    if (lookalike)
        report(reading, span, LEVEL_ERROR, "typographic_character", typed,
               QUOTED " holds %s, which sbatch cannot read. Type it again in plain characters.",
               typed, lookalike);
    else
        report(reading, span, LEVEL_ERROR, "stray_word",
               ends_line ? string_printf("# %s", typed) : "",
               QUOTED " is neither an option nor a value. Put \"#\" before a comment, and quotes "
                      "around a value that has spaces.",
               typed);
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
