/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "core/plan/settings.h"

#include "core/plan/notes.h"
#include "core/plan/partition_list.h"
#include "core/plan/shape.h"

/* A GPU is of no use with less than this part of its even share of a node. */
#define USABLE_SHARE_DIVISOR 4

/* The largest of each, so that the job has no less wherever it runs. */
static struct partition_defaults defaults_in(const struct cluster *cluster, const char *list)
{
    struct partition_defaults most = {0};
    for (const struct partition *partition; partition_list_next(cluster, &list, &partition);) {
        if (!partition)
            continue;
        const struct partition_defaults *own = &partition->defaults;
        most.mem_per_cpu_mib = count_max(most.mem_per_cpu_mib, own->mem_per_cpu_mib);
        most.mem_per_node_mib = count_max(most.mem_per_node_mib, own->mem_per_node_mib);
        most.mem_per_gpu_mib = count_max(most.mem_per_gpu_mib, own->mem_per_gpu_mib);
        most.cpus_per_gpu = count_max(most.cpus_per_gpu, own->cpus_per_gpu);
    }
    return most;
}

bool settings_add_defaults(struct request *request, const struct cluster *cluster,
                           const struct plan *plan)
{
    struct partition_defaults defaults = defaults_in(cluster, plan->partitions);
    struct shape shape = shape_of(request);
    int64_t gpus = spread_total(shape.gpus, plan->nodes);
    /* Slurm gives each task a CPU in any case. */
    bool cpus = count_times(defaults.cpus_per_gpu, gpus) > plan->tasks && !request->exclusive &&
                !plan->partition->whole_nodes && !is_set(request->cpus_per_task) &&
                !is_set(request->cpus_per_gpu) &&
                !(request->ntasks_per_gpu > 0 &&
                  release_has(request->release, QUIRK_GPU_TASKS_SKIP_DEFAULT));
    if (cpus)
        request->cpus_per_gpu = defaults.cpus_per_gpu;
    if (request_names_memory(request))
        return cpus;
    if (gpus > 0 && defaults.mem_per_gpu_mib > 0)
        request->mem_per_gpu_mib = defaults.mem_per_gpu_mib;
    else if (defaults.mem_per_node_mib > defaults.mem_per_cpu_mib * plan->busiest_node.cpus)
        request->mem_mib = defaults.mem_per_node_mib;
    else if (defaults.mem_per_cpu_mib > 0)
        request->mem_per_cpu_mib = defaults.mem_per_cpu_mib;
    return cpus || request_names_memory(request);
}

void plan_note_defaults(struct plan *plan, const struct request *typed, const struct request *full)
{
    if (full->cpus_per_gpu != typed->cpus_per_gpu)
        plan_note_first(plan, NOTE(NOTE_SITE_CPUS, NULL, NULL, full->cpus_per_gpu));
    if (request_names_memory(typed) || !request_names_memory(full))
        return;
    const char *each = is_set(full->mem_mib)           ? "node"
                       : is_set(full->mem_per_gpu_mib) ? "GPU"
                                                       : "CPU";
    int64_t mib = count_max(full->mem_mib, count_max(full->mem_per_cpu_mib, full->mem_per_gpu_mib));
    plan_note_first(plan, NOTE(NOTE_SITE_MEMORY, NULL, each, mib));
    plan->asked.memory_mib = UNSET;
}

void plan_note_limit(struct plan *plan)
{
    const struct partition_limits *limits = &plan->partition->limits;
    plan->exact = false;
    if (limits->max_nodes > 0 && plan->nodes > limits->max_nodes)
        plan_note(plan, NOTE(NOTE_BEYOND_LIMIT, NULL, "MaxNodes", limits->max_nodes));
    else if (plan->nodes < limits->min_nodes)
        plan_note(plan, NOTE(NOTE_BEYOND_LIMIT, NULL, "MinNodes", limits->min_nodes));
    else if (limits->mem_per_node_mib > 0)
        plan_note(plan, NOTE(NOTE_BEYOND_LIMIT, NULL, "MaxMemPerNode", limits->mem_per_node_mib));
}

static bool strands_gpus(const struct node_type *type, const struct share *held)
{
    int64_t left = type->gpus - held->gpus;
    int64_t parts = USABLE_SHARE_DIVISOR * type->gpus;
    return left > 0 && ((type->cpus - held->cpus) * parts < type->cpus * left ||
                        (type->memory_mib - held->memory_mib) * parts < type->memory_mib * left);
}

/* Only of what is so on every type that the job may land on. */
static void warn_of_idle_gpus(struct plan *plan)
{
    const struct node_type *type = plan->type;
    const struct share *held = &plan->busiest_node;
    bool strands = true;
    bool has_gpus = true;
    for (size_t i = 0; i < plan->type_count; i++) {
        has_gpus &= plan->types[i]->gpus > 0;
        strands &= strands_gpus(plan->types[i], held);
    }
    if (!has_gpus)
        return;
    /* Shards and the like are a share of a GPU, and an exclusive job has them all. */
    if (held->gpus == 0 && !plan->job.gres_per_node && !plan->job.gres_per_job &&
        !plan->job.gres_per_task)
        plan_note(plan, NOTE(NOTE_ASKS_NO_GPU, NULL, NULL, 0));
    else if (strands && held->gpus > 0 && plan->nodes_fixed)
        plan_note(plan,
                  NOTE(NOTE_STRANDS_GPUS, NULL, NULL, type->cpus - held->cpus,
                       count_max(type->memory_mib - held->memory_mib, 0), type->gpus - held->gpus,
                       type->cpus / type->gpus, type->memory_mib / type->gpus));
}

bool plan_check_gpus(struct plan *plan)
{
    const struct partition_limits *limits = &plan->partition->limits;
    if (limits->cpus_per_gpu == 0 || plan->total.gpus == 0 ||
        plan->total.cpus <=
            round_up(limits->cpus_per_gpu * plan->total.gpus, plan->type->threads_per_core)) {
        warn_of_idle_gpus(plan);
        return true;
    }
    bool refuses = limits->above_cpus_per_gpu == CEILING_REFUSES;
    struct note note = NOTE(refuses ? NOTE_TOO_MANY_CPUS_A_GPU : NOTE_MANY_CPUS_A_GPU, NULL,
                            plan->partition->name, plan->total.cpus, plan->total.gpus,
                            limits->cpus_per_gpu, limits->cpus_per_gpu * plan->ratio_mib);
    if (refuses)
        return plan_refuse(plan, note);
    plan_note(plan, note);
    return true;
}
