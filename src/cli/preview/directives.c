/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "cli/output.h"
#include "cli/preview/answer_text.h"
#include "cli/preview/options.h"

#include <stdlib.h>

static void print_directives(const struct part *part)
{
    struct request job = *part->request;
    if (part->plan.status == PLAN_PLANNED) {
        job = part->plan.job;
        job.partition = part->plan.partitions;
        /* The planner's floor for each node, which the other options already reach. */
        job.min_cpus_per_node = part->request->min_cpus_per_node;
        /* With --cpus-per-task, sbatch no longer counts the tasks from the GPUs. */
        if (job.gres_per_task && !is_set(job.ntasks) && part->plan.exact)
            job.ntasks = part->plan.tasks;
        /* Beside a task count, sbatch would take this as a request for GPUs. */
        if (part->plan.total.gpus == 0)
            job.ntasks_per_gpu = UNSET;
    }
    struct option_list options = options_of(&job);
    for (size_t i = 0; i < options.count; i++) {
        char *line = directive_of(options.words[i]);
        puts(line);
        free(line);
    }
    option_list_clear(&options);
}

void answer_print_directives(const struct answer *answer)
{
    if (answer->only_warned)
        print_paragraph(stderr, STYLE_NOTICE,
                        "The policy only warns for now. This is what enforcing it would give.");
    for (size_t i = 0; i < answer->part_count; i++) {
        const struct part *part = &answer->parts[i];
        if (answer->enforced != OUTCOME_REFUSED) {
            if (i > 0)
                puts("#SBATCH hetjob");
            print_directives(part);
        }
        remarks_print(stderr, &part->remarks, LEVEL_ERROR, part->request);
        remarks_print(stderr, &part->remarks, LEVEL_WARNING, part->request);
    }
    remarks_print(stderr, &answer->remarks, LEVEL_ERROR, NULL);
    remarks_print(stderr, &answer->remarks, LEVEL_WARNING, NULL);
}
