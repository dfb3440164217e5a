/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Why a pending job waits: Slurm's reason, and the limits that hold it. */
#include "cli/cmd/why/job.h"
#include "core/syntax/hostlist.h"
#include "core/user.h"

#include <inttypes.h>
#include <string.h>

#define RELEASE_IT " `scontrol release` lets it go."
#define QUEUEING_REASONS "None,Priority,Resources"

/* A reason gets the words of the first entry that it starts with. Slurm has a reason for each limit
 * and resource, and the last three entries stand for all of those. */
static const struct {
    const char *start;
    const char *words;
} reasons[] = {
    {"None", "The scheduler has not looked at it yet."},
    {"Priority", "Jobs of higher priority are ahead of it."},
    {"Resources", "It waits for nodes to come free."},
    {"DependencyNeverSatisfied", "Its dependency can no longer be met."},
    {"Dependency", "It waits for the jobs that it depends on."},
    {"BeginTime", "Its earliest start time has not come."},
    {"JobHeldUser", "Its owner holds it." RELEASE_IT},
    {"JobHeldAdmin", "An administrator holds it."},
    {"JobHoldMaxRequeue", "It was requeued too often, and is held."},
    {"job requeued in held", "It was requeued and held." RELEASE_IT},
    {"launch failed requeued held", "A node failed to launch it, so it is held." RELEASE_IT},
    {"user env retrieval failed",
     "Slurm could not load its owner's login environment, so it is held." RELEASE_IT},
    {"JobArrayTaskLimit", "Its array already runs as many jobs as its % limit allows."},
    {"ReqNodeNotAvail, Reserved for maintenance",
     "It would not end before maintenance. `scontrol update` can shorten its TimeLimit."},
    {"ReqNodeNotAvail, May be reserved", "The nodes that it needs may be reserved for other jobs."},
    {"ReqNodeNotAvail", "A node that it needs is down, drained or reserved."},
    {"Nodes required", "The nodes that it needs are down, drained or kept for other partitions."},
    {"NodeDown", "A node that it needs is down."},
    {"BadConstraints", "No nodes can meet its request."},
    {"Licenses", "It waits for a licence."},
    {"ReservationDeleted", "Its reservation was deleted, so it is held."},
    {"Reservation", "Its reservation has not begun, or has no room."},
    {"PartitionTimeLimit", "Its time limit is above its partition's."},
    {"PartitionNodeLimit", "Its partition cannot give it that number of nodes."},
    {"PartitionConfig", "Its partition cannot run such a job."},
    {"PartitionDown", "Its partition is down."},
    {"PartitionInactive", "Its partition is inactive."},
    {"InvalidAccount", "Its account is no longer valid."},
    {"InvalidQOS", "Its QOS is no longer valid."},
    {"AccountNotAllowed", "Its partition does not take its account."},
    {"QOSNotAllowed", "Its partition does not take its QOS."},
    {"Job's ", "Its partition does not take its account or its QOS."},
    {"MaxMemPerLimit", "It asks for more memory than its partition allows."},
    {"Assoc", "A limit of its account holds it."},
    {"QOS", "A limit of its QOS holds it."},
    {"Max", "A limit of its QOS holds it."},
};

static const char *plain_words(const char *reason)
{
    for (size_t i = 0; i < ARRAY_LENGTH(reasons); i++) {
        if (strncmp(reason, reasons[i].start, strlen(reasons[i].start)) == 0)
            return reasons[i].words;
    }
    return "`man squeue` explains that reason.";
}

static struct forecast judge_queued(const struct found_job *job, const struct grant *grant,
                                    const struct slurm_source *source)
{
    const struct sacct_record *record = &job->record;
    struct forecast unknown = forecast_unknown();
    struct facts facts;
    struct failure failure;
    uid_t uid;
    if (!record->user || user_find(record->user, &uid) != USER_FOUND ||
        !facts_gather(&facts, source->cluster, uid, 0, &failure))
        return unknown;

    struct request request = request_empty();
    request.account = record->account;
    request.qos = record->qos;
    request.reservation = record->reservation;
    request.constraint = record->constraint;
    request.excluded_nodes = job->shown.excluded_nodes;
    request.time_minutes = job->shown.limit_minutes;
    const struct totals *totals = &grant->granted;
    /* From 23.02, a job may choose among more nodes than it takes, and then needs none of them. */
    const char *wanted = job->shown.wanted_nodes;
    if (wanted && hostlist_count_different(wanted) <= totals->nodes)
        request.nodelist = wanted;
    if (*totals->gpu_model)
        request.gres_per_job = string_printf("gpu:%s:%" PRId64, totals->gpu_model, totals->gpus);
    struct live_job queued = live_job_as_typed(&request);
    queued.submitted = queued.held =
        (struct amounts){count_max(totals->cpus, 1), count_max(totals->memory_mib, 0),
                         count_max(totals->gpus, 0), count_max(totals->nodes, 1)};
    queued.cpus_unraised = queued.held.cpus;
    if (grant->explained) {
        struct live_job planned =
            live_job_as_planned(grant->cluster, &grant->original.request, &grant->plan);
        queued.held = planned.held;
        queued.exact = planned.exact;
        queued.cpus_unraised = planned.cpus_unraised;
        queued.filled_mib = planned.filled_mib;
    }
    queued.partitions = record->partition;
    queued.flexible_time = is_set(job->shown.least_minutes);
    queued.queued = true;
    judge_ask(&facts, &queued);
    struct forecast forecast = judge(&facts, &queued);
    forecast_explain(&forecast, &facts);
    return forecast;
}

static const char *break_words(const char *broken_at, const struct slurm_source *source)
{
    struct found_job cause;
    struct failure ignored;
    const char *how = "";
    if (job_find(&cause, source, broken_at, &ignored)) {
        broken_at = string_safe(cause.record.id);
        how = string_printf(" (%s; see `resplan why %s`)", state_phrase(cause.record.state),
                            broken_at);
    }
    return string_printf("Its chain of dependencies can no longer be met, because of how job %s "
                         "ended%s. Cancel it, or change its dependency with `scontrol update`.",
                         broken_at, how);
}

struct waiting waiting_explain(const struct found_job *job, const struct grant *grant,
                               const char *broken_at, const struct slurm_source *source)
{
    const struct shown_job *shown = &job->shown;
    if (!shown->reason)
        return (struct waiting){NULL, "The controller does not show why.", "", forecast_unknown()};
    struct waiting waiting = {shown->reason, plain_words(shown->reason),
                              .forecast = judge_queued(job, grant, source)};
    /* Slurm knows of holds that the judge was not told of, such as a licence. */
    if (waiting.forecast.verdict == VERDICT_STARTS && !list_has(QUEUEING_REASONS, shown->reason))
        waiting.forecast.verdict = VERDICT_WAITS;
    if (broken_at) {
        waiting.words = break_words(broken_at, source);
        waiting.forecast.verdict = VERDICT_NEVER;
    } else if (job->restarts > 0 && strcmp(shown->reason, "BeginTime") == 0) {
        waiting.words = string_printf("%s Slurm sets one when it requeues a job.", waiting.words);
    }
    struct string details = {0};
    if (shown->dependency)
        string_add(&details, " The dependency is %.200s.", shown->dependency);
    if (shown->start_time && waiting.forecast.verdict != VERDICT_NEVER)
        string_add(&details, " Slurm expects it to start at %s.", shown->start_time);
    waiting.details = string_end(&details);
    return waiting;
}
