/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Reviews in words and as JSON. Nothing here changes the advice. */
#ifndef RESPLAN_CLI_REVIEW_REPORT_H
#define RESPLAN_CLI_REVIEW_REPORT_H

#include "cli/history/history.h"
#include "cli/review/advice.h"

/* In caveats.c. Adds the review's remarks; call it before either of the next two. */
void review_add_caveats(struct review *review, int64_t interval_seconds);

/* One sentence: the advice and its cost, or why there is none. */
const char *review_conclusion(const struct review *review);

void review_print(const struct review *review);
json_t *review_json(const struct review *review);

/* In caveats.c. "37.4G": rounded, since a measurement is not exact. */
const char *measured_phrase(int64_t mib);

void job_list_print(const struct job_list *list, bool with_users);

#endif
