/* SPDX-License-Identifier: GPL-2.0-or-later */
/* resplan fix SCRIPT: the corrected header as a diff, or saved. */
#include "cli/cmd/command.h"
#include "cli/cmd/fix/diff.h"
#include "cli/print/remark_output.h"
#include "cli/sbatch/mend.h"
#include "cli/site/site.h"
#include "cli/util/json.h"
#include "cli/util/output.h"
#include "cli/util/phrase.h"
#include "cli/util/save.h"

#include <string.h>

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
