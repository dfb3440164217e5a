/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "cli/slurm/roster.h"

#include "core/text.h"

#include <inttypes.h>

void roster_add(struct roster *roster, const char *name)
{
    if (roster->count < ROSTER_NAMES_MAX)
        roster->names[roster->count] = name;
    roster->count++;
}

struct roster_phrase roster_phrase(const struct roster *roster, const char *noun)
{
    struct roster_phrase phrase;
    struct text text = text_on(phrase.text, sizeof(phrase.text));
    text_printf(&text, "%s%s", noun, roster->count == 1 ? "" : "s");
    for (int64_t i = 0; i < roster->count && i < ROSTER_NAMES_MAX; i++) {
        const char *joint = i == roster->count - 1 ? " and " : ", ";
        text_printf(&text, "%s%.64s", i == 0 ? " " : joint, roster->names[i]);
    }
    if (roster->count > ROSTER_NAMES_MAX)
        text_printf(&text, " and %" PRId64 " more", roster->count - ROSTER_NAMES_MAX);
    return phrase;
}
