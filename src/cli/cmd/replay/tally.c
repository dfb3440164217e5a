/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "cli/cmd/replay/tally.h"

#include "cli/history/history.h"
#include "cli/util/memory.h"
#include "core/plan.h"

#include <stdlib.h>
#include <string.h>

const char *verdict_name(enum verdict verdict)
{
    static const char *const names[VERDICT_COUNT] = {"unchanged", "raised", "redirected", "refused",
                                                     "unmanaged"};
    return names[verdict];
}

static bool has_note(const struct plan *plan, enum note_code code)
{
    for (size_t i = 0; i < plan->notes.count; i++) {
        if (plan->notes.items[i].code == code)
            return true;
    }
    return false;
}

static enum verdict verdict_of(const struct plan *plan)
{
    if (plan->status != PLAN_PLANNED)
        return plan->status == PLAN_REFUSED ? VERDICT_REFUSED : VERDICT_UNMANAGED;
    if (has_note(plan, NOTE_REDIRECT_PER_CPU) || has_note(plan, NOTE_REDIRECT_PER_NODE) ||
        has_note(plan, NOTE_PARTITION_CHANGED) || has_note(plan, NOTE_OVERFLOWED))
        return VERDICT_REDIRECTED;
    return plan->total.cpus > plan->asked.cpus ? VERDICT_RAISED : VERDICT_UNCHANGED;
}

static void plan_job(const struct tally *tally, const struct cluster *cluster, bool per_cpu,
                     struct plan *plan)
{
    struct request request = tally->original.request;
    request.release = tally->release;
    if (per_cpu && is_set(tally->original.or_mem_per_cpu_mib)) {
        request.mem_mib = UNSET;
        request.mem_per_cpu_mib = tally->original.or_mem_per_cpu_mib;
    }
    plan_request(cluster, &request, plan);
}

static bool is_in_doubt(const struct tally *tally, const struct cluster *cluster,
                        const struct plan *plan)
{
    /* CPUs that cover a node's memory also cover their own share of it. */
    if (!is_set(tally->original.or_mem_per_cpu_mib) ||
        (!tally->assume_per_cpu && verdict_of(plan) == VERDICT_UNCHANGED && !plan->whole_node))
        return false;
    struct plan other;
    plan_job(tally, cluster, !tally->assume_per_cpu, &other);
    return verdict_of(&other) != verdict_of(plan) ||
           (plan->status == PLAN_PLANNED && other.total.cpus != plan->total.cpus);
}

/* CPUs that Slurm itself added, as for whole cores or nodes, it would add again. */
static int64_t cpus_under_policy(const struct original *original, const struct plan *plan,
                                 enum verdict verdict, int64_t held)
{
    if (verdict == VERDICT_REFUSED)
        return held;
    if (verdict == VERDICT_UNMANAGED)
        return original->rewritten ? original->cpus : held;
    bool afresh = original->rewritten || verdict == VERDICT_REDIRECTED;
    return afresh ? plan->total.cpus : count_max(plan->total.cpus, held);
}

static void add_sum(struct sum *sum, const struct sum *more)
{
    sum->jobs += more->jobs;
    sum->held = count_plus(sum->held, more->held);
    sum->planned = count_plus(sum->planned, more->planned);
}

static void copy_safe(char name[TALLY_NAME_MAX], const char *string)
{
    struct text text = text_on(name, TALLY_NAME_MAX);
    text_add_safe(&text, string ? string : "", string ? strlen(string) : 0);
}

static struct account *account_of(struct tally *tally, const char *name)
{
    bool is_new;
    size_t index = name_index_find(&tally->account_index, name, &is_new);
    if (is_new) {
        tally->accounts = array_grow(tally->accounts, index, sizeof(*tally->accounts));
        tally->accounts[tally->account_count++] = (struct account){.name = string_safe(name)};
    }
    return &tally->accounts[index];
}

