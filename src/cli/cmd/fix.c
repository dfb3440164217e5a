/* SPDX-License-Identifier: GPL-2.0-or-later */
/* resplan fix SCRIPT: the corrected header as a unified diff, or saved. sbatch/mend.c does the
 * mending. That changes lines in place and adds or removes them only at the top, so the diff can
 * simply pair the lines from the end. */
#include "cli/cmd/command.h"
#include "cli/print/remark_output.h"
#include "cli/sbatch/mend.h"
#include "cli/site/site.h"
#include "cli/util/json.h"
#include "cli/util/list.h"
#include "cli/util/memory.h"
#include "cli/util/output.h"
#include "cli/util/phrase.h"
#include "cli/util/save.h"

#include <stdio.h>
#include <string.h>
#include <unistd.h>

#define CONTEXT ((size_t)3)

/* The two texts lie in rows, with their last lines side by side. */
struct side {
    struct item *lines; /* each with its line end */
    size_t count;
    size_t first_row;
};

static struct side split(const char *text)
{
    struct side side = {0};
    while (*text) {
        size_t length = strcspn(text, "\n");
        length += text[length] == '\n';
        side.lines = array_grow(side.lines, side.count, sizeof(*side.lines));
        side.lines[side.count++] = (struct item){text, length};
        text += length;
    }
    return side;
}

static size_t lines_above(const struct side *side, size_t row)
{
    return row > side->first_row ? row - side->first_row : 0;
}

static bool differs(const struct side *old, const struct side *new, size_t row)
{
    if (row < old->first_row || row < new->first_row)
        return true;
    struct item a = old->lines[lines_above(old, row)];
    struct item b = new->lines[lines_above(new, row)];
    return a.length != b.length || memcmp(a.text, b.text, a.length) != 0;
}

static void add_rows(struct string *diff, char mark, const struct side *side, size_t from,
                     size_t to)
{
    for (size_t i = lines_above(side, from); i < lines_above(side, to); i++) {
        struct item line = side->lines[i];
        string_add(diff, "%c%.*s", mark, (int)line.length, line.text);
        if (line.text[line.length - 1] != '\n')
            string_add(diff, "\n\\ No newline at end of file\n");
    }
}

static void add_hunk(struct string *diff, const struct side *old, const struct side *new,
                     size_t from, size_t to)
{
    string_add(diff, "@@ -%zu,%zu +%zu,%zu @@\n", lines_above(old, from) + 1,
               lines_above(old, to) - lines_above(old, from), lines_above(new, from) + 1,
               lines_above(new, to) - lines_above(new, from));
    for (size_t end = from; from < to; from = end) {
        bool changed = differs(old, new, from);
        while (end < to && differs(old, new, end) == changed)
            end++;
        add_rows(diff, changed ? '-' : ' ', old, from, end);
        if (changed)
            add_rows(diff, '+', new, from, end);
    }
}

/* patch reads a name in quotes as a string of C. */
static const char *quoted(const char *path)
{
    if (!strpbrk(path, " \"\\") && strcmp(path, string_safe(path)) == 0)
        return path;
    struct string text = {0};
    for (const unsigned char *byte = (const unsigned char *)path; *byte; byte++) {
        if (*byte < ' ' || *byte > '~' || *byte == '"' || *byte == '\\')
            string_add(&text, "\\%03o", *byte);
        else
            string_add(&text, "%c", *byte);
    }
    return string_printf("\"%s\"", string_end(&text));
}

/* "" where they are the same. */
static const char *diff_of(const char *path, const char *before, const char *after)
{
    if (strcmp(before, after) == 0)
        return "";
    struct side old = split(before);
    struct side new = split(after);
    size_t rows = old.count > new.count ? old.count : new.count;
    old.first_row = rows - old.count;
    new.first_row = rows - new.count;

    struct string diff = {0};
    string_add(&diff, "--- %s\n+++ %s\n", quoted(path), quoted(path));
    for (size_t row = 0; row < rows; row++) {
        if (!differs(&old, &new, row))
            continue;
        size_t last = row;
        for (size_t next = row; next < rows && next <= last + 2 * CONTEXT + 1; next++)
            if (differs(&old, &new, next))
                last = next;
        add_hunk(&diff, &old, &new, row > CONTEXT ? row - CONTEXT : 0,
                 last + CONTEXT < rows ? last + CONTEXT + 1 : rows);
        row = last;
    }
    return string_end(&diff);
}

