/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The plugin does not read a job's script, so the preview does. Each launch line is put through
 * the model of step.c twice, in the job as typed and as planned, and is warned of if it comes
 * out worse. What the warning says to write has been through the model too. */
#include "cli/preview/private.h"
#include "cli/slurm/release.h"
#include "cli/util/phrase.h"

#include <inttypes.h>
#include <string.h>

/* A generated script can have thousands of lines that suffer. */
#define WARNINGS_MAX 20
#define LIKE_LINES_MAX 19

enum harm {
    HARM_NONE,
    HARM_OTHER_TASKS,
    HARM_FAILS,
    HARM_LESS_MEMORY,
    HARM_WAITS,
};

struct job_pair {
    struct allocation typed;
    struct allocation planned;
};

/* A NULL text adds nothing. */
static void warn(struct remarks *warnings, const char *code, int line, const char *text)
{
    if (text)
        remarks_push(warnings, (struct remark){LEVEL_WARNING, code, text, .line = line});
}

/* The memory that the step should still get. Where the job's own memory was capped, which it has
 * been warned of, the step's shrinks in proportion. */
static int64_t memory_owed(const struct job_pair *jobs, const struct step *old)
{
    if (jobs->typed.nodes > jobs->planned.nodes)
        return old->memory_mib;
    int64_t kept_mib = count_min(jobs->planned.memory_mib, jobs->typed.memory_mib);
    return divide_down(count_times(old->memory_mib, kept_mib), jobs->typed.memory_mib);
}

/* What `line` suffers in the planned job, where the user had the step `old`. */
static enum harm harm_of(const struct job_pair *jobs, const struct step *old,
                         const struct srun_line *line)
{
    struct step new = step_in(&jobs->planned, line);
    if (!old->runs)
        return HARM_NONE;
    if (!new.runs)
        return HARM_FAILS;
    if (new.tasks != old->tasks)
        return HARM_OTHER_TASKS;
    if (new.memory_mib < memory_owed(jobs, old))
        return HARM_LESS_MEMORY;
    return line->background && new.side_by_side < old->side_by_side ? HARM_WAITS : HARM_NONE;
}

/* The option that gives a line its share of the job back, or NULL. Those come first that mean the
 * same with and without a raise, so that the mended line is not warned of again. */
static const char *option_for_share(const struct job_pair *jobs, const struct step *old,
                                    const struct srun_line *line)
{
    struct srun_line mended = *line;
    mended.cpus_are_exported = false;
    mended.cpus_per_task = SRUN_JOB_CPUS;
    if (is_set(jobs->planned.cpus_per_task) && !harm_of(jobs, old, &mended))
        return " --cpus-per-task=$SLURM_CPUS_PER_TASK";
    int64_t cpu_mib = jobs->planned.mem_per_cpu_mib;
    mended = *line;
    mended.mem_mib = divide_up(memory_owed(jobs, old), old->nodes);
    if ((old->tasks == 1 || !is_set(cpu_mib)) && !harm_of(jobs, old, &mended))
        return string_printf(" --mem=%s", option_size_phrase(mended.mem_mib));
    int64_t paying = is_set(cpu_mib) ? divide_up(memory_owed(jobs, old), cpu_mib) : 1;
    mended = *line;
    mended.cpus_are_exported = false;
    mended.cpus_per_task =
        count_max(divide_up(paying, old->tasks), count_max(old->cpus / old->tasks, 1));
    return harm_of(jobs, old, &mended)
               ? NULL
               : string_printf(" --cpus-per-task=%" PRId64, mended.cpus_per_task);
}

/* Changes one option after another, until the line does as well as it did. */
static const char *remedy_for_srun(const struct job_pair *jobs, const struct step *old,
                                   struct srun_line line)
{
    if (jobs->typed.nodes > jobs->planned.nodes)
        return string_printf("Give the job --nodes=%" PRId64 " in place of its range.",
                             jobs->typed.nodes);
    bool drops_memory = is_set(line.mem_per_cpu_mib);
    line.mem_per_cpu_mib = UNSET;
    const char *tasks = "";
    if (step_in(&jobs->planned, &line).tasks != old->tasks) {
        line.ntasks = old->tasks;
        tasks = string_printf(" --ntasks=%" PRId64, line.ntasks);
    }
    const char *share = harm_of(jobs, old, &line) ? option_for_share(jobs, old, &line) : "";
    if (!share)
        return "Write the job's CPUs and memory as planned, and size the step for those.";
    if (!drops_memory)
        return string_printf("Give it%s%s.", tasks, share);
    return string_printf("Leave out its --mem-per-cpu%s%s%s.",
                         *tasks || *share ? ", and give it" : "", tasks, share);
}

