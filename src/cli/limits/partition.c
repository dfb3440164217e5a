/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "cli/limits/partition.h"

#include "cli/limits/names.h"
#include "cli/slurm/fields.h"
#include "cli/slurm/release.h"
#include "cli/util/list.h"
#include "cli/util/phrase.h"
#include "core/syntax/constraint.h"
#include "core/syntax/gres.h"

#include <inttypes.h>
#include <string.h>
#include <unistd.h>

/* What becomes of a job that breaks a limit of its partition. */
static enum verdict penalty(const struct trial *trial)
{
    return field_is(trial->facts->config, "EnforcePartLimits", "NO") ? VERDICT_NEVER
                                                                     : VERDICT_REFUSED;
}

static const char *restriction(const struct trial *trial, const char *key)
{
    return field_is(trial->partition, key, "ALL") ? NULL : field_text(trial->partition, key);
}

static void shut_out(struct trial *trial, enum verdict verdict, const char *noun, const char *name,
                     const char *key)
{
    trial_object(trial, verdict, "not_allowed", "partition %s is not for %s %s (%s=%.200s).",
                 trial->judgement.partition, noun, name, key, field_text(trial->partition, key));
}

static bool lists_account(const struct trial *trial, const char *list)
{
    bool inherits = !release_has(facts_release(trial->facts), QUIRK_ACCOUNTS_NOT_INHERITED);
    for (const struct association *at = trial->association; at; at = inherits ? at->parent : NULL) {
        if (list_has(list, at->account))
            return true;
    }
    return false;
}

static void check_admission(struct trial *trial)
{
    const struct facts *facts = trial->facts;
    const char *account = trial->judgement.account;
    const char *qos = trial->judgement.qos;
    const char *accounts = restriction(trial, "AllowAccounts");
    const char *allowed_qos = restriction(trial, "AllowQos");
    if (account && accounts && !lists_account(trial, accounts) &&
        association_is_whole(trial->association))
        shut_out(trial, penalty(trial), "account", account, "AllowAccounts");
    if (account && !accounts && lists_account(trial, restriction(trial, "DenyAccounts")))
        shut_out(trial, penalty(trial), "account", account, "DenyAccounts");
    if (qos && allowed_qos && !list_has(allowed_qos, qos))
        shut_out(trial, penalty(trial), "QOS", qos, "AllowQos");
    if (qos && !allowed_qos && list_has(restriction(trial, "DenyQos"), qos))
        shut_out(trial, penalty(trial), "QOS", qos, "DenyQos");
    if (field_is(trial->partition, "ReqResv", "YES") && !trial->job->request->reservation)
        shut_out(trial, VERDICT_REFUSED, "jobs without", "a reservation", "ReqResv");

    const char *slurm_user = string_printf("%s(%u)", facts->user, facts->uid);
    if (facts->uid == 0 || field_is(facts->config, "SlurmUser", slurm_user))
        return;
    const char *groups = restriction(trial, "AllowGroups");
    if (groups && !trial_in_group(trial, groups))
        shut_out(trial, penalty(trial), "user", facts->user, "AllowGroups");
    if (field_is(trial->partition, "RootOnly", "YES") && getuid() != 0)
        shut_out(trial, VERDICT_REFUSED, "user", facts->user, "RootOnly");
}

static bool takes_no_jobs(const char *partition)
{
    return field_is(partition, "State", "DRAIN") || field_is(partition, "State", "INACTIVE");
}

bool partition_follow_alternate(struct trial *trial)
{
    const struct string_list *partitions = &trial->facts->partitions;
    if (trial->job->queued || !takes_no_jobs(trial->partition))
        return false;
    const char *partition = trial->partition;
    /* The count ends a chain that is a circle. */
    for (size_t i = 0; i < partitions->count && takes_no_jobs(partition); i++) {
        const char *name = field_text(partition, "Alternate");
        partition = name ? records_find(partitions, "PartitionName", name) : NULL;
    }
    if (!partition || takes_no_jobs(partition))
        return false;
    trial->partition = partition;
    trial->judgement.closed = trial->judgement.partition;
    trial->judgement.partition = field_text(partition, "PartitionName");
    return true;
}

bool node_suits(const struct live_node *node, const struct live_job *job)
{
    const struct request *request = job->request;
    int64_t cpus = count_max(request->cpus_per_task, 1);
    if (request->max_nodes > 0)
        cpus = count_max(cpus, divide_up(job->submitted.cpus, request->max_nodes));
    int64_t memory_mib =
        count_max(request->mem_mib, count_times(count_max(request->mem_per_cpu_mib, 0), cpus));
    int64_t gpus = count_max(gres_count(request->gres_per_node, GRES_GPU), job->held.gpus > 0);
    if (node->cpus < cpus || node->memory_mib < memory_mib || node->gpus < gpus)
        return false;
    const char *cursor = request->constraint;
    for (const char *at; request->constraint && constraint_next(&cursor, &at);) {
        const char *feature = string_copy(at, strcspn(at, "&|,*()[] "));
        if (!strchr(request->constraint, '*') &&
            constraint_requires(request->constraint, feature) && !list_has(node->features, feature))
            return false;
    }
    return true;
}

