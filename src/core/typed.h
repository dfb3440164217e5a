/* SPDX-License-Identifier: GPL-2.0-or-later */
/* A request as words, for the plugin's record in AdminComment: " typed ntasks=1 mem=20480 end".
 * An option that was not given has no word. The words are a stored format, so none may change its
 * meaning; a reader passes over those that it does not know. job_submit_resplan(8) lists them. */
#ifndef RESPLAN_CORE_TYPED_H
#define RESPLAN_CORE_TYPED_H

#include "core/request.h"
#include "core/text.h"

#define TYPED_START " typed"
#define TYPED_END " end"

struct typed_field {
    const char *word;
    enum {
        TYPED_COUNT,
        TYPED_FLAG,   /* 1 where it is set */
        TYPED_CHOICE, /* an enum's number, unless that is 0 */
        TYPED_TEXT,   /* with %XX for each byte that JSON or sacct --parsable might trip on */
    } kind;
    size_t offset; /* in struct request */
};

/* The last has no word. */
extern const struct typed_field typed_fields[];

/* Adds all of the words, or none if they do not fit. */
void typed_write(const struct request *request, struct text *text);

#endif
