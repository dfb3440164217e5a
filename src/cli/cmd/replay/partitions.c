/* SPDX-License-Identifier: GPL-2.0-or-later */
/* What a replay says of each partition. In text, partitions that have the same nodes share a row
 * and a chart, and those without jobs are only named. */
#include "cli/cmd/replay/report.h"
#include "cli/util/grid.h"
#include "cli/util/json.h"
#include "cli/util/phrase.h"

#include <inttypes.h>
#include <time.h>

#define ROWS_TO_CAPACITY 5
#define ROWS_MAX 10
#define SECONDS_A_DAY 86400
#define NAME_COLUMNS_MAX 24

static const struct {
    const char *key;
    const char *words;
} recommendations[] = {
    [RECOMMEND_UNKNOWN] = {"unknown", "unknown"},
    [RECOMMEND_LEAVE_ALONE] = {"leave_alone", "leave alone"},
    [RECOMMEND_BILL] = {"bill", "bill"},
    [RECOMMEND_ENFORCE] = {"enforce", "enforce"},
};

/* sacct's times were read without a time zone, so they are printed without one. */
static const char *moment_phrase(int64_t moment, bool for_json)
{
    char text[sizeof("2026-11-30T14:05:09")] = "";
    struct tm parts;
    if (gmtime_r(&(time_t){moment}, &parts))
        strftime(text, sizeof(text), for_json ? "%FT%T" : "%F %R", &parts);
    return string_printf("%s", text);
}

static bool had_jobs(const struct findings *findings, size_t partition)
{
    return findings->sums.partitions[partition].cpus.jobs > 0;
}

static void print_choices(const struct findings *findings)
{
    struct grid *grid = grid_create("lll");
    struct short_list idle = {0};
    for (size_t p = 0; p < findings->cluster->partition_count; p++) {
        if (!had_jobs(findings, p)) {
            short_list_add(&idle, findings->cluster->partitions[p].name);
            continue;
        }
        struct choice choice = choice_make(findings, p);
        grid_row(grid, STYLE_PLAIN);
        grid_cell(grid, "%s", findings->cluster->partitions[p].name);
        grid_cell(grid, "%s", recommendations[choice.recommendation].words);
        grid_rest(grid, choice.reason);
    }
    if (idle.count > 0) {
        grid_row(grid, STYLE_PLAIN);
        grid_rest(grid, string_printf("No jobs in %s.", short_list_phrase(&idle, "partition")));
    }
    putchar('\n');
    grid_print(grid);
}

/* "standard, windfall": those with jobs that have this partition's nodes. NULL where it is not the
 * first of its kind, or there is no load to show. */
static const char *group_name(const struct findings *findings, size_t first)
{
    const struct partition_load *loads = findings->load.partitions;
    if (loads[first].first_alike != first || !choice_make(findings, first).knows_load ||
        (loads[first].before.cpu_seconds == 0 && loads[first].after.cpu_seconds == 0))
        return NULL;
    struct string names = {0};
    for (size_t p = first; p < findings->cluster->partition_count; p++) {
        if (loads[p].first_alike == first && had_jobs(findings, p))
            string_join(&names, ", ", "%s", findings->cluster->partitions[p].name);
    }
    const char *joined = string_end(&names);
    return *joined ? joined : findings->cluster->partitions[first].name;
}

static void start_row(struct grid *grid, const char *names)
{
    grid_row(grid, STYLE_PLAIN);
    int length = (int)strcspn(names, ",");
    if (strlen(names) > NAME_COLUMNS_MAX && names[length])
        grid_cell(grid, "%.*s, ...", length, names);
    else
        grid_cell(grid, "%s", names);
}

