/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "cli/review/report.h"
#include "cli/history/history.h"
#include "cli/print/remark_output.h"
#include "cli/util/grid.h"
#include "cli/util/json.h"
#include "cli/util/memory.h"
#include "cli/util/phrase.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#define BAR_CELLS 20
#define HUNDREDTH_HOUR 36
#define NAME_BYTES 14

static const char *clock_phrase(int64_t seconds)
{
    return string_printf("%" PRId64 ":%02d:%02d", seconds / 3600, (int)(seconds / 60 % 60),
                         (int)(seconds % 60));
}

static void print_heading(const struct review *review)
{
    const struct past_job *job = review->job;
    const struct run *run = review->summary.largest;
    bool several = review->summary.jobs > 1;
    struct string text = {0};
    string_add(&text, "%s %.100s", several ? "Array" : "Job", several ? job->id : run->id);
    if (job->name)
        string_add(&text, " (%.200s)", job->name);
    if (several)
        string_add(&text, ": %" PRId64 " of its jobs ended, %" PRId64 " completed",
                   review->summary.ended, review->summary.completed);
    else
        string_add(&text, ": %.40s", review->summary.state);
    if (!several && review->summary.ended > 0)
        string_add(&text, " after %s", clock_phrase(review->summary.elapsed_seconds));
    if (review->summary.ended > 0 && run->nodes > 1)
        string_add(&text, "%s on %" PRId64 " nodes", several ? ", each" : "", run->nodes);
    print_paragraph(stdout, STYLE_BOLD, "%s", string_end(&text));
}

static void add_share(struct grid *grid, int64_t used, int64_t held)
{
    if (is_set(used) && held > 0)
        grid_cell(grid, "%s %.0f%%", bar_phrase(used, held, BAR_CELLS),
                  100.0 * (double)used / (double)held);
}

static void add_row(struct grid *grid, const char *label, const char *held, const char *used)
{
    grid_row(grid, STYLE_PLAIN);
    grid_cell(grid, "%s", label);
    grid_cell(grid, "%s", held);
    grid_cell(grid, "%s", used);
}

static const char *hundredths_phrase(int64_t hundredths)
{
    return is_set(hundredths) ? string_printf("%.1f", (double)hundredths / 100) : "-";
}

static void print_use(const struct review *review)
{
    const struct summary *summary = &review->summary;
    const struct run *run = summary->largest;
    struct grid *grid = grid_create("lrrl");
    grid_headings(grid, "|held|used");
    add_row(grid, run->nodes > 1 ? "peak memory a node" : "peak memory",
            size_phrase(run_node_mib(run)), measured_phrase(run->peak_node_mib));
    add_share(grid, run->peak_node_mib, run_node_mib(run));
    add_row(grid, "CPUs, on average", number_phrase(run->cpus),
            hundredths_phrase(summary->used_centicpus));
    add_share(grid, summary->used_centicpus, count_times(run->cpus, 100));
    if (is_set(run->limit_minutes)) {
        add_row(grid, "time", clock_phrase(run->limit_minutes * 60),
                clock_phrase(summary->longest_seconds));
        add_share(grid, summary->longest_seconds, run->limit_minutes * 60);
    }
    if (run->gpus > 0 && is_set(summary->most.gpu_percent)) {
        add_row(grid, "GPUs, at the peak", number_phrase(run->gpus),
                hundredths_phrase(summary->most.gpu_percent));
        add_share(grid, summary->most.gpu_percent, run->gpus * 100);
        add_row(grid, "peak GPU memory", "", measured_phrase(summary->most.gpu_mib));
    }
    putchar('\n');
    grid_print(grid);
    putchar('\n');
    if (summary->sampled > 1)
        print_paragraph(stdout, STYLE_PLAIN,
                        "Peaks run from %s to %s (job %s), with a median of %s.",
                        measured_phrase(summary->least_mib), measured_phrase(run->peak_node_mib),
                        run->id, measured_phrase(summary->median_mib));
}

