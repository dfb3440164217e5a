/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "cli/sbatch/words.h"

#include "cli/sbatch/values.h"
#include "cli/util/memory.h"

#include <ctype.h>
#include <string.h>

bool script_next_line(const struct script *script, struct line *line)
{
    const char *end = script->bytes + script->length;
    const char *start = line->text ? strchrnul(line->text + line->length, '\n') + 1 : script->bytes;
    if (start >= end)
        return false;
    line->source = script->name;
    line->number++;
    line->text = start;
    line->length = (size_t)(strchrnul(start, '\n') - start);
    /* DOS line ends are reported once, for the whole script. */
    if (line->length > 0 && start[line->length - 1] == '\r')
        line->length--;
    return true;
}

bool line_starts_with(const struct line *line, const char *prefix)
{
    return strncmp(line->text, prefix, strlen(prefix)) == 0;
}

size_t line_skip_space(const struct line *line, size_t from)
{
    while (from < line->length && isspace((unsigned char)line->text[from]))
        from++;
    return from;
}

bool line_has_separator(const struct line *line, size_t offset)
{
    const char *text = line->text + offset;
    return (take_prefix(&text, "hetjob") || take_prefix(&text, "packjob")) &&
           (!*text || isspace((unsigned char)*text));
}

void words_add(struct words *words, struct word word)
{
    words->at = array_grow(words->at, words->count, sizeof(word));
    words->at[words->count++] = word;
}

/* Copies the word at span->start to `word` without its quotes, and sets span->end. Returns the
 * quote that is left open, or 0. */
static char unquote(struct span *span, char *word)
{
    const struct line *line = span->line;
    char quote = 0;
    size_t i = span->start;
    for (; i < line->length && (quote || !isspace((unsigned char)line->text[i])); i++) {
        char byte = line->text[i];
        if (byte == '\\') {
            if (i + 1 < line->length)
                *word++ = line->text[++i];
        } else if (quote ? byte == quote : (byte == '"' || byte == '\'')) {
            quote = (char)(quote ? 0 : byte);
        } else if (byte == '#' && !quote) {
            break;
        } else {
            *word++ = byte;
        }
    }
    span->end = i;
    return quote;
}

static void report_open_quote(struct reading *reading, struct span span, char quote)
{
    const char *start = span.line->text + span.start;
    int length = (int)(span.end - span.start);
    report(reading, span, LEVEL_ERROR, "unmatched_quote",
           string_printf("%.*s%c", length, start, quote),
           "The quote %c is never closed. Close it on the same line, or remove it.", quote);
}

void words_split(struct reading *reading, struct words *words, struct line line, size_t from)
{
    struct span span = span_of_line(line);
    char *text = allocate(line.length + 1, 1);
    for (span.end = from; !reading_gave_up(reading); text += strlen(text) + 1) {
        span.start = line_skip_space(&line, span.end);
        if (span.start == line.length || line_has_separator(&line, span.start))
            return;
        char open_quote = unquote(&span, text);
        if (open_quote)
            report_open_quote(reading, span, open_quote);
        /* sbatch takes an empty word, such as "", for the end of the line. */
        if (!*text)
            return;
        if (line.text[span.start] == ':')
            report(reading, span, LEVEL_ERROR, "stray_colon", NULL,
                   "No word of a directive may start with a colon. To separate the components of a "
                   "heterogeneous job, use a line \"#SBATCH hetjob\".");
        else
            words_add(words, (struct word){text, span});
    }
}
