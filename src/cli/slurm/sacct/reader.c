/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "cli/slurm/sacct/reader.h"

#include "cli/slurm/sacct/header.h"
#include "cli/util/memory.h"
#include "cli/util/phrase.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <sys/random.h>

#define RECORD_MAX ((size_t)SLURM_RECORD_MAX_MIB << 20)
#define RANDOM_LETTERS 8

struct sacct_reader {
    struct slurm_stream *stream;
    const char *argv[SACCT_OPTIONS_MAX + 6];
    char delimiter_option[32];
    struct header header;
    char *header_line;
    const char *line; /* read, but part of no record yet */
    int64_t line_number;
    char *text; /* of the record */
    struct sacct_record record;
    int64_t records;
    int64_t unreadable;
    char first_fault[1024];
};

/* No user can know this delimiter, so no job's name can pass for other columns or another job.
 * Its first byte does not recur, so neither can the end of a name shift it. */
static void draw_delimiter(struct sacct_reader *reader)
{
    static const char letters[] = "!#$%&()*;<>?@^|~";
    unsigned char bytes[RANDOM_LETTERS] = {0};
    bool drawn = getrandom(bytes, sizeof(bytes), 0) == sizeof(bytes);
    struct text option = text_on(reader->delimiter_option, sizeof(reader->delimiter_option));
    text_add(&option, "--delimiter=\x1f");
    for (size_t i = 0; i < RANDOM_LETTERS; i++)
        text_add_bytes(&option, &letters[(drawn ? bytes[i] : i) % strlen(letters)], 1);
}

static void make_command(struct sacct_reader *reader, const struct sacct_query *query)
{
    draw_delimiter(reader);
    const char *const start[] = {"sacct", "--parsable2", "--noconvert", reader->delimiter_option,
                                 query->format};
    memcpy(reader->argv, start, sizeof(start));
    memcpy(reader->argv + ARRAY_LENGTH(start), query->options, sizeof(query->options));
}

static const char *peek_line(struct sacct_reader *reader)
{
    if (!reader->line) {
        reader->line = slurm_line(reader->stream);
        reader->line_number++;
    }
    return reader->line;
}

/* Files that were joined repeat the header. */
static bool holds_no_record(const struct sacct_reader *reader, const char *line)
{
    return !line[strspn(line, " \t")] ||
           (reader->header_line && strcmp(line, reader->header_line) == 0);
}

static const char *peek_record_line(struct sacct_reader *reader)
{
    while (peek_line(reader) && holds_no_record(reader, reader->line))
        reader->line = NULL;
    return reader->line;
}

static void list_missing(const struct header *header, const uint64_t *needs, struct text *list)
{
    for (; *needs; needs++) {
        const char *before = list->length ? ", " : "";
        for (enum column column = 0; !(header->present & *needs) && column < COLUMN_COUNT;
             column++) {
            if (*needs & COLUMN_BIT(column)) {
                text_printf(list, "%s%s", before, column_name(column));
                before = " or ";
            }
        }
    }
}

static bool read_header(struct sacct_reader *reader, const struct sacct_query *query)
{
    char buffer[512];
    struct text fault = text_on(buffer, sizeof(buffer));
    if (!peek_record_line(reader)) {
        slurm_reject(reader->stream, "it is empty; see resplan %s --help for the sacct command",
                     query->command);
        return false;
    }
    reader->header_line = string_printf("%s", reader->line);
    reader->line = NULL;
    char *names = string_printf("%s", reader->header_line);
    bool sound = header_read(&reader->header, names, &fault);
    free(names);
    if (!sound) {
        slurm_reject(reader->stream, "%s", buffer);
        return false;
    }
    list_missing(&reader->header, query->needs, &fault);
    if (fault.length > 0)
        slurm_reject(reader->stream, "these columns are missing: %s. Run sacct -P with %s", buffer,
                     query->format);
    return fault.length == 0;
}

struct sacct_reader *sacct_open(const struct slurm_source *source, const struct sacct_query *query,
                                struct failure *failure)
{
    struct sacct_reader *reader = allocated(calloc(1, sizeof(*reader)));
    make_command(reader, query);
    reader->stream = slurm_open(source, reader->argv, failure);
    if (!reader->stream) {
        free(reader);
        return NULL;
    }
    reader->text = allocated(malloc(RECORD_MAX));
    if (read_header(reader, query))
        return reader;
    sacct_close(reader, NULL, failure);
    return NULL;
}

