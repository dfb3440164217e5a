/* SPDX-License-Identifier: GPL-2.0-or-later */
/* resplan why JOBID: what did this job get, by which rule, and why does it wait? */
#include "cli/cmd/command.h"
#include "cli/cmd/why/job.h"
#include "cli/print/plan_json.h"
#include "cli/print/remark_output.h"
#include "cli/site/site.h"
#include "cli/slurm/conf.h"
#include "cli/util/grid.h"
#include "cli/util/json.h"
#include "cli/util/phrase.h"

#include <ctype.h>
#include <string.h>

/* "CANCELLED by 0" is "cancelled", and "OUT_OF_MEMORY" is "out of memory". */
static const char *state_phrase(const char *state)
{
    char *words = string_safe(state ? string_copy(state, strcspn(state, " ")) : "unknown");
    for (char *at = words; *at; at++)
        *at = (char)(*at == '_' ? ' ' : tolower((unsigned char)*at));
    return words;
}

static void add_row(struct grid *grid, const char *name, const char *asked, const char *granted)
{
    grid_row(grid, STYLE_PLAIN);
    grid_cell(grid, "%s", name);
    grid_cell(grid, "%s", asked ? string_safe(asked) : "-");
    grid_cell(grid, "%s", granted ? string_safe(granted) : "-");
}

static void print_table(const struct found_job *job, const struct grant *grant)
{
    const struct request *request = &grant->original.request;
    const struct totals *asked = &grant->asked;
    const struct totals *granted = &grant->granted;
    struct grid *grid = grid_create("lll");
    grid_headings(grid, "|asked|granted");
    add_row(grid, "partition", request->partition, job->record.partition);
    if (asked->nodes > 1 || granted->nodes > 1)
        add_row(grid, "nodes", number_phrase(asked->nodes), number_phrase(granted->nodes));
    add_row(grid, "CPUs", number_phrase(asked->cpus), number_phrase(granted->cpus));
    add_row(grid, "memory",
            request_wants_all_memory(request) ? "all" : size_phrase(asked->memory_mib),
            size_phrase(granted->memory_mib));
    if (granted->gpus > 0)
        add_row(grid, "GPUs", number_phrase(asked->gpus), number_phrase(granted->gpus));
    grid_print(grid);
}

static void print_text(const struct found_job *job, const struct grant *grant,
                       const struct waiting *waiting, const struct cluster *cluster)
{
    print_paragraph(stdout, STYLE_BOLD, "Job %s on %s, %s: %s, %s", string_safe(job->record.id),
                    cluster->title, state_phrase(job->record.state),
                    count_phrase(count_max(grant->granted.cpus, 0), "CPU"),
                    size_phrase(grant->granted.memory_mib));
    if (waiting) {
        if (waiting->forecast.verdict == VERDICT_NEVER)
            print_paragraph(stdout, STYLE_BAD, "%s.", verdict_phrase(VERDICT_NEVER));
        putchar('\n');
        print_labelled(stdout, STYLE_BOLD, "Waiting:",
                       waiting->reason ? string_printf("%s Slurm's reason is %s.", waiting->words,
                                                       waiting->reason)
                                       : waiting->words);
        for (size_t i = 0; i < waiting->forecast.remarks.count; i++)
            print_labelled(stdout, STYLE_BOLD, "Limit:", waiting->forecast.remarks.items[i].text);
    }
    putchar('\n');
    print_table(job, grant);
    putchar('\n');
    remarks_print_all(stdout, &grant->remarks, NULL);
}

static json_t *totals_json(const struct totals *totals, const char *partition)
{
    return json_pack("{s:o, s:o, s:o, s:o, s:o}", "partition", string_json(partition), "nodes",
                     count_json(totals->nodes), "cpus", count_json(totals->cpus), "memory_mib",
                     count_json(totals->memory_mib), "gpus",
                     count_json(count_max(totals->gpus, 0)));
}

static json_t *why_json(const struct found_job *job, const struct grant *grant,
                        const struct waiting *waiting, const struct cluster *cluster)
{
    json_t *object = outcome_json(OUTCOME_OK);
    put(object, "cluster", string_json(cluster->name));
    put(object, "job", string_json(job->record.id));
    put(object, "state", string_json(state_phrase(job->record.state)));
    put(object, "reason", string_json(waiting ? waiting->reason : NULL));
    put(object, "asked", totals_json(&grant->asked, grant->original.request.partition));
    put(object, "granted", totals_json(&grant->granted, job->record.partition));
    put(object, "request", request_to_json(&grant->original.request));
    put(object, "plan", grant->explained ? plan_to_json(&grant->plan) : json_null());
    put(object, "live", waiting ? forecast_json(&waiting->forecast) : json_null());
    remarks_add_to_json(&grant->remarks, UNSET, object);
    if (waiting) {
        struct remarks reason = {0};
        remarks_add(&reason, LEVEL_ADVICE, "pending", "%s", waiting->words);
        remarks_add_to_json(&reason, UNSET, object);
        remarks_add_to_json(&waiting->forecast.remarks, UNSET, object);
    }
    return object;
}

/* "7", "7_2" or "7+1". */
static bool is_job_id(const char *word)
{
    static const char digits[] = "0123456789";
    const char *rest = word + strspn(word, digits);
    if (rest > word && (*rest == '_' || *rest == '+') && isdigit((unsigned char)rest[1]))
        rest += 1 + strspn(rest + 1, digits);
    return *word >= '1' && *word <= '9' && !*rest;
}

/* Where another plugin refuses the bare question, it is asked again with the job's own names. */
static bool open_site(struct site *site, struct call *call, const char *id)
{
    if (!site_open(site, call->policy, &call->failure))
        return false;
    struct found_job job;
    struct failure failure;
    if (!site->question_refused ||
        !job_find(&job, &(struct slurm_source){.cluster = call->clusters}, id, &failure))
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
    if (call->operand_count == 0)
        return call_misused(call, "Give a job's id, as in: resplan why 1234.");
    const char *id = call->operands[0];
    if (!is_job_id(id))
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
    const struct slurm_source source = {.cluster = call->clusters ? cluster->name : NULL};
    struct found_job job;
    if (!job_find(&job, &source, id, &call->failure))
        return false;

    const struct grant *grant = grant_explain(&job, cluster);
    struct waiting waiting;
    if (job.pending)
        waiting = waiting_explain(&job, grant, &source);
    if (call->json) {
        json_t *object = why_json(&job, grant, job.pending ? &waiting : NULL, cluster);
        site_add_to_json(&site, object);
        print_json(object);
    } else {
        print_text(&job, grant, job.pending ? &waiting : NULL, cluster);
        site_print_fallback(&site);
    }
    return true;
}

const struct command why_command = {
    .name = "why",
    .summary = "explain what a job was granted, or why it waits",
    .help = "Usage: resplan why [-M NAME] [--policy FILE] [--json] JOBID\n"
            "\n"
            "Shows what a pending, running or finished job asked for, what it was granted,\n"
            "and by which rule. For a pending job it gives Slurm's reason in plain words,\n"
            "with the limit that holds it and the usage behind that.\n"
            "\n"
            "Examples:\n"
            "  resplan why 1234\n"
            "  resplan why 1234_7     one job of an array\n",
    .operands_max = 1,
    .run = run,
};
