/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "cli/sbatch/rewrite.h"

#include "cli/sbatch/parts.h"
#include "cli/util/memory.h"

#include <string.h>

#define REPEATS_MAX 16 /* of one option that are removed */

/* The first option of each pair takes the place of the second. */
static const enum option_key rivals[][2] = {
    {KEY_MEM, KEY_MEM_PER_CPU},
    {KEY_MEM, KEY_MEM_PER_GPU},
    {KEY_MEM_PER_CPU, KEY_MEM},
    {KEY_MEM_PER_CPU, KEY_MEM_PER_GPU},
    {KEY_CPUS_PER_TASK, KEY_CPUS_PER_GPU},
};

static const struct draft *draft_of(struct reading *reading, const struct script *script)
{
    struct draft *draft = allocate(1, sizeof(*draft));
    struct sources *sources = allocate(1, sizeof(*sources));
    reading->of_past_job = true;
    command_line_read(reading, 0, NULL, &sources->command);
    sources_read_script(reading, sources, script);
    draft->request = sources_components(reading, sources, &draft->component_count)->request;
    draft->settings = *sources->directives.at[0];
    draft->name = script->name;
    draft->text = script->bytes;
    draft->client = reading->client;
    draft->remarks = reading->remarks;
    draft->invalid = reading->invalid;
    return draft;
}

const struct draft *draft_load(const char *path, const struct own_options *own)
{
    struct reading reading = {0};
    struct script script;
    if (!script_load_file(&reading, path, &script) || reading.invalid) {
        struct draft *none = allocate(1, sizeof(*none));
        *none = (struct draft){.name = path, .remarks = reading.remarks, .invalid = true};
        return none;
    }
    const struct draft *draft = draft_of(&reading, &script);
    struct reading again = {0};
    bool knows_more = reading.met_unknown_option && site_options_add(&again.client, own);
    return knows_more ? draft_of(&again, &script) : draft;
}

/* With `text` in place of the bytes from `start` to `end`. */
static const struct draft *spliced(const struct draft *draft, const char *start, const char *end,
                                   const char *text)
{
    const char *bytes =
        string_printf("%.*s%s%s", (int)(start - draft->text), draft->text, text, end);
    struct reading reading = {.client = draft->client};
    return draft_of(&reading, &(struct script){draft->name, bytes, strlen(bytes)});
}

/* The setting, if its span holds that option and no other, unlike "-Hn4". Otherwise NULL. */
static const struct setting *changeable(const struct draft *draft, enum option_key key)
{
    const struct setting *setting = setting_of(&draft->settings, key);
    if (!setting)
        return NULL;
    const char *typed = span_text(setting->span);
    typed += strspn(typed, "\"'");
    return typed[0] == '-' && (typed[1] == '-' || typed[1] == setting->option->letter) ? setting
                                                                                       : NULL;
}

static const struct draft *replaced(const struct draft *draft, struct span span, const char *text)
{
    return spliced(draft, span.line->text + span.start, span.line->text + span.end, text);
}

/* A line that has no other option goes, but for its comment. */
static const struct draft *removed(const struct draft *draft, struct span span)
{
    const struct line *line = span.line;
    size_t next = line_skip_space(line, span.end);
    bool is_first = line_skip_space(line, strcspn(line->text, " \t-")) == span.start;
    bool is_last = next == line->length;
    if (is_first && (is_last || line->text[next] == '#'))
        return spliced(draft, line->text, line->text + next + (line->text[next] == '\n'), "");
    while (is_last && strchr(" \t", line->text[span.start - 1]))
        span.start--;
    span.end = next;
    return replaced(draft, span, "");
}

const struct draft *draft_without(const struct draft *draft, enum option_key key)
{
    const struct setting *setting;
    for (int i = 0; i < REPEATS_MAX && (setting = changeable(draft, key)); i++)
        draft = removed(draft, setting->span);
    return draft;
}

static const struct draft *with_new_line(const struct draft *draft, const char *word)
{
    const struct script script = {draft->name, draft->text, strlen(draft->text)};
    struct line line = {0};
    const char *end = draft->text;
    while (script_next_line(&script, &line)) {
        size_t start = line_skip_space(&line, 0);
        if (start < line.length && line.text[start] != '#')
            break;
        if (line.number == 1 || line_starts_with(&line, "#SBATCH"))
            end = line.text + line.length;
    }
    return spliced(draft, end, end, string_printf("\n#SBATCH %s", word));
}

/* "-c 4" becomes "-c 2", and not "--cpus-per-task=2". */
static const char *respelled(const struct setting *old, const char *word)
{
    const char *typed = span_text(old->span);
    size_t head = strlen(typed) - strlen(old->text);
    if (strcmp(typed + head, old->text) != 0)
        return word;
    return string_printf("%.*s%s", (int)head, typed, strchr(word, '=') + 1);
}

const struct draft *draft_with(const struct draft *draft, const char *word)
{
    const struct sbatch_option *option = option_by_name(word + 2, strcspn(word + 2, "="));
    const struct setting *old = changeable(draft, option->key);
    for (size_t i = 0; !old && i < ARRAY_LENGTH(rivals); i++)
        old = rivals[i][0] == option->key ? changeable(draft, rivals[i][1]) : NULL;
    if (!old)
        draft = with_new_line(draft, word);
    else
        draft = replaced(draft, old->span,
                         old->option->key == option->key ? respelled(old, word) : word);
    for (size_t i = 0; i < ARRAY_LENGTH(rivals); i++)
        if (rivals[i][0] == option->key)
            draft = draft_without(draft, rivals[i][1]);
    return draft;
}
