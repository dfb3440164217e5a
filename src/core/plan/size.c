/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Step 5: the CPUs and nodes that it takes to pay for a job's memory. The rules change a layout,
 * and at the end that is written back as options. */
#include "core/plan/steps.h"

struct sizer {
    const struct basis *basis;
    struct memory memory;
    struct sizing *sizing;
    struct layout *layout; /* the sizing's */
    struct notes *notes;
    struct note *refusal;
};

/* Raised tasks have whole cores, since on 22.05 a step whose tasks share a core never starts. */
static int64_t cpu_step(const struct layout *layout)
{
    return layout->unit_is_gpu ? 1 : layout->node.core_cpus;
}

static int64_t cpus_for_node_memory(const struct sizer *sizer)
{
    int64_t cpus = sizer->layout->node.cpus;
    return sizer->memory.all
               ? cpus
               : count_min(divide_up(sizer->memory.node_mib, sizer->basis->ratio_mib), cpus);
}

/* The CPUs for each unit with which the worst of the layout's nodes pays. */
static int64_t unit_cpus_to_pay(const struct sizer *sizer)
{
    const struct layout *layout = sizer->layout;
    int64_t cpus = sizer->memory.unit_mib > 0
                       ? divide_up(sizer->memory.unit_mib, ratio_in(sizer->basis, layout))
                       : divide_up(round_up(cpus_for_node_memory(sizer), layout->node.core_cpus),
                                   layout_fewest_units(layout));
    return count_max(round_up(cpus, cpu_step(layout)), layout->unit_cpus);
}

static void note_raise(const struct sizer *sizer)
{
    const struct layout *layout = sizer->layout;
    struct note note =
        NOTE(NOTE_RAISED_FOR_UNIT, .type = sizer->basis->name,
             .partition = sizer->layout->node.partition->name, .unit = layout_unit_name(layout),
             .asked_mib = sizer->memory.unit_mib,
             .each_mib = ratio_in(sizer->basis, &sizer->basis->typed), .each = layout->unit_cpus);
    if (sizer->memory.unit_mib == 0) {
        note.code = NOTE_RAISED_FOR_NODE;
        note.asked_mib = sizer->memory.all ? layout->node.memory_mib : sizer->memory.node_mib;
        note.given = divide_up(note.asked_mib, note.each_mib);
    }
    if (note.given > layout->node.cpus && layout->node.cpus < layout->node.type->cpus)
        note = NOTE(NOTE_PAYS_ALL_IT_CAN, .type = layout->node.type->name,
                    .name = sizer->memory.option, .asked = note.given, .limit = layout->node.cpus);
    notes_add(sizer->notes, note);
    int64_t fewest = layout_fewest_units(layout);
    if (note.code == NOTE_RAISED_FOR_NODE && fewest > 1 && fewest * layout->unit_cpus > note.given)
        notes_add(sizer->notes,
                  NOTE(NOTE_TASKS_ALIKE, .unit = note.unit, .given = fewest * layout->unit_cpus));
}

static void pin_nodes(const struct sizer *sizer, int64_t nodes)
{
    struct layout *layout = sizer->layout;
    layout->nodes = layout->min_nodes = layout->max_nodes = nodes;
    sizer->sizing->job.min_nodes = sizer->sizing->job.max_nodes = nodes;
}

/* A range of nodes with no task count stays, since narrowing it would change how many tasks run. */
static void keep_to_fewest_nodes(const struct sizer *sizer, const char *option)
{
    const struct layout *layout = sizer->layout;
    if (layout_nodes_fixed(layout) || (!is_set(layout->shape->tasks.total) &&
                                       !is_set(layout->units.total) && layout->shape->node_range))
        return;
    pin_nodes(sizer, layout->nodes);
    notes_add(sizer->notes, NOTE(NOTE_NODES_PINNED, .name = option, .nodes = layout->nodes));
}

/* On these releases a floor holds beside GPUs too, and mpirun would take spare places for slots. */
#define QUIRK_FLOOR_HOLDS_BESIDE_GPUS QUIRK_BEFORE(230200)

/* Slurm can be made to give each node an even share of tasks, though not of GPUs. A floor does it
 * where one holds, and else --ntasks-per-node, whose spare places cost CPUs. Those places would
 * take GPUs under --gpus-per-task. */
