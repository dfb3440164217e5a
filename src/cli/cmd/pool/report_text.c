/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "cli/cmd/pool/report.h"
#include "cli/util/grid.h"
#include "cli/util/phrase.h"

#include <inttypes.h>

/* What keeps the answer to one screen. */
#define FEATURE_ROWS_MAX 5
#define BAND_ROWS_MAX 8
#define BAR_CELLS 12

#define GIB INT64_C(1024)
#define TIB (GIB * GIB)

/* Rounded down, so that what it shows as free is there. */
static const char *rough_size(int64_t mib)
{
    if (mib >= 10 * TIB || (mib > 0 && mib % TIB == 0))
        return string_printf("%" PRId64 "T", mib / TIB);
    if (mib >= GIB || mib == 0)
        return string_printf("%" PRId64 "G", mib / GIB);
    return string_printf("%" PRId64 "M", mib);
}

static void add_tally_row(struct grid *grid, const char *name, const struct tally *tally)
{
    grid_row(grid, STYLE_PLAIN);
    grid_cell(grid, "%s", name);
    grid_cell(grid, "%" PRId64, tally->nodes);
    grid_cell(grid, "%" PRId64, tally->idle_nodes);
    grid_cell(grid, "%" PRId64, tally->nodes - tally->in_state[NODE_USABLE]);
    grid_cell(grid, "%" PRId64, tally->free_cpus);
    grid_cell(grid, "%s", rough_size(tally->free_memory_mib));
    grid_cell(grid, "%s", number_phrase(tally->gpus > 0 ? tally->free_gpus : UNSET));
}

static void print_tallies(const struct pool *pool)
{
    struct grid *grid = grid_create("lrrrrrr");
    grid_headings(grid, "node type|nodes|idle|out|free CPUs|free memory|free GPUs");
    for (size_t i = 0; i < pool->type_count; i++)
        add_tally_row(grid, pool->types[i].name ? pool->types[i].name : "(none)", &pool->types[i]);
    if (pool->feature_count > 0)
        grid_headings(grid, "feature");
    for (size_t i = 0; i < pool->feature_count && i < FEATURE_ROWS_MAX; i++)
        add_tally_row(grid, pool->features[i].name, &pool->features[i]);
    if (pool->feature_count > FEATURE_ROWS_MAX) {
        grid_row(grid, STYLE_FAINT);
        grid_rest(grid, string_printf("and %zu more, which --json lists",
                                      pool->feature_count - FEATURE_ROWS_MAX));
    }
    grid_print(grid);
}

/* Too many different counts are joined into 0, 1, 2-3, 4-7 and so on, with the rest in the last. */
static size_t join_cpu_bands(const struct pool *pool, struct band *rows)
{
    bool joining = pool->cpu_band_count > BAND_ROWS_MAX;
    size_t count = 0;
    for (size_t i = 0; i < pool->cpu_band_count; i++) {
        const struct band *band = &pool->cpu_bands[i];
        struct band *last = count > 0 ? &rows[count - 1] : NULL;
        bool same_top_bit = last && (last->least ^ band->least) < (last->least & band->least);
        if (last && joining && (same_top_bit || count == BAND_ROWS_MAX)) {
            last->most = band->most;
            last->nodes += band->nodes;
        } else {
            rows[count++] = *band;
        }
    }
    return count;
}

static void add_bar(struct grid *grid, const struct band *bands, size_t count, size_t index)
{
    static const char bar[] = "############";
    int64_t tallest = 0;
    for (size_t i = 0; i < count; i++)
        tallest = count_max(tallest, bands[i].nodes);
    grid_cell(grid, "%" PRId64, bands[index].nodes);
    grid_cell(grid, "%.*s", (int)divide_up(bands[index].nodes * BAR_CELLS, tallest), bar);
}

static void add_cpu_cells(struct grid *grid, const struct band *bands, size_t count, size_t index)
{
    if (index >= count) {
        for (int i = 0; i < 3; i++)
            grid_cell(grid, "%s", "");
        return;
    }
    if (bands[index].least == bands[index].most)
        grid_cell(grid, "%" PRId64, bands[index].least);
    else
        grid_cell(grid, "%" PRId64 "-%" PRId64, bands[index].least, bands[index].most);
    add_bar(grid, bands, count, index);
}

static void add_memory_cells(struct grid *grid, const struct band *bands, size_t count,
                             size_t index)
{
    if (index >= count)
        return;
    const struct band *band = &bands[index];
    if (band->least == 0)
        grid_cell(grid, "under %s", rough_size(band->most + 1));
    else if (is_set(band->most))
        grid_cell(grid, "%s-%s", rough_size(band->least), rough_size(band->most + 1));
    else
        grid_cell(grid, "%s or more", rough_size(band->least));
    add_bar(grid, bands, count, index);
}

static void print_histograms(const struct pool *pool)
{
    struct band cpus[BAND_ROWS_MAX];
    size_t cpu_count = join_cpu_bands(pool, cpus);
    const struct band *memory = pool->memory_bands;
    size_t memory_count = MEMORY_BANDS;
    while (memory_count > 0 && memory[memory_count - 1].nodes == 0)
        memory_count--;
    for (; memory_count > 0 && memory->nodes == 0; memory++)
        memory_count--;
    if (cpu_count == 0)
        return;

    struct grid *grid = grid_create("rrlrrl");
    grid_headings(grid, "free CPUs|nodes| |free memory|nodes|with a free CPU");
    for (size_t i = 0; i < cpu_count || i < memory_count; i++) {
        grid_row(grid, STYLE_PLAIN);
        add_cpu_cells(grid, cpus, cpu_count, i);
        add_memory_cells(grid, memory, memory_count, i);
    }
    putchar('\n');
    grid_print(grid);
}

/* A sum of whole GPUs and slices says little. */
static void print_models(const struct pool *pool)
{
    struct string text = {0};
    for (size_t i = 0; i < pool->model_count; i++)
        string_join(&text, ", ", "%s of %" PRId64 " %s", number_phrase(pool->models[i].free_gpus),
                    pool->models[i].gpus, pool->models[i].name);
    const char *models = string_end(&text);
    if (pool->model_count > 1 && is_set(pool->total.free_gpus))
        print_paragraph(stdout, STYLE_PLAIN, "Free GPUs: %s.", models);
}

void pool_print(const struct pool *pool, const struct cluster *cluster)
{
    const struct tally *total = &pool->total;
    print_paragraph(stdout, STYLE_BOLD, "%s now: %" PRId64 " of %s and %s of %s are free",
                    cluster->title, total->free_cpus, count_phrase(total->cpus, "CPU"),
                    rough_size(total->free_memory_mib), rough_size(total->memory_mib));
    putchar('\n');
    print_tallies(pool);
    print_histograms(pool);
    putchar('\n');
    print_models(pool);
    print_paragraph(
        stdout, STYLE_PLAIN, "Stranded: %s for lack of memory, and %s for lack of CPUs.",
        count_phrase(total->stranded_cpus, "free CPU"), rough_size(total->stranded_memory_mib));
    print_paragraph(stdout, STYLE_PLAIN,
                    "Out, and not counted as free: %" PRId64 " down, %" PRId64 " drained, %" PRId64
                    " reserved.",
                    total->in_state[NODE_DOWN], total->in_state[NODE_DRAINED],
                    total->in_state[NODE_RESERVED]);
}
