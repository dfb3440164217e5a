/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Brings a policy up to date with its cluster, by comparing each of its keys with a draft's.
 * What Slurm knows is taken from Slurm. Names, ratios, modes and the like stay the admin's. */
#include "cli/cmd/init/init.h"
#include "cli/site/membership.h"
#include "cli/site/node_match.h"
#include "cli/util/json.h"
#include "cli/util/memory.h"
#include "cli/util/phrase.h"
#include "core/policy/sections.h"

#include <string.h>

struct merge {
    struct draft draft;
    const struct cluster *known;
    const struct value *values; /* of the cluster, before any edit */
    struct editor *editor;
    struct remarks *remarks;
};

/* Keys below the cluster; NULL ones are skipped. */
struct path {
    const char *keys[4];
};

#define PATH(...) ((struct path){{__VA_ARGS__}})

static const struct value *given(const struct merge *merge, struct path path)
{
    const struct value *value = merge->values;
    for (size_t i = 0; value && i < ARRAY_LENGTH(path.keys); i++)
        value = path.keys[i] ? value_get(value, path.keys[i]) : value;
    return value;
}

static void set(const struct merge *merge, struct path path, json_t *value)
{
    const char *keys[ARRAY_LENGTH(path.keys) + 3] = {"clusters", merge->known->name};
    size_t count = 2;
    for (size_t i = 0; i < ARRAY_LENGTH(path.keys); i++) {
        if (path.keys[i])
            keys[count++] = path.keys[i];
    }
    editor_set(merge->editor, keys, value);
}

/* Sets a key and reports the change, unless it is the same as it was. NULL is a missing key. */
static void update(const struct merge *merge, struct path path, json_t *was, json_t *now)
{
    if (was == now || json_equal(was, now))
        return;
    struct string name = {0};
    for (size_t i = 0; i < ARRAY_LENGTH(path.keys); i++) {
        if (path.keys[i])
            string_join(&name, ".", "%s", path.keys[i]);
    }
    remarks_add(merge->remarks, LEVEL_CHANGE, "changed", "%s: %s, was %s", string_end(&name),
                now ? yaml_value(now) : "none", was ? yaml_value(was) : "none");
    set(merge, path, now);
}

static json_t *word_json(const char *word)
{
    return keep_json(string_json(word));
}

/* Whether the partition lists its types in the policy. A new one will. */
static bool lists_types(const struct merge *merge, const struct partition *partition)
{
    const struct partition *known = partition_named(merge->known, partition->name);
    return !known || partition_lists_types(known);
}

static const struct partition *drafted_partition(const struct merge *merge, const char *name)
{
    for (size_t i = 0; i < merge->draft.partition_count; i++) {
        if (strcmp(merge->draft.partitions[i].name, name) == 0)
            return &merge->draft.partitions[i];
    }
    return NULL;
}

/* Whether a partition that lists its types holds this one, or any for NULL. */
static bool is_listed(const struct merge *merge, const struct node_type *type)
{
    for (size_t i = 0; i < merge->draft.partition_count; i++) {
        const struct partition *partition = &merge->draft.partitions[i];
        if (lists_types(merge, partition) && (!type || partition_holds(partition, type)))
            return true;
    }
    return false;
}

/* Whether a partition that Slurm has lost can go without breaking what else the policy says. */
static bool is_removable(const struct merge *merge, const struct partition *partition)
{
    for (size_t i = 0; i < merge->known->partition_count; i++) {
        const struct partition *other = &merge->known->partitions[i];
        for (size_t k = 0; k < other->overflow_count; k++) {
            if (other->overflows[k].to == partition)
                return false;
        }
    }
    return partition_lists_types(partition) && !partition->free;
}

static void drop_type(const struct merge *merge, const struct node_type *type)
{
    bool needed = type_is_hosted(type);
    for (size_t i = 0; i < merge->known->partition_count; i++) {
        const struct partition *partition = &merge->known->partitions[i];
        needed |= partition_holds(partition, type) && !drafted_partition(merge, partition->name) &&
                  !is_removable(merge, partition);
    }
    remarks_add(merge->remarks, needed ? LEVEL_WARNING : LEVEL_CHANGE, "type_gone",
                "node_types.%s: its nodes are gone", type->name);
    if (needed)
        remarks_remedy(merge->remarks, "Other keys depend on it, so remove it by hand.");
    else
        set(merge, PATH("node_types", type->name), NULL);
}

/* The type in all of whose partitions these nodes are, if a job can pick them out there. */
static const struct node_type *find_host(const struct merge *merge, const struct node_type *type)
{
    const struct cluster *known = merge->known;
    for (const struct node_type *host = known->types;
         (type->feature || type->gpu_models.count > 0) && host < known->types + known->type_count;
         host++) {
        bool in_all = host->route_count > 0;
        for (size_t i = 0; i < known->partition_count; i++) {
            const struct partition *own = &known->partitions[i];
            if (own->owner == host && !partition_lists_types(own))
                in_all &= partition_holds(drafted_partition(merge, own->name), type);
        }
        if (in_all)
            return host;
    }
    return NULL;
}

