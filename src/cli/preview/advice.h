/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Puts what the searches find into words. */
#ifndef RESPLAN_CLI_PREVIEW_ADVICE_H
#define RESPLAN_CLI_PREVIEW_ADVICE_H

#include "cli/site/search.h"

/* Adds at most two remarks, each with its suggestion: one about the memory that was asked, and one
 * about staying on standard nodes. */
void advise(const struct subject *subject, struct remarks *remarks);

#endif
