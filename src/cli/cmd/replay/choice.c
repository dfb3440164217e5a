/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Enforcing ends stranded CPUs and costs load. Billing ends none and costs none, but it too makes
 * jobs pay for their memory. So a partition should enforce where much was stranded and its jobs
 * would still have fitted, and bill where only the price is wrong or there is no room. */
#include "cli/cmd/replay/choice.h"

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

/* Adds the reason for it. */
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
    int64_t capacity = capacity_seconds(findings, partition);
    int64_t seconds = load_seconds(&findings->load);
    int64_t newly_over = count_max(load->after.seconds_over - load->before.seconds_over, 0);
    bool strands = reaches(load->stranded_cpu_seconds, capacity, MUCH_PERCENT);
    bool overfills = reaches(newly_over, seconds, OFTEN_PERCENT);
    const char *share = percent_phrase(load->stranded_cpu_seconds, capacity, false);
    if (strands)
        string_add(reason, "%s of its CPU time was stranded, %s the raised jobs would ", share,
                   overfills ? "but" : "and");
    if (strands && !overfills) {
        string_add(reason, "%s have fitted.", newly_over ? "nearly always" : "always");
        return RECOMMEND_ENFORCE;
    }
    bool underpays = reaches(sum_change(&own->cpus), own->cpus.held, MUCH_PERCENT);
    if (strands)
        string_add(reason, "not have fitted for %s of the time.",
                   percent_phrase(newly_over, seconds, false));
    else
        string_add(reason,
                   "Only %s of its CPU time was stranded, %s enforcing would change its "
                   "jobs' CPU-hours by %s%s.",
                   share, underpays ? "but" : "and", underpays ? "" : "just ",
                   own->cpus.held ? percent_phrase(sum_change(&own->cpus), own->cpus.held, true)
                                  : "0");
    if (!strands && !underpays)
        return RECOMMEND_LEAVE_ALONE;
    if (!findings->cluster->partitions[partition].free)
        return RECOMMEND_BILL;
    string_add(reason, " It is free, so there is nothing to bill.");
    return RECOMMEND_LEAVE_ALONE;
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
                   " The plugin had already rewritten %s, so what they would have "
                   "stranded is not seen.",
                   count_phrase(own->rewritten, "job"));
    choice.reason = string_end(&reason);
    return choice;
}
