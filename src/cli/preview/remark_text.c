/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "cli/memory.h"
#include "cli/output.h"
#include "cli/preview/answer_text.h"
#include "cli/preview/options.h"

#include <stdlib.h>
#include <string.h>

static const struct {
    const char *label;
    enum style style;
} levels[] = {
    [LEVEL_CHANGE] = {"Why:", STYLE_BOLD},
    [LEVEL_WARNING] = {"Warning:", STYLE_WARNING},
    [LEVEL_ADVICE] = {"Advice:", STYLE_NOTICE},
    [LEVEL_ERROR] = {"Error:", STYLE_BAD},
};

/* Never wrapped: it is there to be copied. */
static void print_line_to_type(FILE *stream, const char *line)
{
    fputs("    ", stream);
    print_styled(stream, STYLE_GOOD, line);
    fputc('\n', stream);
}

static void print_changes(FILE *stream, const struct request *asked, const struct request *better)
{
    struct option_list before = options_of(asked);
    struct option_list after = options_of(better);
    char buffer[NOTE_TEXT_MAX];
    struct text dropped = text_on(buffer, sizeof(buffer));
    for (size_t i = 0; i < before.count; i++) {
        if (!option_list_has(&after, before.words[i])) {
            text_add(&dropped, " ");
            text_add_safe(&dropped, before.words[i], strlen(before.words[i]));
        }
    }
    size_t added = 0;
    for (size_t i = 0; i < after.count; i++) {
        if (option_list_has(&before, after.words[i]))
            continue;
        if (added++ == 0)
            print_paragraph(stream, STYLE_PLAIN, "  %s%s:", dropped.length ? "In place of" : "Add",
                            buffer);
        char *line = directive_of(after.words[i]);
        print_line_to_type(stream, line);
        free(line);
    }
    if (added == 0)
        print_paragraph(stream, STYLE_PLAIN, "  Leave out%s.", buffer);
    option_list_clear(&after);
    option_list_clear(&before);
}

static char *placed_text(const struct remark *remark)
{
    if (remark->line)
        return string_printf("%s:%d: %s", remark->source, remark->line, remark->text);
    if (remark->source)
        return string_printf("%s: %s", remark->source, remark->text);
    return string_printf("%s", remark->text);
}

void remarks_print(FILE *stream, const struct remarks *remarks, enum note_level level,
                   const struct request *asked)
{
    for (size_t i = 0; i < remarks->count; i++) {
        const struct remark *remark = &remarks->items[i];
        if (remark->level != level)
            continue;
        char *text = placed_text(remark);
        print_labelled(stream, levels[level].style, levels[level].label, text);
        free(text);
        if (remark->fix)
            print_line_to_type(stream, remark->fix);
        else if (remark->suggestion && asked)
            print_changes(stream, asked, &remark->suggestion->request);
    }
}