static void add_gain(struct grid *grid, const struct findings *findings, size_t partition)
{
    const struct partition_load *load = &findings->load.partitions[partition];
    if (!choice_make(findings, partition).knows_stranded) {
        grid_cell(grid, "unknown");
        return;
    }
    int64_t gpu_seconds = count_times(load->capacity.gpus, load_seconds(&findings->load));
    grid_cell(grid, "%s", cpu_hours_phrase(load->stranded_cpu_seconds));
    grid_cell(
        grid, "%s",
        percent_phrase(load->stranded_cpu_seconds, capacity_seconds(findings, partition), false));
    grid_cell(grid, "%s", gpu_seconds ? cpu_hours_phrase(load->stranded_gpu_seconds) : "-");
    grid_cell(grid, "%s", percent_phrase(load->stranded_gpu_seconds, gpu_seconds, false));
}

static void add_cost(struct grid *grid, const struct findings *findings, size_t partition)
{
    const struct partition_load *load = &findings->load.partitions[partition];
    int64_t capacity = capacity_seconds(findings, partition);
    grid_cell(grid, "%" PRId64, load->capacity.cpus);
    grid_cell(grid, "%s", percent_phrase(load->before.cpu_seconds, capacity, false));
    grid_cell(grid, "%s", percent_phrase(load->after.cpu_seconds, capacity, false));
    grid_cell(grid, "%s", percent_phrase(load->after.peak_cpus, load->capacity.cpus, false));
    grid_cell(grid, "%s of %s", cpu_hours_phrase(load->after.seconds_over),
              cpu_hours_phrase(load_seconds(&findings->load)));
}

/* A cell is filled where the load covers at least half of it. */
static char cell_of(const struct partition_load *load, int slice, int row)
{
    double level = (row - 0.5) * (double)load->capacity.cpus / ROWS_TO_CAPACITY;
    bool before = load->before.mean_cpus[slice] >= level;
    bool after = load->after.mean_cpus[slice] >= level;
    return before ? (after ? '#' : '-') : after ? '+' : row == ROWS_TO_CAPACITY ? '.' : ' ';
}

static void print_chart_row(const char *label, char cells[LOAD_SLICES])
{
    int length = LOAD_SLICES;
    while (length > 0 && cells[length - 1] == ' ')
        length--;
    if (length > 0 || strchr(label, '%'))
        printf("  %6s%.*s\n", label, length, cells);
}

static void print_chart(const struct load *all, size_t partition, const char *names)
{
    const struct partition_load *load = &all->partitions[partition];
    char cells[LOAD_SLICES];
    putchar('\n');
    print_paragraph(stdout, STYLE_PLAIN, "CPUs in use on the nodes of %s:", names);
    for (int row = ROWS_MAX; row > 0; row--) {
        bool is_empty = true;
        for (int slice = 0; slice < LOAD_SLICES; slice++)
            is_empty &= (cells[slice] = cell_of(load, slice, row)) == ' ';
        if (!is_empty || row <= ROWS_TO_CAPACITY)
            print_chart_row(string_printf("%d%% |", 100 * row / ROWS_TO_CAPACITY), cells);
    }
    for (int slice = 0; slice < LOAD_SLICES; slice++)
        cells[slice] = load->after.was_over[slice] ? '!' : ' ';
    print_chart_row("over |", cells);
    printf("  %6s%-*s%*s\n", "", LOAD_SLICES / 2, moment_phrase(all->period.start, false),
           LOAD_SLICES / 2, moment_phrase(all->period.end, false));
}

