/* SPDX-License-Identifier: GPL-2.0-or-later */
/* resplan fix SCRIPT: the corrected header as a unified diff, or saved. sbatch/mend.c does the
 * mending, or with --job, review/amend.c. Both change lines in place, and add or remove only a few,
 * so the diff need not search far for lines that match. */
#include "cli/cmd/command.h"
#include "cli/print/remark_output.h"
#include "cli/review/amend.h"
#include "cli/review/jobs.h"
#include "cli/review/report.h"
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
#define REACH 8 /* lines in a row that are seen as added or removed, and not as changed */

/* The two texts lie in rows, with lines that match side by side. */
struct side {
    struct item *lines; /* each with its line end */
    size_t count;
    size_t *above; /* how many lines are above each row, and above the end */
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

static bool match(const struct side *a, size_t i, const struct side *b, size_t j)
{
    return i < a->count && j < b->count && a->lines[i].length == b->lines[j].length &&
           memcmp(a->lines[i].text, b->lines[j].text, a->lines[i].length) == 0;
}

/* Whether line i of `a` comes a little after line j of `b`. Blank lines prove nothing. */
static bool comes_soon(const struct side *a, size_t i, const struct side *b, size_t j)
{
    for (size_t ahead = 1; ahead <= REACH && a->lines[i].length > 1; ahead++)
        if (match(a, i, b, j + ahead))
            return true;
    return false;
}

/* Returns the number of rows. */
static size_t align(struct side *old, struct side *new)
{
    old->above = allocate(old->count + new->count + 1, sizeof(size_t));
    new->above = allocate(old->count + new->count + 1, sizeof(size_t));
    size_t row = 0;
    for (size_t i = 0, j = 0; i < old->count || j < new->count; row++) {
        bool added = i == old->count;
        bool removed = j == new->count;
        if (!added && !removed && !match(old, i, new, j)) {
            added = comes_soon(old, i, new, j) ||
                    (new->count - j > old->count - i &&match(old, i, new, j + 1));
            removed = !added && (comes_soon(new, j, old, i) ||
                                 (old->count - i > new->count - j &&match(old, i + 1, new, j)));
        }
        old->above[row + 1] = i += !added;
        new->above[row + 1] = j += !removed;
    }
    return row;
}

static bool differs(const struct side *old, const struct side *new, size_t row)
{
    return old->above[row] == old->above[row + 1] || new->above[row] == new->above[row + 1] ||
           !match(old, old->above[row], new, new->above[row]);
}

static void add_rows(struct string *diff, char mark, const struct side *side, size_t from,
                     size_t to)
{
    for (size_t i = side->above[from]; i < side->above[to]; i++) {
        struct item line = side->lines[i];
        string_add(diff, "%c%.*s", mark, (int)line.length, line.text);
        if (line.text[line.length - 1] != '\n')
            string_add(diff, "\n\\ No newline at end of file\n");
    }
}

static void add_hunk(struct string *diff, const struct side *old, const struct side *new,
                     size_t from, size_t to)
{
    string_add(diff, "@@ -%zu,%zu +%zu,%zu @@\n", old->above[from] + 1,
               old->above[to] - old->above[from], new->above[from] + 1,
               new->above[to] - new->above[from]);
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
    size_t rows = align(&old, &new);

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
    struct review review; /* its job is NULL without --job */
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
    if (result->review.job)
        put(object, "review", review_json(&result->review));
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

static void print_advice_as_text(const struct result *result)
{
    const struct review *review = &result->review;
    const char *name = string_safe(result->path);
    bool has_advice = review->kind == REVIEW_ADVISED || review->kind == REVIEW_KEEP;
    diff_print(result->diff);
    fflush(stdout);
    if (review->kind != REVIEW_KEEP || !*result->diff)
        print_paragraph(stderr, STYLE_PLAIN, "%s", review_conclusion(review));
    if (result->written)
        print_paragraph(stderr, STYLE_BOLD, "Put the advice for job %s into %s.", review->job->id,
                        name);
    else if (*result->diff)
        print_paragraph(stderr, STYLE_BOLD,
                        "This is the advice for job %s. To save it, add --write.", review->job->id);
    else
        print_paragraph(stderr, STYLE_BOLD, "Nothing to change in %s%s.", name,
                        has_advice ? ": it already asks for that" : "");
    remarks_print_all(stderr, &review->remarks, NULL);
    remarks_print_all(stderr, &result->mending.left, NULL);
}

static bool follow_advice(struct result *result, struct call *call, const struct own_options *own)
{
    struct failure *failure = &call->failure;
    struct reviews *reviews = allocate(1, sizeof(*reviews));
    const char *id = call_option(call, "job");
    reviews->history.source.from = call_option(call, "from");
    if (!reviews_add_id(reviews, id, failure) ||
        !reviews_take_settings(reviews, call_option(call, "headroom"),
                               call_option(call, "interval"), failure))
        return false;
    const struct draft *script = draft_load(result->path, own);
    if (script->invalid)
        return fail(failure, OUTCOME_INVALID, "invalid_script",
                    "sbatch would refuse %.500s. To see why, run resplan fix without --job.",
                    result->path);
    if (!reviews_read(reviews, call->policy, call->clusters, failure))
        return false;
    const struct remarks *remarks = &reviews->history.remarks;
    if (reviews->usage.job_count == 0) {
        *failure = (struct failure){OUTCOME_ERROR, remarks->items[remarks->count - 1]};
        return false;
    }
    if (script->component_count > 1 || strchr(reviews->usage.jobs->id, '+'))
        return fail(failure, OUTCOME_INVALID, "heterogeneous",
                    "fix --job takes no heterogeneous job or script. For each component's lines: "
                    "resplan review %s",
                    id);
    const struct draft *amended =
        amend_script(script, reviews->usage.jobs, &reviews->settings, &result->review, failure);
    if (amended)
        result->mending =
            (struct mending){.before = script->text, .after = amended->text, .left = *remarks};
    return amended != NULL;
}

static bool run(struct call *call)
{
    if (call->operand_count == 0)
        return call_misused(call, "Name the job script.");
    if (call->operand_count > 1)
        return call_misused(
            call,
            sacct_is_id(call->operands[0])
                ? string_printf("A job's id goes after --job: resplan fix --job %.100s SCRIPT.",
                                call->operands[0])
                : string_printf("'%.200s' is one argument too many.", call->operands[1]));
    const char *job = call_option(call, "job");
    if (!job && (call_option(call, "from") || call_option(call, "headroom") ||
                 call_option(call, "interval")))
        return call_misused(call, "--from, --headroom and --interval need --job JOBID.");
    struct site site;
    if (call->policy && !site_open(&site, call->policy, &call->failure))
        return false;
    /* With --json too it asks for the site's options, lest it take one for a slip. */
    bool offline = call_option(call, "offline") != NULL;
    struct own_options own = {.policy = call->policy, .offline = offline};
    struct result result = {.path = call->operands[0], .diff = ""};
    if (!job)
        result.mending = mend_script(result.path, &own);
    else if (!follow_advice(&result, call, &own))
        return false;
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
    else if (job)
        print_advice_as_text(&result);
    else
        print_as_text(&result);
    return true;
}

const struct command fix_command = {
    .name = "fix",
    .summary = "mend a script's #SBATCH lines",
    .help = "Usage: resplan fix SCRIPT [--write] [--offline] [--policy FILE] [--json]\n"
            "       resplan fix --job JOBID SCRIPT [--write] [options]\n"
            "\n"
            "Shows the corrected header as a diff that patch takes. It mends only what has\n"
            "one right answer, and lists the rest on standard error.\n"
            "\n"
            "  --write     save it, keeping the file's mode, its comments and its commands\n"
            "  --offline   do not ask sbatch for the options that the site has added\n"
            "  --job JOBID instead of mending, put in what resplan review advises for that\n"
            "              job. It takes review's --from FILE, --headroom PERCENT,\n"
            "              --interval SECONDS and -M NAME\n"
            "\n"
            "Exit status: 0 sbatch accepts the mended script; 2 it would still refuse it,\n"
            "or it is not that job's; 3 the script could not be saved or take the advice, or\n"
            "the policy or the job could not be read.\n",
    .options = {"write", "offline", "job=", "from=", "headroom=", "interval="},
    .operands_max = 2, /* so that run() can tell a job's id without --job */
    .run = run,
};
