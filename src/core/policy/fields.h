/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Reads a map by a table of its keys. A new key is a row, with one of the readers below or a
 * function of its own. */
#ifndef RESPLAN_CORE_POLICY_FIELDS_H
#define RESPLAN_CORE_POLICY_FIELDS_H

#include "core/policy/reader.h"

#define DIGITS "0123456789"
#define NAME_LETTERS "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ" DIGITS "_.-"

struct field;

/* slot is the table's target plus the row's offset: the whole target for a row without one. */
typedef bool field_reader(struct reader *reader, const struct value *value,
                          const struct field *field, void *slot);

struct field {
    const char *key;    /* NULL ends the table */
    field_reader *read; /* NULL for a key that the caller fetches with value_get */
    size_t offset;
    const char *example; /* a good value, for messages */
    bool required;
    bool labels;   /* for read_name and read_names: take what policy_is_label does */
    int64_t least; /* for read_number */
    int64_t most;
    const char *const *words;   /* for read_enum, in the enum's order; ends in NULL */
    const struct field *fields; /* for read_section */
};

/* Refuses unknown and missing keys, then reads the rows in the table's order, so a row may rely on
 * those above it. The slot of an absent key is left as it is. An empty value is an empty map. */
bool read_fields(struct reader *reader, const struct value *map, const struct field *fields,
                 void *target);

field_reader read_number;  /* int64_t */
field_reader read_size;    /* int64_t, MiB, above 0 */
field_reader read_enum;    /* an enum */
field_reader read_flag;    /* bool */
field_reader read_name;    /* const char * */
field_reader read_title;   /* const char *: any printable text */
field_reader read_names;   /* struct name_list, without repeats; one name is a list of one */
field_reader read_section; /* a struct */

/* For readers of one's own. */
bool expect_scalar(struct reader *reader, const struct value *value, const char *example);
bool expect_map(struct reader *reader, const struct value *value, const char *example);

/* The policy's copy of `name`, which is the key or the text of `at`, if it is a valid name. */
const char *keep_name(struct reader *reader, const struct value *at, const char *name);
const char *keep_label(struct reader *reader, const struct value *at, const char *label);

/* Walks what read_names accepts: for (item = list_first(v); item; item = list_next(v, item)). */
const struct value *list_first(const struct value *list);
const struct value *list_next(const struct value *list, const struct value *item);

#endif
