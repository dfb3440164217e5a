/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "cli/limits/trial.h"

#include <ctype.h>
#include <inttypes.h>
#include <string.h>

#define OBJECTIONS_MAX 2
#define MINUTES_A_DAY 1440

void trial_object(struct trial *trial, enum verdict verdict, const char *code, const char *format,
                  ...)
{
    struct judgement *judgement = &trial->judgement;
    if (verdict == VERDICT_REFUSED && trial->job->queued)
        verdict = VERDICT_NEVER;
    if (verdict < judgement->verdict && judgement->verdict >= VERDICT_NEVER)
        return;
    if (verdict > judgement->verdict && verdict >= VERDICT_NEVER)
        judgement->remarks = (struct remarks){0};
    if (verdict <= judgement->verdict && judgement->remarks.count >= OBJECTIONS_MAX)
        return;
    if (verdict > judgement->verdict)
        judgement->verdict = verdict;
    va_list arguments;
    va_start(arguments, format);
    char *text = string_vprintf(format, arguments);
    va_end(arguments);
    *text = (char)toupper((unsigned char)*text);
    /* What is merely hidden must not fail --strict for every job of a site. */
    enum note_level level = verdict >= VERDICT_NEVER              ? LEVEL_ERROR
                            : strcmp(code, "limits_unknown") == 0 ? LEVEL_ADVICE
                                                                  : LEVEL_WARNING;
    remarks_add(&judgement->remarks, level, code, "%s", text);
}

const char *time_phrase(int64_t minutes)
{
    if (minutes == TIME_UNLIMITED)
        return "unlimited time";
    if (minutes < MINUTES_A_DAY)
        return string_printf("%d:%02d:00", (int)(minutes / 60), (int)(minutes % 60));
    return string_printf("%" PRId64 "-%02d:%02d:00", minutes / MINUTES_A_DAY,
                         (int)(minutes / 60 % 24), (int)(minutes % 60));
}
