/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "core/policy/fields.h"

#include "core/policy/bounds.h"
#include "core/policy/index.h"
#include "core/syntax/size.h"
#include "core/text.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

static bool fail_kind(struct reader *reader, const struct value *value, const char *wanted,
                      const char *example)
{
    if (value->kind == VALUE_EMPTY)
        return reader_fail(reader, value, "the value is missing; write %s, such as %s", wanted,
                           example);
    if (value->kind == VALUE_SCALAR)
        return reader_fail(reader, value, "found the text '%s'; write %s, such as %s%s",
                           value->text, wanted, example,
                           strchr(value->text, ':') ? ", with a space after each colon" : "");
    return reader_fail(reader, value, "found a %s; write %s, such as %s",
                       value->kind == VALUE_LIST ? "list" : "map", wanted, example);
}

bool expect_scalar(struct reader *reader, const struct value *value, const char *example)
{
    return value->kind == VALUE_SCALAR || fail_kind(reader, value, "one value", example);
}

bool expect_map(struct reader *reader, const struct value *value, const char *example)
{
    return value->kind == VALUE_MAP || value->kind == VALUE_EMPTY ||
           fail_kind(reader, value, "keys with values", example);
}

static bool check_key(struct reader *reader, const struct value *entry, const struct field *fields)
{
    size_t count = 0;
    for (; fields[count].key; count++) {
        if (strcmp(fields[count].key, entry->key) == 0)
            return true;
    }
    if (strpbrk(entry->key, ":="))
        return reader_fail(reader, entry,
                           "unknown key; write 'key: value', with a colon and a space");
    const char *keys[count + 1];
    for (size_t i = 0; i < count; i++)
        keys[i] = fields[i].key;
    return reader_fail_unknown(reader, entry, "key", entry->key, keys, count);
}

static const char *example_of(const struct field *field)
{
    return field->words ? field->words[0] : field->example;
}

bool read_fields(struct reader *reader, const struct value *map, const struct field *fields,
                 void *target)
{
    char example[128];
    struct text text = text_on(example, sizeof(example));
    text_printf(&text, "'%s: %s'", fields->key, example_of(fields));
    if (!expect_map(reader, map, example))
        return false;
    for (const struct value *entry = map->first; entry; entry = entry->next) {
        if (!check_key(reader, entry, fields))
            return false;
    }
    for (const struct field *field = fields; field->key; field++) {
        const struct value *value = value_get(map, field->key);
        if (!value && field->required)
            return reader_fail(reader, map, "the key %s is missing; add it, as in '%s: %s'",
                               field->key, field->key, example_of(field));
        if (value && field->read &&
            !field->read(reader, value, field, (char *)target + field->offset))
            return false;
    }
    return true;
}

bool read_section(struct reader *reader, const struct value *value, const struct field *field,
                  void *slot)
{
    return read_fields(reader, value, field->fields, slot);
}

bool read_number(struct reader *reader, const struct value *value, const struct field *field,
                 void *slot)
{
    if (!expect_scalar(reader, value, field->example))
        return false;
    const char *digits = value->text + (value->text[0] == '-' || value->text[0] == '+');
    if (!*digits || digits[strspn(digits, DIGITS)])
        return reader_fail(reader, value,
                           "'%s' is not a whole number; write digits alone, such as %s",
                           value->text, field->example);
    int64_t number = strtoll(value->text, NULL, 10);
    if (number < field->least || number > field->most)
        return reader_fail(reader, value,
                           "%s is out of range; write a number from %" PRId64 " to %" PRId64,
                           value->text, field->least, field->most);
    *(int64_t *)slot = number;
    return true;
}

bool read_size(struct reader *reader, const struct value *value, const struct field *field,
               void *slot)
{
    if (!expect_scalar(reader, value, field->example))
        return false;
    const char *text = value->text;
    int64_t mib = 0;
    enum size_status status = size_parse(text, &mib);
    if (status == SIZE_MALFORMED)
        return reader_fail(reader, value,
                           "'%s' is not a size; write a number and M, G or T, such as %s or 3.75G",
                           text, field->example);
    if (status == SIZE_TOO_LARGE || mib > POLICY_MEMORY_MAX_MIB)
        return reader_fail(reader, value, "%s is above the limit of %" PRId64 "T; check the unit",
                           text, POLICY_MEMORY_MAX_MIB >> 20);
    if (!strpbrk(text, "123456789") || (status == SIZE_INEXACT && mib == 1))
        return reader_fail(reader, value, "%s is no memory at all; write at least 1M, such as %s",
                           text, field->example);
    if (status == SIZE_NO_UNIT)
        return reader_fail(reader, value, "%s has no unit; write %sG or %sM", text, text, text);
    if (status == SIZE_INEXACT)
        return reader_fail(reader, value,
                           "%s is not a whole number of MiB, which Slurm counts in; write %" PRId64
                           "M or %" PRId64 "M",
                           text, mib - 1, mib);
    *(int64_t *)slot = mib;
    return true;
}

