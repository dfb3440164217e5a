/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "cli/util/outcome.h"

#include "cli/util/memory.h"

static const struct {
    const char *name;
    int exit_status;
} outcomes[] = {
    [OUTCOME_OK] = {"ok", 0},           [OUTCOME_UNMANAGED] = {"unmanaged", 0},
    [OUTCOME_PLANNED] = {"planned", 0}, [OUTCOME_REFUSED] = {"refused", 1},
    [OUTCOME_INVALID] = {"invalid", 2}, [OUTCOME_ERROR] = {"error", EXIT_CANNOT_WORK},
};

int outcome_exit_status(enum outcome outcome)
{
    return outcomes[outcome].exit_status;
}

const char *outcome_name(enum outcome outcome)
{
    return outcomes[outcome].name;
}

bool fail(struct failure *failure, enum outcome outcome, const char *code, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    const char *text = string_safe(string_vprintf(format, arguments));
    va_end(arguments);

    *failure = (struct failure){outcome, {.level = LEVEL_ERROR, .code = code, .text = text}};
    return false;
}

json_t *outcome_json(enum outcome outcome)
{
    return json_pack("{s:s}", "status", outcome_name(outcome));
}
