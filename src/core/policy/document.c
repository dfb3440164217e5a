/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The tree is built from libyaml's events because its own loader sets no limits. */
#include "core/policy/document.h"

#include "core/policy/bounds.h"
#include "core/policy/index.h"

#include <string.h>

#define MERGE_KEY "<<"
#define STANDARD_TAG "tag:yaml.org,2002:"

struct anchor {
    const char *name;
    struct value *value;
    const struct anchor *previous;
};

struct builder {
    struct reader *reader;
    struct value stream; /* a list of the documents */
    struct value *open;  /* the list or map being filled */
    struct value *last;  /* its last child so far */
    int depth;
    const char *key; /* read, and waiting for its value */
    int key_line;
    struct mark key_mark;
    const struct anchor *anchors;
    size_t anchor_count;
    size_t alias_count;
    size_t value_count;
};

/* Appends to the open list or map. A list or map stays open until close_value. */
static struct value *add_value(struct builder *builder, enum value_kind kind, const char *text,
                               int line)
{
    struct reader *reader = builder->reader;
    if (++builder->value_count > POLICY_VALUES_MAX) {
        reader_fail_line(reader, line,
                         "the policy has more than %d values, with its aliases written out; "
                         "use fewer",
                         POLICY_VALUES_MAX);
        return NULL;
    }
    struct value *value = reader_alloc(reader, reader->scratch, 1, sizeof(*value));
    if (!value)
        return NULL;
    *value = (struct value){.kind = kind,
                            .key = builder->key,
                            .text = text,
                            .line = builder->key ? builder->key_line : line,
                            .parent = builder->open};
    *(builder->last ? &builder->last->next : &builder->open->first) = value;
    builder->open->count++;
    builder->last = value;
    builder->key = NULL;
    if (kind != VALUE_LIST && kind != VALUE_MAP)
        return value;
    if (++builder->depth > POLICY_DEPTH_MAX) {
        reader_fail_line(reader, line,
                         "lists and maps are nested more than %d deep; check the brackets",
                         POLICY_DEPTH_MAX);
        return NULL;
    }
    builder->open = value;
    builder->last = NULL;
    return value;
}

static void close_value(struct builder *builder)
{
    builder->last = builder->open;
    builder->open = builder->open->parent;
    builder->depth--;
}

static bool copy_value(struct builder *builder, const struct value *original, int line);

/* NOLINTNEXTLINE(misc-no-recursion): add_value bounds the depth. */
static bool copy_child(struct builder *builder, const struct value *child)
{
    builder->key = child->key;
    builder->key_line = child->line;
    return copy_value(builder, child, child->line);
}

/* NOLINTNEXTLINE(misc-no-recursion) */
static bool copy_value(struct builder *builder, const struct value *original, int line)
{
    const struct value *copy = add_value(builder, original->kind, original->text, line);
    if (!copy)
        return false;
    if (copy != builder->open)
        return true;
    for (const struct value *child = original->first; child; child = child->next) {
        if (!copy_child(builder, child))
            return false;
    }
    close_value(builder);
    return true;
}

/* Adds the entries that the open map lacks. So its own come first, then the earliest source's. */
static bool merge(struct builder *builder, const struct value *source)
{
    if (source->kind != VALUE_MAP)
        return reader_fail(builder->reader, source,
                           "only maps can be merged; write <<: *NAME for a map");
    for (const struct value *entry = source->first; entry; entry = entry->next) {
        if (!value_get(builder->open, entry->key) && !copy_child(builder, entry))
            return false;
    }
    return true;
}

static bool follow_merge_key(struct builder *builder)
{
    struct value **link = &builder->open->first;
    while (*link && strcmp((*link)->key, MERGE_KEY) != 0)
        link = &(*link)->next;
    const struct value *sources = *link;
    if (!sources)
        return true;
    bool ok = sources->kind == VALUE_LIST || merge(builder, sources);
    for (const struct value *item = sources->first; ok && item && !item->key; item = item->next)
        ok = merge(builder, item);
    *link = sources->next;
    builder->open->count--;
    return ok;
}

