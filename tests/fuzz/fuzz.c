/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "fuzz.h"

#include "../unit/plan_rules.h"

#include <locale.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <wchar.h>
#include <wctype.h>

#define NOTICE_PREFIX "resplan: "

void fuzz_fail(const char *file, int line, const char *condition)
{
    fprintf(stderr, "%s:%d: not true: %s\n", file, line, condition);
    abort();
}

bool is_safe_line(const char *string)
{
    static locale_t utf8;
    if (!utf8)
        utf8 = newlocale(LC_CTYPE_MASK, "C.UTF-8", NULL);
    HOLDS(utf8);
    locale_t usual = uselocale(utf8);
    mbstate_t state = {0};
    bool safe = true;
    for (size_t left = string ? strlen(string) : 0; safe && left > 0;) {
        wchar_t character;
        size_t length = mbrtowc(&character, string, left, &state);
        safe = length <= left && !iswcntrl((wint_t)character);
        if (safe) {
            string += length;
            left -= length;
        }
    }
    uselocale(usual);
    return safe;
}

static void check_words(const struct plan *plan)
{
    for (size_t i = 0; i < plan->notes.count; i++) {
        char buffer[NOTE_TEXT_MAX];
        struct text note = text_on(buffer, sizeof(buffer));
        note_describe(&plan->notes.items[i], &note);
        HOLDS(is_safe_line(buffer));
    }

    char buffer[NOTES_MAX * NOTE_TEXT_MAX + PLAN_STRING_MAX];
    struct text notice = text_on(buffer, sizeof(buffer));
    plan_describe_notice(plan, NOTICES_ALL, NOTICE_PREFIX, &notice);
    HOLDS(plan->status != PLAN_REFUSED || notice.length > 0);
    for (char *rest = notice.length > 0 ? buffer : NULL; rest;) {
        const char *line = strsep(&rest, "\n");
        HOLDS(strncmp(line, NOTICE_PREFIX, strlen(NOTICE_PREFIX)) == 0 && is_safe_line(line));
    }
}

void check_planning(const struct cluster *cluster, const struct request *request)
{
    struct plan plan;
    plan_request(cluster, request, &plan);
    const char *broken = broken_rule(cluster, request, &plan);
    if (broken)
        fuzz_fail(__FILE__, __LINE__, broken);
    check_words(&plan);
}
