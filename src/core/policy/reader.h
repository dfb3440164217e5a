/* SPDX-License-Identifier: GPL-2.0-or-later */
/* What the parts of the policy loader share: the file as a tree, and the report of a fault. Every
 * function of the loader that takes a reader has reported why when it returns false or NULL. */
#ifndef RESPLAN_CORE_POLICY_READER_H
#define RESPLAN_CORE_POLICY_READER_H

#include "core/arena.h"
#include "core/policy.h"

enum value_kind {
    VALUE_EMPTY, /* nothing, ~ or null */
    VALUE_SCALAR,
    VALUE_LIST,
    VALUE_MAP,
};

/* Counted from 0, in characters. */
struct mark {
    int line;
    int column;
};

/* Where a value stands in the text, for a command that edits it. */
struct place {
    bool written; /* false for what an alias or a merge key brought along, which has no marks */
    bool shared;  /* an alias names it */
    bool flow;    /* in brackets */
    struct mark key;
    struct mark end;
    const struct value *last; /* its last item as written, even if that is a merge key */
};

/* Aliases and merge keys are already written out, and no map has a key twice. */
struct value {
    enum value_kind kind;
    const char *key;  /* NULL unless the parent is a map */
    const char *text; /* "" for a list or a map */
    int line;         /* of the key, where there is one */
    struct place place;
    size_t count;
    struct value *parent;
    struct value *first;
    struct value *next;
};

struct reader {
    const char *source;
    struct policy_error *error;
    struct arena *kept;    /* becomes the policy's */
    struct arena *scratch; /* freed when loading ends */
};

/* NULL if the map lacks the key. */
const struct value *value_get(const struct value *map, const char *key);

/* Both report "SOURCE:LINE: KEY.PATH: text" and return false. The arguments may hold any bytes. */
bool reader_fail(struct reader *reader, const struct value *at, const char *format, ...)
    __attribute__((format(printf, 3, 4)));
bool reader_fail_line(struct reader *reader, int line, const char *format, ...)
    __attribute__((format(printf, 3, 4)));

/* Reports that `word` is no known `noun`, with the nearest of the names or else a list of them. */
bool reader_fail_unknown(struct reader *reader, const struct value *at, const char *noun,
                         const char *word, const char *const *names, size_t count);

bool reader_fail_memory(struct reader *reader);

/* Zeroed items, or a copy, in one of the reader's arenas. */
void *reader_alloc(struct reader *reader, struct arena *arena, size_t count, size_t size);
char *reader_copy(struct reader *reader, struct arena *arena, const char *string);

#endif
