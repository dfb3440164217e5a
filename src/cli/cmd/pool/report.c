/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Prints what count.c has counted, as text or as JSON. */
#include "cli/cmd/pool/pool.h"
#include "cli/preview/answer.h"
#include "cli/print/remark_output.h"
#include "cli/util/grid.h"
#include "cli/util/json.h"
#include "cli/util/phrase.h"

#include <inttypes.h>

/* These keep the answer to one screen. */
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

static void add_sum_row(struct grid *grid, const char *name, const struct node_sum *sum)
{
    grid_row(grid, STYLE_PLAIN);
    grid_cell(grid, "%s", name);
    grid_cell(grid, "%" PRId64, sum->nodes);
    grid_cell(grid, "%" PRId64, sum->idle_nodes);
    grid_cell(grid, "%" PRId64, sum->nodes - sum->in_state[NODE_USABLE]);
    grid_cell(grid, "%" PRId64, sum->free_cpus);
    grid_cell(grid, "%s", rough_size(sum->free_memory_mib));
    grid_cell(grid, "%s", number_phrase(sum->gpus > 0 ? sum->free_gpus : UNSET));
}

static void print_sums(const struct pool *pool)
{
    struct grid *grid = grid_create("lrrrrrr");
    grid_headings(grid, "node type|nodes|idle|out|free CPUs|free memory|free GPUs");
    for (size_t i = 0; i < pool->type_count; i++)
        add_sum_row(grid, pool->types[i].name ? pool->types[i].name : "(none)", &pool->types[i]);
    if (pool->feature_count > 0)
        grid_headings(grid, "feature");
    for (size_t i = 0; i < pool->feature_count && i < FEATURE_ROWS_MAX; i++)
        add_sum_row(grid, pool->features[i].name, &pool->features[i]);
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

/* Lists the free GPUs by model, since a sum of whole GPUs and slices says little. */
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
    const struct node_sum *total = &pool->total;
    print_paragraph(stdout, STYLE_BOLD, "%s now: %" PRId64 " of %s and %s of %s are free",
                    cluster->title, total->free_cpus, count_phrase(total->cpus, "CPU"),
                    rough_size(total->free_memory_mib), rough_size(total->memory_mib));
    putchar('\n');
    print_sums(pool);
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

static json_t *add_sum(json_t *object, const struct node_sum *sum)
{
    put(object, "nodes", count_json(sum->nodes));
    put(object, "usable_nodes", count_json(sum->in_state[NODE_USABLE]));
    put(object, "idle_nodes", count_json(sum->idle_nodes));
    put(object, "down_nodes", count_json(sum->in_state[NODE_DOWN]));
    put(object, "drained_nodes", count_json(sum->in_state[NODE_DRAINED]));
    put(object, "reserved_nodes", count_json(sum->in_state[NODE_RESERVED]));
    put(object, "cpus", count_json(sum->cpus));
    put(object, "free_cpus", count_json(sum->free_cpus));
    put(object, "memory_mib", count_json(sum->memory_mib));
    put(object, "free_memory_mib", count_json(sum->free_memory_mib));
    put(object, "gpus", count_json(sum->gpus));
    put(object, "free_gpus", count_json(sum->free_gpus));
    put(object, "stranded_cpus", count_json(sum->stranded_cpus));
    put(object, "stranded_memory_mib", count_json(sum->stranded_memory_mib));
    return object;
}

static json_t *sums_json(const struct node_sum *sums, size_t count)
{
    json_t *list = json_array();
    for (size_t i = 0; i < count; i++) {
        json_t *object = json_object();
        put(object, "name", string_json(sums[i].name));
        append(list, add_sum(object, &sums[i]));
    }
    return list;
}

/* `most_key` is NULL for bands of one value. */
static json_t *bands_json(const struct band *bands, size_t count, const char *least_key,
                          const char *most_key)
{
    json_t *list = json_array();
    for (size_t i = 0; i < count; i++) {
        json_t *object = json_object();
        put(object, least_key, count_json(bands[i].least));
        if (most_key)
            put(object, most_key, count_json(bands[i].most));
        put(object, "nodes", count_json(bands[i].nodes));
        append(list, object);
    }
    return list;
}

void pool_add_to_json(const struct pool *pool, json_t *object)
{
    put(object, "total", add_sum(json_object(), &pool->total));
    put(object, "node_types", sums_json(pool->types, pool->type_count));
    put(object, "features", sums_json(pool->features, pool->feature_count));
    json_t *models = json_array();
    for (size_t i = 0; i < pool->model_count; i++) {
        const struct model_sum *model = &pool->models[i];
        append(models,
               json_pack("{s:o, s:o, s:o}", "name", string_json(model->name), "gpus",
                         count_json(model->gpus), "free_gpus", count_json(model->free_gpus)));
    }
    put(object, "gpu_models", models);
    put(object, "by_free_cpus",
        bands_json(pool->cpu_bands, pool->cpu_band_count, "free_cpus", NULL));
    put(object, "by_free_memory",
        bands_json(pool->memory_bands, MEMORY_BANDS, "least_mib", "most_mib"));
}

static const char *why_not_counted(const struct answer *answer)
{
    if (answer->enforced != OUTCOME_PLANNED)
        return "The policy does not plan this job, so the room for it is not counted.";
    if (answer->part_count > 1)
        return "The room for a heterogeneous job is not counted. Ask for each component alone.";
    return "The room inside a reservation is not counted.";
}

static struct remarks caveats_of(const struct fit_count *fit, const struct answer *answer)
{
    struct remarks caveats = {0};
    if (!fit) {
        remarks_add(&caveats, LEVEL_ADVICE, "not_counted", "%s", why_not_counted(answer));
        return caveats;
    }
    if (fit->jobs < fit->jobs_on_nodes)
        remarks_add(&caveats, LEVEL_ADVICE, "held_by_limits",
                    "The free nodes could hold %s, but Slurm's limits let %s start.",
                    count_phrase(fit->jobs_on_nodes, "such job"),
                    fit->jobs ? number_phrase(fit->jobs) : "none");
    if (answer->only_warned)
        remarks_add(&caveats, LEVEL_WARNING, "counted_as_enforced",
                    "The policy only warns for now. The count is for the job as it would be "
                    "enforced.");
    if (fit->gres_unknown)
        remarks_add(&caveats, LEVEL_WARNING, "gres_use_unknown",
                    "The saved output does not show which GRES are in use, so all count as free. "
                    "Save it with: scontrol -a -d -o show nodes");
    remarks_add(&caveats, LEVEL_ADVICE, "snapshot",
                "This is a snapshot, not a promise: waiting jobs, limits and coming reservations "
                "may take the room first.");
    return caveats;
}

static void print_room(const struct answer *answer, const struct fit_count *fit)
{
    const struct plan *plan = &answer->parts->plan;
    const char *title = answer->cluster->title;
    if (fit->jobs == 0)
        print_paragraph(stdout, STYLE_WARNING, "%s has no room for such a job now.", title);
    else
        print_paragraph(stdout, STYLE_BOLD, "%s has room for %s%s now.", title,
                        fit->exact ? "" : "about ", count_phrase(fit->jobs, "such job"));
    print_paragraph(stdout, STYLE_PLAIN, "Each gets %s and %s on %s%s in %s.",
                    count_phrase(plan->total.cpus, "CPU"), size_phrase(plan->total.memory_mib),
                    plan->nodes_fixed ? "" : "at least ", count_phrase(plan->nodes, "node"),
                    plan->partition->name);
    const struct forecast *forecast = &answer->parts->forecast;
    if (forecast->verdict < VERDICT_WAITS)
        print_paragraph(stdout, STYLE_PLAIN,
                        "There is room on %" PRId64 " of the %s that it can use.",
                        fit->nodes_with_room, count_phrase(fit->eligible_nodes, "node"));
    else
        print_paragraph(stdout, STYLE_PLAIN, "%s.", verdict_phrase(forecast->verdict));
    remarks_print_all(stdout, &forecast->remarks, answer->parts->request);
}

void fit_print(const struct fit_count *fit, const struct answer *answer)
{
    if (fit)
        print_room(answer, fit);
    else
        answer_print(answer);
    struct remarks caveats = caveats_of(fit, answer);
    /* The last would only puzzle a reader who was just told of a refusal, or of no room. */
    caveats.count -= fit ? fit->jobs == 0 : answer->outcome == OUTCOME_REFUSED;
    for (size_t i = 0; i < caveats.count; i++)
        print_paragraph(stdout, STYLE_FAINT, "%s", caveats.items[i].text);
}

void fit_add_to_json(const struct fit_count *fit, const struct answer *answer, json_t *object)
{
    put(object, "fit",
        fit ? json_pack("{s:o, s:b, s:o, s:o}", "jobs", count_json(fit->jobs), "exact", fit->exact,
                        "nodes_with_room", count_json(fit->nodes_with_room), "eligible_nodes",
                        count_json(fit->eligible_nodes))
            : json_null());
    struct remarks caveats = caveats_of(fit, answer);
    remarks_add_to_json(&caveats, UNSET, object);
}
