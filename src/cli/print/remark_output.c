/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "cli/print/remark_output.h"

#include "cli/print/options.h"
#include "cli/print/plan_json.h"
#include "cli/util/json.h"
#include "cli/util/names.h"
#include "cli/util/output.h"

#include <string.h>

#define REMEDY_LABEL "  Fix: "

static const struct {
    const char *label;
    enum style style;
} levels[] = {
    [LEVEL_CHANGE] = {"Why:", STYLE_BOLD},
    [LEVEL_WARNING] = {"Warning:", STYLE_WARNING},
    [LEVEL_ADVICE] = {"Advice:", STYLE_NOTICE},
    [LEVEL_ERROR] = {"Error:", STYLE_BAD},
};

/* The line is there to be copied, so it is never wrapped. */
static void print_line_to_type(FILE *stream, const char *line)
{
    fputs("    ", stream);
    print_styled(stream, STYLE_GOOD, line);
    fputc('\n', stream);
}

void print_directives_to_type(FILE *stream, const struct string_list *options)
{
    for (size_t i = 0; i < options->count; i++)
        print_line_to_type(stream, directive_of(options->items[i]));
}

static const char *joined(const struct string_list *options)
{
    return string_safe(string_list_join(options, " "));
}

/* srun and salloc read no #SBATCH lines, so they get the options alone. */
static void print_changes(FILE *stream, const struct request *asked, const struct request *better)
{
    struct string_list dropped = options_not_in(asked, better);
    struct string_list added = options_not_in(better, asked);
    if (added.count == 0)
        print_paragraph(stream, STYLE_PLAIN, "  Leave out %s.", joined(&dropped));
    else if (dropped.count == 0)
        print_paragraph(stream, STYLE_PLAIN, "  Add:");
    else
        print_paragraph(stream, STYLE_PLAIN, "  In place of %s:", joined(&dropped));
    if (asked->origin != ORIGIN_INTERACTIVE)
        print_directives_to_type(stream, &added);
    else if (added.count > 0)
        print_line_to_type(stream, joined(&added));
}

static const char *placed_text(const struct remark *remark)
{
    if (remark->line)
        return string_printf("%s:%d: %s", remark->source, remark->line, remark->text);
    return remark->source ? string_printf("%s: %s", remark->source, remark->text) : remark->text;
}

/* Prints all the remarks of LEVEL_CHANGE as one paragraph, since one change leads to the next. */
static void print_reasons(FILE *stream, const struct remarks *remarks)
{
    struct string text = {0};
    for (size_t i = 0; i < remarks->count; i++) {
        if (remarks->items[i].level == LEVEL_CHANGE)
            string_join(&text, " ", "%s", remarks->items[i].text);
    }
    const char *reasons = string_end(&text);
    if (*reasons)
        print_labelled(stream, levels[LEVEL_CHANGE].style, levels[LEVEL_CHANGE].label, reasons);
}

static void print_remark(FILE *stream, const struct remark *remark, const struct request *asked)
{
    /* A remark with a remedy is a paragraph of its own. The remedy is then the advice, so the text
     * is labelled as a note. */
    if (remark->remedy)
        fputc('\n', stream);
    bool only_noted = remark->remedy && remark->level == LEVEL_ADVICE;
    print_labelled(stream, levels[remark->level].style,
                   only_noted ? "Note:" : levels[remark->level].label, placed_text(remark));
    if (remark->remedy) {
        fputs(REMEDY_LABEL, stream);
        print_wrapped(stream, STYLE_PLAIN, strlen(REMEDY_LABEL), strlen(REMEDY_LABEL),
                      remark->remedy);
    } else if (remark->fix) {
        print_line_to_type(stream, remark->fix);
    } else if (remark->suggestion && asked) {
        print_changes(stream, asked, &remark->suggestion->request);
    }
}

void remarks_print(FILE *stream, const struct remarks *remarks, enum note_level level,
                   const struct request *asked)
{
    if (level == LEVEL_CHANGE) {
        print_reasons(stream, remarks);
        return;
    }
    for (size_t i = 0; i < remarks->count; i++) {
        if (remarks->items[i].level == level)
            print_remark(stream, &remarks->items[i], asked);
    }
}

void remarks_print_all(FILE *stream, const struct remarks *remarks, const struct request *asked)
{
    static const enum note_level order[] = {LEVEL_ERROR, LEVEL_CHANGE, LEVEL_WARNING, LEVEL_ADVICE};
    for (size_t i = 0; i < ARRAY_LENGTH(order); i++)
        remarks_print(stream, remarks, order[i], asked);
}

static json_t *suggestion_json(const struct suggestion *suggestion)
{
    struct string_list options = options_of(&suggestion->request);
    json_t *object = json_object();
    put(object, "options", string_list_json(&options));
    put(object, "request", request_to_json(&suggestion->request));
    put(object, "plan", plan_to_json(&suggestion->plan));
    return object;
}

static json_t *remark_json(const struct remark *remark, int64_t component)
{
    json_t *note = json_pack("{s:s, s:s, s:o}", "level", note_level_name(remark->level), "code",
                             remark->code, "text", string_json(remark->text));
    if (is_set(component))
        put(note, "component", count_json(component));
    if (remark->source)
        put(note, "source", string_json(remark->source));
    if (remark->line)
        put(note, "line", count_json(remark->line));
    if (remark->fix || remark->remedy)
        put(note, "fix", string_json(remark->fix ? remark->fix : remark->remedy));
    if (remark->suggestion)
        put(note, "suggestion", suggestion_json(remark->suggestion));
    return note;
}

void remarks_add_to_json(const struct remarks *remarks, int64_t component, json_t *object)
{
    if (!json_object_get(object, "notes"))
        put(object, "notes", json_array());
    for (size_t i = 0; i < remarks->count; i++)
        append(json_object_get(object, "notes"), remark_json(&remarks->items[i], component));
}

json_t *failure_to_json(const struct failure *failure)
{
    return json_pack("{s:s, s:n, s:n, s:n, s:[o]}", "status", outcome_name(failure->outcome),
                     "cluster", "request", "plan", "notes", remark_json(&failure->remark, UNSET));
}

void failure_print(const struct failure *failure, bool json)
{
    if (json)
        print_json(failure_to_json(failure));
    else
        print_labelled(stderr, STYLE_BAD, "resplan:", failure->remark.text);
}
