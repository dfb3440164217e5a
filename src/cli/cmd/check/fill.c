/* SPDX-License-Identifier: GPL-2.0-or-later */
/* `spare_memory: fill` gives a job memory that it did not ask for. Does Slurm bill that memory, or
 * count it against a limit? */
#include "cli/cmd/check/audit.h"
#include "cli/slurm/accounts.h"
#include "cli/util/list.h"

static void advise_keep(struct audit *audit)
{
    findings_fix(audit->findings,
                 "Write 'spare_memory: keep' in the choices of the cluster on line %d.",
                 audit->cluster->line);
}

/* What a CPU or a MiB is billed. */
static double weight_of(const struct tres_list *weights, const char *name)
{
    const struct tres *weight = tres_find(weights, name);
    return weight ? weight->value / weight->unit : 0;
}

/* Under MAX_TRES only the dearest resource is billed, and a full share of memory may not be it. */
static bool bills_filled_memory(const struct audit *audit, const struct governed *partition)
{
    const struct tres_list *weights = &partition->live->billing_weights;
    const char *flags = audit->snapshot->config.priority_flags;
    if (!list_has(flags, "MAX_TRES") && !list_has(flags, "MAX_TRES_GRES"))
        return weight_of(weights, "mem") > 0;
    int64_t ratio_mib = partition->policy->mem_per_cpu_mib;
    for (size_t i = 0;
         !partition_lists_types(partition->policy) && i < partition->policy->member_count; i++)
        ratio_mib = count_max(ratio_mib, partition->policy->members[i].type->mem_per_cpu_mib);
    return weight_of(weights, "mem") * (double)ratio_mib > weight_of(weights, "cpu");
}

static void check_billing(struct audit *audit, const struct governed *partition)
{
    if (!bills_filled_memory(audit, partition))
        return;
    findings_turn_to(audit->findings, "partition", partition->live->name);
    findings_add(audit->findings, LEVEL_WARNING, "fill_billed",
                 "The partition %s bills memory (TRESBillingWeights=%s), so under 'spare_memory: "
                 "fill' jobs pay for memory that they did not ask for.",
                 partition->live->name, partition->live->billing_text);
    advise_keep(audit);
}

/* Those of a cluster's accounts, or for NULL those of the QOS. False if slurmdbd does not tell. */
static bool check_limits(struct audit *audit, const char *cluster)
{
    const char *noun = cluster ? "account" : "QOS";
    struct stored_limit *limits;
    size_t count;
    if (!database_limits(cluster, &limits, &count)) {
        audit_unanswered(audit, cluster ? "assoc" : "qos", "the limits on memory");
        return false;
    }
    for (size_t i = 0; i < count; i++) {
        if (weight_of(&limits[i].tres, "mem") <= 0)
            continue;
        findings_turn_to(audit->findings, noun, limits[i].holder);
        findings_add(audit->findings, LEVEL_WARNING, "fill_limited",
                     "Memory is limited in the %s %s (%s=%s), so 'spare_memory: fill' can get "
                     "a job refused or held for memory that it did not ask for.",
                     noun, limits[i].holder, limits[i].name, limits[i].text);
        advise_keep(audit);
    }
    return true;
}

void audit_fill(struct audit *audit)
{
    if (audit->cluster->choices.spare_memory != SPARE_FILL)
        return;
    for (size_t i = 0; i < audit->partition_count; i++)
        check_billing(audit, &audit->partitions[i]);
    const struct live_config *config = &audit->snapshot->config;
    if (!audit->is_saved && list_has(config->accounting_enforce, "limits") &&
        check_limits(audit, NULL))
        check_limits(audit, config->cluster_name);
}
