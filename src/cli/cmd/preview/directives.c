/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "cli/cmd/preview/output.h"

#include "cli/print/options.h"
#include "cli/print/remark_output.h"
#include "cli/util/output.h"

static void print_directives(const struct part *part)
{
    struct string_list options = options_granted(part->request, &part->plan);
    for (size_t i = 0; i < options.count; i++)
        puts(directive_of(options.items[i]));
}

void answer_print_directives(const struct answer *answer)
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
        remarks_print_all(stderr, &part->judgement.remarks, part->request);
    }
    remarks_print(stderr, &answer->remarks, LEVEL_ERROR, NULL);
    remarks_print(stderr, &answer->remarks, LEVEL_WARNING, NULL);
}
