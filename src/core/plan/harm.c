/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "core/plan/harm.h"

#include "core/plan/cpus.h"
#include "core/plan/notes.h"
#include "core/plan/step.h"
#include "core/plan/totals.h"

/* More than this in one script are not looked at, so that a hook's time is bounded. */
#define SRUN_LINES_MAX 1000

/* With no task count, --mincpus adds to the CPUs of --cpus-per-gpu, or the job never starts. */
static int64_t with_mincpus(const struct layout *layout, int64_t cpus)
{
    int64_t each = count_max(layout->shape->request->min_cpus_per_node, 0);
    bool adds = layout->unit_is_gpu && layout->shape->tasks_implied;
    return adds ? count_max(cpus, count_times(each, layout->nodes)) : cpus;
}

static struct step_job job_as_asked(const struct sizing *sizing)
{
    const struct layout *layout = &sizing->layout;
    const struct request *request = sizing_request(sizing);
    int64_t cpus =
        divide_down(sizing->asked.cpus, layout->type->threads_per_core) * layout->core_cpus;
    struct step_job job = {
        .nodes = layout->nodes,
        .cpus = count_max(with_mincpus(layout, cpus), layout->nodes * layout->core_cpus),
        .core_cpus = layout->core_cpus,
        .mem_per_cpu_mib = UNSET,
        .ntasks = layout->shape->tasks_implied ? UNSET
                                               : spread_total(layout->shape->tasks, layout->nodes),
        .ntasks_per_node = request->ntasks_per_node,
        .cpus_per_task = request->cpus_per_task,
        .srun_inherits_cpus = !release_has(request->release, QUIRK_SRUN_IGNORES_JOB_CPUS),
        .steps_ask_for_gpus =
            !layout->exclusive && (request->gpus_per_node_option || !request->gres_per_node),
        .cpus_restated = request->cpus_restated,
        .overcommit = request->overcommit,
        .steps_share_memory = request->mem_mib == 0,
    };
    job.cpus_follow_gpus = layout->unit_is_gpu && job.srun_inherits_cpus;
    if (request_has_memory_by_cpu(request) && request->mem_per_cpu_mib != 0)
        job.mem_per_cpu_mib = value_or(request->mem_per_cpu_mib, sizing->job.mem_per_cpu_mib);
    if (is_set(job.mem_per_cpu_mib))
        job.memory_mib = count_times(job.cpus, job.mem_per_cpu_mib);
    else if (request->mem_mib > 0)
        job.memory_mib = count_times(request->mem_mib, job.nodes);
    else
        job.memory_mib = value_or(sizing->asked.memory_mib, sizing_total(sizing).memory_mib);
    return job;
}

static struct step_job job_as_planned(const struct plan *plan, const struct sizing *sizing,
                                      struct step_setup setup)
{
    struct step_job job = job_as_asked(sizing);
    job.cpus = with_mincpus(&sizing->layout, layout_total_cpus(&sizing->layout));
    job.memory_mib = plan->total.memory_mib;
    job.mem_per_cpu_mib = is_set(setup.node_memory_mib) ? UNSET : plan->job.mem_per_cpu_mib;
    job.overcommit = plan->job.overcommit;
    job.ntasks = value_or(setup.ntasks, job.ntasks);
    if (setup.tells_cpus || !job.srun_inherits_cpus || is_set(job.cpus_per_task))
        job.cpus_per_task = plan->job.cpus_per_task;
    job.srun_inherits_cpus |= setup.tells_cpus;
    return job;
}

/* False if the step does as well as it would have. */
static bool find_harm(const struct step_job *asked, const struct step_job *planned,
                      const struct srun_line *line, struct note *harm)
{
    struct step old = step_in(asked, line);
    struct step new = step_in(planned, line);
    /* A job whose memory was capped has been warned of that much. */
    int64_t owed_mib = old.memory_mib;
    if (planned->memory_mib < asked->memory_mib)
        owed_mib = divide_down(count_times(owed_mib, planned->memory_mib), asked->memory_mib);
    int64_t cpus = count_max(old.cpus, is_set(planned->mem_per_cpu_mib)
                                           ? divide_up(owed_mib, planned->mem_per_cpu_mib)
                                           : 0);
    bool crowds = line->background && new.side_by_side < old.side_by_side;
    if (!old.runs)
        return false;
    if (is_set(line->mem_per_cpu_mib) && (!new.runs || crowds))
        *harm = NOTE(NOTE_STEP_MULTIPLIES_MEMORY, NULL, NULL, line->mem_per_cpu_mib);
    else if (new.tasks != old.tasks)
        *harm = NOTE(NOTE_STEP_RUNS_COPIES, NULL, NULL, new.tasks, old.tasks);
    else if (!new.runs || crowds)
        *harm = NOTE(NOTE_STEP_TOO_WIDE, NULL, NULL, planned->cpus_per_task,
                     divide_up(cpus, old.tasks));
    else if (new.memory_mib < owed_mib || new.cpus < old.cpus)
        *harm = NOTE(NOTE_STEP_GETS_LESS, NULL, NULL, new.cpus, new.memory_mib, old.cpus,
                     old.memory_mib, divide_up(cpus, old.tasks));
    else
        return false;
    harm->lines[0] = line->number;
    return true;
}

