/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "cli/history/original.h"
#include "cli/sbatch/component.h"
#include "cli/site/membership.h"
#include "cli/site/search.h"
#include "core/plan/shape.h"

#include <inttypes.h>
#include <string.h>

/* srun's short options that sbatch lacks and that take a value. */
#define SRUN_LETTERS_WITH_VALUE "rT"

/* The options that shape the request, each once. */
struct scan {
    const struct sbatch_option *options[KEY_COUNT];
    const char *values[KEY_COUNT];
    size_t count;
    char *rest; /* of the words */
    bool interactive;
    bool wrapped;
    bool memory_in_doubt;
};

static char *next_word(struct scan *scan)
{
    char *word;
    while ((word = strsep(&scan->rest, " ")) && !*word)
        continue;
    return word;
}

static bool names_a_file(enum option_key key, const char *value)
{
    return key == KEY_NODEFILE || key == KEY_EXCLUDE || (key == KEY_NODELIST && strchr(value, '/'));
}

static void take_option(struct scan *scan, const struct sbatch_option *option, const char *value)
{
    if (!value && option->arity == ARITY_REQUIRED && !(value = next_word(scan)))
        return;
    enum option_key key = option->key;
    scan->wrapped |= key == KEY_WRAP;
    /* A past job's time is what it took. */
    if (key == KEY_NONE || key == KEY_WRAP || key == KEY_TIME ||
        names_a_file(key, value ? value : ""))
        return;
    size_t place = 0;
    while (place < scan->count && scan->options[place]->key != key)
        place++;
    /* A repeat after --wrap is more likely the command's own option. */
    if (scan->wrapped && place < scan->count)
        return;
    scan->memory_in_doubt |=
        scan->wrapped && (key == KEY_MEM || key == KEY_MEM_PER_CPU || key == KEY_MEM_PER_GPU);
    scan->count += place == scan->count;
    scan->options[place] = option;
    scan->values[place] = option->arity == ARITY_NONE ? NULL : value;
}

static void take_long(struct scan *scan, const char *name)
{
    size_t length = strcspn(name, "=");
    bool everywhere;
    const struct sbatch_option *option = option_by_prefix(name, length, &everywhere);
    if (option)
        take_option(scan, option, name[length] ? name + length + 1 : NULL);
}

static void take_short(struct scan *scan, const char *letters)
{
    for (; *letters; letters++) {
        const struct sbatch_option *option = option_by_letter(*letters);
        const char *value = letters[1] ? letters + 1 : NULL;
        if (option && option->arity != ARITY_NONE) {
            take_option(scan, option, value);
            return;
        }
        if (option)
            take_option(scan, option, NULL);
        else if (!value && scan->interactive && strchr(SRUN_LETTERS_WITH_VALUE, *letters))
            next_word(scan);
    }
}

/* Unlike a preview, this passes over options that only srun has, and over the wrapped command. */
static void scan_options(struct scan *scan)
{
    for (const char *word; (word = next_word(scan));) {
        bool is_option = word[0] == '-' && word[1] && strcmp(word, "--") != 0;
        if (is_option && word[1] == '-')
            take_long(scan, word + 2);
        else if (is_option)
            take_short(scan, word + 1);
        else if (!scan->wrapped)
            return;
    }
}

static struct request request_of(const struct scan *scan)
{
    static const struct line command_line = {.layer = LAYER_COMMAND_LINE, .source = "command line"};
    struct reading reading = {.of_past_job = true};
    struct settings settings = {0};
    for (size_t i = 0; i < scan->count; i++)
        settings_put(&reading, &settings, scan->options[i], scan->values[i],
                     (struct span){.line = &command_line});
    return component_request(&reading, &settings);
}

static void read_options(struct submit_line *line, const char *options, bool interactive)
{
    struct scan scan = {.interactive = interactive, .rest = string_copy(options, strlen(options))};
    scan_options(&scan);
    line->request = request_of(&scan);
    line->has_no_script |= scan.wrapped;
    line->memory_in_doubt = scan.memory_in_doubt;
}

