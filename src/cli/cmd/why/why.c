/* SPDX-License-Identifier: GPL-2.0-or-later */
/* resplan why [JOBID]: why does this job wait, why did it fail, and what did it get? */
#include "cli/cmd/command.h"
#include "cli/cmd/why/job.h"
#include "cli/print/plan_json.h"
#include "cli/print/remark_output.h"
#include "cli/site/site.h"
#include "cli/slurm/conf.h"
#include "cli/util/grid.h"
#include "cli/util/json.h"
#include "cli/util/memory.h"
#include "cli/util/names.h"
#include "cli/util/phrase.h"

#include <string.h>
#include <unistd.h>

struct explanation {
    struct string_list ids; /* of the pending jobs that it stands for; empty for one by its id */
    struct found_job job;
    const struct grant *grant;
    struct waiting waiting; /* if it is pending */
};

static void add_row(struct grid *grid, const struct grant *grant, const char *name,
                    const char *asked, const char *granted)
{
    grid_row(grid, STYLE_PLAIN);
    grid_cell(grid, "%s", name);
    if (grant->original.record.found)
        grid_cell(grid, "%s", string_safe(asked));
    grid_cell(grid, "%s", granted ? string_safe(granted) : "-");
}

static void print_table(const struct found_job *job, const struct grant *grant)
{
    const struct plugin_record *record = &grant->original.record;
    const struct totals *asked = &grant->asked;
    const struct totals *granted = &grant->granted;
    struct grid *grid = grid_create(record->found ? "lll" : "ll");
    grid_headings(grid, record->found ? "|asked|granted" : "|in Slurm");
    add_row(grid, grant, "partition", record->asked.partition, job->record.partition);
    if (asked->nodes > 1 || granted->nodes > 1)
        add_row(grid, grant, "nodes", number_phrase(asked->nodes), number_phrase(granted->nodes));
    add_row(grid, grant, "CPUs", number_phrase(asked->cpus), number_phrase(granted->cpus));
    add_row(grid, grant, "memory",
            record->asked.memory_mib == 0 ? "all" : size_phrase(asked->memory_mib),
            size_phrase(granted->memory_mib));
    if (granted->gpus > 0)
        add_row(grid, grant, "GPUs", number_phrase(asked->gpus), number_phrase(granted->gpus));
    grid_print(grid);
}

static const char *waiting_words(const struct explanation *about)
{
    const struct waiting *waiting = &about->waiting;
    return about->job.pending
               ? string_printf("%s%s", waiting->words, about->ids.count > 1 ? "" : waiting->details)
               : NULL;
}

static void print_part(const char *label, const char *words)
{
    if (words)
        print_labelled(stdout, STYLE_BOLD, label, words);
}

/* The headline, and what has become of the job. */
static void print_answer(const struct explanation *about)
{
    const struct found_job *job = &about->job;
    const struct grant *grant = about->grant;
    const struct waiting *waiting = &about->waiting;
    struct string_list ids = about->ids;
    if (ids.count == 0)
        string_list_add(&ids, "%s", string_safe(job->record.id));
    print_paragraph(stdout, STYLE_BOLD, "%s on %s, %s: %s, %s%s", string_list_phrase(&ids, "Job"),
                    grant->cluster->title, state_phrase(job->record.state),
                    count_phrase(count_max(grant->granted.cpus, 0), "CPU"),
                    size_phrase(grant->granted.memory_mib),
                    ids.count > 1 || strchr(ids.items[0], '[') ? " each" : "");
    if (job->pending && waiting->forecast.verdict == VERDICT_NEVER)
        print_paragraph(stdout, STYLE_BAD, "%s.",
                        ids.count > 1 ? "These jobs will wait for ever"
                                      : verdict_phrase(VERDICT_NEVER));
    print_part("Ended:", ending_words(job));
    print_part("Earlier:", requeue_words(job));
    print_part("Waiting:", waiting->reason ? string_printf("%s Slurm's reason is \"%s\".",
                                                           waiting_words(about), waiting->reason)
                                           : waiting_words(about));
    for (size_t i = 0; i < waiting->forecast.remarks.count; i++)
        print_part("Limit:", waiting->forecast.remarks.items[i].text);
}

static void print_text(const struct explanation *about)
{
    print_answer(about);
    print_part("Array:", array_words(&about->job));
    putchar('\n');
    print_table(&about->job, about->grant);
    putchar('\n');
    remarks_print_all(stdout, &about->grant->remarks, NULL);
}

