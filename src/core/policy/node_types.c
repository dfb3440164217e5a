/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The keys of a node type, and the role that each type plays. */
#include "core/policy/bounds.h"
#include "core/policy/fields.h"
#include "core/policy/sections.h"
#include "core/syntax/hostlist.h"

#include <inttypes.h>
#include <string.h>
#include <strings.h>

static bool read_resources(struct reader *reader, const struct value *value,
                           const struct field *field, void *slot)
{
    static const struct field count = {.example = "1", .least = 1, .most = POLICY_RESOURCE_MAX};
    struct node_type *type = slot;
    if (!expect_map(reader, value, field->example))
        return false;
    struct resource *resource = reader_alloc(reader, reader->kept, value->count, sizeof(*resource));
    if (!resource)
        return false;
    type->resources = resource;
    type->resource_count = value->count;
    for (const struct value *entry = value->first; entry; entry = entry->next, resource++) {
        if (strcasecmp(entry->key, "gpu") == 0)
            return reader_fail(reader, entry, "GPUs have a key of their own; write 'gpus: N'");
        resource->name = keep_name(reader, entry, entry->key);
        if (!resource->name || !read_number(reader, entry, &count, &resource->count))
            return false;
    }
    return true;
}

/* A count, of which each of gpu_models may be all, or a count for each model. */
static bool read_gpus(struct reader *reader, const struct value *value, const struct field *field,
                      void *slot)
{
    static const struct field each = {.example = "4", .least = 1, .most = POLICY_GPUS_MAX};
    struct node_type *type = slot;
    bool by_model = value->kind == VALUE_MAP;
    const struct value *listed = value_get(value->parent, "gpu_models");
    if (by_model && listed)
        return reader_fail(reader, listed, "gpus names the models already; remove this key");
    if (by_model) {
        type->gpu_models.count = value->count;
        type->gpu_models.names = reader_alloc(reader, reader->kept, value->count, sizeof(char *));
    }
    int64_t *counts = reader_alloc(reader, reader->kept, type->gpu_models.count, sizeof(int64_t));
    type->gpu_model_counts = counts;
    if (!counts ||
        (by_model ? !type->gpu_models.names : !read_number(reader, value, field, &type->gpus)))
        return false;
    for (size_t i = 0; i < type->gpu_models.count; i++)
        counts[i] = type->gpus;
    const char **model = type->gpu_models.names;
    for (const struct value *entry = value->first; entry; entry = entry->next, model++, counts++) {
        *model = keep_label(reader, entry, entry->key);
        if (!*model || !read_number(reader, entry, &each, counts))
            return false;
        type->gpus += *counts;
    }
    return type->gpus <= POLICY_GPUS_MAX ||
           reader_fail(reader, value, "these come to more than %d GPUs; count those of one node",
                       POLICY_GPUS_MAX);
}

static bool read_node_names(struct reader *reader, const struct value *value,
                            const struct field *field, void *slot)
{
    struct name_list *lists = slot;
    if (value->kind == VALUE_MAP)
        return expect_scalar(reader, value, field->example);
    lists->names = reader_alloc(reader, reader->kept, value->count + 1, sizeof(char *));
    if (!lists->names)
        return false;
    for (const struct value *item = list_first(value); item; item = list_next(value, item)) {
        if (!expect_scalar(reader, item, field->example))
            return false;
        const char *text = item->text;
        if (text[strspn(text, NAME_LETTERS "[,]")] || hostlist_count(text) < 1)
            return reader_fail(reader, item, "'%s' is not a list of nodes; write one such as %s",
                               text, field->example);
        lists->names[lists->count] = reader_copy(reader, reader->kept, text);
        if (!lists->names[lists->count++])
            return false;
    }
    return true;
}

static const char *const role_words[] = {"standard", "high_memory", "gpu", "by_request", NULL};

#define TYPE(member) .offset = offsetof(struct node_type, member)

