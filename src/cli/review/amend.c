/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "cli/review/amend.h"

#include "cli/history/original.h"
#include "cli/review/report.h"
#include "cli/sbatch/srun.h"
#include "cli/site/as_typed.h"
#include "cli/site/search.h"
#include "cli/util/phrase.h"
#include "core/plan/shape.h"

#include <inttypes.h>
#include <string.h>

struct amending {
    const struct past_job *job;
    const struct cluster *cluster;
    struct submit_line line; /* whose options override the script's */
};

static int64_t tasks_of(const struct request *request, int64_t nodes)
{
    return spread_total(shape_of(request).tasks, nodes);
}

static bool counts_tasks(const struct request *request)
{
    return is_set(request->ntasks) || is_set(request->ntasks_per_node) ||
           is_set(request->ntasks_per_gpu);
}

/* Plans the script for the job's owner, in the place that its command line chose. */
static struct plan plan_of(const struct amending *amending, const struct draft *draft)
{
    const struct request *typed = &amending->line.request;
    struct request request = draft->request;
    request.partition = typed->partition ? typed->partition : request.partition;
    request.constraint = typed->constraint ? typed->constraint : request.constraint;
    request.account = amending->job->where.account;
    request.user = amending->job->where.user;
    request.qos = amending->job->where.qos;
    struct plan plan;
    plan_unless_billed(amending->cluster, &request, &plan);
    return plan;
}

/* The script that a command line names, if it has another name than this one. Otherwise NULL. A
 * word after an option without "=" may be that option's value. */
static const char *other_script(const char *submit_line, const char *path)
{
    char *rest = string_printf("%s", submit_line ? submit_line : "");
    const char *before = strsep(&rest, " ");
    if (!rest || strstr(rest, basename(path)))
        return NULL;
    for (const char *word; (word = strsep(&rest, " ")); before = word)
        if (*word && *word != '-' && (*before != '-' || strchr(before, '=')))
            return strstr(word, "/dev/") ? NULL : word;
    return NULL;
}

/* A copy under another name asks for what the job held. */
static bool is_copy(const struct amending *amending, const struct draft *script,
                    const struct run *run)
{
    struct plan plan = plan_of(amending, script);
    if (plan.status == PLAN_PLANNED && plan.total.cpus == run->cpus &&
        plan.total.memory_mib == run->memory_mib)
        return true;
    const struct request *request = &script->request;
    int64_t cpus = count_times(tasks_of(request, run->nodes), count_max(request->cpus_per_task, 1));
    return cpus == amending->job->asked_cpus &&
           (count_times(request->mem_mib, run->nodes) == run->memory_mib ||
            count_times(request->mem_per_cpu_mib, run->cpus) == run->memory_mib);
}

/* Why the script cannot be the job's, or NULL. */
static const char *mismatch(const struct amending *amending, const struct draft *script,
                            const struct run *run)
{
    const struct past_job *job = amending->job;
    const struct request *typed = &amending->line.request;
    const struct request *request = &script->request;
    if (amending->line.has_no_script)
        return "the job had none, as it came from srun, salloc or --wrap";
    const char *other = other_script(job->submit_line, script->name);
    if (other && !is_copy(amending, script, run))
        return string_printf("the job ran %.200s, which asked for other CPUs or memory", other);
    if (!job->submit_line)
        return NULL; /* any difference may have come from the command line */
    int64_t tasks = tasks_of(request, run->nodes);
    if (is_set(job->tasks) && !counts_tasks(typed) && !is_set(typed->min_nodes) &&
        !request_has_gpus(typed) && tasks != job->tasks)
        return string_printf("it has %s, and the job had %" PRId64, count_phrase(tasks, "task"),
                             job->tasks);
    if (run->gpus > 0 && !request_has_gpus(request) && !request_has_gpus(typed) &&
        !job->whole_nodes)
        return string_printf("it asks for no GPU, and the job had %" PRId64, run->gpus);
    return NULL;
}

static bool runs_mpirun(const struct draft *script)
{
    struct srun_reader reader = {.at = script->text, .line = 1};
    for (struct srun_line line; srun_next(&reader, &line);)
        if (line.is_mpirun)
            return true;
    return false;
}

/* What Slurm's records may lack is in the script. */
static void settle_tasks(const struct amending *amending, const struct draft *script,
                         struct past_job *job, const struct run *run)
{
    const struct request *request = &script->request;
    bool by_cpus = job->whole_nodes || is_set(request->min_cpus_per_node) || runs_mpirun(script);
    int64_t tasks = tasks_of(request, run->nodes);
    if (!is_set(job->tasks) && (counts_tasks(request) || !by_cpus) &&
        !counts_tasks(&amending->line.request) && tasks <= job->asked_cpus)
        job->tasks = tasks;
}

static bool is_option(const char *word, const char *start)
{
    return strncmp(word, start, strlen(start)) == 0;
}

/* Whether an advised option for the size of the job says something that the script does not. */
static bool changes_size(const struct draft *draft, const char *word, int64_t nodes)
{
    const struct request *old = &draft->request;
    if (is_option(word, "--nodes="))
        return !(old->min_nodes == nodes && old->max_nodes == nodes) &&
               !(nodes == 1 && !is_set(old->min_nodes) && tasks_of(old, 1) == 1);
    struct submit_line advised;
    submit_line_read(&advised, string_printf("sbatch %s", word));
    const struct request *new = &advised.request;
    if (is_option(word, "--ntasks="))
        return tasks_of(old, nodes) != new->ntasks;
    if (is_option(word, "--ntasks-per-node="))
        return old->ntasks_per_node != new->ntasks_per_node && !is_set(old->ntasks_per_gpu);
    if (is_option(word, "--cpus-per-task="))
        return is_set(old->cpus_per_gpu) || count_max(old->cpus_per_task, 1) != new->cpus_per_task;
    return is_option(word, "--mem") &&
           (old->mem_mib != new->mem_mib || old->mem_per_cpu_mib != new->mem_per_cpu_mib);
}

