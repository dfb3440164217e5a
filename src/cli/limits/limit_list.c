/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "cli/limits/limit_list.h"

#include "cli/slurm/fields.h"
#include "cli/util/list.h"
#include "cli/util/memory.h"

#include <string.h>

static const struct rule rules[] = {
    {"MaxWallPJ", "MaxWall", IN_MINUTES, OF_JOB, "for a job"},
    {"MaxTRESPJ", "MaxTRESPerJob", IN_TRES, OF_JOB, "for a job"},
    {"MaxTRESPN", "MaxTRESPerNode", IN_TRES_A_NODE, OF_JOB, "on a node"},
    {"MaxTRESMinsPJ", "MaxTRESMinsPerJob", IN_TRES_MINUTES, OF_JOB, "for a job"},
    {"MinTRESPJ", "MinTRESPerJob", IN_TRES, OF_JOB_AT_LEAST, "for a job"},
    {"MaxTRESPU", "MaxTRESPerUser", IN_TRES, OF_RUNNING, "at once for a user"},
    {"MaxTRESPA", "MaxTRESPerAccount", IN_TRES, OF_RUNNING, "at once for an account"},
    {"GrpTRES", "GrpTRES", IN_TRES, OF_RUNNING, "at once"},
    {"MaxTRESRunMinsPU", "MaxTRESRunMinsPerUser", IN_TRES_MINUTES, OF_RUNNING,
     "at once for a user"},
    {"MaxTRESRunMinsPA", "MaxTRESRunMinsPerAccount", IN_TRES_MINUTES, OF_RUNNING,
     "at once for an account"},
    {"GrpTRESRunMins", "GrpTRESRunMins", IN_TRES_MINUTES, OF_RUNNING, "at once"},
    {"MaxJobs", "MaxJobs", IN_JOBS, OF_RUNNING, "at once"},
    {"MaxJobsPU", "MaxJobsPerUser", IN_JOBS, OF_RUNNING, "at once for a user"},
    {"MaxJobsPA", "MaxJobsPerAccount", IN_JOBS, OF_RUNNING, "at once for an account"},
    {"GrpJobs", "GrpJobs", IN_JOBS, OF_RUNNING, "at once"},
    {"MaxSubmitJobs", "MaxSubmitJobs", IN_JOBS, OF_SUBMITTED, "in the queue"},
    {"MaxSubmitJobsPU", "MaxSubmitJobsPerUser", IN_JOBS, OF_SUBMITTED, "in the queue for a user"},
    {"MaxSubmitJobsPA", "MaxSubmitJobsPerAccount", IN_JOBS, OF_SUBMITTED,
     "in the queue for an account"},
    {"GrpSubmitJobs", "GrpSubmitJobs", IN_JOBS, OF_SUBMITTED, "in the queue"},
    {"GrpTRESMins", "GrpTRESMins", IN_TRES_MINUTES, OF_BUDGET, "in all"},
    {"GrpWall", "GrpWall", IN_MINUTES, OF_BUDGET, "in all"},
};

/* A QOS's MaxJobsPU or MaxJobsPA takes the place of an association's MaxJobs, and so on. */
static bool is_same_kind(const struct limit *earlier, const struct limit *later)
{
    const char *key = later->rule->key;
    return strcmp(earlier->tres, later->tres) == 0 &&
           (earlier->rule == later->rule || (later->rule->measure == IN_JOBS &&
                                             strncmp(earlier->rule->key, key, strlen(key)) == 0));
}

static void add_limit(struct limits *limits, struct limit limit)
{
    for (size_t i = 0; i < limits->count; i++) {
        if (!is_same_kind(&limits->at[i], &limit))
            continue;
        if (limits->at[i].holder->qos)
            return;
        limit.first = false;
    }
    limits->at = array_grow(limits->at, limits->count, sizeof(limit));
    limits->at[limits->count++] = limit;
}

static int64_t promised_minutes(const struct holder *holder, const char *tres)
{
    const char *list = field_text(holder->record, "GrpTRESRunMins");
    for (struct tres_entry entry; tres_next(&list, &entry);) {
        if (strcmp(entry.name, tres) == 0)
            return entry.used;
    }
    return 0;
}

static void add_holder(struct limits *limits, struct holder value)
{
    struct holder *holder = allocate(1, sizeof(*holder));
    *holder = value;
    for (const struct rule *rule = rules; rule < rules + ARRAY_LENGTH(rules); rule++) {
        /* A user's association has inherited all but the group limits. */
        if (holder->is_parent && strncmp(rule->key, "Grp", strlen("Grp")) != 0)
            continue;
        double factor = !holder->qos && rule->measure == IN_TRES ? limits->factor : 1;
        const char *list = field_text(holder->record, rule->key);
        for (struct tres_entry entry; tres_next(&list, &entry);) {
            if (entry.value < 0)
                continue;
            add_limit(
                limits,
                (struct limit){rule, holder, entry.name,
                               count_of_real(entry.value * entry.unit * factor), entry.used,
                               rule->reach == OF_BUDGET ? promised_minutes(holder, entry.name) : 0,
                               true});
        }
    }
}

struct limits limits_of(const struct trial *trial)
{
    bool over = list_has(trial->qos->flags, "OverPartQOS");
    const struct qos *order[] = {over ? trial->qos : trial->partition_qos,
                                 over ? trial->partition_qos : trial->qos};
    struct limits limits = {.factor = 1};
    for (size_t i = 0; i < ARRAY_LENGTH(order); i++) {
        const struct qos *qos = order[i];
        if (!qos)
            continue;
        limits.denies |= list_has(qos->flags, "DenyOnLimit");
        if (limits.factor == 1 && qos->limit_factor > 0)
            limits.factor = qos->limit_factor;
        const char *phrase =
            qos == trial->qos
                ? string_printf("QOS %s", qos->name)
                : string_printf("partition %s's QOS %s", trial->judgement.partition, qos->name);
        add_holder(&limits,
                   (struct holder){phrase,
                                   qos_limits(qos, trial->facts->uid, trial->association->account),
                                   qos, false});
    }
    for (const struct association *at = trial->association; at; at = at->parent) {
        const char *phrase =
            at->of_user ? string_printf("user %s in account %s", trial->facts->user, at->account)
                        : string_printf("account %s", at->account);
        add_holder(&limits, (struct holder){phrase, at->record, NULL, !at->of_user});
    }
    return limits;
}