static const char *describe_srun(const struct job_pair *jobs, const struct srun_line *line)
{
    struct step old = step_in(&jobs->typed, line);
    struct step new = step_in(&jobs->planned, line);
    const char *what = NULL;
    switch (harm_of(jobs, &old, line)) {
    case HARM_NONE:
        return NULL;
    case HARM_OTHER_TASKS:
        what = string_printf("run %s in place of %" PRId64, count_phrase(new.tasks, "task"),
                             old.tasks);
        break;
    case HARM_FAILS:
        what = "ask for more CPUs or memory than its nodes have, and fail or wait";
        break;
    case HARM_LESS_MEMORY:
        what = string_printf("get %s in place of %s", size_phrase(new.memory_mib),
                             size_phrase(old.memory_mib));
        break;
    case HARM_WAITS:
        what = string_printf("run %" PRId64 " at a time in place of %" PRId64 ", while others wait",
                             new.side_by_side, old.side_by_side);
        break;
    }
    return string_printf("In the raised job, this srun would %s. %s", what,
                         remedy_for_srun(jobs, &old, *line));
}

static const char *describe_mpirun(const struct job_pair *jobs, const struct srun_line *line)
{
    struct step old = step_in(&jobs->typed, line);
    struct step new = step_in(&jobs->planned, line);
    if (new.tasks != old.tasks && !is_set(line->ntasks))
        return string_printf("In the raised job, this line would start %s in place of %" PRId64
                             ". Give the job --ntasks=%" PRId64 ".",
                             count_phrase(new.tasks, "rank"), old.tasks, old.tasks);
    if (old.runs && !new.runs)
        return string_printf("The raised job has %s for this line's %s, which Open MPI refuses. "
                             "Give the job --ntasks=%" PRId64 ".",
                             count_phrase(jobs->planned.slots, "slot"),
                             count_phrase(old.tasks, "rank"), old.tasks);
    return NULL;
}

static const char *describe_node_cpus(const struct job_pair *jobs, const struct srun_line *line)
{
    int64_t old = divide_up(jobs->typed.cpus, jobs->typed.nodes);
    int64_t new = divide_up(jobs->planned.cpus, jobs->planned.nodes);
    if (new == old)
        return NULL;
    bool of_tasks = line->tasks_from_node_cpus;
    return string_printf("This line counts %s from the node's CPUs, which rise from %" PRId64
                         " to %" PRId64 ", so it would %s. Write a number, or %s.",
                         of_tasks ? "its ranks" : "the CPUs of a task", old, new,
                         of_tasks ? "start more of them" : "ask for more of them",
                         of_tasks ? "give the job --ntasks and use $SLURM_NTASKS"
                                  : "give the job --cpus-per-task and use $SLURM_CPUS_PER_TASK");
}

/* A step's own --mem-per-cpu that fits where the job's tasks are together may not where Slurm is
 * free to place them apart. */
static const char *describe_apart(struct job_pair jobs, const struct plan *plan,
                                  const struct srun_line *line)
{
    if (plan->nodes_fixed || !is_set(line->mem_per_cpu_mib) || plan->job.ntasks_per_node > 0)
        return NULL;
    jobs.typed.nodes = jobs.planned.nodes = within(plan->tasks, plan->job.max_nodes);
    struct step old = step_in(&jobs.typed, line);
    if (harm_of(&jobs, &old, line) != HARM_FAILS)
        return NULL;
    return string_printf("If Slurm places the raised job's tasks apart, this srun asks for more "
                         "memory than its nodes have, and fails. %s",
                         remedy_for_srun(&jobs, &old, *line));
}

static const char *describe_harm(const struct job_pair *jobs, const struct plan *plan,
                                 const struct srun_line *line)
{
    if (line->tasks_from_node_cpus || line->cpus_from_node_cpus)
        return describe_node_cpus(jobs, line);
    if (line->has_unknowns)
        return NULL;
    if (line->is_mpirun)
        return describe_mpirun(jobs, line);
    const char *text = describe_srun(jobs, line);
    return text ? text : describe_apart(*jobs, plan, line);
}

/* Whether the job's CPUs are known. That is also so for a plain count of tasks on cores of one
 * thread, however Slurm spreads them. */
