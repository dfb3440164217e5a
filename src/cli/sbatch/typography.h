/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The characters that word processors and web pages put in the place of plain ones. */
#ifndef RESPLAN_CLI_SBATCH_TYPOGRAPHY_H
#define RESPLAN_CLI_SBATCH_TYPOGRAPHY_H

/* Names the first such character in the string, as "an en dash". NULL if there is none. */
const char *typography_find(const char *string);

/* A copy with plain characters in their place, and spaces for tabs. */
char *typography_plain(const char *string);

#endif
