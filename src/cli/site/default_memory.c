/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "cli/site/default_memory.h"

#include "cli/util/phrase.h"

#include <inttypes.h>

int64_t max_mem_per_cpu_mib(const struct snapshot *snapshot, const char *partition)
{
    const struct live_partition *live = snapshot_partition(snapshot, partition);
    bool overrides =
        live && (live->settings.max_mem_per_cpu_mib > 0 || live->settings.max_mem_per_node_mib > 0);
    return count_max(
        (overrides ? &live->settings : &snapshot->config.settings)->max_mem_per_cpu_mib, 0);
}

/* What the default memory does to a bare -n1 in one partition. */
struct raise {
    const char *partition; /* NULL where it does nothing */
    struct partition_defaults defaults;
    int64_t core_cpus;
    int64_t cpus;
    int64_t ratio_mib;
};

static struct raise raise_in(const struct cluster *cluster, const struct partition *partition,
                             const struct snapshot *snapshot)
{
    const struct live_partition *live = snapshot_partition(snapshot, partition->name);
    if (!live || partition->whole_nodes || partition->mode == MODE_BILL)
        return (struct raise){0};
    /* A default that only the policy has is the admin's own choice. */
    struct partition_defaults defaults = snapshot_settings(snapshot, live).defaults;
    if (defaults.mem_per_node_mib != partition->defaults.mem_per_node_mib ||
        defaults.mem_per_cpu_mib != partition->defaults.mem_per_cpu_mib ||
        (defaults.mem_per_node_mib == 0 && defaults.mem_per_cpu_mib == 0))
        return (struct raise){0};
    struct request request = request_empty();
    request.release = snapshot->config.release;
    request.partition = partition->name;
    request.ntasks = 1;
    struct plan plan;
    plan_request(cluster, &request, &plan);
    if (plan.status != PLAN_PLANNED || plan.busiest_node.cpus <= plan.type->threads_per_core)
        return (struct raise){0};
    int64_t ratio_mib = partition_lists_types(partition) ? partition->mem_per_cpu_mib
                                                         : partition->owner->mem_per_cpu_mib;
    return (struct raise){partition->name, defaults, plan.type->threads_per_core,
                          plan.busiest_node.cpus, ratio_mib};
}

void default_memory_warn(const struct cluster *cluster, const struct snapshot *snapshot,
                         struct remarks *remarks)
{
    struct raise worst = {0};
    struct short_list others = {0};
    int64_t ratio_mib = INT64_MAX;
    for (size_t i = 0; i < cluster->partition_count; i++) {
        struct raise raise = raise_in(cluster, &cluster->partitions[i], snapshot);
        if (!raise.partition)
            continue;
        ratio_mib = count_min(ratio_mib, raise.ratio_mib);
        const char *other = raise.cpus > worst.cpus ? worst.partition : raise.partition;
        if (other)
            short_list_add(&others, other);
        if (raise.cpus > worst.cpus)
            worst = raise;
    }
    if (!worst.partition)
        return;
    const char *setting =
        worst.defaults.mem_per_node_mib > 0
            ? string_printf("DefMemPerNode=%" PRId64, worst.defaults.mem_per_node_mib)
            : string_printf("DefMemPerCPU=%" PRId64, worst.defaults.mem_per_cpu_mib);
    remarks_add(remarks, LEVEL_WARNING, "default_memory_raises",
                "A job that asks for no memory must pay for %s, so in the partition %s a bare -n1 "
                "goes from %s to %" PRId64 ".%s",
                setting, worst.partition, count_phrase(worst.core_cpus, "CPU"), worst.cpus,
                others.count > 0 ? string_printf(" It is also raised in the %s.",
                                                 short_list_phrase(&others, "partition"))
                                 : "");
    remarks_remedy(remarks,
                   "In slurm.conf, write DefMemPerCPU=%" PRId64 " in place of %s, or on the line "
                   "of each such partition alone. Then run 'scontrol reconfigure' and "
                   "'resplan init --merge'.",
                   ratio_mib, setting);
}