static bool check_keys_differ(struct reader *reader, const struct value *map)
{
    struct index keys;
    if (!index_init(reader, &keys, map->count))
        return false;
    for (const struct value *entry = map->first; entry; entry = entry->next)
        index_add(&keys, entry->key, entry, NULL);
    const struct mention *repeat = index_sort(&keys);
    return !repeat || reader_fail(reader, repeat->at,
                                  "the key is repeated (first on line %d); keep one, or rename one",
                                  repeat[-1].at->line);
}

static bool wants_key(const struct builder *builder)
{
    return builder->open->kind == VALUE_MAP && !builder->key;
}

static bool fail_key(struct builder *builder, int line)
{
    return reader_fail_line(builder->reader, line,
                            "a list, map or alias stands where a key belongs; write 'key: value'");
}

static struct mark mark_of(yaml_mark_t mark)
{
    return (struct mark){(int)mark.line, (int)mark.column};
}

/* Takes NULL. */
static struct value *place_value(const struct builder *builder, struct value *value,
                                 const yaml_event_t *event)
{
    if (value)
        value->place = (struct place){
            .written = true, .key = builder->key_mark, .end = mark_of(event->end_mark)};
    return value;
}

static bool on_alias(struct builder *builder, const yaml_event_t *event, int line)
{
    const char *name = (const char *)event->data.alias.anchor;
    struct reader *reader = builder->reader;
    if (wants_key(builder))
        return fail_key(builder, line);
    if (++builder->alias_count > POLICY_ALIASES_MAX)
        return reader_fail_line(reader, line, "more than %d aliases; write some out",
                                POLICY_ALIASES_MAX);
    const struct anchor *anchor = builder->anchors;
    while (anchor && strcmp(anchor->name, name) != 0)
        anchor = anchor->previous;
    if (!anchor)
        return reader_fail_line(reader, line,
                                "the alias *%.64s has no anchor; put &%.64s on a value above it",
                                name, name);
    for (const struct value *outer = builder->open; outer; outer = outer->parent) {
        if (outer == anchor->value)
            return reader_fail_line(
                reader, line, "the alias *%s is inside the value it names; move it out", name);
    }
    anchor->value->place.shared = true;
    return copy_value(builder, anchor->value, line) && place_value(builder, builder->last, event);
}

static const char *copy_text(struct builder *builder, const yaml_char_t *text, int line)
{
    if (strlen((const char *)text) <= POLICY_SCALAR_MAX)
        return reader_copy(builder->reader, builder->reader->scratch, (const char *)text);
    reader_fail_line(builder->reader, line,
                     "a key or value is longer than %d bytes; look for a missing colon or quote, "
                     "and check that this file is a policy",
                     POLICY_SCALAR_MAX);
    return NULL;
}

/* Takes NULL for a value that could not be added. */
static bool label_value(struct builder *builder, struct value *value, const yaml_char_t *name,
                        const yaml_char_t *tag)
{
    struct reader *reader = builder->reader;
    if (!value)
        return false;
    if (tag && strncmp((const char *)tag, STANDARD_TAG, strlen(STANDARD_TAG)) != 0)
        return reader_fail(reader, value,
                           "the tag %.64s has no meaning here; write the value itself",
                           (const char *)tag);
    if (!name)
        return true;
    if (++builder->anchor_count > POLICY_ANCHORS_MAX)
        return reader_fail_line(reader, value->line, "more than %d anchors; write some out",
                                POLICY_ANCHORS_MAX);
    struct anchor *anchor = reader_alloc(reader, reader->scratch, 1, sizeof(*anchor));
    if (!anchor)
        return false;
    *anchor = (struct anchor){copy_text(builder, name, value->line), value, builder->anchors};
    builder->anchors = anchor;
    return anchor->name != NULL;
}

static bool is_null(const char *text)
{
    return !*text || strcmp(text, "~") == 0 || strcmp(text, "null") == 0 ||
           strcmp(text, "Null") == 0 || strcmp(text, "NULL") == 0;
}

