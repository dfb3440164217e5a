/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "cli/answer/answer_text.h"
#include "cli/answer/options.h"
#include "cli/util/memory.h"
#include "cli/util/output.h"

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
    struct option_list dropped = options_not_in(asked, better);
    struct option_list added = options_not_in(better, asked);
    char buffer[NOTE_TEXT_MAX];
    struct text text = text_on(buffer, sizeof(buffer));
    for (size_t i = 0; i < dropped.count; i++) {
        text_add(&text, " ");
        text_add_safe(&text, dropped.words[i], strlen(dropped.words[i]));
    }
    if (added.count == 0)
        print_paragraph(stream, STYLE_PLAIN, "  Leave out%s.", buffer);
    else
        print_paragraph(stream, STYLE_PLAIN, "  In place of%s:", buffer);
    for (size_t i = 0; i < added.count; i++) {
        char *line = directive_of(added.words[i]);
        print_line_to_type(stream, line);
        free(line);
    }
    option_list_clear(&added);
    option_list_clear(&dropped);
}

static char *placed_text(const struct remark *remark)
{
    if (remark->line)
        return string_printf("%s:%d: %s", remark->source, remark->line, remark->text);
    if (remark->source)
        return string_printf("%s: %s", remark->source, remark->text);
    return string_printf("%s", remark->text);
}

/* One change leads to the next, so they read as one paragraph. */
static void print_reasons(FILE *stream, const struct remarks *remarks)
{
    char buffer[PLAN_NOTES_MAX * NOTE_TEXT_MAX];
    struct text text = text_on(buffer, sizeof(buffer));
    for (size_t i = 0; i < remarks->count; i++) {
        if (remarks->items[i].level == LEVEL_CHANGE)
            text_printf(&text, "%s%s", text.length ? " " : "", remarks->items[i].text);
    }
    if (text.length)
        print_labelled(stream, levels[LEVEL_CHANGE].style, levels[LEVEL_CHANGE].label, buffer);
}

void remarks_print(FILE *stream, const struct remarks *remarks, enum note_level level,
                   const struct request *asked)
{
    if (level == LEVEL_CHANGE) {
        print_reasons(stream, remarks);
        return;
    }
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
