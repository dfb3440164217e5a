/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "cli/slurm/sacct/reader.h"

#include "cli/slurm/sacct/header.h"
#include "cli/util/memory.h"
#include "cli/util/phrase.h"

#include <ctype.h>
#include <inttypes.h>
#include <string.h>
#include <sys/random.h>

#define RECORD_MAX ((size_t)SLURM_RECORD_MAX_MIB << 20)
#define RANDOM_LETTERS 8
#define LINES_ABOVE_HEADER_MAX 10

struct faults {
    int64_t count;
    const char *first;
};

struct sacct_reader {
    struct slurm_stream *stream;
    const char *argv[SACCT_OPTIONS_MAX + 6];
    struct header header;
    const char *header_line;
    const char *line; /* read, but part of no record yet */
    int64_t line_number;
    char *text; /* of the record, with room for RECORD_MAX bytes */
    size_t length;
    char *divided; /* a copy of it, from which the record borrows */
    struct sacct_record record;
    int64_t records;
    struct faults left_out;
    struct faults incomplete; /* records that are used without one of their values */
};

/* No user can know this delimiter, so no job's name can pass for other columns or another job.
 * Its first byte does not recur, so neither can the end of a name shift it. */
static const char *delimiter_option(void)
{
    static const char letters[] = "!#$%&()*;<>?@^|~";
    unsigned char bytes[RANDOM_LETTERS] = {0};
    bool drawn = getrandom(bytes, sizeof(bytes), 0) == sizeof(bytes);
    struct string option = {0};
    string_add(&option, "--delimiter=\x1f");
    for (size_t i = 0; i < RANDOM_LETTERS; i++)
        string_add_bytes(&option, &letters[(drawn ? bytes[i] : i) % strlen(letters)], 1);
    return string_end(&option);
}

