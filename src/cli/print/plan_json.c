/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "cli/print/plan_json.h"

#include "cli/print/cost.h"
#include "cli/util/json.h"

json_t *request_to_json(const struct request *request)
{
    bool unlimited = request->time_minutes == TIME_UNLIMITED;
    json_t *object = json_object();
    put(object, "ntasks", count_json(request->ntasks));
    put(object, "min_nodes", count_json(request->min_nodes));
    put(object, "max_nodes", count_json(request->max_nodes));
    put(object, "cpus_per_task", count_json(request->cpus_per_task));
    put(object, "ntasks_per_node", count_json(request->ntasks_per_node));
    put(object, "mem_mib", count_json(request->mem_mib));
    put(object, "mem_per_cpu_mib", count_json(request->mem_per_cpu_mib));
    put(object, "time_minutes", count_json(unlimited ? UNSET : request->time_minutes));
    put(object, "exclusive", json_boolean(request->exclusive));
    put(object, "partition", string_json(request->partition));
    put(object, "constraint", string_json(request->constraint));
    return object;
}

static json_t *packing_json(const struct packing *packing)
{
    static const char *const limits[] = {
        [LIMIT_WHOLE_NODE] = "whole_node", [LIMIT_CPUS] = "cpus",
        [LIMIT_MEMORY] = "memory",         [LIMIT_GPUS] = "gpus",
        [LIMIT_RESOURCE] = "resource",
    };
    json_t *object = json_object();
    put(object, "limit", string_json(limits[packing->limit]));
    put(object, "resource",
        string_json(packing->limit == LIMIT_RESOURCE ? packing->resource->name : NULL));
    put(object, "held", count_json(packing->held));
    put(object, "capacity", count_json(packing->capacity));
    return object;
}

json_t *plan_to_json(const struct plan *plan)
{
    if (plan->status != PLAN_PLANNED)
        return json_null();
    struct packing packing = packing_of(plan);
    json_t *object = json_object();
    put(object, "node_type", string_json(plan->type->name));
    json_t *types = json_array();
    for (size_t i = 0; i < plan->type_count; i++)
        json_array_append_new(types, string_json(plan->types[i]->name));
    put(object, "node_types", types);
    put(object, "partition", string_json(plan->partition->name));
    put(object, "partitions", string_json(plan->partitions));
    put(object, "nodes", count_json(plan->nodes));
    put(object, "nodes_fixed", json_boolean(plan->nodes_fixed));
    put(object, "tasks", count_json(plan->tasks));
    put(object, "cpus", count_json(plan->total.cpus));
    put(object, "cpus_per_task", count_json(plan->cpus_per_task));
    put(object, "cpus_per_node", count_json(plan->busiest_node.cpus));
    put(object, "memory_mib", count_json(plan->total.memory_mib));
    put(object, "memory_per_node_mib", count_json(plan->busiest_node.memory_mib));
    put(object, "mem_per_cpu_mib", count_json(plan->ratio_mib));
    put(object, "gpus", count_json(plan->total.gpus));
    put(object, "whole_node", json_boolean(plan->whole_node));
    put(object, "exact", json_boolean(plan->exact));
    put(object, "cpu_hours", hours_json(plan_cpu_minutes(plan)));
    put(object, "array_size", count_json(plan->job.array_size));
    put(object, "array_cpu_hours",
        hours_json(is_set(plan->job.array_size) ? array_cpu_minutes(plan) : UNSET));
    put(object, "jobs_per_node", count_json(packing.jobs_per_node));
    put(object, "packing", packing_json(&packing));
    return object;
}
