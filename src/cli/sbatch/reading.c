/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "cli/sbatch/reading.h"

#include "cli/sbatch/typography.h"
#include "cli/util/memory.h"
#include "core/arena.h"

#include <stdlib.h>
#include <string.h>

#define FINDING_TEXT_MAX 1024
#define REPORTS_MAX 10000 /* one fault, repeated along a line, never fills the list */

struct correction {
    struct span span;
    const char *replacement;
};

struct submission *reading_start(struct reading *reading)
{
    *reading = (struct reading){.arena = allocated(arena_create())};
    struct submission *submission = reading->submission =
        reading_alloc(reading, 1, sizeof(*submission));
    reading->corrections = reading_alloc(reading, FINDINGS_MAX + 1, sizeof(struct correction));
    submission->findings = reading_alloc(reading, FINDINGS_MAX + 1, sizeof(struct finding));
    return submission;
}

void *reading_alloc(struct reading *reading, size_t count, size_t size)
{
    return allocated(arena_alloc(reading->arena, count, size));
}

char *reading_copy(struct reading *reading, const char *bytes, size_t length)
{
    return allocated(arena_copy(reading->arena, bytes, length));
}

char *reading_format(struct reading *reading, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    char *string = string_vprintf(format, arguments);
    va_end(arguments);
    char *copy = reading_copy(reading, string, strlen(string));
    free(string);
    return copy;
}

struct span reading_span(struct reading *reading, struct line line)
{
    struct line *kept = reading_alloc(reading, 1, sizeof(*kept));
    *kept = line;
    return (struct span){.line = kept, .end = line.length};
}

char *reading_safe(struct reading *reading, const char *string)
{
    char buffer[FINDING_TEXT_MAX];
    struct text text = text_on(buffer, sizeof(buffer));
    text_add_safe(&text, string, strnlen(string, sizeof(buffer)));
    return reading_copy(reading, buffer, text.length);
}

const char *span_describe(struct reading *reading, struct span span)
{
    if (span.line->number)
        return reading_format(reading, "line %d", span.line->number);
    return span.line->layer == LAYER_COMMAND_LINE ? "the command line" : span.line->source;
}

bool reading_is_full(const struct reading *reading)
{
    return reading->submission->finding_count > FINDINGS_MAX;
}

bool reading_gave_up(const struct reading *reading)
{
    return reading->submission->invalid &&
           (reading_is_full(reading) || reading->reports > REPORTS_MAX);
}

static bool is_repeat(const struct submission *submission, const struct finding *finding)
{
    for (size_t i = 0; i < submission->finding_count; i++) {
        const struct finding *other = &submission->findings[i];
        if (other->line == finding->line && strcmp(other->text, finding->text) == 0 &&
            strcmp(other->source, finding->source) == 0)
            return true;
    }
    return false;
}

void report(struct reading *reading, struct span span, enum note_level level, const char *code,
            const char *replacement, const char *format, ...)
{
    struct submission *submission = reading->submission;
    reading->reports++;
    bool first_error = level == LEVEL_ERROR && !submission->invalid;
    if (reading_is_full(reading) && !first_error)
        return;

    char buffer[FINDING_TEXT_MAX];
    struct text text = text_on(buffer, sizeof(buffer));
    va_list arguments;
    va_start(arguments, format);
    text_vprintf(&text, format, arguments);
    va_end(arguments);
    struct finding finding = {.level = level,
                              .code = code,
                              .source = reading_safe(reading, span.line->source),
                              .line = span.line->number,
                              .text = reading_safe(reading, buffer)};
    if (is_repeat(submission, &finding))
        return;

    size_t place = submission->finding_count;
    if (place == FINDINGS_MAX)
        submission->findings[submission->finding_count++] = (struct finding){
            .level = LEVEL_WARNING,
            .code = "more_findings",
            .source = finding.source,
            .text = reading_format(reading, "Only the first %d findings are shown.", FINDINGS_MAX)};
    if (place < FINDINGS_MAX)
        submission->finding_count++;
    else if (first_error) /* a refusal must not go unexplained behind a crowd of warnings */
        place = FINDINGS_MAX - 1;
    else
        return;
    submission->invalid |= level == LEVEL_ERROR;
    submission->findings[place] = finding;
    reading->corrections[place] = (struct correction){span, replacement};
}

/* The correction of this line that starts first at or after `from`. Of two that start together,
 * the later one was made with the earlier in mind. */
static const struct correction *next_correction(const struct reading *reading, int number,
                                                size_t from)
{
    const struct correction *next = NULL;
    for (size_t i = 0; i < reading->submission->finding_count; i++) {
        const struct correction *correction = &reading->corrections[i];
        if (correction->replacement && correction->span.line->number == number &&
            correction->span.start >= from && (!next || correction->span.start <= next->span.start))
            next = correction;
    }
    return next;
}

/* Each finding of a line shows that line with all of its faults mended. */
static char *corrected_line(struct reading *reading, const struct line *line)
{
    char buffer[FINDING_TEXT_MAX];
    struct text text = text_on(buffer, sizeof(buffer));
    size_t done = 0;
    const struct correction *correction = next_correction(reading, line->number, 0);
    while (correction) {
        text_add_bytes(&text, line->text + done, correction->span.start - done);
        text_add(&text, correction->replacement);
        done = correction->span.end;
        correction =
            next_correction(reading, line->number, done + (done == correction->span.start));
    }
    text_add_bytes(&text, line->text + done, line->length - done);
    return text.truncated ? NULL : reading_safe(reading, typography_plain(reading, buffer));
}

void reading_finish(struct reading *reading)
{
    struct finding *findings = reading->submission->findings;
    size_t count = reading->submission->finding_count - reading_is_full(reading);
    for (size_t i = 0; i < count; i++) {
        const struct correction *correction = &reading->corrections[i];
        if (correction->replacement && correction->span.line->text)
            findings[i].fix = corrected_line(reading, correction->span.line);
        else if (correction->replacement)
            findings[i].fix = reading_safe(reading, correction->replacement);
    }
    /* By insertion, since qsort would not keep the order within a line. */
    for (size_t i = 1; i < count; i++) {
        struct finding moved = findings[i];
        size_t place = i;
        for (; place > 0 && moved.line < findings[place - 1].line; place--)
            findings[place] = findings[place - 1];
        findings[place] = moved;
    }
}