static const char *saving_phrase(const struct review *review, const struct proposal *proposal)
{
    int64_t saved = proposal->saved_cpu_seconds;
    if (review->free)
        return "is not charged";
    const char *hours = review->billed ? "billing-hours" : "CPU-hours";
    if (saved == 0)
        return string_printf("takes the same %s", hours);
    return string_printf("%s %s %s (%.0f%%)", saved > 0 ? "saves" : "adds",
                         llabs(saved) < HUNDREDTH_HOUR ? "under 0.01"
                                                       : cpu_hours_phrase(llabs(saved)),
                         hours, 100.0 * (double)llabs(saved) / (double)review->paid_cpu_seconds);
}

static const char *proposal_phrase(const struct review *review, const struct proposal *proposal)
{
    struct string text = {0};
    int64_t nodes = review->summary.largest->nodes;
    string_add(&text, "%s and %s", count_phrase(proposal->cpus, "CPU"),
               size_phrase(proposal->memory_mib));
    if (proposal->type)
        string_add(&text, " on %s", nodes_phrase(nodes, proposal->node_name));
    string_add(&text, ", which %s.", saving_phrase(review, proposal));
    return string_end(&text);
}

/* A job that had no script gets the options for its command line. */
static void print_options(const struct review *review, const struct string_list *options)
{
    if (!review->job->interactive) {
        print_directives_to_type(stdout, options);
        return;
    }
    struct string text = {0};
    for (size_t i = 0; i < options->count; i++)
        string_join(&text, " ", strpbrk(options->items[i], "&|[(*") ? "'%s'" : "%s",
                    string_safe(options->items[i]));
    printf("    %s\n", string_end(&text));
}

static void print_proposal(const struct review *review, const char *label,
                           const struct proposal *proposal)
{
    print_labelled(stdout, STYLE_BOLD, label, proposal_phrase(review, proposal));
    print_options(review, &proposal->options);
    bool is_first = proposal == &review->next || review->kind != REVIEW_ADVISED;
    if (is_first &&
        (review->summary.largest->gpus > 0 || (proposal->type && proposal->type->role == ROLE_GPU)))
        puts("Keep your options for GPUs as they are.");
}

static const char *basis_phrase(const struct review *review)
{
    const char *need = measured_phrase(review->need_mib);
    switch (review->basis) {
    case MEMORY_KILLED:
        return string_printf("At least twice the %s that was too little",
                             size_phrase(review->summary.killed_at_mib));
    case MEMORY_HELD:
        return string_printf("%s, so its %s stays",
                             summary_is_cut_short(&review->summary) ? "It did not run to its end"
                                                                    : "Its peak is in doubt",
                             need);
    case MEMORY_SRUN:
        return string_printf("Its srun lines ask for %s", need);
    case MEMORY_SPREAD:
        return string_printf("Its tasks may land unevenly, so each node gets %s", need);
    case MEMORY_PEAK:
        break;
    }
    return string_printf("The peak and %" PRId64 "%% headroom is %s", review->headroom_percent,
                         need);
}

static void print_why(const struct review *review, const struct proposal *proposal)
{
    if (review->limited)
        return;
    struct string text = {0};
    string_add(&text, "%s", basis_phrase(review));
    if (proposal->type)
        string_add(&text, "; each CPU pays for %s", size_phrase(proposal->ratio_mib));
    print_labelled(stdout, STYLE_BOLD, "Why:", string_printf("%s.", string_end(&text)));
}

static void print_advice(const struct review *review)
{
    print_proposal(review, "Next time:", &review->next);
    print_why(review, &review->next);
    if (review->on_standard.options.count > 0)
        print_proposal(review, "For a shorter wait:", &review->on_standard);
}

const char *review_conclusion(const struct review *review)
{
    static const char *const conclusions[] = {
        [REVIEW_KEEP] = "Ask for the same next time: no cheaper request is known to be safe.",
        [REVIEW_NO_SAMPLES] = "No advice: its memory use is unknown.",
        [REVIEW_NOT_ENDED] = "No advice: Slurm records what a job used when it has run and ended.",
        [REVIEW_NO_FIT] = "No advice: the policy would refuse what this job needs.",
    };
    if (review->kind != REVIEW_ADVISED)
        return conclusions[review->kind];
    return string_printf("Next time: %s", proposal_phrase(review, &review->next));
}

