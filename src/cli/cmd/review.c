/* SPDX-License-Identifier: GPL-2.0-or-later */
/* resplan review: what past jobs used, and what to ask for next time. */
#include "cli/cmd/command.h"
#include "cli/review/jobs.h"
#include "cli/review/report.h"
#include "cli/util/json.h"
#include "cli/util/memory.h"

#include <limits.h>
#include <string.h>

/* Ids come as words or in comma lists. Changes the operands. */
static bool take_ids(struct reviews *reviews, struct call *call)
{
    for (int i = 0; i < call->operand_count; i++) {
        for (char *rest = call->operands[i], *id; (id = strsep(&rest, ","));) {
            if (!reviews_add_id(reviews, id, &call->failure))
                return false;
        }
    }
    return true;
}

static bool take_choice(struct reviews *reviews, struct call *call)
{
    reviews->users = call_option(call, "user");
    reviews->accounts = call_option(call, "account");
    reviews->since = call_option(call, "since");
    bool saved = reviews->history.source.from;
    bool chosen = reviews->users || reviews->accounts;
    reviews->lists = reviews->ids.count == 0 && (chosen || !saved);
    if (reviews->ids.count > 0 && (chosen || reviews->since))
        return call_misused(call, "Name jobs, or list them with --user, --account or --since, "
                                  "but not both.");
    if ((reviews->users && !*reviews->users) || (reviews->accounts && !*reviews->accounts))
        return call_misused(call, "--user and --account need a name.");
    return !saved || !reviews->since ||
           call_misused(call, "--from reads the whole file. Give the period to sacct when you "
                              "save it, in place of --since.");
}

static enum outcome print_answer(struct reviews *reviews, bool json)
{
    enum outcome outcome =
        remarks_count(&reviews->history.remarks, LEVEL_ERROR) ? OUTCOME_ERROR : OUTCOME_OK;
    struct job_list list = {.count = reviews->usage.job_count};
    if (reviews->lists)
        list =
            job_list_make(&reviews->usage, &reviews->settings, reviews->users || reviews->accounts);
    if (reviews->lists && !json && outcome == OUTCOME_OK)
        job_list_print(&list, reviews->accounts || (reviews->users && strchr(reviews->users, ',')));
    json_t *jobs = json_array();
    for (size_t i = 0; i < list.count && (json || !reviews->lists); i++) {
        size_t mark = memory_mark(); /* a saved file may hold any number of jobs */
        struct review review;
        review_make(&review, reviews->lists ? list.items[i].job : &reviews->usage.jobs[i],
                    &reviews->settings);
        review_add_caveats(&review, reviews->settings.sampling.interval_seconds);
        if (json) {
            append(jobs, review_json(&review));
        } else {
            fputs(i > 0 ? "\n" : "", stdout);
            review_print(&review);
        }
        memory_release(mark);
    }
    if (json) {
        json_t *object = history_json(&reviews->history, outcome);
        put(object, "headroom_percent", count_json(reviews->settings.headroom_percent));
        put(object, "jobs", json_incref(jobs));
        print_json(object);
    } else {
        history_print_remarks(&reviews->history);
    }
    json_decref(jobs);
    return outcome;
}

static bool run(struct call *call)
{
    struct reviews reviews = {.history.source.from = call_option(call, "from")};
    if (!take_ids(&reviews, call) || !take_choice(&reviews, call) ||
        !reviews_take_settings(&reviews, call_option(call, "headroom"),
                               call_option(call, "interval"), &call->failure) ||
        !reviews_read(&reviews, call->policy, call->clusters, &call->failure))
        return false;
    call->outcome = print_answer(&reviews, call->json);
    return true;
}

const struct command review_command = {
    .name = "review",
    .summary = "show what past jobs used, and what to ask for next time",
    .help = "Usage: resplan review JOBID... [options]\n"
            "       resplan review [-u NAMES] [-A NAMES] [--since TIME] [options]\n"
            "\n"
            "Shows the memory, CPUs, time and GPUs that jobs used, and the #SBATCH lines for\n"
            "next time. An array is sized for its largest job. Without a JOBID, lists your\n"
            "recent jobs, a line each. resplan fix --job JOBID SCRIPT applies the advice.\n"
            "\n"
            "  -u, --user NAMES    list the jobs of these users, the most wasteful first\n"
            "  -A, --account NAMES the same for these accounts\n"
            "  --since TIME        as sacct takes it: 2026-11-01; else " DEFAULT_SINCE "\n"
            "  --headroom PERCENT  added to what was used; else 20\n"
            "  --interval SECONDS  between Slurm's samples of memory; else as in slurm.conf,\n"
            "                      else 30. A shorter job gets no advice, unless Slurm\n"
            "                      records the cgroup's own peak\n"
            "  --from FILE         read sacct's saved output; - is standard input. Without a\n"
            "                      JOBID, reviews every job in it\n"
            "  -M NAME, --policy FILE, --json\n"
            "\n"
            "To save a job for --from:\n"
            "  sacct -P -D -j JOBID -o \\\n" COLUMNS_START "\\\n" COLUMNS_MIDDLE
            "\\\n" SACCT_LAST_COLUMNS "\n",
    .operands_max = INT_MAX,
    .options = {"user=", "account=", "since=", "from=", "headroom=", "interval="},
    .letters = "u:A:",
    .run = run,
};