static void spread_evenly(struct layout *layout)
{
    if (layout->unit_is_gpu || is_set(layout->units.per_node) || layout->nodes == 1)
        return;
    int64_t share = layout->units.total / layout->nodes;
    bool even = layout->units.total % layout->nodes == 0;
    int64_t odd = share % layout_floor_step(layout);
    bool floor_holds =
        layout_takes_floor(layout) ||
        (!even && !layout->node.cpus_limited && !layout->unit_gpus &&
         release_has(layout->shape->request->release, QUIRK_FLOOR_HOLDS_BESIDE_GPUS));
    if (floor_holds && !(even && odd))
        layout->least_units = count_max(share - odd, 1);
    else if (even || !layout->unit_gpus)
        layout->units.per_node = layout_even_units(layout);
}

/* A job with tasks enough to pay for more nodes than it needs stays free to spread, over as many
 * nodes as can each have `cpus`. Returns whether it is such a job. */
static bool set_floor(const struct sizer *sizer, int64_t cpus)
{
    struct layout *layout = sizer->layout;
    struct request *job = &sizer->sizing->job;
    int64_t least = round_up(divide_up(cpus, layout->unit_cpus), layout_floor_step(layout));
    int64_t most_nodes = count_min(layout->units.total / least, layout->max_nodes);
    if (!layout_takes_floor(layout) || most_nodes <= layout->nodes || least > layout_room(layout))
        return false;
    /* The workaround in submit.c needs to know the nodes. */
    if (layout->unit_cpus > 1 && release_has(job->release, QUIRK_SHORT_OF_CPUS))
        return false;
    layout->least_units = least;
    job->max_nodes = layout->max_nodes = most_nodes;
    job->min_nodes = layout->nodes_vary ? layout->min_nodes : layout->nodes;
    sizer->sizing->uses_fewest_nodes = !layout->shape->node_range;
    notes_add(sizer->notes, NOTE(NOTE_NODES_FLOORED, .name = sizer->memory.option, .each = least));
    return true;
}

/* An exclusive job gets every CPU and GPU of whatever node it lands on. Unless it wants all the
 * memory, that is right only where it is known what that is. */
static bool may_hold_node(const struct sizer *sizer)
{
    const struct node *node = &sizer->layout->node;
    const struct shape *shape = sizer->layout->shape;
    bool vary = sizer->basis->cpus_vary;
    /* srun would fill a larger node with copies of the job's one task. */
    if (node->cpus_limited || (vary && shape->tasks_implied && shape->request->cpus_per_task > 0))
        return false;
    return sizer->memory.all ||
           (!vary && (node->partition->exact_nodes || node->type->gpus <= shape->gpus_to_hold));
}

/* In place of `cpus` on a node, the job gets all that it can have. Exclusive use takes the node's
 * GPUs too, so CPUs a task are used where they will do. */
static void take_whole_nodes(const struct sizer *sizer, int64_t cpus)
{
    struct layout *layout = sizer->layout;
    const struct node *node = &layout->node;
    bool holds = may_hold_node(sizer);
    int64_t units = layout_even_units(layout);
    int64_t share = node->cpus / units / cpu_step(layout) * cpu_step(layout);
    bool divides = share * units == node->cpus && !sizer->basis->cpus_vary &&
                   spread_total(layout->units, layout->nodes) == units * layout->nodes;
    enum note_code code = !holds              ? NOTE_PAYS_ALL_IT_CAN
                          : sizer->memory.all ? NOTE_WHOLE_NODE_ASKED
                                              : NOTE_WHOLE_NODE_NEEDED;
    if (share > layout->unit_cpus || !layout_is_whole(layout) || sizer->memory.all)
        notes_add(sizer->notes, NOTE(code, .type = node->type->name, .name = sizer->memory.option,
                                     .asked = cpus, .limit = node->cpus));
    sizer->sizing->whole_node = true;
    /* A step's memory by the CPU follows the CPUs of its tasks, so those rise even on a whole node.
     */
    if (divides || !holds || sizer->memory.unit_mib > 0)
        layout->unit_cpus = count_max(layout->unit_cpus, share);
    if (divides)
        layout->least_units = units;
    if (divides || !holds || layout->exclusive)
        return;
    layout->exclusive = sizer->sizing->job.exclusive = true;
    if (node->type->gpus > layout->shape->gpus_to_hold)
        notes_add(sizer->notes,
                  NOTE(NOTE_ALL_GPUS_HELD, .gpus = node->type->gpus, .limit = node->cpus));
}