static bool has_sure_cpus(const struct plan *plan)
{
    const struct request *job = &plan->job;
    bool is_plain = job->ntasks > 0 && job->ntasks_per_node <= 0 && job->min_cpus_per_node <= 1 &&
                    plan->total.gpus == 0 && !job->exclusive && !plan->partition->whole_nodes &&
                    !plan_has_note(plan, NOTE_UNUSUAL) && !plan_has_note(plan, NOTE_SLURM_DECIDES);
    for (size_t i = 0; i < plan->type_count; i++)
        is_plain &= plan->types[i]->threads_per_core == 1;
    return plan->exact || is_plain;
}

/* Every release refuses a step whose own counts need more CPUs than the job has. A count of tasks
 * that is above the job's and within its CPUs runs on some. */
static const char *describe_too_large(const struct plan *plan, const struct srun_line *line)
{
    int64_t task_cpus = line->cpus_are_exported ? 1 : count_max(line->cpus_per_task, 1);
    int64_t cpus = count_times(count_max(line->ntasks, 0), task_cpus);
    if (line->is_mpirun || line->has_unknowns || line->overcommit || plan->job.overcommit ||
        cpus <= plan->total.cpus || !has_sure_cpus(plan))
        return NULL;
    return string_printf("This srun needs %s for its %s and the job has %" PRId64 ", so it would "
                         "fail. Ask for as many in the job, or start fewer.",
                         count_phrase(cpus, "CPU"), count_phrase(line->ntasks, "task"),
                         plan->total.cpus);
}

/* Here-documents count too, since the shell fills in their variables. */
static void warn_of_memory_variable(const char *script, const struct plan *plan,
                                    struct remarks *warnings)
{
    const char *text = string_printf("The raised job has --mem=%s in place of --mem-per-cpu, so "
                                     "SLURM_MEM_PER_CPU would be unset here. Use "
                                     "SLURM_MEM_PER_NODE, which has all of a node's memory.",
                                     option_size_phrase(plan->job.mem_mib));
    char *rest = string_copy(script, strlen(script));
    for (int number = 1; rest; number++) {
        const char *line = strsep(&rest, "\n");
        const char *name = strstr(line, "SLURM_MEM_PER_CPU");
        const char *comment = strstr(line, " #");
        if (name && line[strspn(line, " \t")] != '#' && (!comment || name < comment) &&
            name[strlen("SLURM_MEM_PER_CPU")] != '=' && !strstr(line, "unset "))
            warn(warnings, "step_suffers", number, text);
    }
}

static bool has_launch_line(const char *script)
{
    struct srun_reader reader = {.at = script, .line = 1};
    struct srun_line line;
    return srun_next(&reader, &line);
}

bool launch_lines_are_absent(const struct submission *submission)
{
    return submission->script && !has_launch_line(submission->script);
}

void launch_lines_warn(const struct submission *submission, const struct request *typed,
                       const struct plan *plan, struct remarks *remarks)
{
    if (!submission->script || typed->origin != ORIGIN_BATCH || plan->status != PLAN_PLANNED)
        return;
    /* The command of --wrap comes after blank lines, which the user did not write. */
    bool is_wrapped = submission->script[0] == '\n';
    const char *script = submission->script + strspn(submission->script, "\n");
    bool is_raised =
        plan->total.cpus != plan->asked.cpus || plan->job.cpus_per_task != typed->cpus_per_task;
    int64_t release = typed->release;
    if (is_raised && !is_set(release) && has_launch_line(script))
        release = slurm_installed_release();
    struct job_pair jobs = {allocation_as_typed(typed, plan, release),
                            allocation_as_planned(typed, plan, release)};
    /* A request does not tell this option from --gres. */
    if (submission_find_option(submission, 0, "gpus-per-node").source)
        jobs.typed.srun_inherits_gpus = jobs.planned.srun_inherits_gpus = true;

    struct remarks warnings = {0};
    struct srun_reader reader = {.at = script, .line = 1};
    for (struct srun_line line; srun_next(&reader, &line);) {
        warn(&warnings, "step_too_large", line.number, describe_too_large(plan, &line));
        if (is_raised)
            warn(&warnings, "step_suffers", line.number, describe_harm(&jobs, plan, &line));
    }
    if (typed->mem_per_cpu_mib > 0 && plan->job.mem_mib > 0)
        warn_of_memory_variable(script, plan, &warnings);
    const char *name = submission->script_name ? string_safe(submission->script_name) : "script";
    for (size_t i = 0; i < warnings.count && i < WARNINGS_MAX; i++) {
        remarks_gather_like(&warnings, i, LIKE_LINES_MAX);
        remarks_push(remarks, warnings.items[i])->source = is_wrapped ? "--wrap" : name;
    }
}
