/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Holds the limits of each QOS and account against the policy. A raised job meets a limit on CPUs
 * sooner, and a filled one a limit on memory. A charge for memory holds a job back only through
 * fair share or a limit on billing. */
#include "cli/cmd/check/audit.h"
#include "cli/slurm/accounts.h"
#include "cli/util/memory.h"
#include "cli/util/name_index.h"
#include "core/exempt.h"

#include <string.h>

/* The limits of all accounts, or of all QOS. */
struct holders {
    bool are_accounts;
    struct stored_limit *limits;
    size_t count;
};

/* In CPUs or MiB; UNSET where the limit is not on that resource. */
static int64_t most_of(const struct stored_limit *limit, const char *name)
{
    const struct tres *tres = tres_find(&limit->tres, name);
    return tres && tres->value >= 0 ? count_of_real(tres->value * tres->unit) : UNSET;
}

static bool counts_minutes(const struct stored_limit *limit)
{
    return strstr(limit->name, "Mins") != NULL;
}

static bool admits(const struct admission *admission, const char *name)
{
    return admission->allowed ? list_has(admission->allowed, name)
                              : !list_has(admission->denied, name);
}

/* A QOS that partitions have as their own is taken to be meant for those alone. */
static bool holds_in(const struct audit *audit, const struct holders *holders, const char *holder,
                     const struct live_partition *live)
{
    if (holders->are_accounts)
        return admits(&live->accounts, holder);
    for (size_t i = 0; i < audit->snapshot->partition_count; i++) {
        if (list_has(audit->snapshot->partitions[i].own_qos, holder))
            return list_has(live->own_qos, holder);
    }
    return admits(&live->qos, holder);
}

/* The CPUs that pay for that memory, as far as the partition has them. For UNSET, and for a limit
 * on one node, that is no more than a node's. */
static int64_t cpus_needed(const struct governed *partition, const struct stored_limit *limit,
                           int64_t memory_mib)
{
    const struct partition *policy = partition->policy;
    int64_t cpus =
        divide_up(value_or(memory_mib, policy->owner->memory_mib), policy->mem_per_cpu_mib);
    if (!is_set(memory_mib) || strstr(limit->name, "PerNode"))
        return count_min(cpus, within(policy->owner->cpus, policy->limits.cpus_per_node));
    return within(cpus, value_or(partition->live->total_cpus, 0));
}

static void check_cpus(struct audit *audit, const struct holders *holders,
                       const struct stored_limit *limit, int64_t memory_mib)
{
    int64_t cpus = most_of(limit, "cpu");
    /* `stated` is the CPUs that the limit needs, and `actual` the memory that its own pay for. */
    struct mismatch worst = {LIMIT_ON_CPUS,  .name = limit->name, .value = limit->text,
                             .stated = cpus, .actual = INT64_MAX, .memory_mib = memory_mib};
    for (size_t i = 0; cpus > 0 && i < audit->partition_count; i++) {
        const struct governed *partition = &audit->partitions[i];
        if (!is_rewritten(partition) || partition->policy->whole_nodes ||
            !holds_in(audit, holders, limit->holder, partition->live))
            continue;
        worst.actual =
            count_min(worst.actual, count_times(cpus, partition->policy->mem_per_cpu_mib));
        int64_t needed = cpus_needed(partition, limit, memory_mib);
        if (needed > worst.stated) {
            worst.stated = needed;
            worst.partition = partition->policy;
        }
    }
    if (worst.partition)
        audit_add(audit, worst);
}

/* For each limit, the memory that it allows: its own figure, else its holder's lowest, else UNSET.
 */
static int64_t *memory_allowed(const struct holders *holders)
{
    struct name_index index = {0};
    int64_t *lowest = allocate(holders->count, sizeof(*lowest));
    int64_t *allowed = allocate(holders->count, sizeof(*allowed));
    bool is_new;
    for (size_t i = 0; i < holders->count; i++) {
        const struct stored_limit *limit = &holders->limits[i];
        int64_t *least = &lowest[name_index_find(&index, limit->holder, &is_new)];
        allowed[i] = counts_minutes(limit) ? UNSET : most_of(limit, "mem");
        if (is_new || !is_set(*least) || (is_set(allowed[i]) && allowed[i] < *least))
            *least = allowed[i];
    }
    for (size_t i = 0; i < holders->count; i++)
        allowed[i] = value_or(allowed[i],
                              lowest[name_index_find(&index, holders->limits[i].holder, &is_new)]);
    return allowed;
}

static bool is_exempt(const struct audit *audit, const struct holders *holders, const char *holder)
{
    struct request request = {0};
    *(holders->are_accounts ? &request.account : &request.qos) = holder;
    struct note why;
    return exemption_applies(&audit->cluster->exempt, &request, &why);
}

/* Returns whether some limit is on billing. */
static bool check_holders(struct audit *audit, const struct holders *holders)
{
    const int64_t *memory_mib = memory_allowed(holders);
    bool limits_billing = false;
    for (size_t i = 0; i < holders->count; i++) {
        const struct stored_limit *limit = &holders->limits[i];
        audit_turn_to(audit, holders->are_accounts ? "account" : "QOS", limit->holder);
        if (is_set(most_of(limit, "billing")))
            limits_billing = true;
        else if (audit->bills && strcmp(limit->name, "GrpTRESMins") == 0 &&
                 most_of(limit, "cpu") > 0)
            audit_add(audit, (struct mismatch){BILL_CPU_BUDGET, .value = limit->text});
        if (!audit->rewrites || is_exempt(audit, holders, limit->holder))
            continue;
        if (audit->cluster->choices.spare_memory == SPARE_FILL && most_of(limit, "mem") > 0)
            audit_add(audit,
                      (struct mismatch){FILL_LIMITED, .name = limit->name, .value = limit->text});
        if (!counts_minutes(limit))
            check_cpus(audit, holders, limit, memory_mib[i]);
    }
    return limits_billing;
}

/* Returns whether some limit is on billing, or may be. */
static bool check_stored_limits(struct audit *audit)
{
    const char *const clusters[] = {NULL, audit->snapshot->config.cluster_name};
    bool limits_billing = false;
    for (size_t i = 0; i < ARRAY_LENGTH(clusters); i++) {
        struct holders holders = {.are_accounts = clusters[i] != NULL};
        if (!database_limits(clusters[i], &holders.limits, &holders.count)) {
            audit_turn_to(audit, "check", "the limits of QOS and accounts");
            audit_add(audit,
                      (struct mismatch){DATABASE_SILENT, .name = clusters[i] ? "assoc" : "qos"});
            return true;
        }
        limits_billing |= check_holders(audit, &holders);
    }
    return limits_billing;
}

void audit_limits(struct audit *audit)
{
    const struct live_config *config = &audit->snapshot->config;
    bool may_limit_billing = list_has(config->accounting_enforce, "limits") &&
                             (audit->is_saved || check_stored_limits(audit));
    audit_turn_to(audit, "cluster", config->cluster_name);
    if (audit->bills && !config_has_database(config))
        audit_add(audit, (struct mismatch){.kind = BILL_NOT_RECORDED});
    else if (audit->bills && !may_limit_billing && config->fair_share_weight <= 0)
        audit_add(audit, (struct mismatch){.kind = BILL_NOT_USED});
}