static const struct field type_fields[] = {
    {"mem_per_cpu", read_size, TYPE(mem_per_cpu_mib), .example = "4G", .required = true},
    {"cpus", read_number, TYPE(cpus), .example = "64", .required = true, .least = 1,
     .most = POLICY_CPUS_MAX},
    {"nodes", read_number, TYPE(nodes), .example = "10", .least = 1, .most = POLICY_NODES_MAX},
    {"memory", read_size, TYPE(memory_mib), .example = "250G"},
    {"threads_per_core", read_number, TYPE(threads_per_core), .example = "2", .least = 1,
     .most = POLICY_THREADS_MAX},
    {"cores", read_number, TYPE(cores), .example = "32", .least = 1, .most = POLICY_CPUS_MAX},
    {"gpu_models", read_names, TYPE(gpu_models), .example = "[a100, v100]", .labels = true},
    {"gpus", read_gpus, .example = "4", .most = POLICY_GPUS_MAX},
    {"resources", read_resources, .example = "{dongle: 1}"},
    {"feature", read_name, TYPE(feature), .example = "bigmem"},
    {"features", read_names, TYPE(features), .example = "[avx512, ib]", .labels = true},
    {"node_names", read_node_names, TYPE(node_names), .example = "\"n[01-16]\""},
    {"role", read_enum, TYPE(role), .words = role_words},
    {.key = "partitions"},
    {.key = "partitions_of"},
    {0},
};

static bool check_shape(struct reader *reader, const struct value *entry,
                        const struct node_type *type)
{
    if (type->cpus % type->threads_per_core != 0)
        return reader_fail(reader, value_get(entry, "cpus"),
                           "%" PRId64 " is not a multiple of threads_per_core, %" PRId64
                           "; count threads, as Slurm's CPUs= does",
                           type->cpus, type->threads_per_core);
    if (type->memory_mib > POLICY_MEMORY_MAX_MIB)
        return reader_fail(reader, value_get(entry, "mem_per_cpu"),
                           "cpus x mem_per_cpu is above the limit of %" PRId64 "T; check the unit",
                           POLICY_MEMORY_MAX_MIB >> 20);
    if (type->memory_mib < type->mem_per_cpu_mib)
        return reader_fail(reader, value_get(entry, "memory"),
                           "the node has less memory than mem_per_cpu gives one CPU; "
                           "check both units");
    if (type->gpus == 0 && (type->gpu_models.count > 0 || type->role == ROLE_GPU))
        return reader_fail(reader, value_get(entry, type->role == ROLE_GPU ? "role" : "gpu_models"),
                           "the type has no GPUs; add 'gpus: N', or remove this key");
    return true;
}

static bool list_own_feature(struct reader *reader, struct node_type *type)
{
    struct name_list *list = &type->features;
    const char **names = reader_alloc(reader, reader->kept, list->count + 1, sizeof(char *));
    if (!names)
        return false;
    for (size_t i = 0; i < list->count; i++) {
        if (strcmp(list->names[i], type->feature) == 0)
            return true;
        names[i] = list->names[i];
    }
    names[list->count] = type->feature;
    *list = (struct name_list){names, list->count + 1};
    return true;
}

static bool read_type(struct reader *reader, const struct value *entry, struct node_type *type)
{
    *type = (struct node_type){.name = keep_name(reader, entry, entry->key),
                               .role = ROLE_BY_REQUEST,
                               .threads_per_core = 1,
                               .nodes = POLICY_NODES_MAX,
                               .line = entry->line};
    if (!type->name || !read_fields(reader, entry, type_fields, type))
        return false;
    if (type->memory_mib == 0)
        type->memory_mib = type->cpus * type->mem_per_cpu_mib;
    return check_shape(reader, entry, type) && (!type->feature || list_own_feature(reader, type));
}