bool sacct_has(const struct sacct_reader *reader, enum column column)
{
    return reader->header.present & COLUMN_BIT(column);
}

/* Whether the next line goes on with free text that holds a line break. */
static bool continues(struct sacct_reader *reader, size_t delimiters)
{
    const struct header *header = &reader->header;
    bool whole = delimiters + 1 >= header->count;
    if (whole && !column_is_free_text(header->columns[header->count - 1]))
        return false;
    const char *line = peek_line(reader);
    if (!line || strcmp(line, reader->header_line) == 0)
        return false;
    if (delimiters == 0 && column_is_free_text(header->columns[0]))
        return true;
    return !header_starts_record(header, line) ||
           (!whole && header_count_delimiters(header, line) + 1 < header->count);
}

static void add_line(struct sacct_reader *reader, struct text *text)
{
    text_add(text, text->length ? "\n" : "");
    text_add(text, reader->line);
    reader->line = NULL;
}

static void gather(struct sacct_reader *reader, struct text *text)
{
    size_t delimiters = 0;
    do {
        delimiters += header_count_delimiters(&reader->header, reader->line);
        add_line(reader, text);
    } while (!text->truncated && continues(reader, delimiters));
}

/* Delimiters in a name can make a line look whole although the name goes on. So a record that does
 * not divide gets one more try with each following line that starts no record. */
static bool read_record(struct sacct_reader *reader, struct text *fault)
{
    const struct header *header = &reader->header;
    struct text text = text_on(reader->text, RECORD_MAX);
    gather(reader, &text);
    if (!text.truncated && header_divide(header, text.buffer, &reader->record, fault))
        return true;
    if (text.truncated) {
        text_printf(fault, "it is longer than %d MiB", SLURM_RECORD_MAX_MIB);
        return false;
    }
    for (size_t i = 0; i < text.length; i++) {
        if (!text.buffer[i])
            text.buffer[i] = header->delimiter[0];
    }
    size_t length = text.length;
    while (!text.truncated && peek_line(reader) && !header_starts_record(header, reader->line))
        add_line(reader, &text);
    char unused[1];
    struct text second_fault = text_on(unused, sizeof(unused));
    return text.length > length && !text.truncated &&
           header_divide(header, text.buffer, &reader->record, &second_fault);
}

const struct sacct_record *sacct_next(struct sacct_reader *reader)
{
    while (peek_record_line(reader)) {
        int64_t line_number = reader->line_number;
        char buffer[256];
        struct text fault = text_on(buffer, sizeof(buffer));
        if (read_record(reader, &fault)) {
            reader->records++;
            return &reader->record;
        }
        if (reader->unreadable++ == 0) {
            struct text first = text_on(reader->first_fault, sizeof(reader->first_fault));
            text_printf(&first, "%.500s:%" PRId64 ": %s", slurm_name(reader->stream), line_number,
                        buffer);
        }
    }
    return NULL;
}

int64_t sacct_percent_read(const struct sacct_reader *reader)
{
    int64_t total = slurm_bytes_total(reader->stream);
    return total > 0 ? count_times(slurm_bytes_read(reader->stream), 100) / total : UNSET;
}

bool sacct_close(struct sacct_reader *reader, struct remarks *remarks, struct failure *failure)
{
    bool sound = slurm_close(reader->stream, failure);
    if (sound && reader->unreadable > 0 && reader->records == 0) {
        sound = fail(failure, OUTCOME_ERROR, "bad_input", "No record can be read. %s.",
                     reader->first_fault);
    } else if (sound && reader->unreadable > 0) {
        char *fault = string_safe(reader->first_fault);
        remarks_printf(remarks, LEVEL_WARNING, "unreadable_records",
                       "Left out %s that could not be read. The first is at %s.",
                       count_phrase(reader->unreadable, "record").text, fault);
        free(fault);
    }
    free(reader->header_line);
    free(reader->text);
    free(reader);
    return sound;
}