/* Byte for byte, as patch needs it; but on a terminal, in colour and safe to print. */
static void diff_print(const char *diff)
{
    if (!isatty(STDOUT_FILENO)) {
        fputs(diff, stdout);
        return;
    }
    struct side side = split(diff);
    for (size_t i = 0; i < side.count; i++) {
        char *line = string_copy(side.lines[i].text, side.lines[i].length - 1);
        enum style style = *line == '-' ? STYLE_BAD : *line == '+' ? STYLE_GOOD : STYLE_PLAIN;
        while (line) {
            print_styled(stdout, style, string_safe(strsep(&line, "\t")));
            putchar(line ? '\t' : '\n');
        }
    }
}

struct result {
    const char *path;
    struct mending mending;
    const char *diff;
    bool written;
};

static void print_as_json(const struct result *result, enum outcome outcome)
{
    json_t *object = outcome_json(outcome);
    json_t *mended = keep_json(json_object());
    remarks_add_to_json(&result->mending.mended, UNSET, mended);
    put(object, "script", string_json(result->path));
    put(object, "diff", string_json(result->diff));
    put(object, "written", json_boolean(result->written));
    put(object, "mended", json_incref(json_object_get(mended, "notes")));
    remarks_add_to_json(&result->mending.left, UNSET, object);
    print_json(object);
}

/* These faults do not show in a diff. */
static const char *unseen_faults(const struct remarks *mended)
{
    struct string text = {0};
    for (size_t i = 0; i < mended->count; i++) {
        if (strcmp(mended->items[i].code, "byte_order_mark") == 0)
            string_join(&text, " and ", "the byte order mark");
        else if (strstr(mended->items[i].code, "_line_ends"))
            string_join(&text, " and ", "the line ends of the whole file");
    }
    const char *faults = string_end(&text);
    return *faults ? string_printf(", including %s", faults) : "";
}

/* Standard output has only the diff, so that it can go to patch. */
static void print_as_text(const struct result *result)
{
    const struct mending *mending = &result->mending;
    const char *name = string_safe(result->path);
    const char *faults = count_phrase((int64_t)mending->mended.count, "fault");
    diff_print(result->diff);
    fflush(stdout);
    if (result->written)
        print_paragraph(stderr, STYLE_BOLD, "Mended %s in %s%s.", faults, name,
                        unseen_faults(&mending->mended));
    else if (*result->diff)
        print_paragraph(stderr, STYLE_BOLD, "This mends %s%s. To save it, add --write.", faults,
                        unseen_faults(&mending->mended));
    else if (mending->left.count == 0)
        print_paragraph(stderr, STYLE_BOLD, "%s has nothing to mend.", name);
    if (mending->after && mending->left.count > 0)
        print_paragraph(stderr, mending->invalid ? STYLE_BAD : STYLE_NOTICE,
                        "%sLeft, as there is no one right answer:",
                        mending->invalid ? "sbatch would still refuse it. " : "");
    remarks_print_all(stderr, &mending->left, NULL);
}

static bool run(struct call *call)
{
    if (call->operand_count == 0)
        return call_misused(call, "Name the job script.");
    struct site site;
    if (call->policy && !site_open(&site, call->policy, &call->failure))
        return false;
    /* With --json too it asks for the site's options, lest it take one for a slip. */
    bool offline = call_option(call, "offline") != NULL;
    struct own_options own = {.policy = call->policy, .offline = offline};
    struct result result = {.path = call->operands[0], .diff = ""};
    result.mending = mend_script(result.path, &own);
    if (result.mending.after)
        result.diff = diff_of(result.path, result.mending.before, result.mending.after);
    result.written = *result.diff && call_option(call, "write");
    const char *fault = result.written ? save_over(result.path, result.mending.after) : NULL;
    if (fault)
        return fail(&call->failure, OUTCOME_ERROR, "cannot_write",
                    "Cannot write %.500s: %s. It is unchanged; without --write, resplan shows what "
                    "to change.",
                    result.path, fault);
    call->outcome = result.mending.invalid ? OUTCOME_INVALID : OUTCOME_OK;
    if (call->json)
        print_as_json(&result, call->outcome);
    else
        print_as_text(&result);
    return true;
}

const struct command fix_command = {
    .name = "fix",
    .summary = "mend a script's #SBATCH lines",
    .help = "Usage: resplan fix SCRIPT [--write] [--offline] [--policy FILE] [--json]\n"
            "\n"
            "Shows the corrected header as a diff that patch takes. It mends only what has\n"
            "one right answer, and lists the rest on standard error.\n"
            "\n"
            "  --write     save it, keeping the file's mode, its comments and its commands\n"
            "  --offline   do not ask sbatch for the options that the site has added\n"
            "\n"
            "Exit status: 0 sbatch accepts the mended script; 2 it would still refuse it;\n"
            "3 the script could not be saved or the policy not read.\n",
    .options = {"write", "offline"},
    .operands_max = 1,
    .run = run,
};