static bool runs(const char *text, size_t length, const char *program)
{
    const char *slash = memrchr(text, '/', length);
    const char *name = slash ? slash + 1 : text;
    return (size_t)(text + length - name) == strlen(program) &&
           memcmp(name, program, strlen(program)) == 0;
}

void submit_line_read(struct submit_line *line, const char *text)
{
    text = text ? text : "";
    line->request = request_empty();
    line->memory_in_doubt = false;
    size_t length = strcspn(text, " ");
    bool interactive = runs(text, length, "srun") || runs(text, length, "salloc");
    line->has_no_script = interactive;
    if ((interactive || runs(text, length, "sbatch")) && strncmp(text + length, " -", 2) == 0)
        read_options(line, text + length, interactive);
    line->request.origin = interactive ? ORIGIN_INTERACTIVE : ORIGIN_BATCH;
}

static int64_t tasks_of(const struct request *request)
{
    struct shape shape = shape_of(request);
    return spread_total(shape.tasks, shape.min_nodes);
}

/* Whether the command line alone accounts for the CPUs. */
static bool explains_cpus(const struct cluster *cluster, const struct submit_line *line,
                          int64_t cpus)
{
    const struct request *typed = &line->request;
    if (count_times(tasks_of(typed), count_max(typed->cpus_per_task, 1)) == cpus)
        return true;
    if (!line->has_no_script)
        return false;
    struct plan plan;
    plan_request(cluster, typed, &plan);
    return plan.status == PLAN_PLANNED && (plan.asked.cpus == cpus || plan.total.cpus == cpus);
}

/* One task a node, unless Slurm was free to spread the CPUs. */
static struct request shape_from_totals(const struct recorded_totals *asked,
                                        const struct totals *held)
{
    struct request request = request_empty();
    bool spread = held->nodes > asked->nodes || (held->cpus <= 0 && asked->nodes == 1);
    bool even = !spread && asked->cpus % asked->nodes == 0;
    request.ntasks = even ? asked->nodes : asked->cpus;
    if (even && asked->cpus > asked->nodes)
        request.cpus_per_task = asked->cpus / asked->nodes;
    if (!spread)
        request.min_nodes = request.max_nodes = asked->nodes;
    return request;
}

/* Whether a total of memory cannot have been, or hardly was, asked by the node. */
static bool is_by_cpu(const struct cluster *cluster, const struct recorded_totals *asked,
                      const struct totals *held)
{
    /* Memory by the node would have grown with the nodes. */
    if (held->nodes > asked->nodes && held->memory_mib == asked->memory_mib)
        return true;
    const struct partition *partition = partition_named(cluster, asked->partition);
    int64_t default_mib = partition ? partition->defaults.mem_per_cpu_mib : 0;
    return asked->nodes > 1 && asked->memory_mib % asked->cpus == 0 &&
           (asked->memory_mib % asked->nodes != 0 ||
            asked->memory_mib / asked->cpus == default_mib);
}

static void memory_from_totals(struct original *original, const struct cluster *cluster,
                               const struct recorded_totals *asked, const struct totals *held)
{
    struct request *request = &original->request;
    if (asked->memory_mib <= 0) {
        request->mem_mib = original->record.found ? asked->memory_mib : UNSET;
        return;
    }
    int64_t per_cpu_mib = divide_up(asked->memory_mib, asked->cpus);
    if (!original->rewritten && is_by_cpu(cluster, asked, held)) {
        request->mem_per_cpu_mib = per_cpu_mib;
        return;
    }
    request->mem_mib = divide_up(asked->memory_mib, asked->nodes);
    if (asked->memory_mib % asked->cpus == 0)
        original->or_mem_per_cpu_mib = per_cpu_mib;
}

