/* SPDX-License-Identifier: GPL-2.0-or-later */
/* "Did you mean": the known name that a mistyped word most likely stands for. */
#ifndef RESPLAN_CORE_SPELLING_H
#define RESPLAN_CORE_SPELLING_H

#include <stddef.h>

/* The name that is the fewest edits from word (the first of equals), or NULL if none is within
 * one edit for every three letters, and at most three. Swapping two neighbours is one edit. Case
 * and the difference between '_', '-' and ' ' cost nothing. word need not end in NUL. Words and
 * names of more than 64 bytes match nothing. */
const char *spelling_nearest(const char *word, size_t length, const char *const *names,
                             size_t count);

#endif
