/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "cli/preview/answer.h"

#include "cli/print/cost.h"
#include "cli/print/remark_output.h"
#include "cli/util/grid.h"
#include "cli/util/phrase.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#define BAR_CELLS 20

/* A job's price is said once. */
enum price_place {
    PRICE_IN_HEADLINE,
    PRICE_IN_COST_LINE, /* that of an array, or of each hour where there is no time limit */
    PRICE_IN_CHARGE_LINE,
};

static enum price_place price_place_of(const struct part *part)
{
    const struct plan *plan = &part->plan;
    if (part->billed || part_is_priced_by_slurm(part))
        return PRICE_IN_CHARGE_LINE;
    if (plan->partition->free || (is_set(plan_cpu_minutes(plan)) && plan->job.array_size <= 1))
        return PRICE_IN_HEADLINE;
    return PRICE_IN_COST_LINE;
}

static void add_result(struct string *text, const struct part *part)
{
    const struct plan *plan = &part->plan;
    if (plan->nodes == 1 && plan->node_name)
        string_add(text, "%s node: ", plan->node_name);
    else
        string_add(text, "%s: ", nodes_phrase(plan->nodes, plan->node_name));
    string_add(text, "%s, %s", count_phrase(plan->total.cpus, "CPU"),
               size_phrase(plan->total.memory_mib));
    if (plan->total.gpus > 0)
        string_add(text, ", %s", count_phrase(plan->total.gpus, "GPU"));
    if (price_place_of(part) == PRICE_IN_HEADLINE)
        string_add(text, ", %s",
                   plan->partition->free ? "free" : cost_phrase(plan_cpu_minutes(plan)));
    if (plan->job.array_size > 1)
        string_add(text, ", for each of %" PRId64 " jobs", plan->job.array_size);
}

/* Whether the job's only partition is closed, so that the plan's nodes and price do not hold. */
static bool goes_to_alternate(const struct part *part)
{
    return part->plan.status == PLAN_PLANNED && part->forecast.closed &&
           strcmp(part->forecast.closed, part->plan.partitions) == 0;
}

static void print_headline(const struct answer *answer, size_t index)
{
    const struct plan *plan = &answer->parts[index].plan;
    struct string text = {0};
    if (answer->part_count > 1)
        string_add(&text, "Component %zu", index);
    else
        string_add(&text, "%s", answer->cluster->title);
    if (answer->only_warned)
        string_add(&text, " if enforced");
    if (goes_to_alternate(&answer->parts[index])) {
        string_add(&text, ", in %s: %s, %s", answer->parts[index].forecast.partition,
                   count_phrase(plan->total.cpus, "CPU"), size_phrase(plan->total.memory_mib));
    } else if (plan->status == PLAN_PLANNED) {
        string_add(&text, ", ");
        add_result(&text, &answer->parts[index]);
    } else if (answer->parts[index].billed) {
        string_add(&text, ": left to Slurm");
    } else {
        string_add(&text, "%s",
                   plan->status == PLAN_REFUSED ? ": refused" : ": not governed by the policy");
    }
    print_paragraph(stdout, plan->status == PLAN_REFUSED ? STYLE_BAD : STYLE_BOLD, "%s",
                    string_end(&text));
}

static void add_row(struct grid *grid, const char *name, const char *asked, const char *granted)
{
    grid_row(grid, STYLE_PLAIN);
    grid_cell(grid, "%s", name);
    grid_cell(grid, "%s", asked);
    grid_cell(grid, "%s", granted);
}

/* A list gets a row for each partition, since it would not fit on one. */
static void add_partition_rows(struct grid *grid, const struct part *part)
{
    const struct plan *plan = &part->plan;
    char *asked = string_safe(plan->asked_partitions);
    char *granted =
        string_safe(goes_to_alternate(part) ? part->forecast.partition : plan->partitions);
    char *asked_rest = asked;
    char *granted_rest = granted;
    for (const char *name = "partition"; asked_rest || granted_rest; name = "") {
        const char *one_asked = asked_rest ? strsep(&asked_rest, ",") : "";
        add_row(grid, name, one_asked, granted_rest ? strsep(&granted_rest, ",") : "");
    }
}