/* The planner has not seen an alternate's nodes. This finds a job that none of them can hold. */
static void check_alternates_nodes(struct trial *trial)
{
    const struct snapshot *nodes = &trial->facts->nodes;
    const char *name = trial->judgement.partition;
    int64_t shown = 0;
    for (size_t i = 0; i < nodes->node_count; i++) {
        if (!list_has(nodes->nodes[i].partitions, name))
            continue;
        if (node_suits(&nodes->nodes[i], trial->job))
            return;
        shown++;
    }
    if (shown < field_number(trial->partition, "TotalNodes"))
        trial_object(trial, VERDICT_UNKNOWN, "limits_unknown",
                     "Slurm does not show all nodes of %s, so whether one fits is unknown.", name);
    else
        trial_object(trial, VERDICT_REFUSED, "partition_closed",
                     "no node of partition %s has the CPUs, memory, GPUs and features that this "
                     "job needs.",
                     name);
}

static void check_state(struct trial *trial)
{
    const char *name = trial->judgement.partition;
    bool draining = field_is(trial->partition, "State", "DRAIN") && !trial->job->queued;
    if (draining || field_is(trial->partition, "State", "INACTIVE"))
        trial_object(trial, VERDICT_REFUSED, "partition_closed",
                     "partition %s takes no jobs now (State=%s).", name,
                     field_text(trial->partition, "State"));
    else if (field_is(trial->partition, "State", "DOWN") && !trial->job->alone)
        trial_object(trial, VERDICT_WAITS, "partition_closed",
                     "partition %s is down, and starts no job until it is up again.", name);
}

/* A limit that a flag of the job's QOS lifts. */
static void exceed(struct trial *trial, const char *flag, const char *figures)
{
    if (trial->qos && list_has(trial->qos->flags, flag))
        return;
    const struct facts *facts = trial->facts;
    bool may_be_lifted =
        !trial->qos && (facts->unseen || accounts_may_flag(&facts->accounts, flag));
    trial_object(trial, may_be_lifted ? VERDICT_UNKNOWN : penalty(trial), "over_limit",
                 "partition %s has %s.%s", trial->judgement.partition, figures,
                 may_be_lifted ? " Whether the job's QOS lifts that is unknown." : "");
}

static void check_time(struct trial *trial)
{
    int64_t most = value_or(field_minutes(trial->partition, "MaxTime"), TIME_UNLIMITED);
    int64_t minutes =
        value_or(trial->job->request->time_minutes, field_minutes(trial->partition, "DefaultTime"));
    trial->time_is_open = !is_set(minutes) || trial->job->flexible_time;
    trial->minutes = value_or(minutes, most);
    if (!trial->time_is_open && minutes > most)
        exceed(trial, "PartitionTimeLimit",
               string_printf("a limit of %s for a job (MaxTime), and this job takes %s",
                             time_phrase(most), time_phrase(minutes)));
}

static void check_size(struct trial *trial)
{
    const struct live_job *job = trial->job;
    const char *name = trial->judgement.partition;
    int64_t nodes = job->held.nodes;
    int64_t most = field_number(trial->partition, "MaxNodes");
    int64_t fewest = field_number(trial->partition, "MinNodes");
    int64_t all = field_number(trial->partition, "TotalNodes");
    if (is_set(most) && nodes > most)
        exceed(trial, "PartitionMaxNodes",
               string_printf("a limit of %s for a job (MaxNodes), and this job takes %" PRId64,
                             count_phrase(most, "node"), nodes));
    if (job->request->max_nodes > 0 && job->request->max_nodes < fewest)
        exceed(trial, "PartitionMinNodes",
               string_printf("a minimum of %s for a job (MinNodes), and this job takes %" PRId64,
                             count_phrase(fewest, "node"), job->request->max_nodes));
    if (is_set(all) && nodes > all && !job->request->reservation)
        trial_object(trial, penalty(trial), "over_limit",
                     "partition %s has %s, and this job takes %" PRId64 ".", name,
                     count_phrase(all, "node"), nodes);
    int64_t tasks_max = field_number(trial->facts->config, "MaxArraySize");
    if (is_set(tasks_max) && job->request->array_size > tasks_max)
        trial_object(trial, VERDICT_REFUSED, "over_limit",
                     "the cluster has a limit of %s in an array (MaxArraySize), and this has "
                     "%" PRId64 ".",
                     count_phrase(tasks_max, "job"), job->request->array_size);
}

void partition_check(struct trial *trial)
{
    check_admission(trial);
    check_state(trial);
    if (trial->judgement.closed)
        check_alternates_nodes(trial);
    check_time(trial);
    check_size(trial);
}