static json_t *totals_json(const struct totals *totals, const char *partition)
{
    return json_pack("{s:o, s:o, s:o, s:o, s:o}", "partition", string_json(partition), "nodes",
                     count_json(totals->nodes), "cpus", count_json(totals->cpus), "memory_mib",
                     count_json(totals->memory_mib), "gpus",
                     count_json(partition ? count_max(totals->gpus, 0) : UNSET));
}

static json_t *add_explanation(json_t *object, const struct explanation *about)
{
    const struct found_job *job = &about->job;
    const struct grant *grant = about->grant;
    const struct original *original = &grant->original;
    put(object, "job", string_json(job->record.id));
    put(object, "state", string_json(state_phrase(job->record.state)));
    put(object, "reason", string_json(about->waiting.reason));
    put(object, "asked",
        totals_json(&grant->asked,
                    original->record.found ? original->record.asked.partition : NULL));
    put(object, "granted", totals_json(&grant->granted, job->record.partition));
    put(object, "request", grant->typed_known ? request_to_json(&original->request) : json_null());
    put(object, "plan", grant->explained ? plan_to_json(&grant->plan) : json_null());
    put(object, "live", job->pending ? forecast_json(&about->waiting.forecast) : json_null());
    remarks_add_to_json(&grant->remarks, UNSET, object);
    const struct {
        const char *code;
        const char *words;
    } parts[] = {{"ended", ending_words(job)},
                 {"requeued", requeue_words(job)},
                 {"array", array_words(job)},
                 {"pending", waiting_words(about)}};
    struct remarks remarks = {0};
    for (size_t i = 0; i < ARRAY_LENGTH(parts); i++) {
        if (parts[i].words)
            remarks_add(&remarks, LEVEL_ADVICE, parts[i].code, "%s", parts[i].words);
    }
    remarks_add_to_json(&remarks, UNSET, object);
    remarks_add_to_json(&about->waiting.forecast.remarks, UNSET, object);
    return object;
}

static const char *find_break(const struct found_job *job, const struct slurm_source *source)
{
    struct pending_jobs jobs;
    struct failure ignored;
    if (!job->shown.dependency || !job->shown.user ||
        !jobs_list_pending(&jobs, source, job->shown.user, &ignored))
        return NULL;
    /* It goes last, since the list may have it only as one of an array's range. */
    jobs.items = array_grow(jobs.items, jobs.count, sizeof(*jobs.items));
    jobs.items[jobs.count++] = (struct pending_job){job->shown.id, job->shown.dependency, ""};
    return chains_find_breaks(&jobs)[jobs.count - 1];
}

/* What every answer needs. `object` is NULL unless it is in JSON. */
struct asking {
    const struct cluster *cluster;
    struct slurm_source source;
    json_t *object;
};

static bool answer_one(const struct asking *asking, const char *id, struct failure *failure)
{
    struct explanation about = {0};
    if (!job_find(&about.job, &asking->source, id, failure))
        return false;
    about.grant = grant_explain(&about.job, asking->cluster);
    if (about.job.pending)
        about.waiting = waiting_explain(&about.job, about.grant,
                                        find_break(&about.job, &asking->source), &asking->source);
    if (asking->object)
        add_explanation(asking->object, &about);
    else
        print_text(&about);
    return true;
}

/* The ids of the job at `first` and of all like it, which it marks as taken. */
static struct string_list take_group(struct pending_jobs *jobs, const char **breaks, size_t first)
{
    struct string_list ids = {0};
    const char *likeness = jobs->items[first].likeness;
    for (size_t i = first; i < jobs->count; i++) {
        struct pending_job *job = &jobs->items[i];
        if (job->likeness && strcmp(job->likeness, likeness) == 0 &&
            strcmp(breaks[i] ? breaks[i] : "", breaks[first] ? breaks[first] : "") == 0) {
            string_list_add(&ids, "%s", job->id);
            job->likeness = NULL;
        }
    }
    return ids;
}