static void add_nodes_row(struct grid *grid, const struct request *asked, const struct plan *plan)
{
    if (!is_set(asked->min_nodes) && plan->nodes == 1 && plan->tasks == 1 && plan->nodes_fixed)
        return;
    grid_row(grid, STYLE_PLAIN);
    grid_cell(grid, "nodes");
    if (is_set(asked->min_nodes) && asked->max_nodes > asked->min_nodes)
        grid_cell(grid, "%" PRId64 "-%" PRId64, asked->min_nodes, asked->max_nodes);
    else
        grid_cell(grid, "%s", number_phrase(asked->min_nodes));
    grid_cell(grid, "%" PRId64 "%s", plan->nodes, plan->nodes_fixed ? "" : " or more");
}

static void add_cpus_row(struct grid *grid, const struct plan *plan)
{
    add_row(grid, "CPUs", number_phrase(plan->cpus_typed), number_phrase(plan->total.cpus));
    if (plan->whole_node)
        grid_cell(grid, "(%s)", plan->nodes > 1 ? "whole nodes" : "the whole node");
    else if (plan->tasks > 1 && count_times(plan->tasks, plan->cpus_per_task) == plan->total.cpus)
        grid_cell(grid, "(%" PRId64 " tasks x %s)", plan->tasks,
                  count_phrase(plan->cpus_per_task, "CPU"));
}

static void add_memory_row(struct grid *grid, const struct request *asked, const struct plan *plan)
{
    bool all = request_wants_all_memory(asked);
    const char *wanted = size_phrase(plan->asked.memory_mib);
    add_row(grid, "memory", all ? "all" : wanted, size_phrase(plan->total.memory_mib));
    if (count_times(plan->total.cpus, plan->ratio_mib) == plan->total.memory_mib)
        grid_cell(grid, "(%s x %s)", count_phrase(plan->total.cpus, "CPU"),
                  size_phrase(plan->ratio_mib));
    else if (plan->nodes > 1 &&
             count_times(plan->nodes, plan->busiest_node.memory_mib) == plan->total.memory_mib)
        grid_cell(grid, "(%s a node)", size_phrase(plan->busiest_node.memory_mib));
}

/* Whether a note already says what is inexact about a job with a fixed number of nodes. */
static bool names_other_nodes(const struct plan *plan)
{
    return plan->nodes_fixed &&
           (plan_has_note(plan, NOTE_MAY_BE_LEANER) || plan_has_note(plan, NOTE_NODES_DIFFER));
}

static void add_gpus_row(struct grid *grid, const struct plan *plan)
{
    if (plan->total.gpus <= 0)
        return;
    add_row(grid, "GPUs", number_phrase(plan->asked.gpus > 0 ? plan->asked.gpus : UNSET),
            number_phrase(plan->total.gpus));
}

/* "1 day 12 hours". */
static const char *time_in_words(int64_t minutes)
{
    static const struct {
        const char *noun;
        int64_t minutes;
    } units[] = {{"day", 1440}, {"hour", 60}, {"minute", 1}};
    if (minutes == TIME_UNLIMITED)
        return "no limit";
    struct string text = {0};
    for (size_t i = 0; i < ARRAY_LENGTH(units); i++) {
        if (minutes >= units[i].minutes)
            string_join(&text, " ", "%s", count_phrase(minutes / units[i].minutes, units[i].noun));
        minutes %= units[i].minutes;
    }
    return string_end(&text);
}