/* The partitions' lists are checked later, with their other keys. */
static bool mark_listed(struct reader *reader, struct type_table *table)
{
    for (const struct value *entry = table->entries ? table->entries->first : NULL; entry;
         entry = entry->next) {
        const struct value *list = value_get(entry, "types");
        for (const struct value *item = list ? list_first(list) : NULL; item;
             item = list_next(list, item)) {
            if (item->kind != VALUE_SCALAR)
                continue;
            const char *name = list->kind == VALUE_MAP ? item->key : item->text;
            const struct mention *found =
                index_require(reader, &table->names, name, item, "node type");
            if (!found)
                return false;
            table->listed[found->order] = true;
        }
    }
    return true;
}

bool type_is_only_listed(const struct type_table *table, const struct value *entry,
                         const struct node_type *type)
{
    return table->listed[type - table->types] && !value_get(entry, "partitions") &&
           !value_get(entry, "partitions_of");
}

/* The type with that role, else the one called standard, else the first that names partitions, else
 * the first. */
static bool choose_standard(struct reader *reader, struct type_table *table)
{
    table->standard = table->types;
    table->standard_at = table->map->first;
    struct node_type *type = table->types;
    for (const struct value *entry = table->map->first; table->entries && entry;
         entry = entry->next, type++) {
        if (value_get(entry, "partitions")) {
            table->standard = type;
            table->standard_at = entry;
            break;
        }
    }
    type = table->types;
    for (const struct value *entry = table->map->first; entry; entry = entry->next, type++) {
        bool settled = type != table->standard && table->standard->role == ROLE_STANDARD;
        if (settled && type->role == ROLE_STANDARD)
            return reader_fail(reader, value_get(entry, "role"),
                               "%s (line %d) is the standard type already; give one another role",
                               table->standard->name, table->standard->line);
        if (!settled && (type->role == ROLE_STANDARD || strcmp(type->name, "standard") == 0)) {
            table->standard = type;
            table->standard_at = entry;
        }
    }
    const struct value *role = value_get(table->standard_at, "role");
    if (role && table->standard->role != ROLE_STANDARD)
        return reader_fail(reader, role,
                           "this leaves no standard type; give one type 'role: standard'");
    table->standard->role = ROLE_STANDARD;
    return true;
}

static enum node_role infer_role(const struct node_type *type, const struct node_type *standard)
{
    if (type->gpus > 0)
        return ROLE_GPU;
    if (type->mem_per_cpu_mib > standard->mem_per_cpu_mib ||
        type->memory_mib > standard->memory_mib)
        return ROLE_HIGH_MEMORY;
    return ROLE_BY_REQUEST;
}

bool policy_read_node_types(struct reader *reader, const struct value *map,
                            struct type_table *table)
{
    table->map = map;
    table->types = reader_alloc(reader, reader->kept, map->count, sizeof(struct node_type));
    struct index features;
    table->listed = reader_alloc(reader, reader->scratch, map->count, sizeof(bool));
    if (!table->types || !table->listed || !index_init(reader, &features, map->count) ||
        !index_init(reader, &table->names, map->count))
        return false;
    struct node_type *type = table->types;
    for (const struct value *entry = map->first; entry; entry = entry->next, type++) {
        if (!read_type(reader, entry, type))
            return false;
        index_add(&table->names, entry->key, entry, type);
        if (type->feature)
            index_add(&features, type->feature, value_get(entry, "feature"), NULL);
    }
    const struct mention *repeat = index_sort(&features);
    if (repeat)
        return reader_fail(reader, repeat->at,
                           "the feature %s already selects %s (line %d); give each type its own",
                           repeat->name, repeat[-1].at->parent->key, repeat[-1].at->line);
    index_sort(&table->names);
    if (!mark_listed(reader, table) || !choose_standard(reader, table))
        return false;
    type = table->types;
    for (const struct value *entry = map->first; entry; entry = entry->next, type++) {
        if (type != table->standard && !value_get(entry, "role"))
            type->role = infer_role(type, table->standard);
    }
    return true;
}
