/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "cli/preview/live.h"

#include "cli/limits/conditions.h"
#include "cli/limits/judge.h"
#include "cli/preview/private.h"
#include "cli/slurm/conf.h"
#include "cli/util/list.h"
#include "core/user.h"

#include <string.h>
#include <unistd.h>

static bool gather(struct facts *facts, const struct answer *answer, const struct site *site,
                   bool named, struct failure *failure)
{
    const char *owner = answer->submission->uid;
    uid_t uid = getuid();
    if (!slurm_is_configured())
        return fail(failure, OUTCOME_ERROR, "slurm_missing", "This host has no slurm.conf.");
    if (owner && user_find(owner, &uid) != USER_FOUND)
        return fail(failure, OUTCOME_ERROR, "unknown_user", "This host has no user %.100s.", owner);
    unsigned wanted = 0;
    for (size_t i = 0; i < answer->part_count; i++)
        wanted |= request_facts_wanted(answer->parts[i].request);
    if (!facts_gather(facts, named ? answer->cluster->name : NULL, uid, wanted, failure))
        return false;
    const char *name = facts->snapshot.config.cluster_name;
    return policy_find_cluster(site->policy, name) == answer->cluster ||
           fail(failure, OUTCOME_ERROR, "unknown_cluster", "The controller here is that of %s.",
                name);
}

/* A plugin of the site's that may change the job before Slurm's limits see it, or NULL. */
static const char *other_plugin(const struct facts *facts)
{
    const struct live_config *config = &facts->snapshot.config;
    const char *const lists[] = {config->submit_plugins, config->cli_filter_plugins};
    static const char harmless[] = "resplan,logging,syslog,throttle,require_timelimit,none";
    for (size_t i = 0; i < ARRAY_LENGTH(lists); i++) {
        const char *list = lists[i];
        for (struct item item; list_next_item(&list, &item);) {
            const char *name = string_copy(item.text, item.length);
            if (!list_has(harmless, strchr(name, '/') ? strchr(name, '/') + 1 : name))
                return name;
        }
    }
    return NULL;
}

static void cast_doubt(struct forecast *forecast, const char *plugin)
{
    for (size_t i = 0; i < forecast->remarks.count; i++) {
        if (forecast->remarks.items[i].level == LEVEL_ERROR)
            forecast->remarks.items[i].level = LEVEL_WARNING;
    }
    struct remark *first = &forecast->remarks.items[0];
    first->text = string_printf("%s, unless the site's %s plugin changes it. %s",
                                verdict_phrase(forecast->verdict), plugin, first->text);
    forecast->verdict = VERDICT_UNKNOWN;
}

/* Another size, account or QOS does not mend a wrong name. */
static bool has_remedy(const struct forecast *forecast)
{
    const char *code = forecast->remarks.count > 0 ? forecast->remarks.items[0].code : "";
    return (forecast->verdict >= VERDICT_NEVER || forecast->waits_for_decay) &&
           strncmp(code, "unknown_", strlen("unknown_")) != 0;
}

static void tell_of_alternate(struct forecast *forecast)
{
    remarks_add(&forecast->remarks, LEVEL_WARNING, "alternate",
                "Partition %s takes no jobs now, so Slurm sends this one to %s (Alternate), with "
                "the CPUs and memory that it would have asked for in %s.",
                forecast->closed, forecast->partition, forecast->closed);
}

/* `alone` and `beside` are as in a live_job. A forecast for a job alone is not shown, so it gets no
 * advice. */
static struct forecast judge_part(struct facts *facts, const struct answer *answer, size_t index,
                                  bool alone, struct limits beside)
{
    const struct part *part = &answer->parts[index];
    bool governed =
        part->plan.mode == MODE_ENFORCE && plugin_is_listed(facts->snapshot.config.submit_plugins);
    struct conditions conditions = conditions_of(answer->submission, index);
    if (!alone)
        conditions_ask(facts, &conditions);
    struct forecast anywhere = judge_conditions(facts, &conditions, alone);
    struct forecast names = judge_names(facts, part->request);
    forecast_join(&anywhere, &names);
    if (governed && part->plan.status == PLAN_REFUSED)
        anywhere.verdict = VERDICT_REFUSED;
    if (anywhere.verdict == VERDICT_REFUSED) {
        forecast_explain(&anywhere, facts);
        return anywhere;
    }

    bool planned = governed && part->plan.status == PLAN_PLANNED;
    struct live_job job = planned ? live_job_as_planned(answer->cluster, part->request, &part->plan)
                                  : live_job_as_typed(part->request);
    if (part->billed)
        job = live_job_billed(answer, &facts->snapshot, part);
    job.alone = alone;
    job.licenses = conditions.licenses;
    job.beside = beside;
    job.flexible_time = submission_find_option(answer->submission, index, "time-min").source;
    judge_ask(facts, &job);
    struct forecast forecast = judge(facts, &job);
    forecast_join(&forecast, &anywhere);
    forecast_explain(&forecast, facts);
    if (has_remedy(&forecast) && anywhere.verdict < VERDICT_NEVER && !job.flexible_time && !alone &&
        answer->part_count == 1) {
        struct remedy remedy = remedy_find(facts, planned ? answer->cluster : NULL, part->request,
                                           job.licenses, &forecast);
        forecast_advise(&forecast, &remedy, part->request);
    }
    if (forecast.closed && !alone)
        tell_of_alternate(&forecast);
    return forecast;
}