void partitions_print(const struct findings *findings)
{
    const struct period *period = &findings->load.period;
    int64_t seconds = load_seconds(&findings->load);
    if (seconds > 0)
        print_paragraph(stdout, STYLE_PLAIN, "Load is counted from %s to %s.%s",
                        moment_phrase(period->start, false), moment_phrase(period->end, false),
                        seconds < SECONDS_A_DAY ? " Under a day is too little to decide by." : "");
    print_choices(findings);
    struct grid *gain = grid_create("lrrrr");
    struct grid *cost = grid_create("lrrrrr");
    grid_headings(gain, "nodes of|CPU-hours|share|GPU-hours|share");
    grid_headings(cost, "nodes of|CPUs|load|enforced|at peak|hours over");
    size_t count = findings->cluster->partition_count;
    bool any = false;
    bool strands_gpus = false;
    for (size_t p = 0; p < count; p++) {
        const char *names = group_name(findings, p);
        if (!names)
            continue;
        any = true;
        strands_gpus |= findings->load.partitions[p].stranded_gpu_seconds > 0;
        start_row(gain, names);
        add_gain(gain, findings, p);
        start_row(cost, names);
        add_cost(cost, findings, p);
    }
    if (!any)
        return;
    putchar('\n');
    print_labelled(stdout, STYLE_BOLD, "Stranded:", "what stood idle for lack of memory.");
    grid_print(gain);
    if (strands_gpus)
        puts("  Enforcing frees no GPU: it makes the job pay for the CPUs beside it.");
    if (findings->load.split_jobs > 0)
        printf("  %s on several nodes had to be split evenly, which can hide some.\n",
               count_phrase(findings->load.split_jobs, "job"));
    putchar('\n');
    print_labelled(stdout, STYLE_BOLD,
                   "Load:", "as the jobs ran and if enforced; not a forecast of waits.");
    grid_print(cost);
    any = false;
    for (size_t p = 0; p < count; p++) {
        const struct partition_load *load = &findings->load.partitions[p];
        const char *names = group_name(findings, p);
        if (!names || load->after.cpu_seconds == load->before.cpu_seconds)
            continue;
        any = true;
        print_chart(&findings->load, p, names);
    }
    if (any)
        puts("  # as run   + added by enforcing   - moved away   . capacity   ! over it");
}

static json_t *known_hours(bool known, int64_t seconds)
{
    return known ? cpu_hours_json(seconds) : json_null();
}

static json_t *share_json(bool known, int64_t part, int64_t whole)
{
    return known ? json_real((double)part / (double)whole) : json_null();
}

static json_t *partition_json(const struct findings *findings, size_t partition)
{
    const struct partition_load *load = &findings->load.partitions[partition];
    const struct sum *own = &findings->sums.partitions[partition].cpus;
    struct choice choice = choice_make(findings, partition);
    int64_t capacity = capacity_seconds(findings, partition);
    bool timed = choice.knows_load;
    json_t *object = json_object();
    put(object, "name", string_json(findings->cluster->partitions[partition].name));
    put(object, "recommendation", string_json(recommendations[choice.recommendation].key));
    put(object, "reason", string_json(choice.reason));
    put(object, "jobs", count_json(own->jobs));
    put(object, "cpus", count_json(load->capacity.cpus));
    put(object, "stranded_cpu_hours",
        known_hours(choice.knows_stranded, load->stranded_cpu_seconds));
    put(object, "stranded_gpu_hours",
        known_hours(choice.knows_stranded, load->stranded_gpu_seconds));
    put(object, "load", share_json(timed, load->before.cpu_seconds, capacity));
    put(object, "load_after", share_json(timed, load->after.cpu_seconds, capacity));
    put(object, "peak_cpus_after", count_json(timed ? load->after.peak_cpus : UNSET));
    put(object, "hours_over_capacity", known_hours(timed, load->after.seconds_over));
    put(object, "hours_over_capacity_before", known_hours(timed, load->before.seconds_over));
    return object;
}

void partitions_add_to_json(const struct findings *findings, json_t *object)
{
    const struct load *load = &findings->load;
    put(object, "period",
        load_seconds(load) == 0
            ? json_null()
            : json_pack("{s:s, s:s}", "start", moment_phrase(load->period.start, true), "end",
                        moment_phrase(load->period.end, true)));
    json_t *list = json_array();
    for (size_t p = 0; p < findings->cluster->partition_count; p++)
        append(list, partition_json(findings, p));
    put(object, "partitions", list);
    put(object, "split_jobs", count_json(load->split_jobs));
}
