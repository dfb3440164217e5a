/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "cli/cmd/preview/output.h"

#include "cli/print/cost.h"
#include "cli/print/remark_output.h"
#include "cli/util/grid.h"
#include "cli/util/phrase.h"

#include <inttypes.h>
#include <stdlib.h>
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
        grid_rest(grid, answer->outcome == OUTCOME_REFUSED ? "refused" : "not governed");
        return;
    }
    int64_t minutes = array_cpu_minutes(plan);
    grid_cell(grid, "%s", type_phrase(plan->type));
    grid_cell(grid, "%s", plan->partition->name);
    grid_cell(grid, "%" PRId64 "%s", plan->nodes, plan->nodes_fixed ? "" : "+");
    grid_cell(grid, "%" PRId64 "%s", plan->total.cpus, plan->exact ? "" : "+");
    grid_cell(grid, "%s", size_phrase(plan->total.memory_mib));
    if (plan->partition->free)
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
    for (size_t i = 0; i < part->judgement.remarks.count; i++) {
        if (strcmp(part->judgement.remarks.items[i].code, "within_limits") != 0)
            remarks_push(&troubles, part->judgement.remarks.items[i]);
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

void answers_print_comparison(struct answer *const *answers, size_t count)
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
    /* Findings are about the input, so every answer has the same. */
    if (printed == 0 && answers[0]->remarks.count > 0)
        putchar('\n');
    remarks_print(stdout, &answers[0]->remarks, LEVEL_WARNING, NULL);
    remarks_print(stdout, &answers[0]->remarks, LEVEL_ADVICE, NULL);
}
