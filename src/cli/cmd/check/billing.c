/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Does Slurm charge what the policy says? A job's charge is its resources times its partition's
 * TRESBillingWeights: their sum, or under PriorityFlags=MAX_TRES the dearest of those on its nodes.
 * `mode: bill` needs the dearest, with the ratio's memory as dear as a CPU. A free partition needs
 * no charge at all, and filled memory should add none. */
#include "cli/cmd/check/audit.h"
#include "cli/slurm/accounts.h"
#include "cli/slurm/weights.h"
#include "cli/util/memory.h"

#include <string.h>
#include <strings.h>

/* A site may have rounded its weight up. One that is rounded down loses whole units, since Slurm
 * cuts a charge to a whole number, so below there is room only for a double's own error. */
#define WEIGHT_ABOVE 1.001
#define WEIGHT_BELOW (1 - 1e-15)

/* What a CPU or a MiB is billed. */
static double weight_of(const struct tres_list *weights, const char *name)
{
    const struct tres *weight = tres_find(weights, name);
    return weight ? weight->value / weight->unit : 0;
}

static bool takes_dearest(const struct live_config *config)
{
    return list_has(config->priority_flags, "MAX_TRES") ||
           list_has(config->priority_flags, "MAX_TRES_GRES");
}

static void want_line(struct audit *audit, const char *partition, const char *setting)
{
    audit->lines = array_grow(audit->lines, audit->line_count, sizeof(*audit->lines));
    audit->lines[audit->line_count++] = (struct conf_line){partition, setting};
}

/* Under MAX_TRES a full share of memory may not be the dearest resource. */
static bool bills_filled_memory(const struct audit *audit, const struct governed *partition)
{
    const struct tres_list *weights = &partition->live->billing_weights;
    if (!takes_dearest(&audit->snapshot->config))
        return weight_of(weights, "mem") > 0;
    int64_t ratio_mib = partition->policy->mem_per_cpu_mib;
    for (size_t i = 0;
         !partition_lists_types(partition->policy) && i < partition->policy->member_count; i++)
        ratio_mib = count_max(ratio_mib, partition->policy->members[i].type->mem_per_cpu_mib);
    return weight_of(weights, "mem") * (double)ratio_mib > weight_of(weights, "cpu");
}

/* The matching weights, followed by the site's others as it wrote them. */
static const char *weights_setting(const struct governed *partition, double cpu_weight)
{
    struct string text = {0};
    string_add(&text, "TRESBillingWeights=%s",
               matching_weights(partition->policy->mem_per_cpu_mib, cpu_weight));
    const char *own = partition->live->billing_text;
    for (struct item item; list_next_item(&own, &item);) {
        if (strncasecmp(item.text, "cpu=", 4) != 0 && strncasecmp(item.text, "mem=", 4) != 0)
            string_add(&text, ",%.*s", (int)item.length, item.text);
    }
    return string_end(&text);
}

static void check_weights(struct audit *audit, const struct governed *partition)
{
    const struct tres_list *weights = &partition->live->billing_weights;
    struct mismatch found = {.partition = partition->policy, .live = partition->live};
    double cpu_weight = weights->count > 0 ? weight_of(weights, "cpu") : 1;
    double share = weight_of(weights, "mem") * (double)partition->policy->mem_per_cpu_mib;
    if (cpu_weight <= 0) {
        found.kind = BILL_NO_CPU_WEIGHT;
        audit_add(audit, found);
    } else if (share < cpu_weight * WEIGHT_BELOW || share > cpu_weight * WEIGHT_ABOVE) {
        found.kind = BILL_WEIGHTS;
        audit_add(audit, found);
        want_line(audit, partition->live->name, weights_setting(partition, cpu_weight));
    }
    const struct partition *settings = &partition->settings;
    if (!settings->whole_nodes && !settings->defaults.mem_per_cpu_mib &&
        !settings->defaults.mem_per_node_mib) {
        found.kind = BILL_NO_DEFAULT_MEMORY;
        audit_add(audit, found);
    }
}

