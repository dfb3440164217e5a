/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "cli/print/cost.h"
#include "core/syntax/gres.h"

int64_t plan_cpu_minutes(const struct plan *plan)
{
    int64_t minutes = plan->job.time_minutes;
    if (plan->partition->free)
        return 0;
    if (!is_set(minutes) || minutes == TIME_UNLIMITED)
        return UNSET;
    return count_times(plan->total.cpus, minutes);
}

int64_t array_cpu_minutes(const struct plan *plan)
{
    int64_t minutes = plan_cpu_minutes(plan);
    return is_set(minutes) ? count_times(minutes, value_or(plan->job.array_size, 1)) : UNSET;
}

/* On a tie the limit that was considered first stays. */
static void consider(struct packing *packing, struct packing limit)
{
    if (limit.held <= 0)
        return;
    limit.jobs_per_node = limit.capacity / limit.held;
    if (limit.jobs_per_node < packing->jobs_per_node)
        *packing = limit;
}

struct packing packing_into(const struct node_type *room, const struct share *held,
                            const char *gres_per_node)
{
    struct packing packing = {.jobs_per_node = INT64_MAX};
    consider(&packing, (struct packing){0, LIMIT_CPUS, NULL, held->cpus, room->cpus});
    consider(&packing, (struct packing){0, LIMIT_MEMORY, NULL, held->memory_mib, room->memory_mib});
    consider(&packing, (struct packing){0, LIMIT_GPUS, NULL, held->gpus, room->gpus});
    for (size_t i = 0; i < room->resource_count; i++) {
        const struct resource *resource = &room->resources[i];
        int64_t count = gres_count(gres_per_node, resource->name);
        consider(&packing, (struct packing){0, LIMIT_RESOURCE, resource, count, resource->count});
    }
    return packing;
}

struct packing packing_of(const struct plan *plan)
{
    const struct node_type *type = plan->type;
    if (plan->whole_node)
        return (struct packing){1, LIMIT_WHOLE_NODE, NULL, type->cpus, type->cpus};
    return packing_into(type, &plan->busiest_node, plan->job.gres_per_node);
}