void review_print(const struct review *review)
{
    print_heading(review);
    if (review->kind != REVIEW_NOT_ENDED)
        print_use(review);
    if (review->kind == REVIEW_ADVISED)
        print_advice(review);
    else
        puts(review_conclusion(review));
    bool timed_out = review->summary.timed_out > 0;
    int64_t minutes = timed_out ? needs_longer_minutes(&review->summary) : review->time_minutes;
    if (review->kind == REVIEW_KEEP && is_set(minutes)) {
        struct string_list options = time_options(minutes);
        puts(timed_out ? "But it needs a longer time limit:"
                       : "A shorter time limit would do, and may let it start sooner:");
        print_options(review, &options);
    }
    if (review->if_one_task.options.count > 0)
        print_proposal(review, "If it runs one task, with no mpirun:", &review->if_one_task);
    if (review->if_one_task.options.count > 0 && review->kind == REVIEW_KEEP)
        print_why(review, &review->if_one_task);
    remarks_print_all(stdout, &review->remarks, NULL);
}

static const char *short_name(const char *name)
{
    if (!name || strlen(name) <= NAME_BYTES)
        return name ? name : "";
    int length = NAME_BYTES - 1;
    while (length > 0 && (name[length] & 0xC0) == 0x80) /* inside a character of UTF-8 */
        length--;
    return string_printf("%.*s+", length, name);
}

static void add_percent(struct grid *grid, int64_t percent)
{
    grid_cell(grid, "%s%s", number_phrase(percent), is_set(percent) ? "%" : "");
}

static void add_listed_job(struct grid *grid, const struct listed_job *item, bool with_user)
{
    grid_row(grid, STYLE_PLAIN);
    grid_cell(grid, "%.40s%s", item->job->id, item->jobs > 1 ? "_*" : "");
    grid_cell(grid, "%s", short_name(with_user ? item->job->user : item->job->name));
    grid_cell(grid, "%s", item->state ? short_name(item->state) : "mixed");
    add_percent(grid, item->efficiency.cpus);
    add_percent(grid, item->efficiency.memory);
    add_percent(grid, item->efficiency.time);
    grid_cell(grid, "%s", cpu_hours_phrase(item->paid_cpu_seconds));
    grid_cell(grid, "%s%s", item->if_one_task ? "?" : "",
              cpu_hours_phrase(item->saved_cpu_seconds));
}

void job_list_print(const struct job_list *list, bool with_users)
{
    if (list->count == 0) {
        puts("No job ended in this period. For a longer one: --since now-30days");
        return;
    }
    /* A CPU-hour of any other job counts as one billing-hour. */
    bool billed = false;
    for (size_t i = 0; i < list->count; i++)
        billed |= list->items[i].billed;
    const char *hours = billed ? "billing-hours" : "CPU-hours";
    struct grid *grid = grid_create("lllrrrrr");
    grid_headings(grid, string_printf("job|%s|state|CPU|memory|time|%s|to save",
                                      with_users ? "user" : "name", billed ? "billed" : hours));
    int64_t held = 0;
    int64_t saved = 0;
    bool doubts = false;
    for (const struct listed_job *item = list->items; item < list->items + list->count; item++) {
        add_listed_job(grid, item, with_users);
        held = count_plus(held, item->paid_cpu_seconds);
        saved = count_plus(saved, item->saved_cpu_seconds);
        doubts |= item->if_one_task;
    }
    print_paragraph(stdout, STYLE_BOLD, "%s %s %s %s; better requests would save %s%s.",
                    count_phrase((int64_t)list->count, "job"), billed ? "cost" : "held",
                    cpu_hours_phrase(held), hours, doubts ? "up to " : "", cpu_hours_phrase(saved));
    putchar('\n');
    grid_print(grid);
    putchar('\n');
    if (doubts)
        puts("? If the job runs one task, which Slurm does not record.");
    puts("For a job's #SBATCH lines: resplan review JOBID");
}

