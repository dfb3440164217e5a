/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Does the policy state Slurm's settings, and has Slurm any that no policy can state? */
#include "cli/cmd/check/audit.h"
#include "cli/util/phrase.h"

#include <inttypes.h>
#include <string.h>

static bool mentions(const char *value, const char *word)
{
    return value && strcasestr(value, word);
}

/* `place` reads "in slurm.conf" or "on the partition NAME". */
static void check_selection(struct audit *audit, const char *parameters, const char *place,
                            enum note_level without_memory)
{
    if (mentions(parameters, "SOCKET"))
        findings_add(audit->findings, LEVEL_ERROR, "whole_sockets",
                     "SelectTypeParameters is %s %s, so jobs get whole sockets, not the CPUs "
                     "planned.",
                     parameters, place);
    else if (!mentions(parameters, "MEMORY"))
        findings_add(audit->findings, without_memory, "memory_not_consumable",
                     "SelectTypeParameters is %s %s, so Slurm does not count the memory that jobs "
                     "hold, and keeps none free for them.",
                     parameters ? parameters : "unset", place);
    else
        return;
    findings_fix(audit->findings, "Set SelectTypeParameters=%s there.",
                 mentions(parameters, "CR_CPU") ? "CR_CPU_Memory" : "CR_Core_Memory");
}

static void check_max_mem_per_cpu(struct audit *audit, const struct live_settings *settings,
                                  const char *place)
{
    if (settings->max_mem_per_cpu_mib <= 0)
        return;
    findings_add(audit->findings, LEVEL_ERROR, "max_mem_per_cpu",
                 "MaxMemPerCPU=%" PRId64 " is set %s. Slurm applies it after the plugin, and "
                 "changes or refuses planned jobs even at the same ratio.",
                 settings->max_mem_per_cpu_mib, place);
    findings_fix(audit->findings,
                 "Remove MaxMemPerCPU when the plugin starts to enforce the ratio.");
}

#define DEFAULT(member) "defaults", offsetof(struct partition, defaults.member)
#define LIMIT(member) "limits", offsetof(struct partition, limits.member)

static const struct setting {
    const char *slurm_key;
    const char *code;
    const char *key;
    const char *group;
    size_t offset;
    const char *(*phrase)(int64_t value);
    enum note_level level;
} settings[] = {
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

static int64_t value_of(const struct partition *partition, const struct setting *setting)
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
    if (!partition_lists_types(partition) && partition->defaults.mem_per_cpu_mib == 0)
        unset_unless(stated.defaults.mem_per_cpu_mib > partition->owner->mem_per_cpu_mib,
                     &stated.defaults.mem_per_cpu_mib);
    return stated;
}

static void fix_by_writing(struct audit *audit, const struct partition *partition, const char *keys)
{
    findings_fix(audit->findings, "Under the cluster's 'partitions', write '%s: {%s}'%s.",
                 partition->name, keys, partition_lists_types(partition) ? OR_MERGE : "");
}

static void compare_setting(struct audit *audit, const struct partition *ours,
                            const struct partition *slurms, const struct setting *setting)
{
    int64_t stated = value_of(ours, setting);
    int64_t live = value_of(slurms, setting);
    if (stated == live)
        return;
    /* The plugin applies a default that the policy states, so previews stay right. */
    bool applied = stated && strcmp(setting->group, "defaults") == 0;
    if (applied && !live && setting->offset == offsetof(struct partition, defaults.cpus_per_gpu))
        return; /* a site's own choice */
    findings_add(audit->findings, applied ? LEVEL_WARNING : setting->level, setting->code,
                 "%s is %s in the partition %s, but the policy has %s, so jobs can get other than "
                 "was planned, or than they get today.",
                 setting->slurm_key, live ? setting->phrase(live) : "unset", ours->name,
                 stated ? setting->phrase(stated) : "none");
    if (live)
        fix_by_writing(
            audit, ours,
            string_printf("%s: {%s: %s}", setting->group, setting->key, setting->phrase(live)));
    else
        findings_fix(audit->findings,
                     "Remove '%s' from the %s of %s (line %d) or of the cluster, or set %s.",
                     setting->key, setting->group, ours->name, ours->line, setting->slurm_key);
}

