/* SPDX-License-Identifier: GPL-2.0-or-later */
/* `spare_memory: fill` gives a job memory that it did not ask for. Does Slurm bill that memory, or
 * count it against a limit? */
#include "cli/cmd/check/audit.h"
#include "cli/slurm/fields.h"
#include "cli/util/list.h"

#include <string.h>
#include <strings.h>

#define QOS_LIMITS                                                                                 \
    "format=Name,GrpTRES,GrpTRESMins,GrpTRESRunMins,MaxTRESPerJob,MaxTRESPerNode,"                 \
    "MaxTRESMinsPerJob,MaxTRESPerUser,MaxTRESPerAccount"
#define ASSOCIATION_LIMITS                                                                         \
    "format=Account,GrpTRES,GrpTRESMins,GrpTRESRunMins,MaxTRESPerJob,MaxTRESPerNode,"              \
    "MaxTRESMinsPerJob"

static void advise_keep(struct audit *audit)
{
    findings_fix(audit->findings,
                 "Write 'spare_memory: keep' in the choices of the cluster on line %d.",
                 audit->cluster->line);
}

/* What a CPU or a MiB is billed. */
static double weight_of(const char *weights, const char *tres)
{
    for (struct tres_entry weight; tres_next(&weights, &weight);) {
        if (strcasecmp(weight.name, tres) == 0)
            return weight.value / weight.unit;
    }
    return 0;
}

/* Under MAX_TRES only the dearest resource is billed, and a full share of memory may not be it. */
static bool bills_filled_memory(const struct audit *audit, const struct governed *partition)
{
    const char *weights = partition->live->billing_weights;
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
                 partition->live->name, partition->live->billing_weights);
    advise_keep(audit);
}

/* Each row has a holder's name, and then its limits. */
static void check_limits(struct audit *audit, const char *noun, struct string_list rows)
{
    for (size_t i = 1; i < rows.count; i++) {
        char *headings = string_printf("%s", rows.items[0]);
        char *row = rows.items[i];
        strsep(&headings, "|");
        const char *name = strsep(&row, "|");
        while (row && headings) {
            const char *limit = strsep(&headings, "|");
            const char *value = strsep(&row, "|");
            if (weight_of(value, "mem") <= 0)
                continue;
            findings_turn_to(audit->findings, noun, name);
            findings_add(audit->findings, LEVEL_WARNING, "fill_limited",
                         "Memory is limited in the %s %s (%s=%s), so 'spare_memory: fill' can get "
                         "a job refused or held for memory that it did not ask for.",
                         noun, name, limit, value);
            advise_keep(audit);
        }
    }
}

void audit_fill(struct audit *audit)
{
    if (audit->cluster->choices.spare_memory != SPARE_FILL)
        return;
    for (size_t i = 0; i < audit->partition_count; i++)
        check_billing(audit, &audit->partitions[i]);
    if (!list_has(audit->snapshot->config.accounting_enforce, "limits"))
        return;
    const char *what = "the limits on memory";
    struct string_list qos = audit_ask_database(audit, "qos", QOS_LIMITS, what);
    check_limits(audit, "QOS", qos);
    if (qos.count > 0)
        check_limits(audit, "account",
                     audit_ask_database(audit, "assoc", ASSOCIATION_LIMITS, what));
}
