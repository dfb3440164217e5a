/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "cli/cmd/replay/sums.h"
#include "cli/history/history.h"
#include "cli/site/membership.h"
#include "cli/slurm/sacct/record.h"
#include "cli/util/memory.h"
#include "core/plan.h"

#include <stdlib.h>
#include <string.h>

#define BUCKETS 65536
#define GROWTH 4 /* runs at a time; doubling would leave a third of the memory unused */

/* The runs that have been counted are kept, so that dumps may overlap. A run is a job's id and its
 * start. Slurm keeps each of these in 32 bits, so ten million runs take 160 MB. */
struct counted_run {
    uint32_t job;
    uint32_t part; /* 0, or 1 more than the index in an array or a heterogeneous job */
    uint32_t start;
    uint32_t seconds;
};

struct counted {
    struct counted_run *runs[BUCKETS];
    uint32_t counts[BUCKETS];
};

static void destroy(void *pointer)
{
    struct counted *counted = pointer;
    for (size_t i = 0; i < BUCKETS; i++)
        free(counted->runs[i]);
    free(counted);
}

static struct counted_run run_of(const struct sacct_record *record)
{
    char *rest;
    struct counted_run run = {.job = (uint32_t)strtoull(record->id, &rest, 10),
                              .start = (uint32_t)record->start,
                              .seconds = (uint32_t)count_max(record->elapsed_seconds, 0)};
    if (*rest)
        run.part = rest[1] == '[' ? UINT32_MAX : (uint32_t)strtoull(rest + 1, NULL, 10) + 1;
    return run;
}

/* Sets what the job's record adds to those before it: nothing for a repeat, and only time for
 * another run of a requeued job, or for one that was still running in an earlier dump. */
static void counted_add(struct counted *counted, struct replayed *job)
{
    struct counted_run run = run_of(job->record);
    job->is_new = true;
    job->is_first_run = job->record->held.cpus > 0 || run.seconds > 0;
    job->seconds = run.seconds;
    size_t bucket = (run.job + run.part) % BUCKETS;
    struct counted_run *runs = counted->runs[bucket];
    uint32_t count = counted->counts[bucket];
    for (uint32_t i = 0; i < count; i++) {
        if (runs[i].job != run.job || runs[i].part != run.part)
            continue;
        job->is_new = false;
        job->is_first_run &= runs[i].start == (uint32_t)UNSET && runs[i].seconds == 0;
        if (runs[i].start != run.start)
            continue;
        job->seconds = count_max(job->seconds - runs[i].seconds, 0);
        runs[i].seconds += (uint32_t)job->seconds;
        return;
    }
    if (count % GROWTH == 0)
        runs = counted->runs[bucket] = allocated(reallocarray(runs, count + GROWTH, sizeof(run)));
    runs[counted->counts[bucket]++] = run;
}

const char *effect_name(enum effect effect)
{
    static const char *const names[EFFECT_COUNT] = {"unchanged", "raised", "redirected", "refused",
                                                    "unmanaged"};
    return names[effect];
}

static enum effect effect_of(const struct plan *plan)
{
    if (plan->status != PLAN_PLANNED)
        return plan->status == PLAN_REFUSED && !plan->left_to_slurm ? EFFECT_REFUSED
                                                                    : EFFECT_UNMANAGED;
    if (plan_has_note(plan, NOTE_REDIRECT_PER_CPU) || plan_has_note(plan, NOTE_REDIRECT_PER_NODE) ||
        plan_has_note(plan, NOTE_PARTITION_CHANGED) || plan_has_note(plan, NOTE_OVERFLOWED))
        return EFFECT_REDIRECTED;
    return plan->total.cpus > plan->asked.cpus ? EFFECT_RAISED : EFFECT_UNCHANGED;
}

static void plan_job(const struct replay_sums *sums, const struct cluster *cluster,
                     struct original *original, bool per_cpu, struct plan *plan)
{
    struct request *request = &original->request;
    request->release = sums->release;
    if (per_cpu && is_set(original->or_mem_per_cpu_mib)) {
        request->mem_mib = UNSET;
        request->mem_per_cpu_mib = original->or_mem_per_cpu_mib;
    }
    plan_request(cluster, request, plan);
}

/* Plans the job, and returns whether the other assumption would change that plan. */
static bool plan_both_ways(const struct replay_sums *sums, const struct cluster *cluster,
                           struct replayed *job)
{
    const struct plan *plan = &job->plan;
    struct original other_way = job->original;
    plan_job(sums, cluster, &job->original, sums->assume_per_cpu, &job->plan);
    job->effect = effect_of(plan);
    /* CPUs that cover a node's memory also cover their own share of it. */
    if (!is_set(other_way.or_mem_per_cpu_mib) ||
        (!sums->assume_per_cpu && job->effect == EFFECT_UNCHANGED && !plan->whole_node))
        return false;
    struct plan other;
    plan_job(sums, cluster, &other_way, !sums->assume_per_cpu, &other);
    return effect_of(&other) != job->effect ||
           (plan->status == PLAN_PLANNED && other.total.cpus != plan->total.cpus);
}