/* Shows the time as typed and in words, since 24:00 is easily read as a day. */
static void add_time_row(struct grid *grid, const struct answer *answer, size_t index)
{
    int64_t minutes = answer->parts[index].request->time_minutes;
    const char *typed = submission_find_option(answer->submission, index, "time").value;
    if (!is_set(minutes) || !typed)
        return;
    add_row(grid, "time", string_safe(typed), time_in_words(minutes));
    if (submission_find_option(answer->submission, index, "time-min").source)
        grid_cell(grid, "(or less, by --time-min)");
    else if (strchr(typed, ':') && strchr(typed, ':') == strrchr(typed, ':') && !strchr(typed, '-'))
        grid_cell(grid, "(read as minutes:seconds)");
}

static void print_table(const struct answer *answer, size_t index)
{
    const struct part *part = &answer->parts[index];
    const struct plan *plan = &part->plan;
    struct grid *grid = grid_create("llll");
    grid_headings(grid, answer->only_warned ? "|asked|if enforced" : "|asked|granted");
    add_partition_rows(grid, part);
    add_nodes_row(grid, part->request, plan);
    add_cpus_row(grid, plan);
    add_memory_row(grid, part->request, plan);
    add_gpus_row(grid, plan);
    add_time_row(grid, answer, index);
    grid_print(grid);
}

static void print_packing(const struct plan *plan)
{
    struct packing packing = packing_of(plan);
    struct string text = {0};
    string_add(&text, "%s ", bar_phrase(packing.held, packing.capacity, BAR_CELLS));
    if (packing.limit == LIMIT_WHOLE_NODE)
        string_add(&text, "the whole node");
    else if (packing.limit == LIMIT_MEMORY)
        string_add(&text, "%s of %s memory", size_phrase(packing.held),
                   size_phrase(packing.capacity));
    else
        string_add(&text, "%" PRId64 " of %" PRId64 " %s", packing.held, packing.capacity,
                   packing.limit == LIMIT_RESOURCE ? packing.resource->name
                   : packing.limit == LIMIT_GPUS   ? "GPUs"
                                                   : "CPUs");
    string_add(&text, "; %s fit%s on a node", count_phrase(packing.jobs_per_node, "such job"),
               packing.jobs_per_node == 1 ? "s" : "");
    print_labelled(stdout, STYLE_BOLD, "Node:", string_end(&text));
}

static void print_cost(const struct plan *plan)
{
    int64_t jobs = value_or(plan->job.array_size, 1);
    char *text;
    if (is_set(plan_cpu_minutes(plan)))
        text = string_printf("%s for the whole array, if every job runs to its time limit.",
                             cost_phrase(array_cpu_minutes(plan)));
    else
        text = string_printf("%s for each hour that %s.",
                             cost_phrase(count_times(count_times(plan->total.cpus, 60), jobs)),
                             jobs > 1 ? "all the jobs of the array run" : "it runs");
    print_labelled(stdout, STYLE_BOLD, "Cost:", text);
}

/* Whether the text opens with Slurm's verdict. A refusal by the policy comes before Slurm's. */
static bool opens_with_verdict(const struct answer *answer)
{
    return verdict_phrase(answer_verdict(answer)) &&
           (answer->only_warned || answer->enforced != OUTCOME_REFUSED);
}

static bool forecast_comes_first(const struct answer *answer, const struct part *part)
{
    return opens_with_verdict(answer) && verdict_phrase(part->forecast.verdict);
}

/* What holds the job and what would free it, before any figure. */
static void print_verdict(const struct answer *answer)
{
    enum verdict verdict = answer_verdict(answer);
    print_paragraph(stdout, verdict == VERDICT_WAITS ? STYLE_WARNING : STYLE_BAD, "%s.",
                    verdict_phrase(verdict));
    for (size_t i = 0; i < answer->part_count; i++) {
        const struct part *part = &answer->parts[i];
        if (!forecast_comes_first(answer, part))
            continue;
        if (answer->part_count > 1 && part->forecast.remarks.count > 0)
            print_paragraph(stdout, STYLE_BOLD, "Component %zu:", i);
        remarks_print_all(stdout, &part->forecast.remarks, part->request);
    }
}

