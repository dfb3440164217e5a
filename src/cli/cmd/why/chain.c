/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Slurm marks only the first link after a job that ended the wrong way. The jobs behind that link
 * show a plain Dependency, though they will never start either. */
#include "cli/cmd/why/job.h"
#include "cli/util/memory.h"

#include <string.h>

/* "7" is itself, and "7_*" is each part of that array. */
static bool names(const char *target, const char *id)
{
    size_t length = strcspn(target, "*");
    return target[length] ? strncmp(target, id, length) == 0 : strcmp(target, id) == 0;
}

/* A term is "afterok:3(failed)", "after:7_*+10(unfulfilled)" or "singleton(unfulfilled)". */
static const char *break_in_term(char *term, const struct pending_jobs *jobs, const char **breaks)
{
    const char *kind = strsep(&term, ":");
    if (!term)
        return NULL;
    bool failed = strstr(term, "(failed)");
    const char *target = strsep(&term, "+(");
    if (failed)
        return string_copy(target, strcspn(target, strchr(target, '*') ? "_" : ""));
    /* With aftercorr, each job of an array depends on only one of the other's. */
    for (size_t i = 0; strcmp(kind, "aftercorr") != 0 && i < jobs->count; i++) {
        if (breaks[i] && names(target, jobs->items[i].id))
            return breaks[i];
    }
    return NULL;
}

/* All terms must be met, or with question marks between them any one. */
static const char *break_in(const char *dependency, const struct pending_jobs *jobs,
                            const char **breaks)
{
    bool any_will_do = strchr(dependency, '?');
    const char *found = NULL;
    char *rest = string_printf("%s", dependency);
    for (char *term; (term = strsep(&rest, ",?"));) {
        const char *broken_at = break_in_term(term, jobs, breaks);
        if (!broken_at && any_will_do)
            return NULL;
        found = found ? found : broken_at;
    }
    return found;
}

const char **chains_find_breaks(const struct pending_jobs *jobs)
{
    const char **breaks = allocate(jobs->count, sizeof(*breaks));
    for (bool found_more = true; found_more;) {
        found_more = false;
        for (size_t i = 0; i < jobs->count; i++) {
            if (breaks[i] || !jobs->items[i].dependency)
                continue;
            breaks[i] = break_in(jobs->items[i].dependency, jobs, breaks);
            found_more |= breaks[i] != NULL;
        }
    }
    return breaks;
}
