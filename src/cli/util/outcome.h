/* SPDX-License-Identifier: GPL-2.0-or-later */
/* How a command ends: its exit status, and why it failed. */
#ifndef RESPLAN_CLI_UTIL_OUTCOME_H
#define RESPLAN_CLI_UTIL_OUTCOME_H

#include "cli/util/format.h"
#include "cli/util/remark.h"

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

/* The start of every answer in JSON: an object with that "status". */
json_t *outcome_json(enum outcome outcome);

struct failure {
    enum outcome outcome;
    struct remark remark;
};

/* Fills *failure and returns false. The message is made safe to print, so arguments may be raw. */
bool fail(struct failure *failure, enum outcome outcome, const char *code, const char *format, ...)
    PRINTF_LIKE(4);

#endif