/* The kind as the file is to state it. A file whose types name their partitions gains no keys
 * that it did without. Features are listed for every type or for none, since a type that lacks a
 * listed feature is taken not to have it. */
static struct node_type as_stated(const struct merge *merge, const struct kind *kind)
{
    struct node_type type = kind->type;
    const struct node_type *known = kind->known;
    bool listed = is_listed(merge, &kind->type);
    if (!listed)
        type.memory_mib = kind->least_memory_mib;
    if (!is_listed(merge, NULL)) {
        if (!known || known->node_names.count == 0)
            type.node_names.count = 0;
        if (!known || !given(merge, PATH("node_types", type.name, "features")))
            type.features.count = 0;
    }
    if (!known)
        return type;
    if (type_is_hosted(known))
        type.feature = known->feature;
    if (!listed && known->gpu_models.count == 0)
        type.gpu_models.count = 0;
    if (!listed && known->resource_count == 0)
        type.resource_count = 0;
    if (!listed && type.cpus == known->cpus)
        type.memory_mib = count_min(type.memory_mib, known->memory_mib);
    return type;
}

static void add_type(const struct merge *merge, const struct kind *kind)
{
    struct node_type type = as_stated(merge, kind);
    const struct node_type *host = find_host(merge, &kind->type);
    struct short_list closed = {0};
    for (size_t i = 0; i < merge->draft.partition_count; i++) {
        const struct partition *partition = &merge->draft.partitions[i];
        if (partition_holds(partition, &kind->type) && !lists_types(merge, partition) &&
            partition_named(merge->known, partition->name)->owner != host)
            short_list_add(&closed, partition->name);
    }
    const char *nodes = string_printf("%s with %s and %s", node_set_phrase(kind->set),
                                      count_phrase(type.cpus, "CPU"), size_phrase(type.memory_mib));
    if (closed.count > 0) {
        remarks_add(merge->remarks, LEVEL_WARNING, "nodes_left_out", "No type of the %s fits %s.",
                    short_list_phrase(&closed, "partition"), nodes);
        remarks_remedy(merge->remarks,
                       "List each partition's types under 'partitions', as in the policy that "
                       "'resplan init -' prints, and merge again.");
    }
    if (!host && !is_listed(merge, &kind->type))
        return;
    json_t *entry = type_entry(&type);
    if (host)
        put(entry, "partitions_of", string_json(host->name));
    remarks_add(merge->remarks, LEVEL_CHANGE, "new_type", "node_types.%s: new, %s", type.name,
                nodes);
    set(merge, PATH("node_types", type.name), entry);
}

static bool names_its_nodes(const struct kind *kind)
{
    struct node_type uncounted = *kind->known;
    uncounted.nodes = INT64_MAX;
    for (size_t i = 0; i < kind->set.count; i++) {
        if (!node_is_named(kind->set.nodes[i], kind->known))
            return false;
    }
    return node_type_count(&uncounted) == kind->type.nodes;
}

static void update_type(const struct merge *merge, const struct kind *kind)
{
    static const char *const keys[] = {
        "cpus",       "threads_per_core", "cores", "memory",     "mem_per_cpu", "gpus",
        "gpu_models", "resources",        "nodes", "node_names", "feature",     "features"};
    const char *name = kind->type.name;
    struct node_type type = as_stated(merge, kind);
    struct node_type old = *kind->known;
    old.nodes = node_type_count(&old);
    if (!given(merge, PATH("node_types", name, "memory")))
        old.memory_mib = type.cpus * type.mem_per_cpu_mib;
    if (!is_listed(merge, &kind->type) && !given(merge, PATH("node_types", name, "memory")))
        type.memory_mib = old.memory_mib;
    if (names_its_nodes(kind))
        type.node_names = old.node_names;
    json_t *was = type_entry(&old);
    json_t *now = type_entry(&type);
    if (given(merge, PATH("node_types", name, "nodes"))) {
        put(was, "nodes", count_json(old.nodes));
        put(now, "nodes", count_json(type.nodes));
    } else if (type_is_hosted(&old)) {
        json_object_del(was, "nodes");
        json_object_del(now, "nodes");
    }
    /* The type's own feature is on its list without being written there. */
    if (!json_equal(json_object_get(was, "feature"), json_object_get(now, "feature")) &&
        !json_object_get(now, "features"))
        set(merge, PATH("node_types", name, "features"), NULL);
    if (!json_equal(json_object_get(was, "gpus"), json_object_get(now, "gpus")))
        set(merge, PATH("node_types", name, "gpu_models"), json_object_get(now, "gpu_models"));
    for (size_t i = 0; i < ARRAY_LENGTH(keys); i++)
        update(merge, PATH("node_types", name, keys[i]), json_object_get(was, keys[i]),
               json_object_get(now, keys[i]));
    /* A type with no partitions is taken to be in the standard type's only until a partition lists
     * it. From then on the file must say so. */
    if (old.host != kind->known && is_listed(merge, &kind->type) &&
        !given(merge, PATH("node_types", name, "partitions_of")))
        set(merge, PATH("node_types", name, "partitions_of"), word_json(old.host->name));
}

