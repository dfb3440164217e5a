/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "cli/cmd/check/findings.h"

#include "cli/util/memory.h"
#include "cli/util/phrase.h"

#include <string.h>

struct likes {
    const char *format;
    const char *noun;
    const char *last_name;
    struct short_list others;
};

void findings_turn_to(struct findings *findings, const char *noun, const char *name)
{
    findings->noun = noun;
    findings->name = name;
}

static struct likes *find_likes(const struct findings *findings, enum note_level level,
                                const char *code, const char *format)
{
    for (size_t i = 0; i < findings->remarks.count; i++) {
        const struct remark *remark = &findings->remarks.items[i];
        struct likes *likes = &findings->likes[i];
        if (remark->level == level && strcmp(remark->code, code) == 0 &&
            strcmp(likes->format, format) == 0 && strcmp(likes->noun, findings->noun) == 0)
            return likes;
    }
    return NULL;
}

void findings_add(struct findings *findings, enum note_level level, const char *code,
                  const char *format, ...)
{
    struct likes *likes = find_likes(findings, level, code, format);
    findings->awaits_fix = !likes;
    if (likes) {
        if (strcmp(likes->last_name, findings->name) != 0)
            short_list_add(&likes->others, findings->name);
        likes->last_name = findings->name;
        return;
    }
    size_t count = findings->remarks.count;
    findings->likes = array_grow(findings->likes, count, sizeof(*likes));
    findings->likes[count] = (struct likes){format, findings->noun, findings->name, {0}};
    va_list arguments;
    va_start(arguments, format);
    remarks_add(&findings->remarks, level, code, "%s", string_vprintf(format, arguments));
    va_end(arguments);
}

void findings_fix(struct findings *findings, const char *format, ...)
{
    if (!findings->awaits_fix)
        return;
    va_list arguments;
    va_start(arguments, format);
    remarks_remedy(&findings->remarks, "%s", string_vprintf(format, arguments));
    va_end(arguments);
}

const struct remarks *findings_end(struct findings *findings)
{
    for (size_t i = 0; i < findings->remarks.count; i++) {
        struct remark *remark = &findings->remarks.items[i];
        const struct likes *likes = &findings->likes[i];
        if (likes->others.count > 0)
            remark->text = string_printf("%s Likewise for %s.", remark->text,
                                         short_list_phrase(&likes->others, likes->noun));
    }
    return &findings->remarks;
}