/* In warn mode the forecast is of the job as typed, and the figures beside it are not. */
static void warn_of_limits_once_enforced(struct facts *facts, const struct cluster *cluster,
                                         struct part *part)
{
    struct live_job job = live_job_as_planned(cluster, part->request, &part->plan);
    job.alone = true;
    judge_ask(facts, &job);
    struct forecast enforced = judge(facts, &job);
    forecast_explain(&enforced, facts);
    if (enforced.verdict < VERDICT_NEVER || enforced.remarks.count == 0)
        return;
    remarks_add(&part->remarks, LEVEL_WARNING, enforced.remarks.items->code,
                "%s once the policy is enforced. %s", verdict_phrase(enforced.verdict),
                enforced.remarks.items->text);
}

/* Without the advice that is meant for commands that cannot do without Slurm. */
static const char *cause_of(const struct failure *failure)
{
    const char *text = failure->remark.text;
    const char *advice = strstr(text, " Run this where");
    return advice ? string_copy(text, (size_t)(advice - text)) : text;
}

static bool is_beyond_types(const struct live_node *node, const struct partition *partition)
{
    for (size_t i = 0; i < partition->member_count; i++) {
        const struct node_type *type = partition->members[i].type;
        if (node->cpus <= type->cpus && node->memory_mib <= type->memory_mib &&
            node->gpus <= type->gpus)
            return false;
    }
    return true;
}

/* The plugin passes on a job that is larger than any node which the policy knows. Where Slurm shows
 * a larger node that suits it, the answer is then no refusal. */
static void look_for_larger_node(struct facts *facts, struct answer *answer)
{
    struct part *part = &answer->parts[0];
    if (answer->part_count > 1 || answer->only_warned || !part->plan.left_to_slurm)
        return;
    const char *name = part->request->partition;
    name = name ? name : answer->cluster->default_partition;
    const struct partition *partition = cluster_find_partition(answer->cluster, name, strlen(name));
    struct live_job job = live_job_as_typed(part->request);
    const struct live_partition *shown = snapshot_partition(&facts->snapshot, name);
    if (shown)
        facts_ask_nodes(facts, shown);
    for (size_t i = 0; partition && i < facts->snapshot.node_count; i++) {
        const struct live_node *node = &facts->snapshot.nodes[i];
        if (!list_has(node->partitions, name) || !is_beyond_types(node, partition) ||
            !node_suits(node, &job))
            continue;
        part->plan.status = PLAN_UNMANAGED;
        answer->outcome = answer->enforced = OUTCOME_UNMANAGED;
        part->remarks = (struct remarks){0};
        remarks_add(&part->remarks, LEVEL_ADVICE, "larger_node",
                    "The policy knows no node for this job, so Slurm gets it as typed. Partition "
                    "%s has a larger one, %s.",
                    name, node->name);
        return;
    }
}

static bool is_faulty(const struct forecast *forecast)
{
    return forecast->verdict >= VERDICT_NEVER ||
           remarks_count(&forecast->remarks, LEVEL_WARNING) > 0;
}

void live_check(struct answer *answer, const struct site *site, bool named)
{
    struct facts facts = {0};
    struct failure failure;
    bool answered = gather(&facts, answer, site, named, &failure);
    answer->is_live = true;
    for (size_t i = 0; answered && i < answer->part_count; i++) {
        if (answer->parts[i].billed)
            bill_plan(answer, &facts.snapshot, &answer->parts[i]);
    }
    answer_sum_up(answer);
    if (answered)
        look_for_larger_node(&facts, answer);
    struct limits beside = {0};
    for (size_t i = 0; i < answer->part_count; i++) {
        struct forecast *forecast = &answer->parts[i].forecast;

        *forecast = answered ? judge_part(&facts, answer, i, false, beside) : forecast_unknown();
        if (answered && answer->parts[i].billed)
            bill_charge(answer, &facts, &answer->parts[i]);
        if (answered && answer->only_warned && answer->parts[i].plan.status == PLAN_PLANNED &&
            forecast->verdict < VERDICT_NEVER &&
            !submission_find_option(answer->submission, i, "time-min").source)
            warn_of_limits_once_enforced(&facts, answer->cluster, &answer->parts[i]);
        if (is_faulty(forecast) && forecast->remarks.count > 0) {
            struct forecast alone = judge_part(&facts, answer, i, true, beside);
            answer->parts[i].has_lasting_fault = is_faulty(&alone);
        }
        for (size_t j = 0; j < forecast->taken.count; j++)
            limits_add(&beside, forecast->taken.items[j]);
        if (forecast->verdict >= VERDICT_NEVER && answer->outcome != OUTCOME_REFUSED &&
            forecast->remarks.count > 0 && other_plugin(&facts))
            cast_doubt(forecast, other_plugin(&facts));
    }
    if (!answered)
        remarks_add(&answer->parts[answer->part_count - 1].forecast.remarks, LEVEL_ADVICE,
                    "offline",
                    "This answer is from the policy alone, without the cluster's limits. %s",
                    cause_of(&failure));
    if (answer_verdict(answer) >= VERDICT_NEVER)
        answer->outcome = OUTCOME_REFUSED;
}
