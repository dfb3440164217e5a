/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Whose partitions hold each type's nodes, and whether a job can pick the type out there. */
#include "core/policy/fields.h"
#include "core/policy/sections.h"

static struct node_type *find_host(struct reader *reader, const struct type_table *table,
                                   const struct value *entry, struct node_type *type)
{
    const struct value *named = value_get(entry, "partitions_of");
    if (!named && (value_get(entry, "partitions") || type_is_only_listed(table, entry, type)))
        return type;
    if (!named && !value_get(table->standard_at, "partitions")) {
        reader_fail(reader, entry,
                    "the type is in no partition; add it to the types of one, or remove it");
        return NULL;
    }
    if (!named)
        return table->standard;
    if (value_get(entry, "partitions")) {
        reader_fail(reader, named, "the type has partitions of its own too; keep one of the keys");
        return NULL;
    }
    if (!expect_scalar(reader, named, table->standard->name))
        return NULL;
    const struct mention *host =
        index_require(reader, &table->names, named->text, named, "node type");
    if (host && !value_get(host->at, "partitions")) {
        reader_fail(reader, named, "%s has no partitions of its own; name a type that has",
                    host->name);
        return NULL;
    }
    return host ? host->item : NULL;
}

/* gpu_types counts the types with GPUs in the host's partitions. */
static bool check_selectable(struct reader *reader, const struct value *entry,
                             const struct node_type *type, size_t gpu_types)
{
    bool told_by_gpus = type->gpus > 0 && (gpu_types == 1 || type->gpu_models.count > 0);
    if (type->host == type || type->feature || told_by_gpus)
        return true;
    return reader_fail(reader, entry,
                       "no job could pick these nodes out in the partitions of %s; add "
                       "'feature: NAME'%s or partitions of their own",
                       type->host->name, type->gpus > 0 ? ", gpu_models" : "");
}

bool policy_link_hosts(struct reader *reader, const struct type_table *table)
{
    if (!table->entries && !value_get(table->standard_at, "partitions"))
        return reader_fail(reader, table->standard_at,
                           "the standard type has no partitions; add 'partitions: [NAME]'");
    const struct value *map = table->map;
    size_t *gpu_types = reader_alloc(reader, reader->scratch, map->count, sizeof(size_t));
    if (!gpu_types)
        return false;

    struct node_type *type = table->types;
    for (const struct value *entry = map->first; entry; entry = entry->next, type++) {
        struct node_type *host = find_host(reader, table, entry, type);
        if (!host)
            return false;
        type->host = host;
        if (host != type)
            host->shares_partitions = type->shares_partitions = true;
        gpu_types[host - table->types] += type->gpus > 0;
    }
    type = table->types;
    for (const struct value *entry = map->first; entry; entry = entry->next, type++) {
        if (!check_selectable(reader, entry, type, gpu_types[type->host - table->types]))
            return false;
    }
    return true;
}
