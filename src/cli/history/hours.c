/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "cli/history/hours.h"

#include "cli/util/format.h"

#include <stdlib.h>

#define HOUR INT64_C(3600)

json_t *cpu_hours_json(int64_t cpu_seconds)
{
    return json_real((double)cpu_seconds / HOUR);
}

static const char *signed_phrase(int64_t cpu_seconds, const char *plus)
{
    int64_t size = llabs(cpu_seconds);
    int decimals = size % HOUR == 0 || size >= 100 * HOUR ? 0 : size >= 10 * HOUR ? 1 : 2;
    return string_printf("%s%.*f", cpu_seconds > 0 ? plus : "", decimals,
                         (double)cpu_seconds / HOUR);
}

const char *cpu_hours_phrase(int64_t cpu_seconds)
{
    return signed_phrase(cpu_seconds, "");
}

const char *change_phrase(int64_t cpu_seconds)
{
    return signed_phrase(cpu_seconds, "+");
}