static void print_part(const struct answer *answer, size_t index)
{
    const struct part *part = &answer->parts[index];
    struct remarks live =
        forecast_comes_first(answer, part) ? (struct remarks){0} : part->forecast.remarks;
    print_headline(answer, index);
    putchar('\n');
    if (part->plan.status == PLAN_UNMANAGED) {
        print_labelled(stdout, STYLE_BOLD, "Why:", part->remarks.items[0].text);
        forecast_print(&part->forecast);
        /* The other remarks guess which partition was meant, and the cluster knows better. */
        if (!part->forecast.partition && part->forecast.verdict < VERDICT_NEVER)
            remarks_print_all(
                stdout, &(struct remarks){part->remarks.items + 1, part->remarks.count - 1}, NULL);
        remarks_print_all(stdout, &live, part->request);
        return;
    }
    if (part->plan.status == PLAN_PLANNED) {
        print_table(answer, index);
        putchar('\n');
        if (!goes_to_alternate(part)) {
            print_packing(&part->plan);
            if (price_place_of(part) == PRICE_IN_COST_LINE)
                print_cost(&part->plan);
            if (part_shows_own_charge(part))
                print_labelled(stdout, STYLE_BOLD, "Charge:", charge_phrase(part));
        }
        forecast_print(&part->forecast);
        if (!part->plan.exact && !names_other_nodes(&part->plan))
            print_labelled(stdout, STYLE_BOLD, "Note:",
                           "Slurm chooses the layout when the job starts, which may change the "
                           "totals. These are for the fewest nodes.");
    }
    /* Advice on a cheaper request is left out where it would bury the fix for a job that cannot
     * run, or where its prices are those of a closed partition. */
    struct remarks remarks = {0};
    bool held = part->forecast.verdict >= VERDICT_NEVER && part->plan.status == PLAN_PLANNED;
    for (size_t i = 0; i < part->remarks.count; i++) {
        if (!(held || goes_to_alternate(part)) || part->remarks.items[i].level != LEVEL_ADVICE)
            remarks_push(&remarks, part->remarks.items[i]);
    }
    for (size_t i = 0; i < live.count; i++)
        remarks_push(&remarks, live.items[i]);
    remarks_print_all(stdout, &remarks, part->request);
}

/* Prints the parts that the policy refuses, or else the others. */
static void print_parts(const struct answer *answer, bool refused)
{
    for (size_t i = 0; i < answer->part_count; i++) {
        if ((answer->parts[i].plan.status == PLAN_REFUSED) != refused)
            continue;
        if (answer->part_count > 1)
            putchar('\n');
        print_part(answer, i);
    }
}

/* That the policy leaves a job alone is no news once Slurm refuses it, as for a wrong partition. */
static bool verdict_says_all(const struct answer *answer)
{
    return answer->part_count == 1 && answer->parts->plan.status == PLAN_UNMANAGED &&
           answer->parts->forecast.verdict == VERDICT_REFUSED;
}

void answer_print(const struct answer *answer)
{
    if (answer->outcome == OUTCOME_INVALID && answer->submission->invalid)
        print_paragraph(stderr, STYLE_BAD, "sbatch would refuse this.");
    if (opens_with_verdict(answer)) {
        print_verdict(answer);
        if (verdict_says_all(answer)) {
            remarks_print_all(stdout, &answer->remarks, NULL);
            return;
        }
        putchar('\n');
    }
    if (answer->only_warned) {
        print_paragraph(stdout, STYLE_NOTICE, WARN_MODE_TEXT);
        putchar('\n');
    }
    if (answer->part_count > 1)
        print_paragraph(stdout, STYLE_BOLD, "%s: a heterogeneous job of %zu components%s",
                        answer->cluster->title, answer->part_count,
                        answer->outcome == OUTCOME_REFUSED ? ", refused as a whole" : "");
    print_parts(answer, true);
    print_parts(answer, false);
    remarks_print_all(answer->cluster ? stdout : stderr, &answer->remarks, NULL);
}
