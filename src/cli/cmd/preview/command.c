/* SPDX-License-Identifier: GPL-2.0-or-later */
/* resplan [sbatch options] [script]: what will this job get? */
#include "cli/answer/command.h"
#include "cli/answer/answer_json.h"
#include "cli/answer/answer_text.h"
#include "cli/util/json.h"
#include "cli/util/memory.h"
#include "core/spelling.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

/* A first word that is no file may be a typo for a command. */
static void suggest_command(struct answer *answer)
{
    const char *word = answer->submission->script_name;
    if (!word || access(word, F_OK) == 0)
        return;
    for (const struct command *const *command = commands; *command; command++) {
        if (!spelling_nearest(word, strlen(word), &(*command)->name, 1))
            continue;
        char *text = string_printf("If you meant the command, type: resplan %s", (*command)->name);
        remarks_add(&answer->remarks, LEVEL_ADVICE, "command_meant", text);
        free(text);
        return;
    }
}

int preview_report_failed(const struct submission *submission, const struct failure *failure)
{
    struct answer *answer = answer_create_failed(submission, failure);
    if (submission->invalid)
        suggest_command(answer);
    if (submission->own.json)
        print_json(answer_to_json(answer));
    else
        answer_print(answer);
    int status = outcome_exit_status(answer->outcome);
    answer_destroy(answer);
    return status;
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
        json_t *clusters = allocated(json_array());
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

static int exit_status(struct answer *const *answers, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        if (answers[i]->submission->own.strict && answer_has_warning(answers[i]))
            return outcome_exit_status(OUTCOME_REFUSED);
    }
    return outcome_exit_status(leading_answer(answers, count)->outcome);
}

static int preview_on(const struct submission *submission, const struct site *site,
                      const struct cluster_list *list)
{
    if (submission->own.directives && (list->count > 1 || submission->own.json)) {
        struct failure failure;
        fail(&failure, OUTCOME_INVALID, "usage", "%s",
             submission->own.json ? "--directives and --json are two forms of output; give one."
                                  : "--directives writes lines for one cluster; name one with -M.");
        return preview_report_failed(submission, &failure);
    }
    struct answer **answers = allocated(calloc(list->count, sizeof(struct answer *)));
    for (size_t i = 0; i < list->count; i++)
        answers[i] = answer_create(submission, site, list->clusters[i]);
    if (submission->own.json)
        print_as_json(site, answers, list->count);
    else
        print_as_text(site, answers, list->count);
    int status = exit_status(answers, list->count);
    for (size_t i = 0; i < list->count; i++)
        answer_destroy(answers[i]);
    free(answers);
    return status;
}

static int preview(const struct submission *submission)
{
    if (submission->invalid)
        return preview_report_failed(submission, NULL);
    struct failure failure;
    struct site site;
    if (!site_open(&site, submission->own.policy, &failure))
        return preview_report_failed(submission, &failure);
    struct cluster_list list;
    int status = site_clusters(&site, submission->clusters, &list, &failure)
                     ? preview_on(submission, &site, &list)
                     : preview_report_failed(submission, &failure);
    free(list.clusters);
    site_close(&site);
    return status;
}

static int report_nothing_asked(void)
{
    struct failure failure;
    fail(&failure, OUTCOME_INVALID, "usage",
         "Give a job script or sbatch's options, as in: resplan --mem=50G. For more, see: "
         "resplan --help");
    return failure_report(&failure, false);
}

int preview_run(int argc, char **argv)
{
    struct submission *submission = submission_read(argc - 1, argv + 1);
    int status = EXIT_SUCCESS;
    if (submission->own.help)
        print_help();
    else if (submission->own.version)
        puts("resplan " RESPLAN_VERSION);
    else if (argc == 1 && submission->empty)
        status = report_nothing_asked();
    else
        status = preview(submission);
    submission_destroy(submission);
    return status;
}