/* Whether MAX_TRES would lower a charge there, apart from what `mode: bill` means it to do. */
static bool sums_weights(const struct audit *audit, const struct live_partition *live)
{
    const struct partition *policy = partition_named(audit->cluster, live->name);
    const struct tres_list *weights = &live->billing_weights;
    int count = (weight_of(weights, "cpu") > 0) + (weight_of(weights, "node") > 0) +
                (weight_of(weights, "mem") > 0 && (!policy || policy->mode != MODE_BILL));
    for (size_t i = 0; i < weights->count; i++)
        count +=
            weights->items[i].value > 0 && strncasecmp(weights->items[i].name, "gres/", 5) == 0;
    return count > 1;
}

static void check_priority(struct audit *audit)
{
    const struct snapshot *snapshot = audit->snapshot;
    const struct live_config *config = &snapshot->config;
    audit_turn_to(audit, "cluster", config->cluster_name);
    if (config_has_basic_priority(config)) {
        audit_add(audit, (struct mismatch){.kind = BILL_PRIORITY_TYPE});
        want_line(audit, NULL, "PriorityType=priority/multifactor");
    } else if (!takes_dearest(config)) {
        audit_add(audit, (struct mismatch){.kind = BILL_PRIORITY_FLAGS});
    }
    if (takes_dearest(config))
        return;
    const char *flags = config->priority_flags ? config->priority_flags : "";
    want_line(audit, NULL, string_printf("PriorityFlags=%s%sMAX_TRES", flags, *flags ? "," : ""));
    for (size_t i = 0; i < snapshot->partition_count; i++) {
        const struct live_partition *live = &snapshot->partitions[i];
        audit_turn_to(audit, "partition", live->name);
        if (sums_weights(audit, live))
            audit_add(audit, (struct mismatch){BILL_ENDS_SUM, .live = live});
    }
}

/* Whether it is known to admit a QOS whose jobs are charged. */
static bool admits_charged_qos(const struct audit *audit, const struct live_partition *live)
{
    struct accounts accounts = {0};
    const char *allowed = live->qos.allowed;
    if (!allowed)
        return true;
    for (struct item item; list_next_item(&allowed, &item);) {
        accounts.qos = array_grow(accounts.qos, accounts.qos_count, sizeof(*accounts.qos));
        accounts.qos[accounts.qos_count++] =
            (struct qos){.name = string_copy(item.text, item.length)};
    }
    if (audit->is_saved ||
        !accounts_ask_database(&accounts, &audit->snapshot->config, "root", SLURM_DEFAULT_SECONDS))
        return false;
    for (size_t i = 0; i < accounts.qos_count; i++) {
        if (accounts.qos[i].usage_factor > 0)
            return true;
    }
    return false;
}

static void check_free(struct audit *audit, const struct live_partition *live)
{
    bool weighs = live->billing_weights.count == 0;
    for (size_t i = 0; i < live->billing_weights.count; i++)
        weighs |= live->billing_weights.items[i].value > 0;
    if (!weighs || !config_has_database(&audit->snapshot->config) ||
        !admits_charged_qos(audit, live))
        return;
    audit_add(audit, (struct mismatch){FREE_BILLED, .live = live});
    if (audit->bills)
        want_line(audit, live->name, "TRESBillingWeights=CPU=0");
}

void audit_billing(struct audit *audit)
{
    if (audit->bills)
        check_priority(audit);
    for (size_t i = 0; i < audit->partition_count; i++) {
        const struct governed *partition = &audit->partitions[i];
        audit_turn_to(audit, "partition", partition->live->name);
        if (partition->policy->free)
            check_free(audit, partition->live);
        if (is_rewritten(partition)) {
            if (audit->cluster->choices.spare_memory == SPARE_FILL &&
                bills_filled_memory(audit, partition))
                audit_add(audit, (struct mismatch){FILL_BILLED, .live = partition->live});
        } else if (!partition->policy->free) {
            check_weights(audit, partition);
        }
    }
}
