/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "cli/sbatch/array.h"

#include "cli/util/memory.h"

#include <limits.h>
#include <string.h>

#define INDEX_MAX 4000000 /* the most that MaxArraySize allows */
#define REPEATS_MAX 4     /* bounds the work on a list that names indices over and over */

struct range {
    int64_t first;
    int64_t last;
    int64_t step;
};

static int64_t take_index(const char **text)
{
    int64_t index = take_number(text);
    take_prefix(text, "]");
    return index;
}

/* "7", "1-10" or "1-10:2", maybe with a limit such as "%4" on how many run at once. */
static bool take_range(const char **text, struct range *range)
{
    take_prefix(text, "[");
    range->first = range->last = take_index(text);
    range->step = 1;
    if (take_prefix(text, "-")) {
        range->last = take_index(text);
        if (take_prefix(text, ":"))
            range->step = take_index(text);
    }
    if (**text == '%')
        *text = strchrnul(*text, ',');
    return (!**text || **text == ',') && range->first >= 0 && range->last >= range->first &&
           range->last <= INDEX_MAX && range->step > 0 && range->step <= INDEX_MAX;
}

static int64_t count_indices(const char *text)
{
    unsigned char *seen = allocate(INDEX_MAX / CHAR_BIT + 1, 1);
    int64_t count = 0;
    int64_t work = 0;
    while (*(text += strspn(text, ","))) {
        struct range range;
        if (!take_range(&text, &range) || work > (int64_t)REPEATS_MAX * INDEX_MAX)
            return UNSET;
        for (int64_t index = range.first; index <= range.last; index += range.step, work++) {
            unsigned bit = 1U << (index % CHAR_BIT);
            count += !(seen[index / CHAR_BIT] & bit);
            seen[index / CHAR_BIT] |= bit;
        }
    }
    return count > 0 ? count : UNSET;
}

int64_t array_size(struct reading *reading, const struct setting *array)
{
    if (!array || !*array->text)
        return UNSET;
    int64_t size = count_indices(array->text);
    if (!is_set(size))
        report(reading, array->span, LEVEL_WARNING, "bad_array", NULL,
               "Slurm's controller will refuse this job: --array takes indices from 0 to %d, such "
               "as 1-10, 1,4,9 or 0-99:2%%5, not " QUOTED ".",
               INDEX_MAX, array->text);
    return size;
}
