/* SPDX-License-Identifier: GPL-2.0-or-later */
/* resplan [sbatch options] [script], and resplan sbatch, srun and salloc: what will this job
 * get? The line is read as that client reads it, and planned for each cluster that it names. The
 * answers are printed as text, as a comparison, as #SBATCH lines or as JSON. */
#include "cli/cmd/command.h"
#include "cli/preview/answer.h"
#include "cli/preview/live.h"
#include "cli/print/cost.h"
#include "cli/print/options.h"
#include "cli/print/remark_output.h"
#include "cli/slurm/question.h"
#include "cli/util/grid.h"
#include "cli/util/json.h"
#include "cli/util/memory.h"
#include "cli/util/phrase.h"

#include <inttypes.h>
#include <stdio.h>
#include <string.h>

/* "TITLE", or "TITLE+1" for a component, as Slurm numbers them. */
static char *row_name(const struct answer *answer, size_t index)
{
    if (answer->part_count > 1)
        return string_printf("%s+%zu", answer->cluster->title, index);
    return string_printf("%s", answer->cluster->title);
}

static void add_row(struct grid *grid, const struct answer *answer, size_t index)
{
    const struct plan *plan = &answer->parts[index].plan;
    grid_row(grid, STYLE_PLAIN);
    grid_cell(grid, "%s", row_name(answer, index));
    if (answer->only_warned && answer->outcome != OUTCOME_REFUSED) {
        grid_rest(grid, "as typed: the policy only warns");
        return;
    }
    if (answer->outcome == OUTCOME_REFUSED || plan->status != PLAN_PLANNED) {
        const char *alone = answer->parts[index].billed ? "left to Slurm" : "not governed";
        grid_rest(grid, answer->outcome == OUTCOME_REFUSED ? "refused" : alone);
        return;
    }
    const struct charge *charge = &answer->parts[index].charge;
    int64_t minutes = charge->partition ? charge->minutes : array_cpu_minutes(plan);
    grid_cell(grid, "%s", plan->type->name);
    grid_cell(grid, "%s", plan->partition->name);
    grid_cell(grid, "%" PRId64 "%s", plan->nodes, plan->nodes_fixed ? "" : "+");
    grid_cell(grid, "%" PRId64 "%s", plan->total.cpus, plan->exact ? "" : "+");
    grid_cell(grid, "%s", size_phrase(plan->total.memory_mib));
    if (charge->partition ? charge->units == 0 : plan->partition->free)
        grid_cell(grid, "free");
    else
        grid_cell(grid, "%s", is_set(minutes) ? hours_phrase(minutes) : "-");
}

/* Only what the table cannot show: why a cluster refuses, leaves alone or warns. */
static void print_troubles(const struct answer *answer, size_t index, size_t *printed)
{
    const struct part *part = &answer->parts[index];
    struct remarks troubles = {0};
    for (size_t i = 0; !answer->only_warned && i < part->remarks.count; i++) {
        if (part->plan.status != PLAN_PLANNED || part->remarks.items[i].level == LEVEL_WARNING)
            remarks_push(&troubles, part->remarks.items[i]);
    }
    if (!answer->only_warned && part->charge.partition && part->charge.units > 0)
        remarks_add(&troubles, LEVEL_ADVICE, "bill_mode",
                    "Slurm bills for memory here, so its hours are billing-hours%s.",
                    part->charge.assumed ? ", assuming the weights that match the ratio" : "");
    for (size_t i = 0; i < part->forecast.remarks.count; i++) {
        if (strcmp(part->forecast.remarks.items[i].code, "within_limits") != 0)
            remarks_push(&troubles, part->forecast.remarks.items[i]);
    }
    char *label = string_printf("%s:", row_name(answer, index));
    for (size_t i = 0; i < troubles.count; i++) {
        const struct remark *remark = &troubles.items[i];
        if ((*printed)++ == 0)
            putchar('\n');
        print_labelled(stdout, remark->level == LEVEL_ERROR ? STYLE_BAD : STYLE_WARNING, label,
                       remark->text);
    }
}

static void print_comparison(struct answer *const *answers, size_t count)
{
    struct grid *grid = grid_create("lllrrrr");
    grid_headings(grid, "cluster|node type|partition|nodes|CPUs|memory|CPU-hours");
    for (size_t i = 0; i < count; i++) {
        for (size_t part = 0; part < answers[i]->part_count; part++)
            add_row(grid, answers[i], part);
    }
    grid_print(grid);

    size_t printed = 0;
    for (size_t i = 0; i < count; i++) {
        for (size_t part = 0; part < answers[i]->part_count; part++)
            print_troubles(answers[i], part, &printed);
    }
    /* These remarks are about the input, so every answer has the same. */
    if (printed == 0 && answers[0]->remarks.count > 0)
        putchar('\n');
    remarks_print(stdout, &answers[0]->remarks, LEVEL_WARNING, NULL);
    remarks_print(stdout, &answers[0]->remarks, LEVEL_ADVICE, NULL);
}

static void print_directives(const struct part *part)
{
    struct string_list options =
        part->billed ? options_of(part->request) : options_granted(part->request, &part->plan);
    for (size_t i = 0; i < options.count; i++)
        puts(directive_of(options.items[i]));
}

