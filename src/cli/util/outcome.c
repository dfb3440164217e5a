/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "cli/util/outcome.h"

#include "cli/util/json.h"
#include "cli/util/memory.h"
#include "cli/util/output.h"

#include <stdlib.h>
#include <string.h>

static const struct {
    const char *name;
    int exit_status;
} outcomes[] = {
    [OUTCOME_OK] = {"ok", 0},           [OUTCOME_UNMANAGED] = {"unmanaged", 0},
    [OUTCOME_PLANNED] = {"planned", 0}, [OUTCOME_REFUSED] = {"refused", 1},
    [OUTCOME_INVALID] = {"invalid", 2}, [OUTCOME_ERROR] = {"error", 3},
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
    char *message = string_vprintf(format, arguments);
    va_end(arguments);

    failure->outcome = outcome;
    failure->code = code;
    struct text text = text_on(failure->message, sizeof(failure->message));
    text_add_safe(&text, message, strlen(message));
    free(message);
    return false;
}

json_t *failure_to_json(const struct failure *failure)
{
    return allocated(json_pack("{s:s, s:n, s:n, s:n, s:[o]}", "status",
                               outcome_name(failure->outcome), "cluster", "request", "plan",
                               "notes", note_json(LEVEL_ERROR, failure->code, failure->message)));
}

int failure_report(const struct failure *failure, bool json)
{
    if (json)
        print_json(failure_to_json(failure));
    else
        print_labelled(stderr, STYLE_BAD, "resplan:", failure->message);
    return outcome_exit_status(failure->outcome);
}