static void pay_for_node_memory(const struct sizer *sizer)
{
    struct layout *layout = sizer->layout;
    int64_t cpus = cpus_for_node_memory(sizer);
    if (set_floor(sizer, cpus))
        return;
    keep_to_fewest_nodes(sizer, sizer->memory.option);
    spread_evenly(layout);
    if (layout_cpus_for(layout, layout_fewest_units(layout)) >= cpus)
        return;
    int64_t raised = unit_cpus_to_pay(sizer);
    int64_t busiest = count_times(layout_even_units(layout), raised);
    if (busiest > layout->node.cpus) {
        take_whole_nodes(sizer, busiest);
        return;
    }
    layout->unit_cpus = raised;
    note_raise(sizer);
}

static void pay_for_all_memory(const struct sizer *sizer)
{
    keep_to_fewest_nodes(sizer, sizer->memory.option);
    take_whole_nodes(sizer, sizer->layout->node.type->cpus);
}

/* The raised units fit on no number of nodes that the job may have, so it gets them all, whole. */
static void overflow_nodes(const struct sizer *sizer, int64_t raised, int64_t most_nodes)
{
    struct layout *layout = sizer->layout;
    int64_t unit_mib = sizer->memory.unit_mib;
    if (!is_set(layout->units.per_node) && !layout_nodes_fixed(layout))
        pin_nodes(sizer, most_nodes);
    int64_t units = layout_even_units(layout);
    take_whole_nodes(sizer, count_times(units, raised));
    layout->unit_cpus = count_min(layout->unit_cpus, raised);

    const struct node *node = &layout->node;
    int64_t step_mib = layout->unit_cpus * (node->memory_mib / layout_cpus_for(layout, units));
    if (count_times(units, unit_mib) > node->memory_mib)
        notes_add(sizer->notes,
                  NOTE(NOTE_CAPPED_AT_NODE, .type = node->type->name,
                       .asked_mib = count_times(units, unit_mib), .limit_mib = node->memory_mib));
    else if (step_mib < unit_mib && request_has_memory_by_cpu(&sizer->sizing->job))
        notes_add(sizer->notes, NOTE(NOTE_WHOLE_NODE_STEPS, .each = layout->unit_cpus,
                                     .given_mib = step_mib, .asked_mib = unit_mib));
    else if (!layout_is_whole(layout))
        layout->unit_memory_mib = unit_mib;
}

static struct layout raised_layout(const struct sizer *sizer)
{
    int64_t cpus = unit_cpus_to_pay(sizer);
    return layout_with_units(*sizer->layout, cpus, round_up(sizer->memory.unit_mib, cpus));
}

static void pay_for_unit_memory(const struct sizer *sizer)
{
    struct layout *layout = sizer->layout;
    struct layout raised = raised_layout(sizer);
    /* On more nodes than --gpus, srun fails on 22.05, and later releases add GPUs. */
    int64_t most_nodes =
        count_min(layout->max_nodes, value_or(layout->shape->gpus.total, INT64_MAX));
    if (raised.nodes > most_nodes) {
        overflow_nodes(sizer, raised.unit_cpus, count_max(most_nodes, layout->nodes));
        return;
    }
    *layout = raised;
    note_raise(sizer);
    if (shape_has_fewer_gpus(layout->shape, layout->max_nodes) && !layout->exclusive)
        keep_to_fewest_nodes(sizer, "--gpus");
}

/* The one rule for every unusual job. */
static bool pay_for_worst_layout(const struct sizer *sizer)
{
    struct unusual unusual = unusual_of(sizer->layout);
    struct layout raised = raised_layout(sizer);
    struct note note = NOTE(NOTE_UNUSUAL, .type = sizer->basis->name,
                            .partition = sizer->layout->node.partition->name,
                            .name = unusual.option, .instead = unusual.instead,
                            .unit = layout_unit_name(&raised), .each = raised.unit_cpus);
    if (!layout_fits(&raised)) {
        note.code = NOTE_UNUSUAL_DOES_NOT_FIT;
        *sizer->refusal = note;
        return false;
    }
    *sizer->layout = raised;
    note_raise(sizer);
    notes_add(sizer->notes, note);
    return true;
}

/* A site may cap or refuse a --mem-per-cpu above the ratio. It is capped too for an exclusive job
 * with -c and no task count: srun fills the node with tasks, so wider ones would be fewer. */
static bool declines_raise(const struct sizer *sizer)
{
    const struct shape *shape = sizer->layout->shape;
    const struct request *request = shape->request;
    bool fills_node = request->exclusive && request->cpus_per_task > 0 && shape->tasks_implied;
    return request->mem_per_cpu_mib > 0 &&
           (sizer->basis->choices.above_ratio != ABOVE_ADD_CPUS || fills_node);
}