/* Standard output gets only #SBATCH lines. Warnings and errors go to standard error. */
static void print_as_directives(const struct answer *answer)
{
    if (answer->only_warned)
        print_paragraph(stderr, STYLE_NOTICE,
                        "The policy only warns for now. This is what enforcing it would give.");
    for (size_t i = 0; i < answer->part_count; i++) {
        const struct part *part = &answer->parts[i];
        if (answer->enforced != OUTCOME_REFUSED && answer->outcome != OUTCOME_REFUSED) {
            if (i > 0)
                puts("#SBATCH hetjob");
            print_directives(part);
        }
        remarks_print(stderr, &part->remarks, LEVEL_ERROR, part->request);
        remarks_print(stderr, &part->remarks, LEVEL_WARNING, part->request);
        remarks_print_all(stderr, &part->forecast.remarks, part->request);
    }
    remarks_print(stderr, &answer->remarks, LEVEL_ERROR, NULL);
    remarks_print(stderr, &answer->remarks, LEVEL_WARNING, NULL);
}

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
        print_as_directives(answers[0]);
    else if (count > 1)
        print_comparison(answers, count);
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

/* Output for programs stays quick and does not depend on the queue, unless --live is given. */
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

static void list_commands(const struct command_group *group)
{
    printf("\n%s\n", group->heading);
    for (const struct command *const *command = group->commands; *command; command++)
        printf("  %-8s %s\n", (*command)->name, (*command)->summary);
}

static void print_help(const struct command_group *groups)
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
          "  --help, --version\n",
          stdout);
    for (; groups->heading; groups++)
        list_commands(groups);
    fputs("\n"
          "Exit status: 0 planned; 1 refused, or it would never start; 2 sbatch would\n"
          "refuse the input, or wrong usage; 3 resplan could not work.\n",
          stdout);
}

static bool answer_step(struct call *call, const struct submission *submission)
{
    struct failure step = {
        .outcome = OUTCOME_UNMANAGED,
        .remark = {.level = LEVEL_ADVICE,
                   .code = "job_step",
                   .text = "This srun asks for no job of its own. Inside an allocation it starts a "
                           "step, which shares the CPUs and memory that the job already has, so "
                           "the policy does not apply. To preview a new job, run resplan outside "
                           "the allocation and without --jobid, or use: resplan salloc"}};
    if (submission->own.json)
        return call_answer_unplanned(call, submission, &step);
    print_paragraph(stdout, STYLE_BOLD, "A step, not a job: there is nothing to plan.");
    print_labelled(stdout, STYLE_BOLD, "Why:", step.remark.text);
    remarks_print_all(stdout, &submission->remarks, NULL);
    call->outcome = step.outcome;
    return true;
}

static bool run(struct call *call)
{
    enum client_kind client = CLIENT_SBATCH;
    bool named = call->command->name && client_find(call->command->name, &client);
    submission_choose_client(client);
    struct submission *submission = submission_read(call->operand_count, call->operands);
    const struct own_options *own = &submission->own;
    if (own->help && named) {
        fputs(call->command->help, stdout);
    } else if (own->help) {
        print_help(call->groups);
    } else if (client != CLIENT_SBATCH && submission->invalid && !own->json) {
        print_paragraph(stderr, STYLE_BAD, "%s would refuse this.", call->command->name);
        remarks_print_all(stderr, &submission->remarks, NULL);
        call->outcome = OUTCOME_INVALID;
    } else if (own->version) {
        puts("resplan " RESPLAN_VERSION);
    } else if (submission->is_step && !submission->invalid) {
        return answer_step(call, submission);
    } else if (client == CLIENT_SBATCH && call->operand_count == 0 && submission->empty) {
        return fail(&call->failure, OUTCOME_INVALID, "usage",
                    "Give a job script or sbatch's options, as in: resplan --mem=50G. For more, "
                    "see: resplan --help");
    } else {
        return preview(call, submission);
    }
    return true;
}

const struct command preview_command = {.reads_as_sbatch = true, .run = run};

#define OWN_OPTIONS_HELP                                                                           \
    "resplan's own options, such as --json, go before it too: see resplan --help.\n"

const struct command sbatch_command = {
    .name = "sbatch",
    .summary = "preview an sbatch line, as resplan alone does",
    .help = "Usage: resplan sbatch [sbatch options] [script [arguments]]\n"
            "\n"
            "Shows what the job will get, and submits nothing. Options end at the "
            "script.\n" OWN_OPTIONS_HELP,
    .reads_as_sbatch = true,
    .run = run,
};

const struct command srun_command = {
    .name = "srun",
    .summary = "preview an srun line",
    .help = "Usage: resplan srun [srun options] [command [arguments]]\n"
            "\n"
            "Shows what the job will get, by srun's options, its SLURM_* variables and its\n"
            "rules. Inside an allocation srun starts a step, and there is nothing to plan.\n"
            "\n"
            "The command is neither read nor run, and options end there.\n" OWN_OPTIONS_HELP,
    .reads_as_sbatch = true,
    .run = run,
};

const struct command salloc_command = {
    .name = "salloc",
    .summary = "preview an salloc line",
    .help = "Usage: resplan salloc [salloc options] [command [arguments]]\n"
            "\n"
            "Shows what the job will get, by salloc's options, its SALLOC_* variables and its\n"
            "rules.\n"
            "\n"
            "The command is neither read nor run, and options end there.\n" OWN_OPTIONS_HELP,
    .reads_as_sbatch = true,
    .run = run,
};
