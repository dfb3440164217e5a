/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Settings of Slurm that change a job after the plugin has planned it. */
#include "cli/cmd/check/audit.h"
#include "cli/util/phrase.h"

#include <inttypes.h>
#include <string.h>

static bool mentions(const char *value, const char *word)
{
    return value && strcasestr(value, word);
}

static void check_selection(struct audit *audit, const char *parameters, const char *place)
{
    if (mentions(parameters, "MEMORY") && !mentions(parameters, "SOCKET"))
        return;
    bool sockets = mentions(parameters, "SOCKET");
    remarks_add(audit->remarks, LEVEL_ERROR, sockets ? "whole_sockets" : "memory_not_consumable",
                "SelectTypeParameters is %s %s, so %s.", parameters ? parameters : "unset", place,
                sockets ? "jobs get whole sockets, not the CPUs planned"
                        : "Slurm does not count the memory that jobs hold");
    remarks_remedy(audit->remarks, "Set SelectTypeParameters=CR_Core_Memory there.");
}

/* `place` reads "in slurm.conf" or "on the partition NAME". */
static void check_limits(struct audit *audit, const struct live_settings *settings,
                         const char *place, int64_t node_memory_mib)
{
    static const struct {
        const char *key;
        const char *code;
        const char *what;
    } defaults[] = {
        {"DefCpuPerGPU", "def_cpu_per_gpu", "CPUs"},
        {"DefMemPerGPU", "def_mem_per_gpu", "memory"},
    };
    if (settings->max_mem_per_cpu_mib > 0) {
        remarks_add(audit->remarks, LEVEL_ERROR, "max_mem_per_cpu",
                    "MaxMemPerCPU=%" PRId64 " is set %s. Slurm applies it after the plugin, and "
                    "changes or refuses planned jobs even at the same ratio.",
                    settings->max_mem_per_cpu_mib, place);
        remarks_remedy(audit->remarks,
                       "Remove MaxMemPerCPU when the plugin starts to enforce the ratio.");
    }
    if (settings->max_mem_per_node_mib > 0 && settings->max_mem_per_node_mib < node_memory_mib) {
        remarks_add(audit->remarks, LEVEL_ERROR, "max_mem_per_node",
                    "MaxMemPerNode=%" PRId64 " is set %s, but plans give up to %s of a node.",
                    settings->max_mem_per_node_mib, place, size_phrase(node_memory_mib));
        remarks_remedy(audit->remarks, "Remove MaxMemPerNode, or raise it to %" PRId64 ".",
                       node_memory_mib);
    }
    for (size_t i = 0; i < ARRAY_LENGTH(defaults); i++) {
        if (!mentions(settings->job_defaults, defaults[i].key))
            continue;
        remarks_add(audit->remarks, LEVEL_ERROR, defaults[i].code,
                    "%s is set %s, so GPU jobs can get other %s than planned.", defaults[i].key,
                    place, defaults[i].what);
        remarks_remedy(audit->remarks, "Remove %s.", defaults[i].key);
    }
}

/* Of the types in the partitions of `host`, or of all for NULL. */
static int64_t largest_memory_mib(const struct cluster *cluster, const struct node_type *host)
{
    int64_t largest = 0;
    for (size_t i = 0; i < cluster->type_count; i++) {
        if (!host || cluster->types[i].host == host)
            largest = count_max(largest, cluster->types[i].memory_mib);
    }
    return largest;
}

static void check_partition(struct audit *audit, const struct partition *partition,
                            const struct live_partition *live)
{
    char *place = string_printf("on the partition %s", live->name);
    check_limits(audit, &live->settings, place,
                 largest_memory_mib(audit->cluster, partition->owner));
    const char *parameters = live->settings.select_parameters;
    if (mentions(parameters, "CR_CORE") || mentions(parameters, "CR_SOCKET"))
        check_selection(audit, parameters, place);
    if (partition_is_exclusive(live)) {
        remarks_add(audit->remarks, LEVEL_ERROR, "exclusive_partition",
                    "Every job %s gets whole nodes, whatever was planned.", place);
        remarks_remedy(audit->remarks, "Remove its %s, or take it out of the policy (line %d).",
                       live->exclusive ? "OverSubscribe=EXCLUSIVE or Exclusive"
                                       : "OverSubscribe=EXCLUSIVE",
                       partition->line);
    }
}

void audit_settings(struct audit *audit)
{
    const struct live_config *config = &audit->snapshot->config;
    const struct cluster *cluster = audit->cluster;
    if (mentions(config->select_type, "linear")) {
        remarks_add(audit->remarks, LEVEL_ERROR, "select_type",
                    "SelectType is %s, so every job gets whole nodes.", config->select_type);
        remarks_remedy(audit->remarks,
                       "Set SelectType=select/cons_tres and SelectTypeParameters=CR_Core_Memory "
                       "in slurm.conf.");
    } else {
        check_selection(audit, config->settings.select_parameters, "in slurm.conf");
    }
    check_limits(audit, &config->settings, "in slurm.conf", largest_memory_mib(cluster, NULL));
    for (size_t i = 0; i < cluster->partition_count; i++) {
        const struct partition *partition = &cluster->partitions[i];
        const struct live_partition *live = snapshot_partition(audit->snapshot, partition->name);
        if (live)
            check_partition(audit, partition, live);
    }
}
