/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "core/spelling.h"

#include "core/count.h"

#include <string.h>

#define WORD_MAX 64
#define EDITS_MAX 3

static int fold(char letter)
{
    if (letter >= 'A' && letter <= 'Z')
        return letter - 'A' + 'a';
    return letter == '_' || letter == ' ' ? '-' : letter;
}

/* The optimal string alignment distance, which needs the last three rows of its table. */
static int64_t count_edits(const char *a, size_t a_length, const char *b, size_t b_length)
{
    int64_t rows[3][WORD_MAX + 1] = {{0}};
    for (size_t j = 0; j <= b_length; j++)
        rows[0][j] = (int64_t)j;
    for (size_t i = 1; i <= a_length; i++) {
        int64_t *row = rows[i % 3];
        const int64_t *above = rows[(i + 2) % 3];
        const int64_t *two_above = rows[(i + 1) % 3];
        row[0] = (int64_t)i;
        for (size_t j = 1; j <= b_length; j++) {
            row[j] = count_min(count_min(row[j - 1], above[j]) + 1,
                               above[j - 1] + (fold(a[i - 1]) != fold(b[j - 1])));
            if (i > 1 && j > 1 && fold(a[i - 1]) == fold(b[j - 2]) &&
                fold(a[i - 2]) == fold(b[j - 1]))
                row[j] = count_min(row[j], two_above[j - 2] + 1);
        }
    }
    return rows[a_length % 3][b_length];
}

const char *spelling_nearest(const char *word, size_t length, const char *const *names,
                             size_t count)
{
    if (length == 0 || length > WORD_MAX)
        return NULL;
    const char *nearest = NULL;
    int64_t fewest = EDITS_MAX + 1;
    for (size_t i = 0; i < count; i++) {
        size_t name_length = strnlen(names[i], WORD_MAX + 1);
        if (name_length > WORD_MAX)
            continue;
        int64_t edits = count_edits(word, length, names[i], name_length);
        if (edits < fewest && edits <= count_max((int64_t)length, (int64_t)name_length) / 3) {
            fewest = edits;
            nearest = names[i];
        }
    }
    return nearest;
}