/* Updates the keys that mirror Slurm's settings: a partition's, or the cluster's if `live` has
 * no name. */
static void update_settings(const struct merge *merge, const struct partition *old,
                            const struct partition *live)
{
    struct partition inherited = {0};
    if (live->name)
        inherited = snapshot_settings(merge->draft.snapshot, NULL);
    for (const struct mirrored_key *setting = mirrored_settings; setting->key; setting++) {
        struct path path =
            PATH(live->name ? "partitions" : NULL, live->name, setting->section, setting->key);
        json_t *now = setting_value(setting, live);
        json_t *handed_down = setting_value(setting, &inherited);
        /* A policy may have this default where Slurm has none. */
        if (!now && setting->offset == offsetof(struct partition, defaults.cpus_per_gpu))
            continue;
        if (given(merge, path))
            update(merge, path, setting_value(setting, old), now);
        else if (now)
            update(merge, path, handed_down, now);
    }
}

static void update_members(const struct merge *merge, const struct partition *old,
                           const struct partition *live)
{
    struct path path = PATH("partitions", live->name, "types");
    bool counted = given(merge, path)->kind == VALUE_MAP;
    update(merge, path, members_entry(old, counted), members_entry(live, counted));
}

static void merge_partitions(const struct merge *merge)
{
    for (size_t i = 0; i < merge->draft.partition_count; i++) {
        const struct partition *live = &merge->draft.partitions[i];
        const struct partition *old = partition_named(merge->known, live->name);
        if (!old) {
            json_t *entry = partition_entry(&merge->draft, live);
            remarks_add(merge->remarks, LEVEL_CHANGE, "new_partition", "partitions.%s: new, %s",
                        live->name, yaml_value(entry));
            set(merge, PATH("partitions", live->name), entry);
            continue;
        }
        if (partition_lists_types(old))
            update_members(merge, old, live);
        update_settings(merge, old, live);
    }
    for (size_t i = 0; i < merge->known->partition_count; i++) {
        const struct partition *old = &merge->known->partitions[i];
        if (drafted_partition(merge, old->name))
            continue;
        bool removable = is_removable(merge, old);
        remarks_add(merge->remarks, removable ? LEVEL_CHANGE : LEVEL_WARNING, "partition_gone",
                    "partitions.%s: gone from Slurm, or left out", old->name);
        if (removable)
            set(merge, PATH("partitions", old->name), NULL);
        else
            remarks_remedy(merge->remarks, "Other keys name it, so remove it by hand.");
    }
}

void merge_cluster(struct editor *editor, const struct policy *policy, const struct value *root,
                   const struct snapshot *snapshot, struct remarks *remarks)
{
    const char *name = snapshot->config.cluster_name;
    const struct cluster *known = policy_find_cluster(policy, name);
    struct merge merge = {{.snapshot = snapshot, .known = known}, known, NULL, editor, remarks};
    if (!known) {
        draft_make(&merge.draft, remarks);
        remarks_add(remarks, LEVEL_CHANGE, "new_cluster", "clusters.%s: new", name);
        editor_set(editor, (const char *[]){"clusters", name, NULL}, cluster_entry(&merge.draft));
        return;
    }
    /* The loader has accepted these values, so reading them again cannot fail. */
    struct reader *reader = yaml_reader();
    struct partition old = {0};
    merge.values = value_get(value_get(root, "clusters"), known->name);
    policy_read_inherited(reader, merge.values, &old);
    const struct value *ungoverned = given(&merge, PATH("ungoverned"));
    if (ungoverned)
        read_names(reader, ungoverned, &(struct field){0}, &merge.draft.ungoverned);
    draft_make(&merge.draft, remarks);

    json_t *home = default_partition_value(&merge.draft);
    if (home)
        update(&merge, PATH("default_partition"), word_json(known->default_partition), home);
    struct partition live = snapshot_settings(snapshot, NULL);
    update_settings(&merge, &old, &live);
    const struct kind *end = merge.draft.kinds + merge.draft.kind_count;
    for (const struct kind *kind = merge.draft.kinds; kind < end; kind++) {
        if (kind->set.count > 0)
            (kind->known ? update_type : add_type)(&merge, kind);
    }
    merge_partitions(&merge);
    for (const struct kind *kind = merge.draft.kinds; kind < end; kind++) {
        if (kind->set.count == 0)
            drop_type(&merge, kind->known);
    }
}