static struct amounts amounts_held(const struct sacct_record *record)
{
    const struct totals *held = &record->held;
    const struct totals *asked = &record->requested;
    return (struct amounts){value_or(held->cpus, count_max(asked->cpus, 0)),
                            value_or(held->memory_mib, count_max(asked->memory_mib, 0)),
                            value_or(held->gpus, count_max(asked->gpus, 0)),
                            value_or(held->nodes, count_max(asked->nodes, 0))};
}

/* Where Slurm itself added CPUs, as for whole cores or nodes, it would do so again. */
static struct amounts amounts_under_policy(const struct replayed *job)
{
    const struct plan *plan = &job->plan;
    struct amounts after = job->before;
    if (job->effect == EFFECT_UNMANAGED && job->original.rewritten)
        after.cpus = job->original.cpus;
    if (plan->status != PLAN_PLANNED)
        return after;
    bool afresh = job->original.rewritten || job->effect == EFFECT_REDIRECTED;
    after.cpus = afresh ? plan->total.cpus : count_max(plan->total.cpus, after.cpus);
    bool as_planned = after.cpus == plan->total.cpus && (plan->exact || afresh);
    after.memory_mib = count_max(plan->total.memory_mib, as_planned ? 0 : after.memory_mib);
    after.gpus = count_max(plan->total.gpus, after.gpus);
    after.nodes = count_max(plan->nodes, after.nodes);
    return after;
}

/* By today's weights. A partition that is gone has none, and so bills CPUs. */
static int64_t billing_of(const struct snapshot *slurm, const struct replayed *job,
                          const char *name, const struct amounts *amounts)
{
    const struct live_partition *partition = name ? snapshot_partition(slurm, name) : NULL;
    struct live_job live = {.request = &job->original.request,
                            .gpu_model = job->record->held.gpu_model};
    return partition ? live_job_billing(&live, amounts, &partition->billing_weights,
                                        slurm->config.priority_flags)
                     : amounts->cpus;
}

static int64_t charged_cpus(const struct cluster *cluster, const char *name, int64_t cpus)
{
    const struct partition *partition = partition_named(cluster, name);
    return partition && partition->free ? 0 : cpus;
}

static struct sum sum_of(const struct replayed *job, int64_t before, int64_t after)
{
    return (struct sum){job->is_new, count_times(before, job->seconds),
                        count_times(after, job->seconds)};
}

static void add_sum(struct sum *sum, const struct sum *more)
{
    sum->jobs += more->jobs;
    sum->held = count_plus(sum->held, more->held);
    sum->planned = count_plus(sum->planned, more->planned);
}

static void copy_safe(char name[SUMS_NAME_MAX], const char *string)
{
    struct text text = text_on(name, SUMS_NAME_MAX);
    text_add_safe(&text, string ? string : "", string ? strlen(string) : 0);
}

static struct account_sum *account_of(struct replay_sums *sums, const char *name)
{
    bool is_new;
    size_t index = name_index_find(&sums->account_index, name, &is_new);
    if (is_new) {
        sums->accounts = array_grow(sums->accounts, index, sizeof(*sums->accounts));
        sums->accounts[sums->account_count++] = (struct account_sum){.name = string_safe(name)};
    }
    return &sums->accounts[index];
}

/* Makes room among the worst cases for a rise of this size. NULL if it is too small. */
static struct worst_case *rank(struct replay_sums *sums, int64_t change)
{
    size_t place = sums->worst_count;
    while (place > 0 && sum_change(&sums->worst[place - 1].sum) < change)
        place--;
    if (change <= 0 || place == SUMS_WORST_MAX)
        return NULL;
    sums->worst_count += sums->worst_count < SUMS_WORST_MAX;
    memmove(&sums->worst[place + 1], &sums->worst[place],
            (sums->worst_count - place - 1) * sizeof(*sums->worst));
    return &sums->worst[place];
}

/* Takes a job off the worst cases, and returns what it had there together with `sum`. */
static struct sum unrank(struct replay_sums *sums, const char *id, struct sum sum)
{
    for (size_t i = 0; i < sums->worst_count; i++) {
        struct worst_case *worst = &sums->worst[i];
        if (strcmp(worst->id, id) != 0)
            continue;
        add_sum(&sum, &worst->sum);
        memmove(worst, worst + 1, (--sums->worst_count - i) * sizeof(*worst));
        break;
    }
    return sum;
}

static void add_refusal(struct replay_sums *sums, const struct note *note, const char *id,
                        const struct sum *sum)
{
    struct refusal *refusal = &sums->refusals[note->code];
    if (refusal->sum.jobs == 0 || sum->held > refusal->example_held) {
        refusal->code = note_code_name(note);
        refusal->example_held = sum->held;
        copy_safe(refusal->id, id);
        struct text text = text_on(refusal->text, sizeof(refusal->text));
        note_describe(note, &text);
    }
    add_sum(&refusal->sum, sum);
}

