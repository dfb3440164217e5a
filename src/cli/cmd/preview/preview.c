/* SPDX-License-Identifier: GPL-2.0-or-later */
/* resplan [sbatch options] [script]: what will this job get? */
#include "cli/cmd/command.h"
#include "cli/cmd/preview/output.h"
#include "cli/preview/answer_json.h"
#include "cli/preview/answer_text.h"
#include "cli/preview/live.h"
#include "cli/slurm/question.h"
#include "cli/util/json.h"
#include "cli/util/memory.h"

/* Slurm sends a job to any of the listed clusters that takes it, so the first that does speaks for
 * them all. */
static const struct answer *leading_answer(struct answer *const *answers, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        if (answers[i]->outcome != OUTCOME_REFUSED)
            return answers[i];
    }
    return answers[0];
}

static void print_as_json(const struct site *site, struct answer *const *answers, size_t count)
{
    json_t *object = answer_to_json(leading_answer(answers, count));
    if (count > 1) {
        json_t *clusters = json_array();
        for (size_t i = 0; i < count; i++)
            append(clusters, answer_to_json(answers[i]));
        put(object, "clusters", clusters);
    }
    site_add_to_json(site, object);
    print_json(object);
}

static void print_as_text(const struct site *site, struct answer *const *answers, size_t count)
{
    if (answers[0]->submission->own.directives)
        answer_print_directives(answers[0]);
    else if (count > 1)
        answers_print_comparison(answers, count);
    else
        answer_print(answers[0]);
    site_print_fallback(site);
}

/* --strict judges the script, and not the queue. It cannot pass one by a policy that is not the
 * controller's. Among several clusters, one whose policy refuses the job is simply not chosen. */
static enum outcome strict_outcome(const struct site *site, struct answer *const *answers,
                                   size_t count)
{
    bool taken = false;
    for (size_t i = 0; i < count; i++) {
        if (answer_has_fault(answers[i]))
            return OUTCOME_REFUSED;
        taken |= answers[i]->enforced != OUTCOME_REFUSED;
    }
    return taken && !site->unanswered ? OUTCOME_OK : OUTCOME_REFUSED;
}

static bool check_usage(const struct own_options *own, size_t cluster_count,
                        struct failure *failure)
{
    if (own->live && own->offline)
        return fail(failure, OUTCOME_INVALID, "usage",
                    "--live and --offline are opposites; give one.");
    return !own->directives || (cluster_count == 1 && !own->json) ||
           fail(failure, OUTCOME_INVALID, "usage", "%s",
                own->json ? "--directives and --json are two forms of output; give one."
                          : "--directives writes lines for one cluster; name one with -M.");
}

/* What programs read keeps its speed and its answers, unless they ask. */
static bool asks_cluster(const struct own_options *own, size_t cluster_count)
{
    bool for_people = !own->json && !own->directives && cluster_count == 1;
    return own->live || (for_people && !own->offline && slurm_is_configured());
}

static bool preview(struct call *call, const struct submission *submission)
{
    if (submission->invalid)
        return call_answer_unplanned(call, submission, NULL);
    struct failure failure;
    struct site site;
    struct cluster_list list;
    if (!site_open_for(&site, submission->own.policy, submission->components, &failure) ||
        !site_clusters(&site, submission->clusters, &list, &failure) ||
        !check_usage(&submission->own, list.count, &failure))
        return call_answer_unplanned(call, submission, &failure);

    struct answer **answers = allocate(list.count, sizeof(struct answer *));
    for (size_t i = 0; i < list.count; i++) {
        answers[i] = answer_create(submission, &site, list.clusters[i]);
        if (asks_cluster(&submission->own, list.count))
            live_check(answers[i], &site, submission->clusters != NULL);
    }
    if (submission->own.json)
        print_as_json(&site, answers, list.count);
    else
        print_as_text(&site, answers, list.count);
    call->outcome = submission->own.strict ? strict_outcome(&site, answers, list.count)
                                           : leading_answer(answers, list.count)->outcome;
    return true;
}

static void print_help(const struct command *const *commands)
{
    fputs("Usage: resplan [sbatch options] [script [arguments]]\n"
          "       resplan COMMAND [options]\n"
          "\n"
          "Put resplan where you would type sbatch. It shows the CPUs and memory that the\n"
          "job will get, and why. It submits nothing.\n"
          "\n"
          "Examples:\n"
          "  resplan -c 8                 I need 8 CPUs: how much memory do I get?\n"
          "  resplan --mem=50G            I need 50G: how many CPUs is that?\n"
          "  resplan job.sh               what will this script get, and what will it cost?\n"
          "  resplan -M all --mem=200G    how do the clusters compare?\n"
          "\n"
          "Options, beside all of sbatch's:\n"
          "  -M NAME[,NAME]   the cluster; a list or 'all' compares several\n"
          "  --policy FILE    the policy; else $RESPLAN_POLICY, else resplan.yaml beside\n"
          "                   slurm.conf, else the controller's, else the built-in one\n"
          "  --json           print one JSON object\n"
          "  --directives     print only the #SBATCH lines that ask for what is granted\n"
          "  --offline        do not ask the cluster for its limits\n"
          "  --live           ask it even with --json, --directives or several clusters\n"
          "  --strict         exit 1 for a warning too, but not for a full queue\n"
          "  --help, --version\n"
          "\n"
          "Commands, each with its own --help:\n",
          stdout);
    for (const struct command *const *command = commands; *command; command++)
        printf("  %-8s %s\n", (*command)->name, (*command)->summary);
    fputs("\n"
          "Exit status: 0 planned; 1 refused, or it would never start; 2 sbatch would\n"
          "refuse the input, or wrong usage; 3 resplan could not work.\n",
          stdout);
}

static bool run(struct call *call)
{
    struct submission *submission = submission_read(call->operand_count, call->operands);
    if (submission->own.help)
        print_help(call->commands);
    else if (submission->own.version)
        puts("resplan " RESPLAN_VERSION);
    else if (call->operand_count == 0 && submission->empty)
        return fail(
            &call->failure, OUTCOME_INVALID, "usage",
            "Give a job script or sbatch's options, as in: resplan --mem=50G. For more, see: "
            "resplan --help");
    else
        return preview(call, submission);
    return true;
}

const struct command preview_command = {.reads_as_sbatch = true, .run = run};
