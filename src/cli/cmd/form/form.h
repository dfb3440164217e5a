/* SPDX-License-Identifier: GPL-2.0-or-later */
/* What the files of `resplan form` share. form.c describes the command. */
#ifndef RESPLAN_CLI_CMD_FORM_FORM_H
#define RESPLAN_CLI_CMD_FORM_FORM_H

#include "cli/preview/answer.h"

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
    const struct site *site;
    const struct cluster *cluster; /* the one of the site's that the form is for */
};

struct form_fault {
    struct failure failure;
    enum field field; /* or FIELD_NONE */
    bool too_large;   /* the number is beyond what any cluster has */
    struct form_fault *next;
};

extern const char *const field_names[FIELD_COUNT];

/* Its key: "mem_per_core". NULL for FIELD_NONE. */
const char *field_name(enum field field);

/* Reads every good field. Returns a list of the faults, or NULL. */
struct form_fault *form_read(struct form *form, int count, char **words);

/* Adds a copy of `fault` at the end of the list. */
void form_add_fault(struct form_fault **faults, const struct form_fault *fault);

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

struct form_job {
    struct string_list native; /* sbatch's arguments, but for the cluster, which the portal names */
    struct answer *answer;     /* for `native`, read back as sbatch reads it */
};

/* Whether the cluster has the node type, if the form names one. */
bool form_check_type(const struct form *form, struct form_fault *fault);

/* Returns NULL with a fault where the fields ask for a node type that the job cannot get. */
struct form_job *form_job_plan(const struct form *form, struct form_fault *fault);

/* An object of the fields to change, as strings, or null if no values get what `suggestion` does.
 * They have been planned, and keep to the fields that the form has where that is possible. */
json_t *form_refill_json(const struct form *form, const struct suggestion *suggestion);

/* The "display" of `resplan form --help`, as a new reference. */
json_t *display_of_job(const struct answer *answer, const struct form *form);
json_t *display_of_faults(const struct form_fault *faults, const struct form *form);

/* Adds how the form's sizes and times were read, and what the messages call each field. */
void display_add_fields(json_t *display, const struct form *form);

#endif