/* A step's own --mem-per-cpu that fits where the tasks are together may not where they are apart.
 */
static bool find_harm_apart(const struct layout *layout, struct step_job asked,
                            struct step_job planned, const struct srun_line *line,
                            struct note *harm)
{
    if (!is_set(line->mem_per_cpu_mib) || !is_set(planned.mem_per_cpu_mib) ||
        !is_set(layout->units.total))
        return false;
    int64_t most_nodes = divide_down(layout->units.total, layout_fewest_units(layout));
    asked.nodes = planned.nodes = count_min(most_nodes, layout->max_nodes);
    return asked.nodes > layout->nodes && find_harm(&asked, &planned, line, harm) &&
           harm->code == NOTE_STEP_MULTIPLIES_MEMORY;
}

/* Lines that suffer alike share a note. */
static void note_harm(struct plan *plan, struct note harm)
{
    for (struct note *note = plan->notes; note < plan->notes + plan->note_count; note++) {
        if (note->code != harm.code ||
            memcmp(note->figures, harm.figures, sizeof(harm.figures)) != 0)
            continue;
        size_t i = 0;
        while (i < NOTE_LINES_MAX - 1 && note->lines[i] && note->lines[i] != harm.lines[0])
            i++;
        note->lines[i] = harm.lines[0];
        return;
    }
    /* Room is left for the notes of the rules that follow. */
    if (plan->note_count < PLAN_NOTES_MAX - 8)
        plan_note(plan, harm);
}

/* Whether a line of the script would suffer. With `notes`, that plan gets a note for each. */
static bool script_suffers(const struct plan *plan, const struct sizing *sizing,
                           struct step_setup setup, struct plan *notes)
{
    struct step_job asked = job_as_asked(sizing);
    struct step_job planned = job_as_planned(plan, sizing, setup);
    struct srun_reader reader = {plan->job.script, 1};
    struct srun_line line;
    bool suffers = false;
    for (int i = 0; i < SRUN_LINES_MAX && srun_next(&reader, &line); i++) {
        struct note harm;
        if (!find_harm(&asked, &planned, &line, &harm) &&
            !find_harm_apart(&sizing->layout, asked, planned, &line, &harm))
            continue;
        if (!notes)
            return true;
        suffers = true;
        note_harm(notes, harm);
    }
    return suffers;
}

static bool starts_steps_in_background(const char *script)
{
    struct srun_reader reader = {script, 1};
    for (struct srun_line line; srun_next(&reader, &line);) {
        if (line.background)
            return true;
    }
    return false;
}

/* Without the help of their memory. */
static bool keeps_tasks_apart(const struct layout *layout)
{
    return is_set(layout->units.per_node) || layout->min_nodes >= layout->units.total ||
           (layout_nodes_fixed(layout) && 2 * layout->unit_cpus > layout->node_cpus);
}

/* A node's one task gets its memory by the node, so that a step has it whatever its -c. Steps that
 * run side by side would each take all of that, and the components of a job must agree. */
static int64_t memory_by_node(const struct plan *plan, const struct sizing *sizing)
{
    const struct request *asked = sizing_request(sizing);
    const struct layout *layout = &sizing->layout;
    bool alone = asked->origin == ORIGIN_BATCH || asked->origin == ORIGIN_INTERACTIVE;
    if (alone && asked->mem_per_cpu_mib > plan->job.mem_per_cpu_mib && !layout->unit_is_gpu &&
        plan->tasks == plan->nodes && layout_most_units(layout) == 1 && keeps_tasks_apart(layout) &&
        !layout->exclusive && !request_script_mentions(asked, "SLURM_MEM_PER_CPU") &&
        !starts_steps_in_background(asked->script))
        return plan->busiest_node.memory_mib;
    return UNSET;
}

/* Steps that the script does not show, such as a library's, are best served by this. Where srun
 * does not inherit -c by itself, telling it would squeeze mpirun's daemon, and all of a node's
 * ranks with it, into the CPUs of one task. */