void sums_start(struct replay_sums *sums, const struct cluster *cluster)
{
    sums->counted = keep(calloc(1, sizeof(struct counted)), destroy);
    sums->partitions = allocate(cluster->partition_count, sizeof(*sums->partitions));
}

bool sums_take(struct replay_sums *sums, const struct sacct_record *record, struct replayed *job)
{
    job->record = record;
    counted_add(sums->counted, job);
    sums->repeats += !job->is_new;
    if (!job->is_new && job->seconds == 0)
        return false;
    sums->account = account_of(sums, record->account ? record->account : "");
    return true;
}

static void add_to_partition(struct replay_sums *sums, const struct cluster *cluster,
                             const struct replayed *job, const struct sum *billing)
{
    const struct partition *partition = partition_named(cluster, job->record->partition);
    if (!partition)
        return;
    struct partition_sum *own = &sums->partitions[partition - cluster->partitions];
    struct sum cpus = sum_of(job, job->before.cpus, job->after.cpus);
    add_sum(&own->cpus, &cpus);
    add_sum(&own->billing, billing);
    own->jobs[job->effect] += job->is_new;
    own->rewritten += job->is_new && job->original.rewritten &&
                      (job->effect == EFFECT_RAISED || job->effect == EFFECT_REDIRECTED);
}

static void add_to_worst(struct replay_sums *sums, const struct replayed *job, struct sum sum)
{
    const struct sacct_record *record = job->record;
    if (!job->is_new)
        sum = unrank(sums, record->id, sum);
    struct worst_case *worst = rank(sums, sum_change(&sum));
    if (!worst)
        return;
    *worst = (struct worst_case){.sum = sum,
                                 .held_cpus = job->before.cpus,
                                 .planned_cpus = job->after.cpus,
                                 .asked_memory_mib = job->plan.asked.memory_mib,
                                 .type = job->plan.type,
                                 .node_name = job->plan.node_name};
    copy_safe(worst->id, record->id);
    copy_safe(worst->user, record->user);
    copy_safe(worst->account, record->account);
}

void sums_add(struct replay_sums *sums, const struct cluster *cluster, struct replayed *job)
{
    const struct sacct_record *record = job->record;
    const struct plan *plan = &job->plan;
    original_rebuild(&job->original, cluster, record);
    bool in_doubt = plan_both_ways(sums, cluster, job);
    bool planned = plan->status == PLAN_PLANNED;
    job->before = amounts_held(record);
    job->after = amounts_under_policy(job);
    bool stays = !planned || (record->partition && list_has(plan->partitions, record->partition));
    job->partition_after = stays ? record->partition : plan->partition->name;

    struct sum sum = sum_of(job, charged_cpus(cluster, record->partition, job->before.cpus),
                            charged_cpus(cluster, job->partition_after, job->after.cpus));
    struct sum billing = {0};
    if (sums->slurm)
        billing = sum_of(job, billing_of(sums->slurm, job, record->partition, &job->before),
                         billing_of(sums->slurm, job, job->partition_after, &job->after));
    sums->account->jobs[job->effect] += job->is_new;
    add_sum(&sums->account->sum, &sum);
    add_sum(&sums->account->billing, &billing);
    add_sum(&sums->effects[job->effect], &sum);
    add_sum(&sums->total, &sum);
    add_sum(&sums->billing, &billing);
    add_to_partition(sums, cluster, job, &billing);
    if (job->is_new) {
        sums->evidence[job->original.evidence]++;
        sums->in_doubt += in_doubt;
        sums->capped +=
            plan_has_note(plan, NOTE_CAPPED_AT_NODE) || plan_has_note(plan, NOTE_CAPPED_AT_RATIO);
    }
    if (job->effect == EFFECT_REFUSED)
        add_refusal(sums, &plan->notes.items[0], record->id, &sum);
    if (planned)
        add_to_worst(sums, job, sum);
}

static int falling(int64_t a, int64_t b)
{
    return (a < b) - (a > b);
}

static int compare_accounts(const void *first, const void *second)
{
    const struct account_sum *a = first;
    const struct account_sum *b = second;
    int order = falling(llabs(sum_change(&a->billing)), llabs(sum_change(&b->billing)));
    order = order ? order : falling(llabs(sum_change(&a->sum)), llabs(sum_change(&b->sum)));
    return order ? order : strcmp(a->name, b->name);
}

static int compare_refusals(const void *first, const void *second)
{
    const struct refusal *a = first;
    const struct refusal *b = second;
    int order = falling(a->sum.jobs, b->sum.jobs);
    return order ? order : strcmp(a->id, b->id);
}

void sums_sort(struct replay_sums *sums)
{
    if (sums->accounts)
        qsort(sums->accounts, sums->account_count, sizeof(*sums->accounts), compare_accounts);
    qsort(sums->refusals, NOTE_CODE_COUNT, sizeof(*sums->refusals), compare_refusals);
}
