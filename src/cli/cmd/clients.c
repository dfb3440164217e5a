/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "cli/cmd/clients.h"

#include "cli/print/remark_output.h"
#include "cli/sbatch/command_line.h"
#include "cli/util/memory.h"
#include "cli/util/output.h"

/* Reads no script, so standard input is left for the preview. */
static bool asks_for_help(const struct call *call, struct client client)
{
    struct command_line *line = allocate(1, sizeof(*line));
    command_line_read(&(struct reading){.client = client}, call->operand_count, call->operands,
                      line);
    return line->own.help;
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
    remarks_print_all(stdout, &submission->findings, NULL);
    call->outcome = step.outcome;
    return true;
}

bool client_answer_unplanned(struct call *call)
{
    struct client client = {0};
    client_find(call->command->name, &client.kind);
    submission_choose_client(client.kind);
    if (asks_for_help(call, client)) {
        fputs(call->command->help, stdout);
        return true;
    }
    if (client.kind == CLIENT_SBATCH)
        return false;
    const struct submission *submission = submission_read(call->operand_count, call->operands);
    if (submission->is_step && !submission->invalid && !submission->own.version)
        return answer_step(call, submission);
    if (!submission->invalid || submission->own.json)
        return false;
    print_paragraph(stderr, STYLE_BAD, "%s would refuse this.", client_name(&client));
    remarks_print_all(stderr, &submission->findings, NULL);
    call->outcome = OUTCOME_INVALID;
    return true;
}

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
};