static json_t *proposal_json(const struct proposal *proposal)
{
    if (proposal->options.count == 0)
        return json_null();
    json_t *object = json_object();
    put(object, "options", string_list_json(&proposal->options));
    put(object, "node_type", string_json(proposal->type ? proposal->type->name : NULL));
    put(object, "cpus", count_json(proposal->cpus));
    put(object, "memory_mib", count_json(proposal->memory_mib));
    put(object, "time_minutes", count_json(proposal->time_minutes));
    put(object, "cpu_hours_saved", cpu_hours_json(proposal->saved_cpu_seconds));
    return object;
}

static json_t *held_json(const struct summary *summary)
{
    json_t *object = json_object();
    put(object, "nodes", count_json(summary->largest->nodes));
    put(object, "cpus", count_json(summary->largest->cpus));
    put(object, "memory_mib", count_json(summary->largest->memory_mib));
    put(object, "gpus", count_json(summary->largest->gpus));
    put(object, "time_minutes", count_json(summary->largest->limit_minutes));
    put(object, "cpu_hours", cpu_hours_json(summary->held_cpu_seconds));
    return object;
}

static json_t *used_json(const struct summary *summary)
{
    int64_t centicpus = summary->used_centicpus;
    json_t *object = json_object();
    put(object, "cpus", is_set(centicpus) ? json_real((double)centicpus / 100) : json_null());
    put(object, "peak_node_mib", count_json(summary->largest->peak_node_mib));
    put(object, "median_node_mib", count_json(summary->median_mib));
    put(object, "least_node_mib", count_json(summary->least_mib));
    put(object, "seconds", count_json(summary->longest_seconds));
    put(object, "gpu_percent", count_json(summary->most.gpu_percent));
    put(object, "gpu_memory_mib", count_json(summary->most.gpu_mib));
    return object;
}

static json_t *efficiency_json(struct efficiency efficiency)
{
    json_t *object = json_object();
    put(object, "cpus", count_json(efficiency.cpus));
    put(object, "memory", count_json(efficiency.memory));
    put(object, "time", count_json(efficiency.time));
    return object;
}

static json_t *runs_json(const struct past_job *job, const struct summary *summary)
{
    json_t *failed = json_array();
    for (size_t i = 0; i < job->run_count; i++)
        if (run_failed(&job->runs[i]))
            append(failed, string_json(job->runs[i].id));
    json_t *object = json_object();
    put(object, "ended", count_json(summary->ended));
    put(object, "completed", count_json(summary->completed));
    put(object, "out_of_memory", count_json(summary->out_of_memory));
    put(object, "sampled", count_json(summary->sampled));
    put(object, "requeued", count_json(summary->requeued));
    put(object, "failed", failed);
    put(object, "largest", string_json(summary->largest->id));
    return object;
}

json_t *review_json(const struct review *review)
{
    static const char *const results[] = {
        [REVIEW_ADVISED] = "advised",       [REVIEW_KEEP] = "keep",
        [REVIEW_NO_SAMPLES] = "no_samples", [REVIEW_NOT_ENDED] = "not_ended",
        [REVIEW_NO_FIT] = "no_fit",
    };
    const struct summary *summary = &review->summary;
    json_t *object = json_object();
    put(object, "job", string_json(review->job->id));
    put(object, "name", string_json(review->job->name));
    put(object, "user", string_json(review->job->user));
    put(object, "state", string_json(summary->state));
    put(object, "result", string_json(results[review->kind]));
    put(object, "billed", json_boolean(review->billed));
    put(object, "runs", runs_json(review->job, summary));
    put(object, "held", summary->ended ? held_json(summary) : json_null());
    put(object, "used", summary->ended ? used_json(summary) : json_null());
    put(object, "efficiency",
        summary->ended ? efficiency_json(review_efficiency(review)) : json_null());
    put(object, "time_minutes", count_json(review->time_minutes));
    put(object, "next", proposal_json(&review->next));
    put(object, "on_standard", proposal_json(&review->on_standard));
    put(object, "if_one_task", proposal_json(&review->if_one_task));
    remarks_add_to_json(&review->remarks, UNSET, object);
    return object;
}
