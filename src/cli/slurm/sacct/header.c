/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "cli/slurm/sacct/header.h"

#include "cli/util/format.h"
#include "cli/util/memory.h"
#include "core/count.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

/* Commas are in sacct's values too, but only in lists, which value_end() knows. */
#define IN_VALUES "=:.-+_/ "
#define SPREADSHEET_DELIMITERS ",;\t"

/* A record's text, cut at the delimiters. */
struct record_pieces {
    char *at[HEADER_PIECES_MAX];
    size_t count;
};

/* Just past the closing quote of a value of CSV, in which "" is a quote. NULL for any other. */
static const char *quoted_end(const struct header *header, const char *text)
{
    if (*text != '"' || !header->may_quote)
        return NULL;
    while ((text = strchr(text + 1, '"')) && text[1] == '"')
        text++;
    return text && (!text[1] || strncmp(text + 1, header->delimiter, header->delimiter_length) == 0)
               ? text + 1
               : NULL;
}

static void unquote(const struct header *header, char *value)
{
    const char *end = quoted_end(header, value);
    if (!end)
        return;
    for (const char *from = value + 1; from < end - 1; from += *from == '"' ? 2 : 1)
        *value++ = *from;
    *value = '\0';
}

/* The length of the name and its equals sign, if the text starts with an entry of a TRES list. */
static size_t tres_name_length(const char *text)
{
    static const char *const starts[] = {"bb/", "billing=", "cpu=", "energy=", "fs/",    "gres/",
                                         "ic/", "license/", "mem=", "node=",   "pages=", "vmem="};
    size_t length = strcspn(text, "=, \n");
    for (size_t i = 0; text[length] == '=' && i < ARRAY_LENGTH(starts); i++) {
        if (strncmp(text, starts[i], strlen(starts[i])) == 0)
            return length + 1;
    }
    return 0;
}

/* The first comma that lies neither in a TRES list nor in the brackets of "7_[1,3]" or "n[1,3]".
 * Lists may stand side by side, and each has one cpu, with at most the billing before it. */
static const char *comma_end(const char *text)
{
    const char *end = strchrnul(text, ',');
    const char *bracket = memchr(text, '[', (size_t)(end - text));
    if (bracket) {
        const char *close = bracket + 1 + strspn(bracket + 1, "0123456789,-:%");
        return *close == ']' || strncmp(close, "...", 3) == 0 ? strchrnul(close, ',') : end;
    }
    if (!tres_name_length(text))
        return end;
    for (size_t length; *end && (length = tres_name_length(end + 1));
         end = strchrnul(end + 1, ',')) {
        if (strncmp(end + 1, text, length) == 0 || (strncmp(end + 1, "cpu=", length) == 0 &&
                                                    memmem(text, (size_t)(end - text), ",cpu=", 5)))
            break;
    }
    return end;
}

/* The delimiter after the value that starts here, or NULL if it is the last. */
static const char *value_end(const struct header *header, const char *text)
{
    const char *end = quoted_end(header, text);
    if (!end && header->commas)
        end = comma_end(text);
    if (end)
        return *end ? end : NULL;
    return header->delimiter_length == 1 ? strchr(text, header->delimiter[0])
                                         : strstr(text, header->delimiter);
}

static bool cut(const struct header *header, char *text, struct record_pieces *pieces)
{
    for (pieces->count = 0; pieces->count < HEADER_PIECES_MAX; text += header->delimiter_length) {
        pieces->at[pieces->count++] = text;
        const char *end = value_end(header, text);
        if (!end)
            return true;
        text += end - text;
        *text = '\0';
    }
    return false;
}

/* The delimiter is what follows the first column's name. */
static const char *read_delimiter(struct header *header, const char *line)
{
    if (*line == '{' || *line == '[')
        return "this is JSON, as from sacct --json, and resplan reads only sacct's columns";
    /* A data frame is saved with a first column that has no name. */
    if (*line && strchr(SPREADSHEET_DELIMITERS, *line))
        line++;
    else if (strncmp(line, "\"\",", 3) == 0)
        line += 3;
    bool quoted = *line == '"';
    const char *name = line + quoted;
    const char *delimiter = name;
    while (isalnum((unsigned char)*delimiter))
        delimiter++;
    delimiter += quoted && *delimiter == '"';
    size_t length = 0;
    while (delimiter[length] && !isalnum((unsigned char)delimiter[length]) &&
           delimiter[length] != '"')
        length++;
    if (*delimiter == ' ' && strspn(delimiter, " ") == length)
        return "this is not what sacct prints with -P";
    if (!isalpha((unsigned char)*name))
        return "the line of column names is missing, which sacct prints only without -n";
    if (length >= sizeof(header->delimiter) || (length == 1 && strchr(IN_VALUES, *delimiter)))
        return "sacct's own values hold this delimiter, so it must run without --delimiter";
    memcpy(header->delimiter, length ? delimiter : "|", length ? length : 1);
    header->delimiter_length = strlen(header->delimiter);
    header->commas = strcmp(header->delimiter, ",") == 0;
    header->may_quote = quoted || (length == 1 && strchr(SPREADSHEET_DELIMITERS, *delimiter));
    return NULL;
}

