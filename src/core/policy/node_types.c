/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The keys of a node type, and the role that each type plays. */
#include "core/policy/bounds.h"
#include "core/policy/fields.h"
#include "core/policy/sections.h"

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

static const char *const role_words[] = {"standard", "high_memory", "gpu", "by_request", NULL};

#define TYPE(member) .offset = offsetof(struct node_type, member)

static const struct field type_fields[] = {
    {"mem_per_cpu", read_size, TYPE(mem_per_cpu_mib), .example = "4G", .required = true},
    {"cpus", read_number, TYPE(cpus), .example = "64", .required = true, .least = 1,
     .most = POLICY_CPUS_MAX},
    {"nodes", read_number, TYPE(nodes), .example = "10", .required = true, .least = 1,
     .most = POLICY_NODES_MAX},
    {"memory", read_size, TYPE(memory_mib), .example = "250G"},
    {"threads_per_core", read_number, TYPE(threads_per_core), .example = "2", .least = 1,
     .most = POLICY_THREADS_MAX},
    {"gpus", read_number, TYPE(gpus), .example = "4", .most = POLICY_GPUS_MAX},
    {"gpu_models", read_names, TYPE(gpu_models), .example = "[a100, v100]"},
    {"resources", read_resources, .example = "{dongle: 1}"},
    {"feature", read_name, TYPE(feature), .example = "bigmem"},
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

static bool read_type(struct reader *reader, const struct value *entry, struct node_type *type)
{
    *type = (struct node_type){.name = keep_name(reader, entry, entry->key),
                               .role = ROLE_BY_REQUEST,
                               .threads_per_core = 1,
                               .line = entry->line};
    if (!type->name || !read_fields(reader, entry, type_fields, type))
        return false;
    if (type->memory_mib == 0)
        type->memory_mib = type->cpus * type->mem_per_cpu_mib;
    return check_shape(reader, entry, type);
}

/* The type with that role, else the one called standard, else the first. */
static bool choose_standard(struct reader *reader, struct type_table *table)
{
    table->standard = table->types;
    table->standard_at = table->map->first;
    struct node_type *type = table->types;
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
    if (!table->types || !index_init(reader, &features, map->count))
        return false;
    struct node_type *type = table->types;
    for (const struct value *entry = map->first; entry; entry = entry->next, type++) {
        if (!read_type(reader, entry, type))
            return false;
        if (type->feature)
            index_add(&features, type->feature, value_get(entry, "feature"), NULL);
    }
    const struct mention *repeat = index_sort(&features);
    if (repeat)
        return reader_fail(reader, repeat->at,
                           "the feature %s already selects %s (line %d); give each type its own",
                           repeat->name, repeat[-1].at->parent->key, repeat[-1].at->line);
    if (!choose_standard(reader, table))
        return false;
    type = table->types;
    for (const struct value *entry = map->first; entry; entry = entry->next, type++) {
        if (type != table->standard && !value_get(entry, "role"))
            type->role = infer_role(type, table->standard);
    }
    return true;
}