static const struct draft *with_sizes(const struct draft *draft, const struct string_list *options,
                                      int64_t nodes)
{
    for (size_t i = 0; i < options->count; i++)
        if (changes_size(draft, options->items[i], nodes))
            draft = draft_with(draft, options->items[i]);
    return draft;
}

static bool lands_as_advised(const struct amending *amending, const struct draft *draft,
                             const struct proposal *proposal)
{
    struct plan plan = plan_of(amending, draft);
    return plan.status != PLAN_REFUSED &&
           (plan.status != PLAN_PLANNED || !proposal->type || plan.type == proposal->type);
}

/* With the advised value of an option, or without the option if the advice has none. */
static const struct draft *with_advised(const struct draft *draft, const struct proposal *proposal,
                                        enum option_key key)
{
    const char *start = string_printf("--%s=", option_by_key(key)->name);
    for (size_t i = 0; i < proposal->options.count; i++)
        if (is_option(proposal->options.items[i], start))
            return draft_with(draft, proposal->options.items[i]);
    return draft_without(draft, key);
}

/* The partition and the constraint stay as they were typed, unless they lead to other nodes. */
static const struct draft *with_place(const struct amending *amending, const struct draft *draft,
                                      const struct proposal *proposal)
{
    if (lands_as_advised(amending, draft, proposal))
        return draft;
    const struct draft *tries[] = {with_advised(draft, proposal, KEY_PARTITION),
                                   with_advised(draft, proposal, KEY_CONSTRAINT), NULL};
    tries[2] = with_advised(tries[0], proposal, KEY_CONSTRAINT);
    for (size_t i = 0; i < ARRAY_LENGTH(tries); i++)
        if (lands_as_advised(amending, tries[i], proposal))
            return tries[i];
    return NULL;
}

/* Whether the command line has an option for the CPUs, the memory or the GPUs. */
static bool line_sizes_job(const struct request *typed)
{
    return request_names_memory(typed) || is_set(typed->cpus_per_task) || counts_tasks(typed) ||
           is_set(typed->min_nodes) || typed->exclusive || request_has_gpus(typed);
}

/* NULL if the script would not then ask for what is advised. */
static const struct draft *with_proposal(const struct amending *amending, const struct draft *draft,
                                         const struct review *review)
{
    const struct proposal *proposal = &review->next;
    int64_t nodes = review->summary.largest->nodes;
    draft = with_sizes(draft, &proposal->options, nodes);
    if (!review->keeps_tasks && draft->request.exclusive)
        draft = draft_without(draft, KEY_EXCLUSIVE);
    if (!review->keeps_tasks)
        draft = draft_without(draft, KEY_MINCPUS);
    /* A #PBS line, say, overrides what was written. */
    if (draft->invalid || with_sizes(draft, &proposal->options, nodes) != draft)
        return NULL;
    return request_has_gpus(&amending->line.request) ? draft
                                                     : with_place(amending, draft, proposal);
}

/* NULL as above. */
static const struct draft *with_time(const struct draft *draft, const struct review *review)
{
    int64_t longer = needs_longer_minutes(&review->summary);
    int64_t minutes = value_or(longer, review->time_minutes);
    int64_t typed = draft->request.time_minutes;
    if (!is_set(minutes) || typed == minutes || (is_set(longer) && typed > longer))
        return draft;
    draft = draft_with(draft, time_options(minutes).items[0]);
    return draft->request.time_minutes == minutes && !draft->invalid ? draft : NULL;
}

const struct draft *amend_script(const struct draft *script, struct past_job *job,
                                 const struct review_settings *settings, struct review *review,
                                 struct failure *failure)
{
    struct amending amending = {.job = job, .cluster = settings->cluster};
    submit_line_read(&amending.line, job->submit_line);
    const char *name = script->name;
    const struct run *run = summary_of(job).largest;
    const char *cause = run->ending == ENDING_NONE ? NULL : mismatch(&amending, script, run);
    if (cause) {
        fail(failure, OUTCOME_INVALID, "other_script",
             "%.500s is not the script of job %s: %s. Nothing was changed. Check the id and the "
             "file, or see the advice with: resplan review %s",
             name, job->id, cause, job->id);
        return NULL;
    }
    settle_tasks(&amending, script, job, run);
    review_make(review, job, settings);
    review_add_caveats(review, settings->sampling.interval_seconds);
    if (review->kind == REVIEW_NOT_ENDED)
        return script;
    const struct draft *draft =
        review->kind == REVIEW_ADVISED ? with_proposal(&amending, script, review) : script;
    if (!draft || !(draft = with_time(draft, review))) {
        fail(failure, OUTCOME_ERROR, "cannot_amend",
             "Other options of %.500s stand in the way of the advice. Nothing was changed. See the "
             "advice with: resplan review %s",
             name, job->id);
        return NULL;
    }
    if (review->kind == REVIEW_ADVISED && line_sizes_job(&amending.line.request))
        remarks_add(&review->remarks, LEVEL_WARNING, "command_line_wins",
                    "Options on the command line override the script's. Leave out those for CPUs "
                    "and memory next time. The job had: %.300s",
                    job->submit_line);
    return draft;
}
