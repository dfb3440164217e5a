/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "cli/answer/answer_json.h"

#include "cli/answer/options.h"
#include "cli/util/json.h"
#include "cli/util/memory.h"
#include "core/packing.h"

json_t *request_to_json(const struct request *request)
{
    bool unlimited = request->time_minutes == TIME_UNLIMITED;
    json_t *object = allocated(json_object());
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
    json_t *object = allocated(json_object());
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
    json_t *object = allocated(json_object());
    put(object, "node_type", string_json(plan->type->name));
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
    put(object, "mem_per_cpu_mib", count_json(plan->type->mem_per_cpu_mib));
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

static json_t *suggestion_json(const struct suggestion *suggestion)
{
    struct option_list options = options_of(&suggestion->request);
    json_t *words = allocated(json_array());
    for (size_t i = 0; i < options.count; i++)
        append(words, string_json(options.words[i]));
    option_list_clear(&options);

    json_t *object = allocated(json_object());
    put(object, "options", words);
    put(object, "request", request_to_json(&suggestion->request));
    put(object, "plan", plan_to_json(&suggestion->plan));
    return object;
}

/* `component` is UNSET unless the notes need to say which one they are about. */
static void append_remarks(json_t *notes, const struct remarks *remarks, int64_t component)
{
    for (size_t i = 0; i < remarks->count; i++) {
        const struct remark *remark = &remarks->items[i];
        json_t *note = note_json(remark->level, remark->code, remark->text);
        if (is_set(component))
            put(note, "component", count_json(component));
        if (remark->source)
            put(note, "source", string_json(remark->source));
        if (remark->line)
            put(note, "line", count_json(remark->line));
        if (remark->fix)
            put(note, "fix", string_json(remark->fix));
        if (remark->suggestion)
            put(note, "suggestion", suggestion_json(remark->suggestion));
        append(notes, note);
    }
}

json_t *remarks_json(const struct remarks *remarks)
{
    json_t *notes = allocated(json_array());
    append_remarks(notes, remarks, UNSET);
    return notes;
}

static json_t *components_json(const struct answer *answer)
{
    json_t *components = allocated(json_array());
    for (size_t i = 0; i < answer->part_count; i++) {
        const struct part *part = &answer->parts[i];
        json_t *notes = allocated(json_array());
        append_remarks(notes, &part->remarks, UNSET);
        json_t *object = allocated(json_object());
        put(object, "status", string_json(outcome_name(part_outcome(part))));
        put(object, "request", request_to_json(part->request));
        put(object, "plan", plan_to_json(&part->plan));
        put(object, "notes", notes);
        append(components, object);
    }
    return components;
}

/* Sets "status", "plan", "notes" and "components" as enforcing gives them. */
static void put_enforced(json_t *object, const struct answer *answer)
{
    bool heterogeneous = answer->part_count > 1;
    json_t *notes = allocated(json_array());
    for (size_t i = 0; i < answer->part_count; i++)
        append_remarks(notes, &answer->parts[i].remarks, heterogeneous ? (int64_t)i : UNSET);
    put(object, "status", string_json(outcome_name(answer->enforced)));
    put(object, "plan",
        answer->enforced == OUTCOME_PLANNED ? plan_to_json(&answer->parts[0].plan) : json_null());
    put(object, "notes", notes);
    if (heterogeneous)
        put(object, "components", components_json(answer));
}

static void put_only_warned(json_t *object, const struct answer *answer)
{
    json_t *notes = allocated(json_array());
    append(notes, note_json(LEVEL_ADVICE, "warn_mode", WARN_MODE_TEXT));
    json_t *enforced = allocated(json_object());
    put_enforced(enforced, answer);
    put(object, "plan", json_null());
    put(object, "notes", notes);
    put(object, "if_enforced", enforced);
}

json_t *answer_to_json(const struct answer *answer)
{
    const struct submission *submission = answer->submission;
    json_t *object = allocated(json_object());
    put(object, "status", string_json(outcome_name(answer->outcome)));
    put(object, "cluster", string_json(answer->cluster ? answer->cluster->name : NULL));
    put(object, "request",
        submission->invalid ? json_null() : request_to_json(&submission->components[0]));
    if (answer->only_warned)
        put_only_warned(object, answer);
    else
        put_enforced(object, answer);
    append_remarks(json_object_get(object, "notes"), &answer->remarks, UNSET);
    return object;
}