const char *header_read(struct header *header, char *line)
{
    *header = (struct header){0};
    const char *fault = read_delimiter(header, line);
    if (fault)
        return fault;
    struct record_pieces names;
    if (!cut(header, line, &names) || names.count > HEADER_COLUMNS_MAX)
        return "there are more columns than sacct has";
    for (; header->count < names.count; header->count++) {
        char *name = names.at[header->count];
        unquote(header, name);
        name += strspn(name, " ");
        *strchrnul(name, ' ') = '\0';
        enum column column = column_find(name);
        header->columns[header->count] = column;
        header->present |= COLUMN_BIT(column);
        header->stretches[header->count] =
            column_is_free_text(column) ||
            (header->commas && (column == COLUMN_PARTITION || column == COLUMN_NODE_LIST ||
                                strcasecmp(name, "Flags") == 0));
    }
    return NULL;
}

size_t header_count_delimiters(const struct header *header, const char *line)
{
    size_t count = 0;
    for (; (line = value_end(header, line)); line += header->delimiter_length)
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
    for (size_t i = 0; i + 1 < header->count && !header->stretches[i]; i++) {
        const char *end = value_end(header, line);
        if (!end)
            return false;
        char value[1024];
        int length = snprintf(value, sizeof(value), "%.*s", (int)(end - line), line);
        unquote(header, value);
        if (is_needed(header, i) && (size_t)length < sizeof(value) &&
            !fits(header->columns[i], value))
            return false;
        line = end + header->delimiter_length;
    }
    return true;
}

/* Spare pieces are those beyond one a column. The cell for a column and a number `taken` says
 * whether that column and the later ones can take all the remaining pieces, once the earlier
 * columns have taken that many spare ones. */
struct fit_table {
    bool *cells;
    size_t spare;
};

static bool *cell(const struct fit_table *table, size_t column, size_t taken)
{
    return &table->cells[column * (table->spare + 1) + taken];
}

static void fill(const struct header *header, const struct record_pieces *pieces,
                 struct fit_table *table)
{
    *cell(table, header->count, table->spare) = true;
    for (size_t i = header->count; i-- > 0;) {
        bool stretches = header->stretches[i];
        for (size_t taken = table->spare + 1; taken-- > 0;) {
            bool ends_here = *cell(table, i + 1, taken);
            *cell(table, i, taken) =
                stretches ? ends_here || (taken < table->spare && *cell(table, i, taken + 1))
                          : ends_here && fits(header->columns[i], pieces->at[i + taken]);
        }
    }
}

/* The first piece of each column, where each that stretches takes as few or as many as it can. */
static void walk(const struct header *header, const struct fit_table *table, bool greedy,
                 size_t *first)
{
    size_t taken = 0;
    for (size_t i = 0; i < header->count; i++) {
        first[i] = i + taken;
        if (!header->stretches[i])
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

/* Leaves one piece a column. Changes nothing if there is no way to do that, or more than one. */
static bool join_spare_pieces(const struct header *header, struct record_pieces *pieces)
{
    struct fit_table table = {.spare = pieces->count - header->count};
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

/* Only a job that has not started can list partitions, so one that ran has just one. */
static bool join_for_one_partition(const struct header *header, struct record_pieces *pieces)
{
    struct header narrower = *header;
    for (size_t i = 0; i < header->count; i++)
        narrower.stretches[i] &= header->columns[i] != COLUMN_PARTITION;
    if (!header->commas || !join_spare_pieces(&narrower, pieces))
        return false;
    for (size_t i = 0; i < header->count; i++) {
        enum column column = header->columns[i];
        if ((column == COLUMN_ALLOC_TRES || column == COLUMN_ELAPSED_RAW ||
             column == COLUMN_ELAPSED) &&
            strpbrk(pieces->at[i], "123456789"))
            return true;
    }
    return false;
}

const char *header_divide(const struct header *header, char *text, bool lenient,
                          struct sacct_record *record)
{
    struct record_pieces pieces;
    if (!cut(header, text, &pieces) ||
        (pieces.count > header->count && !join_spare_pieces(header, &pieces) &&
         !join_for_one_partition(header, &pieces)))
        return "a value holds the delimiter, and where it ends is unclear; give sacct a rarer "
               "--delimiter";
    for (size_t i = 0; pieces.count == header->count && i < pieces.count; i++)
        unquote(header, pieces.at[i]);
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