static void make_command(struct sacct_reader *reader, const struct sacct_query *query)
{
    const char *const start[] = {"sacct", "--parsable2", "--noconvert", delimiter_option(),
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

/* A spreadsheet saves an empty row as delimiters, and files that were joined repeat the header. */
static bool holds_no_record(const struct sacct_reader *reader, const char *line)
{
    return !line[strspn(line, " \t,;|\"")] ||
           (reader->header_line && strcmp(line, reader->header_line) == 0);
}

static const char *peek_record_line(struct sacct_reader *reader)
{
    while (peek_line(reader) && holds_no_record(reader, reader->line))
        reader->line = NULL;
    return reader->line;
}

/* Names each column once. One that would serve for several missing sets is named alone. */
static const char *list_missing(const struct header *header, const uint64_t *needs)
{
    struct string list = {0};
    uint64_t covered = header->present;
    for (; *needs; needs++) {
        uint64_t set = covered & *needs ? 0 : *needs;
        for (const uint64_t *later = needs + 1; *later; later++) {
            if (!(covered & *later) && (set & *later))
                set &= *later;
        }
        covered |= set;
        const char *before = ", ";
        for (enum column column = 0; column < COLUMN_COUNT; column++) {
            if (set & COLUMN_BIT(column)) {
                string_join(&list, before, "%s", column_name(column));
                before = " or ";
            }
        }
    }
    return string_end(&list);
}

/* Of each set, the first column that is there. */
static uint64_t choose_needed(const struct header *header, const uint64_t *needs)
{
    uint64_t needed = 0;
    for (; *needs; needs++) {
        uint64_t present = header->present & *needs;
        needed |= present & -present;
    }
    return needed;
}

/* Whether the line names at least two columns of sacct. */
static bool is_header(const char *line)
{
    struct header header;
    if (header_read(&header, string_printf("%s", line)))
        return false;
    uint64_t known = header.present & (COLUMN_BIT(COLUMN_COUNT) - 1);
    return known & (known - 1);
}

/* Passes over a title, a comment or sacct's command line above the header, but never over what may
 * be a record. Where no header follows, the first line is taken for it. Returns the line's number.
 */
static int64_t find_header(struct sacct_reader *reader)
{
    const char *first = string_printf("%s", reader->line);
    int64_t number = reader->line_number;
    for (int i = 0; i <= LINES_ABOVE_HEADER_MAX && peek_record_line(reader); i++) {
        const char *line = reader->line;
        reader->line = NULL;
        if (is_header(line)) {
            reader->header_line = string_printf("%s", line);
            return reader->line_number;
        }
        if (isdigit((unsigned char)line[*line == '"']))
            break;
    }
    reader->header_line = first;
    return number;
}

/* Returns NULL, or the place, the cause and the fix. */
static const char *read_header(struct sacct_reader *reader, const struct sacct_query *query)
{
    const char *name = slurm_name(reader->stream);
    if (!peek_record_line(reader))
        return string_printf("%.500s:%" PRId64 ": it is empty; see resplan %s --help for the sacct "
                             "command",
                             name, reader->line_number, query->command);
    int64_t number = find_header(reader);
    const char *fault = header_read(&reader->header, string_printf("%s", reader->header_line));
    const char *missing = list_missing(&reader->header, query->needs);
    reader->header.needed = choose_needed(&reader->header, query->needs);
    if (!fault && *missing)
        fault = string_printf("these columns are missing: %s", missing);
    return fault ? string_printf("%.500s:%" PRId64 ": %s. Run sacct -P with %s", name, number,
                                 fault, query->format)
                 : NULL;
}

struct sacct_reader *sacct_open(const struct slurm_source *source, const struct sacct_query *query,
                                struct failure *failure)
{
    struct sacct_reader *reader = allocate(1, sizeof(*reader));
    make_command(reader, query);
    reader->stream = slurm_open(source, reader->argv, failure);
    if (!reader->stream)
        return NULL;
    reader->text = allocate(RECORD_MAX, 1);
    reader->divided = allocate(RECORD_MAX, 1);
    const char *fault = read_header(reader, query);
    if (!fault)
        return reader;
    /* A failure of the source itself says more than the header that it cut short. */
    if (slurm_close(reader->stream, failure))
        fail(failure, OUTCOME_ERROR, "bad_input", "%s", fault);
    return NULL;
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

/* False once the record is too long. */
static bool add_line(struct sacct_reader *reader)
{
    const char *line = reader->line;
    size_t length = strlen(line);
    reader->line = NULL;
    if (reader->length + 1 + length >= RECORD_MAX)
        return false;
    if (reader->length > 0)
        reader->text[reader->length++] = '\n';
    memcpy(reader->text + reader->length, line, length + 1);
    reader->length += length;
    return true;
}

/* Dividing changes the text, so each try gets a copy. */
static const char *divide(struct sacct_reader *reader, bool lenient)
{
    memcpy(reader->divided, reader->text, reader->length + 1);
    return header_divide(&reader->header, reader->divided, lenient, &reader->record);
}

/* Returns NULL, or what is wrong with the record. Sets *usable if it serves all the same. */
static const char *read_record(struct sacct_reader *reader, bool *usable)
{
    const struct header *header = &reader->header;
    reader->length = 0;
    size_t delimiters = 0;
    do {
        delimiters += header_count_delimiters(header, reader->line);
        if (!add_line(reader))
            return string_printf("it is longer than %d MiB", SLURM_RECORD_MAX_MIB);
    } while (continues(reader, delimiters));
    const char *fault = divide(reader, false);
    if (!fault)
        return NULL;

    /* Delimiters in a name can make a line look whole although the name goes on. So a record that
     * does not divide gets one more try with each following line that starts no record. */
    size_t length = reader->length;
    while (peek_line(reader) && !header_starts_record(header, reader->line)) {
        if (!add_line(reader))
            return fault;
    }
    if (reader->length > length)
        return divide(reader, false) ? fault : NULL;
    *usable = !divide(reader, true);
    return fault;
}

const struct sacct_record *sacct_next(struct sacct_reader *reader)
{
    while (peek_record_line(reader)) {
        int64_t line_number = reader->line_number;
        size_t mark = memory_mark();
        bool usable = false;
        const char *fault = read_record(reader, &usable);
        struct faults *faults = usable ? &reader->incomplete : &reader->left_out;
        if (fault && faults->count++ == 0)
            faults->first = string_printf("%.500s:%" PRId64 ": %s", slurm_name(reader->stream),
                                          line_number, fault);
        else
            memory_release(mark);
        if (!fault || usable) {
            reader->records++;
            return &reader->record;
        }
    }
    return NULL;
}

int64_t sacct_percent_read(const struct sacct_reader *reader)
{
    return slurm_percent_read(reader->stream);
}

bool sacct_close(struct sacct_reader *reader, struct remarks *remarks, struct failure *failure)
{
    bool sound = slurm_close(reader->stream, failure);
    if (sound && reader->left_out.count > 0 && reader->records == 0) {
        sound = fail(failure, OUTCOME_ERROR, "bad_input", "No record can be read. %s.",
                     reader->left_out.first);
    } else if (sound && reader->left_out.count > 0) {
        remarks_add(remarks, LEVEL_WARNING, "unreadable_records",
                    "Left out %s that could not be read. The first is at %s.",
                    count_phrase(reader->left_out.count, "record"), reader->left_out.first);
    }
    if (sound && reader->incomplete.count > 0)
        remarks_add(remarks, LEVEL_WARNING, "unreadable_values",
                    "Did without a value in %s. The first is at %s. Save sacct's output "
                    "unchanged, and with SLURM_TIME_FORMAT unset.",
                    count_phrase(reader->incomplete.count, "record"), reader->incomplete.first);
    return sound;
}
