/* SPDX-License-Identifier: GPL-2.0-or-later */
/* How a command ends: its exit status, and the one way to report that it failed. */
#ifndef RESPLAN_CLI_UTIL_OUTCOME_H
#define RESPLAN_CLI_UTIL_OUTCOME_H

#include <jansson.h>
#include <stdbool.h>

/* From best to worst. */
enum outcome {
    OUTCOME_OK, /* of a command that plans nothing */
    OUTCOME_UNMANAGED,
    OUTCOME_PLANNED,
    OUTCOME_REFUSED, /* by the policy */
    OUTCOME_INVALID, /* sbatch would refuse the input, or wrong usage */
    OUTCOME_ERROR,   /* resplan could not work */
};

int outcome_exit_status(enum outcome outcome);

/* The value of "status" in JSON. */
const char *outcome_name(enum outcome outcome);

struct failure {
    enum outcome outcome;
    const char *code; /* for JSON: "bad_policy" */
    char message[2048];
};

/* Fills *failure and returns false. The message is made safe to print, so arguments may be raw. */
bool fail(struct failure *failure, enum outcome outcome, const char *code, const char *format, ...)
    __attribute__((format(printf, 4, 5)));

/* An object with every fixed key: null `cluster`, `request` and `plan`, and the failure as a note.
 */
json_t *failure_to_json(const struct failure *failure);

/* Prints that object, or else the message on standard error. Returns the exit status. */
int failure_report(const struct failure *failure, bool json);

#endif
