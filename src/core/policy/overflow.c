/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The overflow of partitions that node types name: all that the routes of their queue lead to.
 * A queue's targets are stored twice in a row, so that each of them has the others as one run. */
#include "core/policy/bounds.h"
#include "core/policy/sections.h"

struct ring {
    const struct partition **targets;
    size_t count;
    size_t filled;
};

static void set_overflow(struct partition *partition, const struct ring *ring, size_t place)
{
    partition->overflow = ring->targets + place + 1;
    partition->overflow_count = ring->count - 1;
}

static size_t ring_add(struct ring *ring, const struct partition *target)
{
    ring->targets[ring->filled] = ring->targets[ring->count + ring->filled] = target;
    return ring->filled++;
}

/* The last ring has the targets that every queue shares, and each queue's ring ends with them. */
static bool make_rings(struct reader *reader, const struct type_table *table, struct ring *rings,
                       size_t count)
{
    size_t common = rings[count].count;
    for (size_t i = 0; i <= count; i++) {
        if (rings[i].count == 0)
            continue;
        rings[i].count += i < count ? common : 0;
        reader->routes += rings[i].count;
        if (reader->routes > POLICY_ROUTES_MAX)
            return reader_fail(reader, table->map,
                               "queues times node types come to more than %d; list each "
                               "partition's types under the cluster's 'partitions' instead",
                               POLICY_ROUTES_MAX);
        rings[i].targets =
            reader_alloc(reader, reader->kept, 2 * rings[i].count, sizeof(struct partition *));
        if (!rings[i].targets)
            return false;
    }
    return true;
}

bool policy_link_overflow(struct reader *reader, const struct type_table *table,
                          struct partition *partitions, size_t count)
{
    const struct node_type *end = table->types + table->map->count;
    struct ring *rings = reader_alloc(reader, reader->scratch, count + 1, sizeof(*rings));
    size_t *places = reader_alloc(reader, reader->scratch, table->map->count, sizeof(size_t));
    if (!rings || !places)
        return false;
    struct ring *common = &rings[count];
    for (const struct node_type *type = table->types; type < end; type++) {
        for (size_t i = 0; i < type->route_count; i++)
            (type->routes[i].from ? &rings[type->routes[i].from - partitions] : common)->count++;
    }
    if (!make_rings(reader, table, rings, count))
        return false;

    for (const struct node_type *type = table->types; type < end; type++) {
        for (size_t i = 0; i < type->route_count; i++) {
            const struct route *route = &type->routes[i];
            struct ring *ring = route->from ? &rings[route->from - partitions] : common;
            size_t place = ring_add(ring, route->to);
            if (!route->from)
                places[type - table->types] = place;
            else if (route->to->queue == route->from)
                set_overflow(&partitions[route->to - partitions], ring, place);
        }
    }
    for (size_t i = 0; i < count; i++) {
        for (size_t k = 0; rings[i].count > 0 && k < common->count; k++)
            ring_add(&rings[i], common->targets[k]);
        if (partitions[i].mem_per_cpu_mib == 0 && !partitions[i].queue)
            set_overflow(&partitions[i], common, places[partitions[i].owner - table->types]);
    }
    return true;
}
