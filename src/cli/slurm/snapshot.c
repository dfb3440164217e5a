/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Questions to a snapshot. scontrol.c takes one. */
#include "cli/slurm/snapshot.h"

#include "cli/util/list.h"
#include "core/syntax/constraint.h"
#include "core/syntax/gres.h"

#include <stdlib.h>
#include <string.h>
#include <strings.h>

const struct live_partition *snapshot_partition(const struct snapshot *snapshot, const char *name)
{
    for (size_t i = 0; i < snapshot->partition_count; i++) {
        if (strcmp(snapshot->partitions[i].name, name) == 0)
            return &snapshot->partitions[i];
    }
    return NULL;
}

const struct live_partition *snapshot_default_partition(const struct snapshot *snapshot)
{
    for (size_t i = 0; i < snapshot->partition_count; i++) {
        if (snapshot->partitions[i].is_default)
            return &snapshot->partitions[i];
    }
    return NULL;
}

const struct reservation *snapshot_reservation(const struct snapshot *snapshot, const char *name)
{
    for (size_t i = 0; i < snapshot->reservation_count; i++) {
        if (strcmp(snapshot->reservations[i].name, name) == 0)
            return &snapshot->reservations[i];
    }
    return NULL;
}

bool plugin_is_listed(const char *plugins)
{
    return list_has(plugins, "resplan") || list_has(plugins, "job_submit/resplan");
}

bool config_has_database(const struct live_config *config)
{
    return list_has(config->accounting_type, "accounting_storage/slurmdbd");
}

bool config_has_basic_priority(const struct live_config *config)
{
    return list_has(config->priority_type, "priority/basic");
}

bool partition_takes_no_jobs(const struct live_partition *partition)
{
    return list_has(partition->state, "DRAIN") || list_has(partition->state, "INACTIVE");
}

bool partition_is_exclusive(const struct live_partition *partition)
{
    return list_has(partition->oversubscribe, "EXCLUSIVE") ||
           list_has(partition->exclusive, "NODE") || list_has(partition->exclusive, "TOPO");
}

static void override(int64_t *setting, int64_t value)
{
    if (value > 0)
        *setting = value;
}

static int64_t job_default(const struct live_settings *settings, const char *key)
{
    const char *found = settings->job_defaults ? strcasestr(settings->job_defaults, key) : NULL;
    return found ? strtoll(found + strlen(key), NULL, 10) : UNSET;
}

static void apply_settings(struct partition *to, const struct live_settings *settings)
{
    if (settings->def_mem_per_cpu_mib > 0 || settings->def_mem_per_node_mib > 0) {
        to->defaults.mem_per_cpu_mib = count_max(settings->def_mem_per_cpu_mib, 0);
        to->defaults.mem_per_node_mib = count_max(settings->def_mem_per_node_mib, 0);
    }
    override(&to->defaults.mem_per_gpu_mib, job_default(settings, "DefMemPerGPU="));
    override(&to->defaults.cpus_per_gpu, job_default(settings, "DefCpuPerGPU="));
    override(&to->limits.mem_per_node_mib, settings->max_mem_per_node_mib);
    to->one_task_per_core |= list_has(settings->select_parameters, "CR_ONE_TASK_PER_CORE");
}

struct partition snapshot_settings(const struct snapshot *snapshot,
                                   const struct live_partition *partition)
{
    struct partition settings = {0};
    apply_settings(&settings, &snapshot->config.settings);
    if (!partition)
        return settings;
    apply_settings(&settings, &partition->settings);
    settings.name = partition->name;
    settings.whole_nodes = partition_is_exclusive(partition);
    override(&settings.limits.cpus_per_node, partition->max_cpus_per_node);
    override(&settings.limits.max_nodes, partition->max_nodes);
    if (partition->min_nodes > 1)
        settings.limits.min_nodes = partition->min_nodes;
    return settings;
}

bool snapshot_hides_cloud(const struct snapshot *snapshot)
{
    const struct live_config *config = &snapshot->config;
    return config->resume_program && config->version && strverscmp(config->version, "23.02") < 0 &&
           !list_has(config->private_data, "cloud");
}

int64_t live_gres_count(const char *list, const char *name, const char *model)
{
    int64_t count = 0;
    for (struct gres entry; gres_next(&list, &entry);) {
        bool of_model = !model || (entry.model && entry.model_length == strlen(model) &&
                                   strncasecmp(entry.model, model, entry.model_length) == 0);
        if (of_model && gres_is(&entry, name) && is_set(entry.count))
            count = count_plus(count, entry.count);
    }
    return count;
}

int64_t node_free_gres(const struct live_node *node, const char *name, const char *model)
{
    int64_t count = live_gres_count(node->gres, name, model);
    if (count > 0 && !node->gres_used)
        return UNSET;
    return count_max(count - live_gres_count(node->gres_used, name, model), 0);
}

static bool is_absent(const char *at, const void *features)
{
    const char *end = at;
    constraint_next(&end, &at);
    return !list_has_item(features, (struct item){at, (size_t)(end - at)});
}

bool constraint_admits(const char *constraint, const char *features)
{
    return !constraint_depends_on(constraint, is_absent, features);
}

bool admission_narrows(const struct admission *from, const struct admission *to)
{
    if (to->allowed)
        return !from->allowed || !list_within(from->allowed, to->allowed);
    if (!from->allowed)
        return !list_within(to->denied, from->denied);
    const char *denied = to->denied;
    for (struct item item; list_next_item(&denied, &item);) {
        if (list_has_item(from->allowed, item))
            return true;
    }
    return false;
}
