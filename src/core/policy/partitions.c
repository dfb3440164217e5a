/* SPDX-License-Identifier: GPL-2.0-or-later */
/* A cluster's partitions: who owns each, its types, the routes between them, and which are free. */
#include "core/policy/fields.h"
#include "core/policy/sections.h"

#include <string.h>

static const struct field list_field = {.example = "[batch, debug]"};

struct linker {
    struct reader *reader;
    const struct type_table *table;
    struct partition *partitions;
    struct partition inherited; /* the cluster's settings */
    struct index all;           /* each item is a partition */
    struct index queues;        /* those of the standard type */
};

static bool claim_partitions(struct linker *linker, const struct value *given,
                             struct node_type *type, struct index *claims)
{
    static const struct field twin_field = {.example = "bigmem_batch"};
    struct reader *reader = linker->reader;
    bool twins = given->kind == VALUE_MAP && type != linker->table->standard;
    struct name_list list;
    if (!twins && !read_names(reader, given, &list_field, &list))
        return false;
    if (!list_first(given))
        return reader_fail(reader, given, "no partition is named; write a list, such as %s",
                           list_field.example);
    size_t i = 0;
    for (const struct value *item = list_first(given); item; item = list_next(given, item)) {
        const char *name = twins ? NULL : list.names[i++];
        if (twins && !read_name(reader, item, &twin_field, &name))
            return false;
        index_add(claims, name, item, type);
    }
    return true;
}

static bool collect_claims(struct linker *linker, struct index *claims)
{
    const struct type_table *table = linker->table;
    size_t most = table->entries ? table->entries->count : 0;
    for (const struct value *entry = table->map->first; entry; entry = entry->next) {
        const struct value *given = value_get(entry, "partitions");
        most += given ? given->count + 1 : 0;
    }
    if (!index_init(linker->reader, claims, most))
        return false;
    struct node_type *type = table->types;
    for (const struct value *entry = table->map->first; entry; entry = entry->next, type++) {
        const struct value *given = value_get(entry, "partitions");
        if (given && !claim_partitions(linker, given, type, claims))
            return false;
    }
    for (const struct value *entry = table->entries ? table->entries->first : NULL; entry;
         entry = entry->next) {
        const char *name = keep_name(linker->reader, entry, entry->key);
        if (!name)
            return false;
        index_add(claims, name, entry, NULL);
    }
    index_sort(claims);
    return true;
}

static bool make_partitions(struct linker *linker, const struct index *claims)
{
    struct reader *reader = linker->reader;
    linker->partitions =
        reader_alloc(reader, reader->kept, claims->count, sizeof(struct partition));
    if (!linker->partitions || !index_init(reader, &linker->all, claims->count) ||
        !index_init(reader, &linker->queues, claims->count))
        return false;
    struct partition *last = NULL;
    for (size_t i = 0; i < claims->count; i++) {
        const struct mention *claim = &claims->mentions[i];
        if (last && strcmp(last->name, claim->name) == 0) {
            if (last->owner == claim->item || !claim->item)
                continue; /* the twin of several queues, or settings */
            return reader_fail(
                reader, claim->at,
                "the partition %s is claimed twice, first by %s on line %d; if it "
                "holds both types, list them under the cluster's 'partitions' instead",
                last->name, last->owner->name, last->line);
        }
        last = &linker->partitions[linker->all.count];
        *last = linker->inherited;
        last->name = claim->name;
        last->owner = last->usual = claim->item;
        last->line = claim->at->line;
        index_add(&linker->all, last->name, claim->at, last);
        if (last->owner == linker->table->standard) {
            last->queue = last;
            index_add(&linker->queues, last->name, claim->at, last);
        }
    }
    return true;
}

static struct partition *find_partition(struct linker *linker, const struct value *at)
{
    const struct mention *found =
        index_require(linker->reader, &linker->all, at->text, at, "partition");
    return found ? found->item : NULL;
}

static bool mark_free(struct linker *linker, const struct value *list, bool queues)
{
    for (const struct value *item = list_first(list); item; item = list_next(list, item)) {
        struct partition *partition = find_partition(linker, item);
        if (!partition)
            return false;
        if (queues == (partition->queue == partition))
            partition->free = true;
    }
    return true;
}

static bool make_route(struct linker *linker, const struct value *item, bool twins,
                       struct route *route)
{
    struct partition *to = find_partition(linker, item);
    if (!to)
        return false;
    *route = (struct route){to->queue, to};
    if (!twins)
        return true;
    const struct mention *queue = index_require(linker->reader, &linker->queues, item->key, item,
                                                "partition of the standard type");
    if (!queue)
        return false;
    route->from = queue->item;
    /* The twin of several queues belongs to the first, and is free only if they all are. */
    to->free = route->from->free && (!to->queue || to->free);
    if (!to->queue)
        to->queue = route->from;
    return true;
}

static bool make_routes(struct linker *linker, const struct value *given, struct node_type *type)
{
    bool twins = given->kind == VALUE_MAP;
    bool first_only = given->kind == VALUE_SCALAR || (!twins && type != linker->table->standard);
    type->route_count = first_only ? 1 : given->count;
    struct route *routes =
        reader_alloc(linker->reader, linker->reader->kept, type->route_count, sizeof(*routes));
    if (!routes)
        return false;
    type->routes = routes;
    const struct value *item = list_first(given);
    for (size_t i = 0; i < type->route_count; i++, item = item->next) {
        if (!make_route(linker, item, twins, &routes[i]))
            return false;
    }
    return true;
}

static bool read_entries(struct linker *linker, struct cluster *cluster)
{
    struct reader *reader = linker->reader;
    const struct type_table *table = linker->table;
    for (const struct value *entry = table->entries ? table->entries->first : NULL; entry;
         entry = entry->next) {
        const struct mention *found =
            index_require(reader, &linker->all, entry->key, entry, "partition");
        if (!found || !policy_read_entry(reader, entry, table, &linker->all, found->item))
            return false;
        if (!cluster->default_partition)
            cluster->default_partition = found->name;
    }
    return true;
}

bool policy_link_partitions(struct reader *reader, const struct type_table *table,
                            struct cluster *cluster)
{
    struct linker linker = {.reader = reader, .table = table, .inherited.mode = cluster->mode};
    const struct value *free_list = value_get(table->map->parent, "free_partitions");
    struct index claims;
    struct name_list checked;
    if (!policy_read_inherited(reader, table->map->parent, &linker.inherited) ||
        !collect_claims(&linker, &claims) || !make_partitions(&linker, &claims) ||
        !read_entries(&linker, cluster))
        return false;
    cluster->partitions = linker.partitions;
    cluster->partition_count = linker.all.count;

    /* Queues first, so that twins inherit from them; then the others that are free by name. */
    if (free_list && (!read_names(reader, free_list, &list_field, &checked) ||
                      !mark_free(&linker, free_list, true)))
        return false;
    struct node_type *type = table->types;
    for (const struct value *entry = table->map->first; entry; entry = entry->next, type++) {
        const struct value *given = value_get(entry, "partitions");
        if (given && !make_routes(&linker, given, type))
            return false;
    }
    if (table->standard->route_count > 0)
        cluster->default_partition = table->standard->routes[0].to->name;
    if (!cluster->default_partition)
        cluster->default_partition = linker.partitions->name;
    return policy_make_overflows(reader, table, linker.partitions, linker.all.count) &&
           (!free_list || mark_free(&linker, free_list, false));
}