static bool answer_all(const struct asking *asking, struct pending_jobs *jobs,
                       struct failure *failure)
{
    const char **breaks = chains_find_breaks(jobs);
    if (asking->object)
        put(asking->object, "groups", json_array());
    size_t told = 0;
    for (size_t i = 0; i < jobs->count; i++) {
        if (!jobs->items[i].likeness)
            continue;
        struct explanation about = {.ids = take_group(jobs, breaks, i)};
        if (!job_find(&about.job, &asking->source, about.ids.items[0], failure))
            return false;
        about.grant = grant_explain(&about.job, asking->cluster);
        if (about.job.pending)
            about.waiting = waiting_explain(&about.job, about.grant, breaks[i], &asking->source);
        if (asking->object) {
            json_t *group = json_pack("{s:o}", "jobs", string_list_json(&about.ids));
            append(json_object_get(asking->object, "groups"), add_explanation(group, &about));
            continue;
        }
        if (told++ > 0)
            putchar('\n');
        print_answer(&about);
    }
    if (jobs->count == 0 && !asking->object)
        print_paragraph(stdout, STYLE_PLAIN,
                        "You have no pending job on %s. For another job, give its id.",
                        asking->cluster->title);
    return true;
}

/* "7", "7_2", "7+1", or a range such as "7_[3-9%2]", which squeue may cut short. */
static bool is_job_id(const char *word)
{
    static const char digits[] = "0123456789";
    const char *rest = word + strspn(word, digits);
    if (strncmp(rest, "_[", 2) == 0)
        rest += 2 + strspn(rest + 2, "0123456789,-:%.]");
    else if ((*rest == '_' || *rest == '+') && strspn(rest + 1, digits) > 0)
        rest += 1 + strspn(rest + 1, digits);
    return *word >= '1' && *word <= '9' && !*rest;
}

static bool list_own(struct pending_jobs *jobs, const struct slurm_source *source,
                     struct failure *failure)
{
    return jobs_list_pending(jobs, source, string_printf("%u", getuid()), failure);
}

/* Where another plugin refuses the bare question, it is asked again with the job's own names. */
static bool open_site(struct site *site, struct call *call, const char *id)
{
    if (!site_open(site, call->policy, &call->failure))
        return false;
    struct found_job job;
    struct failure failure;
    struct pending_jobs own;
    const struct slurm_source source = {.cluster = call->clusters};
    if (site->question_refused && !id && list_own(&own, &source, &failure) && own.count > 0)
        id = own.items[0].id;
    if (!site->question_refused || !id || !job_find(&job, &source, id, &failure))
        return true;
    struct request names = request_empty();
    names.account = job.record.account;
    names.partition = job.record.partition;
    names.qos = job.record.qos;
    names.reservation = job.record.reservation;
    return site_open_for(site, call->policy, &names, &call->failure);
}

static bool run(struct call *call)
{
    const char *id = call->operand_count > 0 ? call->operands[0] : NULL;
    if (id && !is_job_id(id))
        return call_misused(
            call, string_printf("'%.100s' is not a job's id, such as 1234, 1234_7 or 1234+1.", id));
    struct site site;
    if (!open_site(&site, call, id))
        return false;
    const struct cluster *cluster = site_cluster(&site, call->clusters, &call->failure);
    if (!cluster)
        return false;
    if (!slurm_is_configured())
        return fail(&call->failure, OUTCOME_ERROR, "slurm_unreachable",
                    "This host has no slurm.conf that can be read. Run this on the cluster, or set "
                    "SLURM_CONF.");
    struct asking asking = {cluster, {.cluster = call->clusters ? cluster->name : NULL}, NULL};
    if (call->json) {
        asking.object = keep_json(outcome_json(OUTCOME_OK));
        put(asking.object, "cluster", string_json(cluster->name));
    }
    struct pending_jobs own;
    if (id ? !answer_one(&asking, id, &call->failure)
           : !list_own(&own, &asking.source, &call->failure) ||
                 !answer_all(&asking, &own, &call->failure))
        return false;
    if (call->json) {
        site_add_to_json(&site, asking.object);
        print_json(json_incref(asking.object));
    } else {
        site_print_fallback(&site);
    }
    return true;
}

const struct command why_command = {
    .name = "why",
    .summary = "explain why a job waits or failed, and what it was granted",
    .help = "Usage: resplan why [-M NAME] [--policy FILE] [--json] [JOBID]\n"
            "\n"
            "Says why a job waits or why it failed, what it asked for, what it was granted,\n"
            "and by which rule. With no id it explains all your pending jobs, like ones\n"
            "together.\n"
            "\n"
            "Examples:\n"
            "  resplan why\n"
            "  resplan why 1234\n"
            "  resplan why 1234_7     one job of an array\n",
    .operands_max = 1,
    .run = run,
};
