/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "cli/answer/answer_text.h"
#include "cli/answer/history/hours.h"
#include "cli/cmd/review/review.h"
#include "cli/util/grid.h"

#include <inttypes.h>
#include <stdlib.h>

#define BAR_CELLS 20
#define HUNDREDTH_HOUR 36

/* A measurement is not worth five digits. */
static struct phrase measured_phrase(int64_t mib)
{
    if (mib < 1024 || mib % 1024 == 0)
        return size_phrase(mib);
    struct phrase phrase;
    struct text text = text_on(phrase.text, sizeof(phrase.text));
    text_printf(&text, "%.1fG", (double)mib / 1024);
    return phrase;
}

static void print_heading(const struct review *review)
{
    const struct past_job *job = review->job;
    const struct run *run = review->summary.largest;
    bool several = job->run_count > 1;
    char buffer[512];
    struct text text = text_on(buffer, sizeof(buffer));
    text_printf(&text, "%s %.100s", several ? "Array" : "Job", several ? job->id : run->id);
    if (job->name)
        text_printf(&text, " (%.200s)", job->name);
    int64_t seconds = run->elapsed_seconds;
    if (several)
        text_printf(&text, ": %" PRId64 " of its jobs ended, %" PRId64 " completed",
                    review->summary.ended, review->summary.completed);
    else
        text_printf(&text, ": %.40s", run->state);
    if (!several && run->ending != ENDING_NONE)
        text_printf(&text, " after %" PRId64 ":%02d:%02d", seconds / 3600, (int)(seconds / 60 % 60),
                    (int)(seconds % 60));
    if (review->summary.ended > 0 && run->nodes > 1)
        text_printf(&text, "%s on %" PRId64 " nodes", several ? ", each" : "", run->nodes);
    print_paragraph(stdout, STYLE_BOLD, "%s", buffer);
}

static void add_share(struct grid *grid, int64_t used, int64_t held)
{
    if (is_set(used) && held > 0)
        grid_cell(grid, "%s %.0f%%", bar_phrase(used, held, BAR_CELLS).text,
                  100.0 * (double)used / (double)held);
}

static void print_use(const struct review *review)
{
    const struct summary *summary = &review->summary;
    const struct run *run = summary->largest;
    struct grid *grid = grid_create("lrrl");
    grid_headings(grid, "|held|used");
    grid_row(grid, STYLE_PLAIN);
    grid_cell(grid, "%s", run->nodes > 1 ? "peak memory a node" : "peak memory");
    grid_cell(grid, "%s", size_phrase(run_node_mib(run)).text);
    grid_cell(grid, "%s", measured_phrase(run->peak_node_mib).text);
    add_share(grid, run->peak_node_mib, run_node_mib(run));
    grid_row(grid, STYLE_PLAIN);
    grid_cell(grid, "CPUs, on average");
    grid_cell(grid, "%" PRId64, run->cpus);
    if (is_set(summary->used_centicpus))
        grid_cell(grid, "%.1f", (double)summary->used_centicpus / 100);
    else
        grid_cell(grid, "-");
    add_share(grid, summary->used_centicpus, count_times(run->cpus, 100));
    putchar('\n');
    grid_finish(grid);
    putchar('\n');
    if (summary->sampled > 1)
        print_paragraph(
            stdout, STYLE_PLAIN, "Peaks run from %s to %s (job %s), with a median of %s.",
            measured_phrase(summary->least_mib).text, measured_phrase(run->peak_node_mib).text,
            run->id, measured_phrase(summary->median_mib).text);
}

static struct phrase saving_phrase(const struct review *review, const struct proposal *proposal)
{
    struct phrase phrase;
    struct text text = text_on(phrase.text, sizeof(phrase.text));
    int64_t saved = proposal->saved_cpu_seconds;
    if (review->free)
        text_add(&text, "is not charged");
    else if (saved == 0)
        text_add(&text, "costs the same");
    else
        text_printf(&text, "%s %.30s CPU-hours (%.0f%%)", saved > 0 ? "saves" : "adds",
                    llabs(saved) < HUNDREDTH_HOUR ? "under 0.01"
                                                  : cpu_hours_phrase(llabs(saved)).text,
                    100.0 * (double)llabs(saved) / (double)review->summary.held_cpu_seconds);
    return phrase;
}

static void print_proposal(const struct review *review, const char *label,
                           const struct proposal *proposal)
{
    char buffer[512];
    struct text text = text_on(buffer, sizeof(buffer));
    int64_t nodes = review->summary.largest->nodes;
    text_printf(&text, "%s and %s", count_phrase(proposal->cpus, "CPU").text,
                size_phrase(proposal->memory_mib).text);
    if (proposal->type)
        text_printf(&text, " on %" PRId64 " %s node%s", nodes, type_phrase(proposal->type).text,
                    nodes > 1 ? "s" : "");
    text_printf(&text, ", which %s.", saving_phrase(review, proposal).text);
    print_labelled(stdout, STYLE_BOLD, label, buffer);
    for (size_t i = 0; i < proposal->options.count; i++) {
        char *line = directive_of(proposal->options.words[i]);
        fputs("    ", stdout);
        print_styled(stdout, STYLE_GOOD, line);
        putchar('\n');
        free(line);
    }
}

static void print_advice(const struct review *review)
{
    print_proposal(review, "Next time:", &review->next);
    char buffer[256];
    struct text text = text_on(buffer, sizeof(buffer));
    if (is_set(review->summary.killed_at_mib))
        text_printf(&text, "At least twice the %s that was too little",
                    size_phrase(review->summary.killed_at_mib).text);
    else
        text_printf(&text, "The peak and %" PRId64 "%% headroom is %s", review->headroom_percent,
                    measured_phrase(review->need_mib).text);
    if (review->next.type)
        text_printf(&text, "; each CPU comes with %s",
                    size_phrase(review->next.type->mem_per_cpu_mib).text);
    text_add(&text, ".");
    if (!review->limited)
        print_labelled(stdout, STYLE_BOLD, "Why:", buffer);
    if (review->on_standard.options.count > 0)
        print_proposal(review, "For a shorter wait:", &review->on_standard);
}

void review_print(const struct review *review)
{
    static const char *const conclusions[] = {
        [REVIEW_KEEP] = "Ask for the same next time: no cheaper request was found.",
        [REVIEW_NO_SAMPLES] = "No advice: its memory use is unknown.",
        [REVIEW_NOT_ENDED] = "No advice: Slurm records what a job used when it has run and ended.",
        [REVIEW_NO_FIT] = "No advice: the policy would refuse what this job needs.",
    };
    print_heading(review);
    if (review->kind != REVIEW_NOT_ENDED)
        print_use(review);
    if (review->kind == REVIEW_ADVISED)
        print_advice(review);
    else
        puts(conclusions[review->kind]);
    remarks_print(stdout, &review->remarks, LEVEL_ERROR, NULL);
    remarks_print(stdout, &review->remarks, LEVEL_WARNING, NULL);
    remarks_print(stdout, &review->remarks, LEVEL_ADVICE, NULL);
}
