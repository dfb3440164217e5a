/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Does the policy state Slurm's settings, and has Slurm any that no policy can state? */
#include "cli/cmd/check/audit.h"
#include "cli/util/phrase.h"

#include <string.h>

static bool mentions(const char *value, const char *word)
{
    return value && strcasestr(value, word);
}

/* Here and below, `live` is NULL for a setting of the whole cluster. */
static void check_selection(struct audit *audit, const char *parameters,
                            const struct live_partition *live)
{
    if (mentions(parameters, "SOCKET"))
        audit_add(audit, (struct mismatch){SETTING_SOCKETS, .live = live, .value = parameters});
    else if (!mentions(parameters, "MEMORY"))
        audit_add(audit, (struct mismatch){SETTING_NO_MEMORY, .live = live, .value = parameters});
}

static void check_max_mem_per_cpu(struct audit *audit, const struct live_settings *settings,
                                  const struct live_partition *live, bool rewritten)
{
    if (settings->max_mem_per_cpu_mib <= 0)
        return;
    audit_add(audit,
              (struct mismatch){SETTING_MAX_MEM_PER_CPU, .live = live,
                                .actual = settings->max_mem_per_cpu_mib, .grave = rewritten});
}

#define DEFAULT(member) "defaults", offsetof(struct partition, defaults.member)
#define LIMIT(member) "limits", offsetof(struct partition, limits.member)

static const struct stated_setting settings[] = {
    {"DefMemPerCPU", "def_mem_per_cpu", "mem_per_cpu", DEFAULT(mem_per_cpu_mib), size_phrase,
     LEVEL_WARNING},
    {"DefMemPerNode", "def_mem_per_node", "mem_per_node", DEFAULT(mem_per_node_mib), size_phrase,
     LEVEL_WARNING},
    {"DefMemPerGPU", "def_mem_per_gpu", "mem_per_gpu", DEFAULT(mem_per_gpu_mib), size_phrase,
     LEVEL_ERROR},
    {"DefCpuPerGPU", "def_cpu_per_gpu", "cpus_per_gpu", DEFAULT(cpus_per_gpu), number_phrase,
     LEVEL_ERROR},
    {"MaxCPUsPerNode", "max_cpus_per_node", "cpus_per_node", LIMIT(cpus_per_node), number_phrase,
     LEVEL_ERROR},
    {"MaxMemPerNode", "max_mem_per_node", "mem_per_node", LIMIT(mem_per_node_mib), size_phrase,
     LEVEL_ERROR},
    {"MinNodes", "min_nodes", "min_nodes", LIMIT(min_nodes), number_phrase, LEVEL_ERROR},
    {"MaxNodes", "max_nodes", "max_nodes", LIMIT(max_nodes), number_phrase, LEVEL_WARNING},
};

static int64_t value_of(const struct partition *partition, const struct stated_setting *setting)
{
    return *(const int64_t *)((const char *)partition + setting->offset);
}

static void unset_unless(bool matters, int64_t *value)
{
    *value = matters ? *value : 0;
}

/* The settings, less those that cannot change a plan on the partition's types. */
static struct partition in_effect(struct partition stated, const struct partition *partition)
{
    struct share most = {0};
    for (size_t i = 0; i < partition->member_count; i++) {
        const struct node_type *type = partition->members[i].type;
        most = (struct share){count_max(most.cpus, type->cpus),
                              count_max(most.memory_mib, type->memory_mib),
                              count_max(most.gpus, type->gpus)};
    }
    struct partition_limits *limits = &stated.limits;
    unset_unless(limits->cpus_per_node < most.cpus, &limits->cpus_per_node);
    unset_unless(limits->mem_per_node_mib < most.memory_mib, &limits->mem_per_node_mib);
    unset_unless(limits->min_nodes > 1, &limits->min_nodes);
    unset_unless(most.gpus > 0, &stated.defaults.mem_per_gpu_mib);
    unset_unless(most.gpus > 0, &stated.defaults.cpus_per_gpu);
    /* There a job that asks for no memory gets the ratio, which is no less. */
    if (partition->mode != MODE_BILL && !partition_lists_types(partition) &&
        partition->defaults.mem_per_cpu_mib == 0)
        unset_unless(stated.defaults.mem_per_cpu_mib > partition->owner->mem_per_cpu_mib,
                     &stated.defaults.mem_per_cpu_mib);
    return stated;
}

