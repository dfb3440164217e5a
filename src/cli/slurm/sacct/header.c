/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "cli/slurm/sacct/header.h"

#include "cli/util/format.h"
#include "cli/util/memory.h"
#include "core/count.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

#define IN_VALUES ",=:.-+_/ "

/* A record's text, cut at every delimiter. */
struct pieces {
    char *at[HEADER_PIECES_MAX];
    size_t count;
};

static const char *find_delimiter(const struct header *header, const char *text)
{
    return header->delimiter_length == 1 ? strchr(text, header->delimiter[0])
                                         : strstr(text, header->delimiter);
}

static bool cut(const struct header *header, char *text, struct pieces *pieces)
{
    for (pieces->count = 0; pieces->count < HEADER_PIECES_MAX; text += header->delimiter_length) {
        pieces->at[pieces->count++] = text;
        const char *end = find_delimiter(header, text);
        if (!end)
            return true;
        text += end - text;
        *text = '\0';
    }
    return false;
}

const char *header_read(struct header *header, char *line)
{
    *header = (struct header){0};
    const char *delimiter = line;
    while (isalnum((unsigned char)*delimiter))
        delimiter++;
    size_t length = 0;
    while (delimiter[length] && !isalnum((unsigned char)delimiter[length]))
        length++;
    if (*delimiter == ' ' && strspn(delimiter, " ") == length)
        return "this is not what sacct -P prints; run sacct again with -P";
    if (!isalpha((unsigned char)*line))
        return "the line of column names is missing; run sacct -P without -n";
    if (length >= sizeof(header->delimiter) || (length == 1 && strchr(IN_VALUES, *delimiter)))
        return "sacct's own values hold this delimiter; run sacct -P without --delimiter";
    memcpy(header->delimiter, length ? delimiter : "|", length ? length : 1);
    header->delimiter_length = strlen(header->delimiter);

    struct pieces names;
    if (!cut(header, line, &names) || names.count > HEADER_COLUMNS_MAX)
        return "there are more columns than sacct has";
    for (; header->count < names.count; header->count++) {
        enum column column = column_find(names.at[header->count]);
        header->columns[header->count] = column;
        header->present |= COLUMN_BIT(column);
    }
    return NULL;
}

size_t header_count_delimiters(const struct header *header, const char *line)
{
    size_t count = 0;
    for (; (line = find_delimiter(header, line)); line += header->delimiter_length)
        count++;
    return count;
}

static bool fits(enum column column, const char *value)
{
    struct sacct_record scratch;
    scratch.requested.gpus = scratch.held.gpus = UNSET; /* all that setting a value reads */
    return sacct_record_set(&scratch, column, value);
}

static bool is_needed(const struct header *header, size_t index)
{
    return header->needed & COLUMN_BIT(header->columns[index]);
}

bool header_starts_record(const struct header *header, const char *line)
{
    for (size_t i = 0; i + 1 < header->count && !column_is_free_text(header->columns[i]); i++) {
        const char *end = find_delimiter(header, line);
        if (!end)
            return false;
        char value[1024];
        int length = snprintf(value, sizeof(value), "%.*s", (int)(end - line), line);
        if (is_needed(header, i) && (size_t)length < sizeof(value) &&
            !fits(header->columns[i], value))
            return false;
        line = end + header->delimiter_length;
    }
    return true;
}

/* Whether the columns from one on can take the remaining pieces, once those before have taken
 * some of the spare ones. */
struct table {
    bool *cells;
    size_t spare;
};

static bool *cell(const struct table *table, size_t column, size_t taken)
{
    return &table->cells[column * (table->spare + 1) + taken];
}

static void fill(const struct header *header, const struct pieces *pieces, struct table *table)
{
    *cell(table, header->count, table->spare) = true;
    for (size_t i = header->count; i-- > 0;) {
        bool free_text = column_is_free_text(header->columns[i]);
        for (size_t taken = table->spare + 1; taken-- > 0;) {
            bool ends_here = *cell(table, i + 1, taken);
            *cell(table, i, taken) =
                free_text ? ends_here || (taken < table->spare && *cell(table, i, taken + 1))
                          : ends_here && fits(header->columns[i], pieces->at[i + taken]);
        }
    }
}

/* The first piece of each column, where each free text takes as few or as many as it can. */
static void walk(const struct header *header, const struct table *table, bool greedy, size_t *first)
{
    size_t taken = 0;
    for (size_t i = 0; i < header->count; i++) {
        first[i] = i + taken;
        if (!column_is_free_text(header->columns[i]))
            continue;
        taken = greedy ? table->spare : taken;
        while (!*cell(table, i + 1, taken))
            taken = greedy ? taken - 1 : taken + 1;
    }
    first[header->count] = header->count + table->spare;
}

/* A name is only shown, so a doubt about where it ends does no harm. */
static bool differs(const struct header *header, const size_t *first, const size_t *other)
{
    for (size_t i = 0; i < header->count; i++) {
        enum column column = header->columns[i];
        if (column < COLUMN_COUNT && column != COLUMN_JOB_NAME &&
            (first[i] != other[i] || first[i + 1] != other[i + 1]))
            return true;
    }
    return false;
}

/* Leaves one piece a column. */
static bool join_spare_pieces(const struct header *header, struct pieces *pieces)
{
    struct table table = {.spare = pieces->count - header->count};
    table.cells = allocated(calloc(header->count + 1, table.spare + 1));
    fill(header, pieces, &table);
    size_t first[HEADER_COLUMNS_MAX + 1];
    size_t other[HEADER_COLUMNS_MAX + 1];
    bool clear = *cell(&table, 0, 0);
    if (clear) {
        walk(header, &table, false, first);
        walk(header, &table, true, other);
        clear = !differs(header, first, other);
    }
    free(table.cells);
    for (size_t i = 0; clear && i < header->count; i++) {
        for (size_t piece = first[i] + 1; piece < first[i + 1]; piece++)
            *(pieces->at[piece] - header->delimiter_length) = header->delimiter[0];
        pieces->at[i] = pieces->at[first[i]];
    }
    return clear;
}

const char *header_divide(const struct header *header, char *text, bool lenient,
                          struct sacct_record *record)
{
    struct pieces pieces;
    if (!cut(header, text, &pieces) ||
        (pieces.count > header->count && !join_spare_pieces(header, &pieces)))
        return "a value holds the delimiter, and where it ends is unclear; give sacct a rarer "
               "--delimiter";
    if (pieces.count < header->count)
        return string_printf("it has %zu of the %zu columns", pieces.count, header->count);
    sacct_record_clear(record);
    for (size_t i = 0; i < header->count; i++) {
        if (lenient && !is_needed(header, i) && !fits(header->columns[i], pieces.at[i]))
            continue;
        if (!sacct_record_set(record, header->columns[i], pieces.at[i]))
            return string_printf("'%.40s' is no value of %s", pieces.at[i],
                                 column_name(header->columns[i]));
    }
    sacct_record_finish(record);
    return NULL;
}
