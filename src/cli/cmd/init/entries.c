/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Turns a draft into the keys of a policy file. They are held as JSON values, which merge.c can
 * compare and yaml.c can write. */
#include "cli/cmd/init/init.h"
#include "cli/util/json.h"
#include "cli/util/memory.h"
#include "cli/util/phrase.h"
#include "core/policy/bounds.h"

#include <stdlib.h>
#include <string.h>

#define AT(member) offsetof(struct partition, member)

const struct mirrored_key mirrored_settings[] = {
    {NULL, "whole_nodes", AT(whole_nodes)},
    {NULL, "one_task_per_core", AT(one_task_per_core)},
    {"defaults", "mem_per_cpu", AT(defaults.mem_per_cpu_mib)},
    {"defaults", "mem_per_node", AT(defaults.mem_per_node_mib)},
    {"defaults", "mem_per_gpu", AT(defaults.mem_per_gpu_mib)},
    {"defaults", "cpus_per_gpu", AT(defaults.cpus_per_gpu)},
    {"limits", "cpus_per_node", AT(limits.cpus_per_node)},
    {"limits", "mem_per_node", AT(limits.mem_per_node_mib)},
    {"limits", "min_nodes", AT(limits.min_nodes)},
    {"limits", "max_nodes", AT(limits.max_nodes)},
    {0},
};

static json_t *size_json(int64_t mib)
{
    return string_json(size_phrase(mib));
}

json_t *setting_value(const struct mirrored_key *setting, const struct partition *partition)
{
    const void *slot = (const char *)partition + setting->offset;
    if (!setting->section)
        return *(const bool *)slot ? json_true() : NULL;
    int64_t value = *(const int64_t *)slot;
    if (value == 0)
        return NULL;
    if (strstr(setting->key, "mem"))
        return keep_json(size_json(count_min(value, POLICY_MEMORY_MAX_MIB)));
    int64_t most = strstr(setting->key, "cpus") ? POLICY_CPUS_MAX : POLICY_NODES_MAX;
    return keep_json(count_json(count_min(value, most)));
}

static json_t *section_of(json_t *object, const char *key)
{
    if (!json_object_get(object, key))
        put(object, key, json_object());
    return json_object_get(object, key);
}

static void add_settings(json_t *entry, const struct partition *own,
                         const struct partition *inherited)
{
    for (const struct mirrored_key *setting = mirrored_settings; setting->key; setting++) {
        json_t *value = setting_value(setting, own);
        if (value && !json_equal(value, setting_value(setting, inherited)))
            json_object_set(setting->section ? section_of(entry, setting->section) : entry,
                            setting->key, value);
    }
}

static int compare_strings(const void *left, const void *right)
{
    return strcmp(*(const char *const *)left, *(const char *const *)right);
}

/* Sorted, so that equal sets are equal values. */
static void add_names(json_t *entry, const char *key, struct name_list list, const char *except)
{
    const char **names = allocate(list.count, sizeof(*names));
    size_t count = 0;
    for (size_t i = 0; i < list.count; i++) {
        if (!except || strcmp(list.names[i], except) != 0)
            names[count++] = list.names[i];
    }
    qsort(names, count, sizeof(*names), compare_strings);
    if (count > 0)
        put(entry, key, string_list_json(&(struct string_list){(char **)names, count}));
}

static void add_gpus(json_t *entry, const struct node_type *type)
{
    int64_t total = 0;
    for (size_t i = 0; i < type->gpu_models.count; i++)
        total += type->gpu_model_counts[i];
    for (size_t i = 0; total == type->gpus && i < type->gpu_models.count; i++)
        put(section_of(entry, "gpus"), type->gpu_models.names[i],
            count_json(type->gpu_model_counts[i]));
    if (total != type->gpus) {
        put(entry, "gpus", count_json(type->gpus));
        add_names(entry, "gpu_models", type->gpu_models, NULL);
    }
}

json_t *type_entry(const struct node_type *type)
{
    json_t *entry = keep_json(json_object());
    put(entry, "cpus", count_json(type->cpus));
    if (type->threads_per_core > 1)
        put(entry, "threads_per_core", count_json(type->threads_per_core));
    if (type->cores > 0 && type->cores * type->threads_per_core < type->cpus)
        put(entry, "cores", count_json(type->cores));
    put(entry, "memory", size_json(type->memory_mib));
    put(entry, "mem_per_cpu", size_json(type->mem_per_cpu_mib));
    add_gpus(entry, type);
    for (size_t i = 0; i < type->resource_count; i++)
        put(section_of(entry, "resources"), type->resources[i].name,
            count_json(type->resources[i].count));
    if (type->node_names.count == 0)
        put(entry, "nodes", count_json(type->nodes));
    else if (type->node_names.count == 1)
        put(entry, "node_names", string_json(type->node_names.names[0]));
    else
        add_names(entry, "node_names", type->node_names, NULL);
    if (type->feature)
        put(entry, "feature", string_json(type->feature));
    add_names(entry, "features", type->features, type->feature);
    return entry;
}

json_t *members_entry(const struct partition *partition, bool always_counts)
{
    json_t *names = keep_json(json_array());
    json_t *counts = keep_json(json_object());
    bool all = !always_counts;
    for (size_t i = 0; i < partition->member_count; i++) {
        const struct member *member = &partition->members[i];
        append(names, string_json(member->type->name));
        put(counts, member->type->name, count_json(member->nodes));
        all &= member->nodes == node_type_count(member->type);
    }
    return all ? names : counts;
}

json_t *partition_entry(const struct draft *draft, const struct partition *partition)
{
    json_t *entry = keep_json(json_object());
    json_object_set(entry, "types", members_entry(partition, false));
    /* The site's own ratio is stated, so that it outlasts nodes of another type joining. */
    bool stated =
        max_mem_per_cpu_mib(draft->snapshot, partition->name) == partition->mem_per_cpu_mib;
    for (size_t i = 0; i < partition->member_count; i++)
        stated |= partition->members[i].type->mem_per_cpu_mib != partition->mem_per_cpu_mib;
    if (stated)
        put(entry, "mem_per_cpu", size_json(partition->mem_per_cpu_mib));
    if (partition->mode == MODE_WARN)
        put(entry, "mode", string_json("warn"));
    struct partition inherited = snapshot_settings(draft->snapshot, NULL);
    add_settings(entry, partition, &inherited);
    return entry;
}

json_t *default_partition_value(const struct draft *draft)
{
    const struct live_partition *home = snapshot_default_partition(draft->snapshot);
    /* Without the key, the first governed partition would be taken for the default. */
    return home ? keep_json(string_json(policy_is_name(home->name) ? home->name : "ungoverned"))
                : NULL;
}

json_t *cluster_entry(const struct draft *draft)
{
    json_t *entry = keep_json(json_object());
    json_t *home = default_partition_value(draft);
    if (home)
        json_object_set(entry, "default_partition", home);
    struct partition settings = snapshot_settings(draft->snapshot, NULL);
    add_settings(entry, &settings, &(struct partition){0});
    for (size_t i = 0; i < draft->partition_count; i++)
        json_object_set(section_of(entry, "partitions"), draft->partitions[i].name,
                        partition_entry(draft, &draft->partitions[i]));
    for (size_t i = 0; i < draft->kind_count; i++)
        json_object_set(section_of(entry, "node_types"), draft->kinds[i].type.name,
                        type_entry(&draft->kinds[i].type));
    return entry;
}