/* Whether the command line settles the memory. */
static bool take_memory(struct original *original, const struct cluster *cluster,
                        const struct recorded_totals *asked, const struct totals *held,
                        bool explained)
{
    const struct submit_line *line = &original->line;
    struct request *request = &original->request;
    int64_t mib = memory_option_of(&line->request).mib;
    bool typed =
        is_set(mib) && (!line->memory_in_doubt || mib == 0 || asked->memory_mib % mib == 0);
    request->mem_mib = typed ? line->request.mem_mib : UNSET;
    request->mem_per_cpu_mib = typed ? line->request.mem_per_cpu_mib : UNSET;
    request->mem_per_gpu_mib = typed ? line->request.mem_per_gpu_mib : UNSET;
    if (typed || (!is_set(mib) && line->has_no_script && explained))
        return true;
    memory_from_totals(original, cluster, asked, held);
    return false;
}

bool request_has_gpus(const struct request *request)
{
    struct shape shape = shape_of(request);
    return shape_has_gpus(&shape);
}

static void take_gpus(struct original *original, const struct sacct_record *record, int64_t nodes)
{
    struct request *request = &original->request;
    const struct totals *requested =
        record->requested.cpus > 0 ? &record->requested : &record->held;
    if (request_has_gpus(request))
        return;
    if (requested->gpus <= 0) {
        request->gres_per_node = original->line.request.gres_per_node;
        request->gres_per_job = original->line.request.gres_per_job;
        return;
    }
    bool even = requested->gpus % nodes == 0;
    *(even ? &request->gres_per_node : &request->gres_per_job) =
        string_printf("gpu:%s%s%" PRId64, requested->gpu_model, *requested->gpu_model ? ":" : "",
                      even ? requested->gpus / nodes : requested->gpus);
}

/* The plugin's record does not say whether it added a type's feature. Memory above the standard
 * ratio is taken as the sign that it did. */
static bool feature_was_added(const struct cluster *cluster, const struct recorded_totals *asked,
                              const char *constraint)
{
    if (asked->memory_mib <= count_times(asked->cpus, cluster->standard->mem_per_cpu_mib))
        return false;
    for (size_t i = 0; i < cluster->type_count; i++) {
        const struct node_type *type = &cluster->types[i];
        if (type->host != type && type->feature && strcmp(type->feature, constraint) == 0)
            return true;
    }
    return false;
}

/* In a partition that lists its types, the plugin steers a job by adding to its constraint. Returns
 * the constraint as typed: none, or all but the last term, if planning that gives the recorded one.
 */
static const char *before_steering(const struct cluster *cluster, struct request request,
                                   const char *recorded)
{
    const char *last = strrchr(recorded, '&');
    char *starts[] = {NULL, last ? string_copy(recorded, (size_t)(last - recorded)) : NULL};
    for (size_t i = 0; i < ARRAY_LENGTH(starts); i++) {
        struct plan plan;
        request.constraint = starts[i];
        plan_request(cluster, &request, &plan);
        if (plan.status == PLAN_PLANNED && plan.job.constraint &&
            strcmp(plan.job.constraint, recorded) == 0)
            return starts[i];
    }
    return recorded;
}

static void take_place(struct original *original, const struct cluster *cluster,
                       const struct sacct_record *record, const struct recorded_totals *asked)
{
    struct request *request = &original->request;
    const struct request *typed = &original->line.request;
    request->partition = asked->partition;
    /* Where GPUs are not among AccountingStorageTRES, the partition alone shows them. */
    const struct partition *ran_in = partition_named(cluster, record->partition);
    bool lists = ran_in && partition_lists_types(ran_in);
    if (ran_in && !lists && ran_in->owner->role == ROLE_GPU && !request_has_gpus(request))
        request->partition = record->partition;
    request->constraint = typed->constraint ? typed->constraint : record->constraint;
    request->nodelist = typed->nodelist;
    request->tasks_listed = typed->tasks_listed;
    request->account = record->account;
    request->user = record->user;
    request->qos = record->qos;
    request->reservation = record->reservation;
    if (typed->constraint || !record->constraint || !original->rewritten)
        return;
    if (lists)
        request->constraint = before_steering(cluster, *request, record->constraint);
    else if (feature_was_added(cluster, asked, record->constraint))
        request->constraint = NULL;
}

/* What the plugin did can tell the two options apart: --mem that a standard node holds adds CPUs
 * there, and --mem-per-cpu leads to high-memory nodes. */
