/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Enforcing ends stranded CPUs and costs load. Billing ends none and costs none, but it too makes
 * jobs pay for their memory. So a partition should enforce where much was stranded and its jobs
 * would still have fitted, and bill where only the price is wrong or there is no room. On GPU
 * nodes it is the GPUs that count, and enforcing frees none: the job takes the CPUs as well. */
#include "cli/cmd/replay/choice.h"

#include "cli/site/default_memory.h"
#include "cli/util/phrase.h"

#define MUCH_PERCENT 5
#define OFTEN_PERCENT 1

const char *percent_phrase(int64_t part, int64_t whole, bool with_sign)
{
    if (whole <= 0)
        return "";
    return string_printf("%s%.1f%%", with_sign && part > 0 ? "+" : "",
                         100.0 * (double)part / (double)whole);
}

int64_t capacity_seconds(const struct findings *findings, size_t partition)
{
    return count_times(findings->load.partitions[partition].capacity.cpus,
                       load_seconds(&findings->load));
}

static bool reaches(int64_t part, int64_t whole, int percent)
{
    return part > 0 && 100.0 * (double)part >= percent * (double)whole;
}

static bool is_for_gpus(const struct partition *partition)
{
    for (size_t i = 0; i < partition->member_count; i++) {
        if (partition->members[i].type->gpus == 0)
            return false;
    }
    return true;
}

/* Both add the reason. This one is for a partition whose figures are known. */
static enum recommendation weigh(const struct findings *findings, size_t partition,
                                 struct string *reason)
{
    const struct sum *own = &findings->sums.partitions[partition].cpus;
    const struct partition_load *load = &findings->load.partitions[partition];
    int64_t capacity = capacity_seconds(findings, partition);
    int64_t seconds = load_seconds(&findings->load);
    int64_t newly_over = count_max(load->after.seconds_over - load->before.seconds_over, 0);
    const char *share = percent_phrase(load->stranded_cpu_seconds, capacity, false);
    if (!reaches(load->stranded_cpu_seconds, capacity, MUCH_PERCENT)) {
        bool underpays = reaches(sum_change(own), own->held, MUCH_PERCENT);
        string_add(reason, "Only %s of its capacity was stranded, %s its jobs' CPU-hours by %s.",
                   share, underpays ? "but enforcing would raise" : "and enforcing would change",
                   own->held ? percent_phrase(sum_change(own), own->held, !underpays) : "0");
        return underpays ? RECOMMEND_BILL : RECOMMEND_LEAVE_ALONE;
    }
    string_add(reason, "%s of its capacity was stranded, ", share);
    if (is_for_gpus(&findings->cluster->partitions[partition])) {
        string_add(reason, "but enforcing would free no GPU.");
        return RECOMMEND_BILL;
    }
    if (reaches(newly_over, seconds, OFTEN_PERCENT)) {
        string_add(reason, "but the raised jobs would not have fitted for %s of the time.",
                   percent_phrase(newly_over, seconds, false));
        return RECOMMEND_BILL;
    }
    string_add(reason, "and it had CPUs for the raised jobs %s.",
               newly_over ? "nearly always" : "at all times");
    return RECOMMEND_ENFORCE;
}

static enum recommendation recommend(const struct findings *findings, size_t partition,
                                     const struct choice *known, struct string *reason)
{
    const struct partition_sum *own = &findings->sums.partitions[partition];
    const struct partition_load *load = &findings->load.partitions[partition];
    int64_t changed = own->jobs[EFFECT_RAISED] + own->jobs[EFFECT_REDIRECTED];
    if (changed == 0) {
        string_add(reason, own->cpus.jobs ? "Enforcing would raise or move none of its jobs."
                                          : "It had no jobs.");
        return own->cpus.jobs ? RECOMMEND_LEAVE_ALONE : RECOMMEND_UNKNOWN;
    }
    if (!known->knows_stranded) {
        string_add(reason, "The records do not show %s.",
                   known->knows_load ? "what its nodes had free. Save NodeList, and give --scontrol"
                   : load->capacity.cpus > 0 ? "when its jobs ran. Save Start, End and NodeList"
                                             : "what nodes it has. See resplan check --live");
        return RECOMMEND_UNKNOWN;
    }
    enum recommendation best = weigh(findings, partition, reason);
    if (best != RECOMMEND_BILL || !findings->cluster->partitions[partition].free)
        return best;
    string_add(reason, " It is free, so there is nothing to bill.");
    return RECOMMEND_LEAVE_ALONE;
}

static bool has_max_mem_per_cpu(const struct findings *findings, size_t partition)
{
    const struct snapshot *slurm = findings->sums.slurm;
    return slurm && max_mem_per_cpu_mib(slurm, findings->cluster->partitions[partition].name) > 0;
}

struct choice choice_make(const struct findings *findings, size_t partition)
{
    const struct partition_sum *own = &findings->sums.partitions[partition];
    const struct partition_load *load = &findings->load.partitions[partition];
    int64_t used = load->before.cpu_seconds;
    struct choice choice = {.knows_load = capacity_seconds(findings, partition) > 0 &&
                                          !reaches(load->untimed_cpu_seconds, used, MUCH_PERCENT)};
    choice.knows_stranded =
        choice.knows_load && !reaches(load->unseen_cpu_seconds, used, MUCH_PERCENT);
    struct string reason = {0};
    choice.recommendation = recommend(findings, partition, &choice, &reason);

    int64_t stopped = findings->stops ? findings->stops->by_partition[partition] : 0;
    if (choice.recommendation == RECOMMEND_ENFORCE && stopped > 0)
        string_add(&reason, " First raise the limits below, which would stop %s.",
                   count_phrase(stopped, "job"));
    if (choice.recommendation == RECOMMEND_ENFORCE && own->jobs[EFFECT_REFUSED] > 0)
        string_add(&reason, " The policy would refuse %s.",
                   count_phrase(own->jobs[EFFECT_REFUSED], "job"));
    if (choice.recommendation == RECOMMEND_BILL && findings->sums.slurm &&
        !reaches(sum_change(&own->billing), own->billing.held, MUCH_PERCENT))
        string_add(&reason, " Under today's weights, enforcing would hardly raise its bills.");
    if (own->rewritten > 0)
        string_add(&reason,
                   " The plugin had already rewritten %s, and what such a job would have "
                   "stranded is not seen.",
                   count_phrase(own->rewritten, "job"));
    if (has_max_mem_per_cpu(findings, partition))
        string_add(&reason, " It has a MaxMemPerCPU, and what jobs would strand without that is "
                            "not seen.");
    choice.reason = string_end(&reason);
    return choice;
}
