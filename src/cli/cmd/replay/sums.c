/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "cli/cmd/replay/sums.h"
#include "cli/history/history.h"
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

/* What a record adds to those before it: nothing for a repeat, and only time for another run of a
 * requeued job, or for one that was still running in an earlier dump. */
struct news {
    bool job;
    int64_t seconds;
};

static void destroy(void *pointer)
{
    struct counted *counted = pointer;
    for (size_t i = 0; i < BUCKETS; i++)
        free(counted->runs[i]);
    free(counted);
}

static struct counted *counted_create(void)
{
    return keep(calloc(1, sizeof(struct counted)), destroy);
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

static struct news counted_add(struct counted *counted, const struct sacct_record *record)
{
    struct counted_run run = run_of(record);
    struct news news = {true, run.seconds};
    size_t bucket = (run.job + run.part) % BUCKETS;
    struct counted_run *runs = counted->runs[bucket];
    uint32_t count = counted->counts[bucket];
    for (uint32_t i = 0; i < count; i++) {
        if (runs[i].job != run.job || runs[i].part != run.part)
            continue;
        news.job = false;
        if (runs[i].start != run.start)
            continue;
        news.seconds = count_max(news.seconds - runs[i].seconds, 0);
        runs[i].seconds += (uint32_t)news.seconds;
        return news;
    }
    if (count % GROWTH == 0)
        runs = counted->runs[bucket] = allocated(reallocarray(runs, count + GROWTH, sizeof(run)));
    runs[counted->counts[bucket]++] = run;
    return news;
}

const char *effect_name(enum effect effect)
{
    static const char *const names[EFFECT_COUNT] = {"unchanged", "raised", "redirected", "refused",
                                                    "unmanaged"};
    return names[effect];
}

static bool has_note(const struct plan *plan, enum note_code code)
{
    for (size_t i = 0; i < plan->notes.count; i++) {
        if (plan->notes.items[i].code == code)
            return true;
    }
    return false;
}

static enum effect effect_of(const struct plan *plan)
{
    if (plan->status != PLAN_PLANNED)
        return plan->status == PLAN_REFUSED ? EFFECT_REFUSED : EFFECT_UNMANAGED;
    if (has_note(plan, NOTE_REDIRECT_PER_CPU) || has_note(plan, NOTE_REDIRECT_PER_NODE) ||
        has_note(plan, NOTE_PARTITION_CHANGED) || has_note(plan, NOTE_OVERFLOWED))
        return EFFECT_REDIRECTED;
    return plan->total.cpus > plan->asked.cpus ? EFFECT_RAISED : EFFECT_UNCHANGED;
}

static void plan_job(const struct replay_sums *sums, const struct cluster *cluster, bool per_cpu,
                     struct plan *plan)
{
    struct request request = sums->original.request;
    request.release = sums->release;
    if (per_cpu && is_set(sums->original.or_mem_per_cpu_mib)) {
        request.mem_mib = UNSET;
        request.mem_per_cpu_mib = sums->original.or_mem_per_cpu_mib;
    }
    plan_request(cluster, &request, plan);
}

static bool is_in_doubt(const struct replay_sums *sums, const struct cluster *cluster,
                        const struct plan *plan)
{
    /* CPUs that cover a node's memory also cover their own share of it. */
    if (!is_set(sums->original.or_mem_per_cpu_mib) ||
        (!sums->assume_per_cpu && effect_of(plan) == EFFECT_UNCHANGED && !plan->whole_node))
        return false;
    struct plan other;
    plan_job(sums, cluster, !sums->assume_per_cpu, &other);
    return effect_of(&other) != effect_of(plan) ||
           (plan->status == PLAN_PLANNED && other.total.cpus != plan->total.cpus);
}

/* Where Slurm itself added CPUs, as for whole cores or nodes, it would do so again. */
static int64_t cpus_under_policy(const struct original *original, const struct plan *plan,
                                 enum effect effect, int64_t held)
{
    if (effect == EFFECT_REFUSED)
        return held;
    if (effect == EFFECT_UNMANAGED)
        return original->rewritten ? original->cpus : held;
    bool afresh = original->rewritten || effect == EFFECT_REDIRECTED;
    return afresh ? plan->total.cpus : count_max(plan->total.cpus, held);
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

void sums_add(struct replay_sums *sums, const struct cluster *cluster,
              const struct sacct_record *record)
{
    if (!sums->counted)
        sums->counted = counted_create();
    struct news news = counted_add(sums->counted, record);
    sums->repeats += !news.job;
    if (!news.job && news.seconds == 0)
        return;
    struct account_sum *account = account_of(sums, record->account ? record->account : "");
    /* A history may have millions of jobs, so nothing that is allocated below outlives this one. */
    size_t mark = memory_mark();
    original_rebuild(&sums->original, cluster, record);
    struct plan plan;
    plan_job(sums, cluster, sums->assume_per_cpu, &plan);
    enum effect effect = effect_of(&plan);
    bool planned = plan.status == PLAN_PLANNED;

    int64_t seconds = news.seconds;
    int64_t held = value_or(record->held.cpus, count_max(record->requested.cpus, 0));
    int64_t cpus = cpus_under_policy(&sums->original, &plan, effect, held);
    const char *partition = planned ? plan.partition->name : record->partition;
    struct sum sum = {news.job,
                      count_times(history_charged_cpus(cluster, record->partition, held), seconds),
                      count_times(history_charged_cpus(cluster, partition, cpus), seconds)};

    account->jobs[effect] += news.job;
    add_sum(&account->sum, &sum);
    add_sum(&sums->effects[effect], &sum);
    add_sum(&sums->total, &sum);
    if (news.job) {
        sums->evidence[sums->original.evidence]++;
        sums->in_doubt += is_in_doubt(sums, cluster, &plan);
        sums->capped +=
            has_note(&plan, NOTE_CAPPED_AT_NODE) || has_note(&plan, NOTE_CAPPED_AT_RATIO);
    }
    if (effect == EFFECT_REFUSED)
        add_refusal(sums, &plan.notes.items[0], record->id, &sum);

    if (!news.job && planned)
        sum = unrank(sums, record->id, sum);
    struct worst_case *worst = planned ? rank(sums, sum_change(&sum)) : NULL;
    if (worst) {
        *worst = (struct worst_case){.sum = sum,
                                     .held_cpus = held,
                                     .planned_cpus = cpus,
                                     .asked_memory_mib = plan.asked.memory_mib,
                                     .type = plan.type,
                                     .node_name = plan.node_name};
        copy_safe(worst->id, record->id);
        copy_safe(worst->user, record->user);
        copy_safe(worst->account, record->account);
    }
    memory_release(mark);
}

static int falling(int64_t a, int64_t b)
{
    return (a < b) - (a > b);
}

static int compare_accounts(const void *first, const void *second)
{
    const struct account_sum *a = first;
    const struct account_sum *b = second;
    int order = falling(llabs(sum_change(&a->sum)), llabs(sum_change(&b->sum)));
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