/* A place among the worst cases, or NULL. */
static struct worst_case *rank(struct tally *tally, int64_t change)
{
    size_t place = tally->worst_count;
    while (place > 0 && sum_change(&tally->worst[place - 1].sum) < change)
        place--;
    if (change <= 0 || place == TALLY_WORST_MAX)
        return NULL;
    tally->worst_count += tally->worst_count < TALLY_WORST_MAX;
    memmove(&tally->worst[place + 1], &tally->worst[place],
            (tally->worst_count - place - 1) * sizeof(*tally->worst));
    return &tally->worst[place];
}

/* Takes a job off the worst cases, and returns what it had there together with `sum`. */
static struct sum unrank(struct tally *tally, const char *id, struct sum sum)
{
    for (size_t i = 0; i < tally->worst_count; i++) {
        struct worst_case *worst = &tally->worst[i];
        if (strcmp(worst->id, id) != 0)
            continue;
        add_sum(&sum, &worst->sum);
        memmove(worst, worst + 1, (--tally->worst_count - i) * sizeof(*worst));
        break;
    }
    return sum;
}

static void add_refusal(struct tally *tally, const struct note *note, const char *id,
                        const struct sum *sum)
{
    struct refusal *refusal = &tally->refusals[note->code];
    if (refusal->sum.jobs == 0 || sum->held > refusal->example_held) {
        refusal->code = note_code_name(note);
        refusal->example_held = sum->held;
        copy_safe(refusal->id, id);
        struct text text = text_on(refusal->text, sizeof(refusal->text));
        note_describe(note, &text);
    }
    add_sum(&refusal->sum, sum);
}

void tally_add(struct tally *tally, const struct cluster *cluster,
               const struct sacct_record *record)
{
    if (!tally->counted)
        tally->counted = counted_create();
    struct news news = counted_add(tally->counted, record);
    tally->repeats += !news.job;
    if (!news.job && news.seconds == 0)
        return;
    struct account *account = account_of(tally, record->account ? record->account : "");
    /* A history may have millions of jobs, so nothing that is allocated below outlives this one. */
    size_t mark = memory_mark();
    original_rebuild(&tally->original, cluster, record);
    struct plan plan;
    plan_job(tally, cluster, tally->assume_per_cpu, &plan);
    enum verdict verdict = verdict_of(&plan);
    bool planned = plan.status == PLAN_PLANNED;

    int64_t seconds = news.seconds;
    int64_t held = value_or(record->held.cpus, count_max(record->requested.cpus, 0));
    int64_t cpus = cpus_under_policy(&tally->original, &plan, verdict, held);
    const char *partition = planned ? plan.partition->name : record->partition;
    struct sum sum = {news.job,
                      count_times(history_charged_cpus(cluster, record->partition, held), seconds),
                      count_times(history_charged_cpus(cluster, partition, cpus), seconds)};

    account->jobs[verdict] += news.job;
    add_sum(&account->sum, &sum);
    add_sum(&tally->verdicts[verdict], &sum);
    add_sum(&tally->total, &sum);
    if (news.job) {
        tally->evidence[tally->original.evidence]++;
        tally->in_doubt += is_in_doubt(tally, cluster, &plan);
        tally->capped +=
            has_note(&plan, NOTE_CAPPED_AT_NODE) || has_note(&plan, NOTE_CAPPED_AT_RATIO);
    }
    if (verdict == VERDICT_REFUSED)
        add_refusal(tally, &plan.notes.items[0], record->id, &sum);

    if (!news.job && planned)
        sum = unrank(tally, record->id, sum);
    struct worst_case *worst = planned ? rank(tally, sum_change(&sum)) : NULL;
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
    const struct account *a = first;
    const struct account *b = second;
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

void tally_sort(struct tally *tally)
{
    if (tally->accounts)
        qsort(tally->accounts, tally->account_count, sizeof(*tally->accounts), compare_accounts);
    qsort(tally->refusals, NOTE_CODE_COUNT, sizeof(*tally->refusals), compare_refusals);
}
