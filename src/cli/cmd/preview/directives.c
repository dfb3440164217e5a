/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "cli/answer/answer_text.h"
#include "cli/answer/options.h"
#include "cli/util/output.h"

#include <stdlib.h>

static void print_directives(const struct part *part)
{
    struct option_list options = options_granted(part->request, &part->plan);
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
