/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The fields of a web form, read from KEY=VALUE words. docs/ondemand.md lists them. */
#ifndef RESPLAN_CLI_CMD_FORM_FIELDS_H
#define RESPLAN_CLI_CMD_FORM_FIELDS_H

#include "cli/util/outcome.h"

enum field {
    FIELD_CLUSTER,
    FIELD_QUEUE,
    FIELD_NODE_TYPE,
    FIELD_NODES,
    FIELD_TASKS,
    FIELD_TASKS_PER_NODE,
    FIELD_CORES,
    FIELD_MEM_PER_CORE,
    FIELD_MEMORY,
    FIELD_GPUS,
    FIELD_HOURS,
    FIELD_ACCOUNT,
    FIELD_QOS,
    FIELD_RESERVATION,
    FIELD_COUNT,
    FIELD_NONE = FIELD_COUNT,
};

struct field_value {
    bool given;       /* the form has this field, though it may be blank */
    const char *text; /* without the blanks around it; empty for a bad value */
    int64_t number;   /* a count, MiB or minutes; UNSET if blank or not a number */
};

struct form {
    struct field_value of[FIELD_COUNT];
};

struct form_fault {
    struct failure failure;
    enum field field; /* or FIELD_NONE */
    bool too_large;   /* for any cluster */
};

extern const char *const field_names[FIELD_COUNT];

/* Its key: "mem_per_core". NULL for FIELD_NONE. */
const char *field_name(enum field field);

/* Reads every good field, and reports the first fault. */
bool form_read(struct form *form, int count, char **words, struct form_fault *fault);

/* NULL if it is blank. */
const char *form_text(const struct form *form, enum field field);

/* How a size or a time was read: "1 hour 30 minutes". NULL for a blank and for other fields. */
const char *form_reading(const struct form *form, enum field field);

/* These store a value as a user would type it. NULL and UNSET make it blank. The second takes a
 * count or MiB, not minutes. */
void form_set_text(struct form *form, enum field field, const char *text);
void form_set_number(struct form *form, enum field field, int64_t number);

/* Fills *fault with an OUTCOME_INVALID that starts with the field's name, and returns false. */
bool form_reject(struct form_fault *fault, enum field field, const char *format, ...)
    PRINTF_LIKE(3);

#endif