static void settle_by_outcome(struct original *original, const struct cluster *cluster,
                              const struct sacct_record *record)
{
    struct request *request = &original->request;
    const struct partition *asked_for = partition_named(cluster, request->partition);
    const struct partition *ran_in = partition_named(cluster, record->partition);
    if (!original->rewritten || !is_set(original->or_mem_per_cpu_mib) || !asked_for || !ran_in ||
        partition_lists_types(asked_for) || asked_for->owner != cluster->standard ||
        request->constraint)
        return;
    if (ran_in->owner->role == ROLE_HIGH_MEMORY || record->constraint) {
        if (request->mem_mib > cluster->standard->memory_mib ||
            original->or_mem_per_cpu_mib <= cluster->standard->mem_per_cpu_mib)
            return;
        request->mem_mib = UNSET;
        request->mem_per_cpu_mib = original->or_mem_per_cpu_mib;
        original->or_mem_per_cpu_mib = UNSET;
    } else if (ran_in->owner == cluster->standard && record->requested.cpus > original->cpus &&
               cluster->choices.large_mem_per_cpu == LARGE_REDIRECT) {
        original->or_mem_per_cpu_mib = UNSET;
    }
}

/* Whether the CPUs are those of whole nodes, and more than rounding to whole cores can explain. */
static bool held_whole_nodes(const struct cluster *cluster, const struct sacct_record *record,
                             const struct recorded_totals *asked)
{
    const struct partition *ran_in = partition_named(cluster, record->partition);
    const struct member standard = {cluster->standard, 1};
    bool lists = ran_in && partition_lists_types(ran_in);
    for (size_t i = 0; i < (lists ? ran_in->member_count : 1); i++) {
        const struct node_type *type = (lists ? &ran_in->members[i] : &standard)->type;
        if (record->held.cpus > count_times(asked->cpus, type->threads_per_core) &&
            record->held.cpus >= count_times(asked->nodes, type->cpus))
            return true;
    }
    return false;
}

void original_rebuild(struct original *original, const struct cluster *cluster,
                      const struct sacct_record *record)
{
    const struct totals *held = &record->held;
    const struct totals *totals = record->requested.cpus > 0 ? &record->requested : held;
    struct recorded_totals asked = {totals->cpus,
                                    value_or(record->requested.memory_mib, held->memory_mib),
                                    value_or(totals->nodes, held->nodes), record->partition};
    original->record = plugin_record_read(record->admin_comment);
    original->rewritten = original->record.rewritten;
    original->exact = original->record.has_options;
    original->outdated = plugin_record_is_outdated(&original->record, record);
    if (original->record.found)
        asked = original->record.asked;
    original->cpus = asked.cpus = count_max(asked.cpus, 1);
    asked.nodes = count_min(count_max(asked.nodes, 1), asked.cpus);
    original->or_mem_per_cpu_mib = UNSET;

    /* One command line covers all the components of a heterogeneous job. */
    submit_line_read(&original->line, strchr(record->id, '+') ? NULL : record->submit_line);
    if (original->exact) {
        original->request = original->record.typed;
        original->request.user = record->user;
        original->tasks = tasks_of(&original->request);
        original->evidence = EVIDENCE_PLUGIN;
        return;
    }
    const struct submit_line *line = &original->line;
    bool explained = explains_cpus(cluster, line, asked.cpus);
    original->request = explained ? line->request : shape_from_totals(&asked, held);
    bool tasks_known = is_set(line->request.ntasks) || explained;
    original->tasks = tasks_known ? tasks_of(&line->request) : UNSET;
    if (!original->rewritten && held->nodes == asked.nodes && !(explained && line->has_no_script) &&
        held_whole_nodes(cluster, record, &asked))
        original->request.exclusive = true;

    bool settled = take_memory(original, cluster, &asked, held, explained);
    take_gpus(original, record, asked.nodes);
    take_place(original, cluster, record, &asked);
    settle_by_outcome(original, cluster, record);
    original->evidence = explained && settled     ? EVIDENCE_COMMAND_LINE
                         : original->record.found ? EVIDENCE_PLUGIN
                                                  : EVIDENCE_TOTALS;
}
