/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Reads a script's #SBATCH lines, which end at its first command, and warns of the lines that
 * only look like them. */
#include "cli/sbatch/parts.h"
#include "core/spelling.h"

#include <ctype.h>
#include <string.h>

#define MARKER "#SBATCH"
#define OLD_MARKER "#SLURM"
#define LOOKALIKE_REACH 64 /* a marker and the start of an option fit in this many bytes */

static size_t marker_length(const struct line *line)
{
    if (line_starts_with(line, MARKER))
        return strlen(MARKER);
    return line_starts_with(line, OLD_MARKER) ? strlen(OLD_MARKER) : 0;
}

static bool is_command(const struct line *line)
{
    size_t start = line_skip_space(line, 0);
    return start < line->length && line->text[start] != '#';
}

static size_t skip_letters(const struct line *line, size_t from)
{
    while (from < line->length && isalpha((unsigned char)line->text[from]))
        from++;
    return from;
}

static bool option_follows(const struct line *line, size_t offset)
{
    size_t start = line_skip_space(line, offset);
    size_t length = (size_t)count_min((int64_t)(line->length - start), LOOKALIKE_REACH);
    return is_option_like(string_copy(line->text + start, length));
}

/* Why sbatch passes over a line that was meant as a directive, or NULL if it is no such line.
 * *end is set to the end of the faulty marker. */
static const char *lookalike_cause(const struct line *line, size_t *end)
{
    static const char *const names[] = {"SBATCH"};
    size_t indent = line_skip_space(line, 0);
    bool has_hash = line->text[indent] == '#';
    size_t after_hash = indent + has_hash;
    bool has_bang = has_hash && line->text[after_hash] == '!';
    size_t start = line_skip_space(line, after_hash + has_bang);
    *end = skip_letters(line, start);

    const char *name = line->text + start;
    size_t length = *end - start;
    bool exact = length == strlen(names[0]) && strncmp(name, names[0], length) == 0;
    /* "# sbatch -n4 job.sh" tells how to submit the script, and without "#" it is a command. */
    if (!exact && (!has_hash || start != after_hash || !spelling_nearest(name, length, names, 1)))
        return NULL;
    if (!option_follows(line, *end))
        return NULL;
    if (!has_hash)
        return "it lacks the \"#\" of #SBATCH, which also makes it a command";
    if (!exact)
        return "a directive starts with exactly #SBATCH, in capitals";
    if (start != after_hash)
        return "nothing may stand between \"#\" and SBATCH";
    return "a directive must start in the first column";
}

/* "# SBATCH", "#!SBATCH" and "#BATCH" are also ways of turning a line off. */
static bool is_surely_meant(const char *marker)
{
    static const char *const names[] = {MARKER};
    const char *name = marker + strspn(marker, " \t");
    bool sure;
    guess_name(name, strlen(name), names, 1, &sure);
    return sure && (strlen(name) == strlen(MARKER) || *name != '#');
}

static void warn_of_lookalike(struct reading *reading, const struct line *line)
{
    size_t end;
    const char *cause = reading_is_full(reading) ? NULL : lookalike_cause(line, &end);
    if (!cause)
        return;
    struct span span = span_of_line(*line);
    span.end = end;
    report(reading, span, LEVEL_WARNING, "ignored_directive", MARKER,
           "sbatch ignores this line: %s. To disable a directive on purpose, write ##SBATCH.",
           cause)
        ->sure = is_surely_meant(span_text(span));
}

/* The word that ends the here-document which this line opens, or NULL. */
static const char *here_document_end(const struct line *line)
{
    const char *arrows = is_command(line) ? memmem(line->text, line->length, "<<", 2) : NULL;
    if (!arrows)
        return NULL;
    const char *word = arrows + 2 + strspn(arrows + 2, "- \t\"'\\");
    size_t length = 0;
    while (isalpha((unsigned char)word[length]) || word[length] == '_' ||
           (length > 0 && isdigit((unsigned char)word[length])))
        length++;
    return length ? string_copy(word, length) : NULL;
}

/* Directives in a here-document belong to another script, which this one writes. */
static void warn_of_late_directives(struct reading *reading, const struct script *script,
                                    struct line line)
{
    int first_command = line.number;
    const char *document_end = NULL;
    size_t end_length = 0;
    do {
        size_t start = line_skip_space(&line, 0);
        if (document_end) {
            if (line.length - start == end_length &&
                !memcmp(line.text + start, document_end, end_length))
                document_end = NULL;
        } else if (line_starts_with(&line, MARKER) && option_follows(&line, strlen(MARKER))) {
            report(reading, span_of_line(line), LEVEL_WARNING, "late_directive", NULL,
                   "sbatch ignores this directive: it stops reading at the first command, on line "
                   "%d. Move the directive above that line.",
                   first_command);
        } else {
            document_end = here_document_end(&line);
            end_length = document_end ? strlen(document_end) : 0;
        }
    } while (script_next_line(script, &line) && !reading_is_full(reading));
}

void directives_read(struct reading *reading, const struct script *script,
                     struct components *components)
{
    struct line line = {.layer = LAYER_SBATCH};
    struct words words = {0};
    struct settings *settings = components_add(reading, components, (struct span){0});
    bool at_command = false;
    while (!at_command && !reading_gave_up(reading) && script_next_line(script, &line)) {
        size_t marker = marker_length(&line);
        if (!marker) {
            warn_of_lookalike(reading, &line);
            at_command = is_command(&line);
        } else if (line_has_separator(&line, line_skip_space(&line, marker))) {
            arguments_read_directives(reading, &words, settings);
            words.count = 0;
            settings = components_add(reading, components, span_of_line(line));
        } else {
            words_split(reading, &words, line, marker);
        }
    }
    arguments_read_directives(reading, &words, settings);
    if (at_command)
        warn_of_late_directives(reading, script, line);
}