bool read_enum(struct reader *reader, const struct value *value, const struct field *field,
               void *slot)
{
    _Static_assert(sizeof(enum node_role) == sizeof(int), "enums are stored as int");
    if (!expect_scalar(reader, value, example_of(field)))
        return false;
    int i = 0;
    for (; field->words[i]; i++) {
        if (strcmp(field->words[i], value->text) == 0) {
            memcpy(slot, &i, sizeof(i));
            return true;
        }
    }
    return reader_fail_unknown(reader, value, "value", value->text, field->words, (size_t)i);
}

bool read_flag(struct reader *reader, const struct value *value, const struct field *field,
               void *slot)
{
    static const char *const words[] = {"true", "false", NULL};
    static const struct field flag = {.words = words};
    (void)field;
    int index = 0;
    if (!read_enum(reader, value, &flag, &index))
        return false;
    *(bool *)slot = index == 0;
    return true;
}

bool policy_is_label(const char *label)
{
    size_t length = strlen(label);
    return length > 0 && length <= POLICY_NAME_MAX && strspn(label, NAME_LETTERS "+:=/@") == length;
}

bool policy_is_name(const char *name)
{
    return policy_is_label(name) && !name[strspn(name, NAME_LETTERS)];
}

const char *keep_name(struct reader *reader, const struct value *at, const char *name)
{
    if (policy_is_name(name))
        return reader_copy(reader, reader->kept, name);
    reader_fail(reader, at, "'%s' is not a name; use 1 to %d of a-z A-Z 0-9 _ . -%s", name,
                POLICY_NAME_MAX, strchr(name, ',') ? " and write a list as [a, b]" : "");
    return NULL;
}

const char *keep_label(struct reader *reader, const struct value *at, const char *label)
{
    return policy_is_label(label) ? reader_copy(reader, reader->kept, label)
                                  : keep_name(reader, at, label);
}

bool read_name(struct reader *reader, const struct value *value, const struct field *field,
               void *slot)
{
    if (!expect_scalar(reader, value, field->example))
        return false;
    const char **name = slot;
    *name = (field->labels ? keep_label : keep_name)(reader, value, value->text);
    return *name != NULL;
}

bool read_title(struct reader *reader, const struct value *value, const struct field *field,
                void *slot)
{
    if (!expect_scalar(reader, value, field->example))
        return false;
    char buffer[POLICY_NAME_MAX + 1];
    struct text safe = text_on(buffer, sizeof(buffer));
    text_add_safe(&safe, value->text, strlen(value->text));
    if (!*buffer || strcmp(buffer, value->text) != 0)
        return reader_fail(reader, value,
                           "'%s' is not one printable line; write 1 to %d bytes of text",
                           value->text, POLICY_NAME_MAX);
    const char **title = slot;
    *title = reader_copy(reader, reader->kept, buffer);
    return *title != NULL;
}

const struct value *list_first(const struct value *list)
{
    return list->kind == VALUE_SCALAR ? list : list->first;
}

const struct value *list_next(const struct value *list, const struct value *item)
{
    return item == list ? NULL : item->next;
}

bool read_names(struct reader *reader, const struct value *value, const struct field *field,
                void *slot)
{
    if (value->kind == VALUE_MAP)
        return fail_kind(reader, value, "a list", field->example);
    size_t count = value->kind == VALUE_SCALAR ? 1 : value->count;
    const char **names = reader_alloc(reader, reader->kept, count, sizeof(char *));
    struct index seen;
    if (!names || !index_init(reader, &seen, count))
        return false;
    for (const struct value *item = list_first(value); item; item = list_next(value, item)) {
        if (item->kind != VALUE_SCALAR)
            return fail_kind(reader, item, "a list of names alone", field->example);
        if (!read_name(reader, item, field, &names[seen.count]))
            return false;
        index_add(&seen, item->text, item, NULL);
    }
    const struct mention *repeat = index_sort(&seen);
    if (repeat)
        return reader_fail(reader, repeat->at, "%s is listed twice; remove one", repeat->name);
    *(struct name_list *)slot = (struct name_list){names, count};
    return true;
}
