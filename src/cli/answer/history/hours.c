/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "cli/answer/history/hours.h"

#include "cli/util/memory.h"
#include "core/text.h"

#include <stdlib.h>

#define HOUR INT64_C(3600)

json_t *cpu_hours_json(int64_t cpu_seconds)
{
    return allocated(json_real((double)cpu_seconds / HOUR));
}

static struct phrase signed_phrase(int64_t cpu_seconds, const char *plus)
{
    int64_t size = llabs(cpu_seconds);
    int decimals = size % HOUR == 0 || size >= 100 * HOUR ? 0 : size >= 10 * HOUR ? 1 : 2;
    struct phrase phrase;
    struct text text = text_on(phrase.text, sizeof(phrase.text));
    text_printf(&text, "%s%.*f", cpu_seconds > 0 ? plus : "", decimals, (double)cpu_seconds / HOUR);
    return phrase;
}

struct phrase cpu_hours_phrase(int64_t cpu_seconds)
{
    return signed_phrase(cpu_seconds, "");
}

struct phrase change_phrase(int64_t cpu_seconds)
{
    return signed_phrase(cpu_seconds, "+");
}