static void compare_setting(struct audit *audit, const struct partition *partition,
                            const struct partition *ours, const struct partition *slurms,
                            const struct stated_setting *setting)
{
    int64_t stated = value_of(ours, setting);
    int64_t live = value_of(slurms, setting);
    if (stated == live)
        return;
    /* The plugin applies a default that the policy states, so previews stay right. */
    bool applied =
        stated && partition->mode != MODE_BILL && strcmp(setting->group, "defaults") == 0;
    if (applied && !live && setting->offset == offsetof(struct partition, defaults.cpus_per_gpu))
        return; /* a site's own choice */
    audit_add(audit, (struct mismatch){SETTING_DIFFERS, .partition = partition, .setting = setting,
                                       .stated = stated, .actual = live,
                                       .grave = !applied && setting->level == LEVEL_ERROR});
}

static void compare_settings(struct audit *audit, const struct governed *partition)
{
    struct partition ours = in_effect(*partition->policy, partition->policy);
    struct partition slurms = in_effect(partition->settings, partition->policy);
    for (size_t i = 0; i < ARRAY_LENGTH(settings); i++)
        compare_setting(audit, partition->policy, &ours, &slurms, &settings[i]);
    if (ours.whole_nodes != slurms.whole_nodes)
        audit_add(audit, (struct mismatch){SETTING_WHOLE_NODES, .partition = partition->policy,
                                           .actual = slurms.whole_nodes});
    bool has_threads = false;
    for (size_t i = 0; i < ours.member_count; i++)
        has_threads |= ours.members[i].type->threads_per_core > 1;
    if (has_threads && ours.one_task_per_core != slurms.one_task_per_core)
        audit_add(audit,
                  (struct mismatch){SETTING_ONE_TASK_PER_CORE, .partition = partition->policy,
                                    .actual = slurms.one_task_per_core});
}

static void check_unmodelled(struct audit *audit, const struct governed *partition)
{
    const struct live_partition *live = partition->live;
    if (live->settings.max_mem_per_cpu_mib != audit->snapshot->config.settings.max_mem_per_cpu_mib)
        check_max_mem_per_cpu(audit, &live->settings, live, is_rewritten(partition));
    /* Its jobs can take the memory that Slurm has granted to those of other partitions. */
    const char *parameters = live->settings.select_parameters;
    if (mentions(parameters, "CR_CORE") || mentions(parameters, "CR_SOCKET"))
        check_selection(audit, parameters, live);
    if (!is_rewritten(partition))
        return;
    if (live->max_cpus_per_socket > 0)
        audit_add(audit, (struct mismatch){SETTING_MAX_CPUS_PER_SOCKET, .live = live});
    if (mentions(live->oversubscribe, "FORCE") && strcmp(live->oversubscribe, "FORCE:1") != 0)
        audit_add(audit, (struct mismatch){SETTING_OVERSUBSCRIBED, .live = live});
}

void audit_settings(struct audit *audit)
{
    const struct live_config *config = &audit->snapshot->config;
    if (mentions(config->select_type, "linear")) {
        audit_add(audit, (struct mismatch){SETTING_LINEAR, .value = config->select_type});
    } else {
        check_selection(audit, config->settings.select_parameters, NULL);
    }
    check_max_mem_per_cpu(audit, &config->settings, NULL, audit->rewrites);
    for (size_t i = 0; i < audit->partition_count; i++) {
        audit_turn_to(audit, "partition", audit->partitions[i].policy->name);
        compare_settings(audit, &audit->partitions[i]);
        check_unmodelled(audit, &audit->partitions[i]);
    }
}