static bool on_scalar(struct builder *builder, const yaml_event_t *event, int line)
{
    const char *text = copy_text(builder, event->data.scalar.value, line);
    if (!text)
        return false;
    if (strlen(text) != event->data.scalar.length)
        return reader_fail_line(builder->reader, line, "a key or value has a NUL; remove it");
    if (wants_key(builder)) {
        builder->key = text;
        builder->key_line = line;
        builder->key_mark = mark_of(event->start_mark);
        return !strstr(text, NO_BREAK_SPACE) ||
               reader_fail_line(builder->reader, line, NO_BREAK_SPACE_FAULT);
    }
    bool empty = event->data.scalar.style == YAML_PLAIN_SCALAR_STYLE && is_null(text);
    struct value *value = add_value(builder, empty ? VALUE_EMPTY : VALUE_SCALAR, text, line);
    return label_value(builder, place_value(builder, value, event), event->data.scalar.anchor,
                       event->data.scalar.tag);
}

static bool on_start(struct builder *builder, enum value_kind kind, const yaml_char_t *anchor,
                     const yaml_char_t *tag, const yaml_event_t *event)
{
    int line = (int)event->start_mark.line + 1;
    if (wants_key(builder))
        return fail_key(builder, line);
    return label_value(builder, place_value(builder, add_value(builder, kind, "", line), event),
                       anchor, tag);
}

static bool on_end(struct builder *builder, const yaml_event_t *event)
{
    struct value *open = builder->open;
    if (!open->parent)
        return true; /* the list of documents stays open */
    /* Without a bracket, libyaml marks the start of whatever follows. */
    open->place.flow = event->end_mark.index > event->start_mark.index;
    open->place.last = builder->last;
    open->place.end =
        open->place.flow || !builder->last ? mark_of(event->end_mark) : builder->last->place.end;
    if (open->kind == VALUE_MAP &&
        !(check_keys_differ(builder->reader, open) && follow_merge_key(builder)))
        return false;
    close_value(builder);
    return true;
}

static bool on_event(struct builder *builder, const yaml_event_t *event)
{
    int line = (int)event->start_mark.line + 1;
    switch (event->type) {
    case YAML_ALIAS_EVENT:
        return on_alias(builder, event, line);
    case YAML_SCALAR_EVENT:
        return on_scalar(builder, event, line);
    case YAML_SEQUENCE_START_EVENT:
        return on_start(builder, VALUE_LIST, event->data.sequence_start.anchor,
                        event->data.sequence_start.tag, event);
    case YAML_MAPPING_START_EVENT:
        return on_start(builder, VALUE_MAP, event->data.mapping_start.anchor,
                        event->data.mapping_start.tag, event);
    case YAML_MAPPING_END_EVENT:
    case YAML_SEQUENCE_END_EVENT:
        return on_end(builder, event);
    default:
        return true;
    }
}

static bool build(struct builder *builder, const char *text, size_t length)
{
    yaml_parser_t parser;
    if (!yaml_parser_initialize(&parser))
        return reader_fail_memory(builder->reader);
    yaml_parser_set_input_string(&parser, (const unsigned char *)text, length);
    bool ok = true;
    bool ended = false;
    while (ok && !ended) {
        yaml_event_t event;
        if (!yaml_parser_parse(&parser, &event)) {
            ok = syntax_fail(builder->reader, &parser, text, length);
            break;
        }
        ended = event.type == YAML_STREAM_END_EVENT;
        ok = on_event(builder, &event);
        yaml_event_delete(&event);
    }
    yaml_parser_delete(&parser);
    return ok;
}

const struct value *document_parse(struct reader *reader, const char *text, size_t length)
{
    struct builder builder = {.reader = reader, .stream.kind = VALUE_LIST};
    builder.open = &builder.stream;
    if (length > 0 &&
        (!syntax_check_directives(reader, text, length) || !build(&builder, text, length)))
        return NULL;

    struct value *root = NULL;
    for (struct value *document = builder.stream.first; document; document = document->next) {
        if (document->kind == VALUE_EMPTY)
            continue;
        if (root) {
            reader_fail(reader, document,
                        "a second YAML document starts here; remove the --- above");
            return NULL;
        }
        root = document;
    }
    if (!root) {
        reader_fail_line(reader, 0, "the policy is empty; it needs 'version: %d' and 'clusters:'",
                         POLICY_VERSION);
        return NULL;
    }
    root->parent = NULL;
    return root;
}