static struct step_setup usual_setup(const struct plan *plan, const struct sizing *sizing)
{
    const struct request *asked = sizing_request(sizing);
    struct step_job job = job_as_asked(sizing);
    struct step_setup setup = {.node_memory_mib = memory_by_node(plan, sizing), .ntasks = UNSET};
    if (!request_reaches_steps(asked) || plan->job.cpus_per_task == asked->cpus_per_task)
        return setup;
    setup.tells_cpus = job.srun_inherits_cpus;
    /* Beside --ntasks-per-gpu, a task count would ask for GPUs. */
    if (!is_set(job.ntasks) && plan->nodes_fixed && asked->ntasks_per_gpu <= 0) {
        struct srun_line bare = {0, UNSET, UNSET, UNSET, UNSET, UNSET, UNSET, false, false, false};
        /* The copy that a spare thread would have run has no room in the raised job. */
        int64_t node_cpus = layout_total_cpus(&sizing->layout) / plan->nodes;
        setup.ntasks = count_min(step_in(&job, &bare).tasks,
                                 count_times(node_cpus / plan->cpus_per_task, plan->nodes));
    }
    return setup;
}

/* Another setup is taken only if it spares every line. */
static struct step_setup choose_setup(const struct plan *plan, const struct sizing *sizing)
{
    const struct request *asked = sizing_request(sizing);
    struct step_setup usual = usual_setup(plan, sizing);
    bool has_launcher =
        request_script_mentions(asked, "mpirun") || request_script_mentions(asked, "mpiexec");
    /* Slurm writes the raised count into that variable, which a script that names it must keep. */
    bool has_variable =
        is_set(asked->cpus_per_task) ||
        (asked->has_outer_cpus && request_script_mentions(asked, "SLURM_CPUS_PER_TASK"));
    bool cpus_settled = usual.tells_cpus ? has_variable : has_launcher;
    for (int change = 0; change < 4; change++) {
        struct step_setup setup = usual;
        setup.tells_cpus ^= (change & 1) && !cpus_settled;
        setup.ntasks = change & 2 ? UNSET : usual.ntasks;
        if (!script_suffers(plan, sizing, setup, NULL))
            return setup;
    }
    return usual;
}

/* srun and salloc, and a job's later components, have their own environment. */
static void warn_of_own_cpus(struct plan *plan, const struct request *asked)
{
    int64_t mib = plan->job.mem_per_cpu_mib;
    if (asked->cpus_per_task > 0 && asked->mem_per_cpu_mib > mib &&
        !is_set(plan->steps.node_memory_mib))
        plan_note(plan, NOTE(NOTE_STEP_KEEPS_CPUS, plan->type, NULL, asked->cpus_per_task,
                             asked->cpus_per_task * mib, plan->cpus_per_task, mib));
}

/* The first line that starts mpirun or mpiexec with no count of ranks, or 0. */
static int line_of_open_launcher(const char *script)
{
    for (int number = 1; script && *script; number++) {
        const char *end = strchrnul(script, '\n');
        size_t length = strcspn(script, "#\n");
        if ((memmem(script, length, "mpirun ", 7) || memmem(script, length, "mpiexec ", 8)) &&
            !memmem(script, length, " -n", 3) && !memmem(script, length, " --n", 4))
            return number;
        script = end + (*end != '\0');
    }
    return 0;
}

/* With no task count, Slurm makes a slot of every CPU under --cpus-per-gpu, and of every task that
 * would fit in a job that was made exclusive. */
static void warn_of_more_ranks(struct plan *plan, const struct sizing *sizing)
{
    const struct layout *layout = &sizing->layout;
    bool made_exclusive = plan->job.exclusive && !sizing_request(sizing)->exclusive;
    if (!layout->shape->tasks_implied || !(layout->unit_is_gpu || made_exclusive))
        return;
    int64_t slots = plan->total.cpus;
    int64_t asked = with_mincpus(layout, plan->asked.cpus);
    if (!layout->unit_is_gpu) {
        slots = count_times(cpus_to_raise_into(layout) / plan->cpus_per_task, layout->nodes);
        asked = spread_total(layout->units, layout->nodes);
    }
    struct note note = NOTE(NOTE_LAUNCHER_GETS_MORE, NULL, NULL, slots, asked);
    if (slots > asked)
        note.lines[0] = line_of_open_launcher(plan->job.script);
    if (note.lines[0])
        plan_note(plan, note);
}

void plan_spare_steps(struct plan *plan, const struct sizing *sizing)
{
    const struct request *asked = sizing_request(sizing);
    bool widened = plan->job.cpus_per_task != asked->cpus_per_task;
    if (!widened && plan->total.cpus == plan->asked.cpus)
        return;
    warn_of_more_ranks(plan, sizing);
    plan->steps = usual_setup(plan, sizing);
    if (widened && !request_reaches_steps(asked))
        warn_of_own_cpus(plan, asked);
    if (asked->origin != ORIGIN_BATCH || !request_script_mentions(asked, "srun"))
        return;
    if (widened)
        plan->steps = choose_setup(plan, sizing);
    script_suffers(plan, sizing, plan->steps, plan);
}
