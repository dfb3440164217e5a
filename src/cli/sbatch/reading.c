/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Gathers the remarks on a job's input. A remark may bring a correction, which replaces some
 * bytes of its line; mend.c tries those out. The list is bounded, so a file that is no script at
 * all is given up on quickly. */
#include "cli/sbatch/reading.h"

#include "cli/util/memory.h"

#include <stdarg.h>
#include <string.h>

#define REMARK_TEXT_MAX 1024
#define LIKE_LINES_MAX 10
#define REPORTS_MAX 10000 /* one fault, repeated along a line, never fills the list */

struct span span_of_line(struct line line)
{
    struct line *kept = allocate(1, sizeof(*kept));
    *kept = line;
    return (struct span){.line = kept, .end = line.length};
}

char *span_text(struct span span)
{
    return string_copy(span.line->text + span.start, span.end - span.start);
}

char *reading_safe(const char *string)
{
    char buffer[REMARK_TEXT_MAX];
    struct text text = text_on(buffer, sizeof(buffer));
    text_add_safe(&text, string, strnlen(string, sizeof(buffer)));
    return string_copy(buffer, text.length);
}

const char *span_describe(struct span span)
{
    if (span.line->number)
        return string_printf("line %d", span.line->number);
    return span.line->layer == LAYER_COMMAND_LINE ? "the command line" : span.line->source;
}

bool reading_is_full(const struct reading *reading)
{
    return reading->remarks.count > REMARKS_MAX;
}

bool reading_gave_up(const struct reading *reading)
{
    return reading->invalid && (reading_is_full(reading) || reading->reports > REPORTS_MAX);
}

static bool is_repeat(const struct reading *reading, const struct remark *remark)
{
    for (size_t i = 0; i < reading->remarks.count; i++) {
        const struct remark *other = &reading->remarks.items[i];
        if (other->line == remark->line && strcmp(other->text, remark->text) == 0 &&
            strcmp(other->source, remark->source) == 0)
            return true;
    }
    return false;
}

struct correction *report(struct reading *reading, struct span span, enum note_level level,
                          const char *code, const char *replacement, const char *format, ...)
{
    reading->reports++;
    bool first_error = level == LEVEL_ERROR && !reading->invalid;
    if (reading_is_full(reading) && !first_error)
        return &reading->unlisted;

    va_list arguments;
    va_start(arguments, format);
    const char *text = string_vprintf(format, arguments);
    va_end(arguments);
    struct remark remark = {.level = level,
                            .code = code,
                            .source = reading_safe(span.line->source),
                            .line = span.line->number,
                            .text = reading_safe(text)};
    if (is_repeat(reading, &remark))
        return &reading->unlisted;

    size_t place = reading->remarks.count;
    if (place == REMARKS_MAX)
        remarks_add(&reading->remarks, LEVEL_WARNING, "more_findings",
                    "Only the first %d findings are shown.", REMARKS_MAX)
            ->source = remark.source;
    if (place < REMARKS_MAX)
        remarks_push(&reading->remarks, remark);
    else if (first_error) /* a refusal must not go unexplained behind a crowd of warnings */
        place = REMARKS_MAX - 1;
    else
        return &reading->unlisted;
    reading->invalid |= level == LEVEL_ERROR;
    reading->remarks.items[place] = remark;
    reading->corrections[place] = (struct correction){.span = span, .replacement = replacement};
    if (replacement && !span.line->text)
        reading->remarks.items[place].fix = reading_safe(replacement);
    return &reading->corrections[place];
}

/* The correction of this line that starts first at or after `from`. Of two that start together,
 * the later one was made with the earlier in mind. */
static const struct correction *next_correction(const struct reading *reading, int number,
                                                size_t from)
{
    const struct correction *next = NULL;
    for (size_t i = 0; i < reading->remarks.count; i++) {
        const struct correction *correction = &reading->corrections[i];
        if (correction->replacement && correction->span.line->text &&
            correction->span.line->number == number && correction->span.start >= from &&
            (!next || correction->span.start <= next->span.start))
            next = correction;
    }
    return next;
}

const char *reading_corrected_line(const struct reading *reading, int number, bool *sure)
{
    const struct correction *correction = next_correction(reading, number, 0);
    if (!correction)
        return NULL;
    const struct line *line = correction->span.line;
    struct string text = {0};
    size_t done = 0;
    while (correction) {
        string_add_bytes(&text, line->text + done, correction->span.start - done);
        string_add(&text, "%s", correction->replacement);
        done = correction->span.end;
        correction = next_correction(reading, number, done + (done == correction->span.start));
    }
    string_add_bytes(&text, line->text + done, line->length - done);
    /* A correction that a later one covers counts too, since the later one was built on it. */
    for (size_t i = 0; i < reading->remarks.count; i++) {
        correction = &reading->corrections[i];
        if (correction->replacement && correction->span.line->text &&
            correction->span.line->number == number)
            *sure &= correction->sure;
    }
    return string_end(&text);
}

void reading_finish(struct reading *reading)
{
    struct remark *remarks = reading->remarks.items;
    size_t count = reading->remarks.count - reading_is_full(reading);
    /* By insertion, since qsort would not keep the order within a line. */
    for (size_t i = 1; i < count; i++) {
        struct remark moved = remarks[i];
        size_t place = i;
        for (; place > 0 && moved.line < remarks[place - 1].line; place--)
            remarks[place] = remarks[place - 1];
        remarks[place] = moved;
    }
    for (size_t i = 0; i < reading->remarks.count; i++)
        remarks_gather_like(&reading->remarks, i, LIKE_LINES_MAX);
}