static bool cap_or_refuse(const struct sizer *sizer)
{
    const struct layout *layout = sizer->layout;
    struct note note =
        NOTE(NOTE_CAPPED_AT_RATIO, .type = sizer->basis->name,
             .partition = sizer->layout->node.partition->name,
             .name = layout->unit_is_gpu ? "--cpus-per-gpu" : "--cpus-per-task",
             .asked_mib = layout->shape->request->mem_per_cpu_mib,
             .limit_mib = ratio_in(sizer->basis, layout), .each = unit_cpus_to_pay(sizer));
    if (sizer->basis->choices.above_ratio == ABOVE_REFUSE) {
        note.code = NOTE_ABOVE_RATIO;
        *sizer->refusal = note;
        return false;
    }
    sizer->sizing->unit_mib = layout->unit_cpus * note.limit_mib;
    notes_add(sizer->notes, note);
    return true;
}

static void write_options(const struct layout *typed, const struct layout *layout,
                          struct request *job)
{
    bool raised = layout->unit_cpus != typed->unit_cpus;
    if (layout->unit_is_gpu) {
        /* Slurm counts these for every GPU of a whole node, and refuses if that is too many. */
        int64_t most = count_max(divide_down(layout->node.cpus, layout->node.type->gpus), 1);
        job->cpus_per_gpu =
            layout->exclusive ? count_min(layout->unit_cpus, most) : layout->unit_cpus;
        /* sbatch may have worked this out from it, and Slurm refuses the two if they disagree. */
        if (layout->shape->gpus_per_task && is_set(job->cpus_per_task))
            job->cpus_per_task = count_max(
                job->cpus_per_task, count_times(job->cpus_per_gpu, layout->shape->gpus_per_task));
        return;
    }
    /* The spare places of a job of one task would be raised too. */
    if (layout->units.per_node != typed->units.per_node ||
        (job->ntasks == 1 && job->ntasks_per_node > 1))
        job->ntasks_per_node = layout->units.per_node;
    bool floored = layout->least_units > 1 && layout->max_nodes > 1 &&
                   !is_set(layout->units.per_node) && !layout->exclusive;
    if (floored)
        job->min_cpus_per_node = layout->least_units * layout->unit_cpus;
    /* With no task count, --mincpus decides how many tasks there are. */
    if (layout->shape->tasks_implied && layout->units.per_node > 1)
        job->min_cpus_per_node = layout->units.per_node * layout->unit_cpus;
    /* Slurm counts a floor in tasks' CPUs, without the threads that --ntasks-per-core idles. */
    if (raised || (floored && layout->unit_cpus > count_max(job->cpus_per_task, 1)))
        job->cpus_per_task = layout->unit_cpus;
}

bool size_job(const struct basis *basis, struct sizing *sizing, struct notes *notes,
              struct note *refusal)
{
    const struct layout *typed = &basis->typed;
    struct sizer sizer = {basis, memory_of(basis), sizing, &sizing->layout, notes, refusal};
    *sizing = (struct sizing){kind_of(basis, sizer.memory), *typed, *typed->shape->request,
                              .unit_mib = sizer.memory.unit_mib};
    if (sizing->kind == KIND_WITHIN_RATIO) {
        struct layout full = layout_with_units(*typed, typed->unit_cpus, sizing->unit_mib);
        if (layout_fits(&full)) {
            sizing->layout = full;
            return true;
        }
        /* Its nodes have less memory than all their CPUs would pay for. */
        sizing->kind = KIND_ORDINARY;
    } else if (declines_raise(&sizer)) {
        return cap_or_refuse(&sizer);
    }

    if (!typed->exclusive)
        sizing->layout.node.cpus = basis->most_cpus;
    sizing->layout = layout_with_units(sizing->layout, typed->unit_cpus, 0);
    if (sizing->kind == KIND_UNUSUAL) {
        if (!pay_for_worst_layout(&sizer))
            return false;
    } else if (sizer.memory.all) {
        pay_for_all_memory(&sizer);
    } else if (sizer.memory.node_mib > 0) {
        pay_for_node_memory(&sizer);
    } else {
        pay_for_unit_memory(&sizer);
    }
    if (sizing->layout.exclusive)
        sizing->layout.node.cpus = typed->node.cpus;
    write_options(typed, &sizing->layout, &sizing->job);
    return true;
}