static void compare_flag(struct audit *audit, const struct partition *partition, const char *code,
                         const char *key, const char *slurm_key, bool live)
{
    findings_add(audit->findings, LEVEL_ERROR, code,
                 "The partition %s %s %s, unlike the policy, so jobs get other CPUs than planned.",
                 partition->name, live ? "has" : "lacks", slurm_key);
    fix_by_writing(audit, partition, string_printf("%s: %s", key, live ? "true" : "false"));
}

static void compare_settings(struct audit *audit, const struct governed *partition)
{
    struct partition ours = in_effect(*partition->policy, partition->policy);
    struct partition slurms = in_effect(partition->settings, partition->policy);
    for (size_t i = 0; i < ARRAY_LENGTH(settings); i++)
        compare_setting(audit, &ours, &slurms, &settings[i]);
    if (ours.whole_nodes != slurms.whole_nodes)
        compare_flag(audit, &ours, "exclusive_partition", "whole_nodes", "OverSubscribe=EXCLUSIVE",
                     slurms.whole_nodes);
    bool has_threads = false;
    for (size_t i = 0; i < ours.member_count; i++)
        has_threads |= ours.members[i].type->threads_per_core > 1;
    if (has_threads && ours.one_task_per_core != slurms.one_task_per_core)
        compare_flag(audit, &ours, "one_task_per_core", "one_task_per_core", "CR_ONE_TASK_PER_CORE",
                     slurms.one_task_per_core);
}

static void check_unmodelled(struct audit *audit, const struct live_partition *live)
{
    char *place = string_printf("on the partition %s", live->name);
    if (live->settings.max_mem_per_cpu_mib != audit->snapshot->config.settings.max_mem_per_cpu_mib)
        check_max_mem_per_cpu(audit, &live->settings, place);
    /* Its jobs can take the memory that Slurm has granted to those of other partitions. */
    const char *parameters = live->settings.select_parameters;
    if (mentions(parameters, "CR_CORE") || mentions(parameters, "CR_SOCKET"))
        check_selection(audit, parameters, place, LEVEL_ERROR);
    if (live->max_cpus_per_socket > 0) {
        findings_add(audit->findings, LEVEL_WARNING, "max_cpus_per_socket",
                     "MaxCPUsPerSocket=%" PRId64 " is set %s. resplan does not know sockets, and "
                     "can raise a job to more CPUs than that allows.",
                     live->max_cpus_per_socket, place);
        findings_fix(audit->findings,
                     "Set MaxCPUsPerNode to that times the sockets, and state it in the policy.");
    }
    if (mentions(live->oversubscribe, "FORCE") && strcmp(live->oversubscribe, "FORCE:1") != 0) {
        findings_add(audit->findings, LEVEL_WARNING, "oversubscribed",
                     "OverSubscribe=%s is set %s. Jobs share CPUs there but not memory, so at the "
                     "ratio a node's memory is used up before any CPU is shared.",
                     live->oversubscribe, place);
        findings_fix(audit->findings,
                     "Divide the partition's mem_per_cpu by the jobs that are to share a CPU, or "
                     "take it out of the policy.");
    }
}

void audit_settings(struct audit *audit)
{
    const struct live_config *config = &audit->snapshot->config;
    if (mentions(config->select_type, "linear")) {
        findings_add(audit->findings, LEVEL_ERROR, "select_type",
                     "SelectType is %s, so every job gets whole nodes.", config->select_type);
        findings_fix(audit->findings,
                     "Set SelectType=select/cons_tres and SelectTypeParameters=CR_Core_Memory "
                     "in slurm.conf.");
    } else {
        check_selection(audit, config->settings.select_parameters, "in slurm.conf", LEVEL_WARNING);
    }
    check_max_mem_per_cpu(audit, &config->settings, "in slurm.conf");
    for (size_t i = 0; i < audit->partition_count; i++) {
        findings_turn_to(audit->findings, "partition", audit->partitions[i].policy->name);
        compare_settings(audit, &audit->partitions[i]);
        check_unmodelled(audit, audit->partitions[i].live);
    }
}
