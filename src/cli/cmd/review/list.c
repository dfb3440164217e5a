/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "cli/cmd/review/list.h"

#include "cli/history/hours.h"
#include "cli/util/grid.h"
#include "cli/util/memory.h"
#include "cli/util/phrase.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#define NAME_BYTES 14

static int compare_worst_first(const void *first, const void *second)
{
    const struct listed_job *a = first;
    const struct listed_job *b = second;
    if (a->saved_cpu_seconds != b->saved_cpu_seconds)
        return a->saved_cpu_seconds < b->saved_cpu_seconds ? 1 : -1;
    return (a->job > b->job) - (a->job < b->job);
}

struct job_list job_list_make(const struct usage *usage, const struct review_settings *settings,
                              bool worst_first)
{
    struct job_list list = {.items = allocate(usage->job_count, sizeof(*list.items))};
    for (size_t i = 0; i < usage->job_count; i++) {
        size_t mark = memory_mark();
        struct review review;
        review_make(&review, &usage->jobs[i], settings);
        const struct summary *summary = &review.summary;
        bool alike = summary->jobs == 1 || summary->completed == summary->jobs;
        if (summary->ended > 0)
            list.items[list.count++] = (struct listed_job){
                .job = review.job,
                .state = alike ? summary->state : NULL,
                .jobs = summary->jobs,
                .efficiency = review_efficiency(&review),
                .held_cpu_seconds = summary->held_cpu_seconds,
                .saved_cpu_seconds = review_saving(&review),
                .if_one_task = review.if_one_task.saved_cpu_seconds > 0,
            };
        memory_release(mark);
    }
    if (worst_first)
        qsort(list.items, list.count, sizeof(*list.items), compare_worst_first);
    return list;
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

static void add_row(struct grid *grid, const struct listed_job *item, bool with_user)
{
    grid_row(grid, STYLE_PLAIN);
    grid_cell(grid, "%.40s%s", item->job->id, item->jobs > 1 ? "_*" : "");
    grid_cell(grid, "%s", short_name(with_user ? item->job->user : item->job->name));
    grid_cell(grid, "%s", item->state ? short_name(item->state) : "mixed");
    add_percent(grid, item->efficiency.cpus);
    add_percent(grid, item->efficiency.memory);
    add_percent(grid, item->efficiency.time);
    grid_cell(grid, "%s", cpu_hours_phrase(item->held_cpu_seconds));
    grid_cell(grid, "%s%s", item->if_one_task ? "?" : "",
              cpu_hours_phrase(item->saved_cpu_seconds));
}

void job_list_print(const struct job_list *list, bool with_users)
{
    if (list->count == 0) {
        puts("No job ended in this period. For a longer one: --since now-30days");
        return;
    }
    struct grid *grid = grid_create("lllrrrrr");
    grid_headings(grid, string_printf("job|%s|state|CPU|memory|time|CPU-hours|to save",
                                      with_users ? "user" : "name"));
    int64_t held = 0;
    int64_t saved = 0;
    bool doubts = false;
    for (const struct listed_job *item = list->items; item < list->items + list->count; item++) {
        add_row(grid, item, with_users);
        held = count_plus(held, item->held_cpu_seconds);
        saved = count_plus(saved, item->saved_cpu_seconds);
        doubts |= item->if_one_task;
    }
    print_paragraph(stdout, STYLE_BOLD, "%s held %s CPU-hours; better requests would save %s%s.",
                    count_phrase((int64_t)list->count, "job"), cpu_hours_phrase(held),
                    doubts ? "up to " : "", cpu_hours_phrase(saved));
    putchar('\n');
    grid_print(grid);
    putchar('\n');
    if (doubts)
        puts("? If the job runs one task, which Slurm does not record.");
    puts("For a job's #SBATCH lines: resplan review JOBID");
}
