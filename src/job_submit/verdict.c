/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "job_submit/verdict.h"

#include "job_submit/environment.h"
#include "job_submit/hot.h"
#include "job_submit/site.h"
#include "job_submit/site_users.h"

static void reach(struct verdict *verdict, const struct cluster *cluster,
                  const struct job_facts *facts, const char *default_partition)
{
    char user[POLICY_NAME_MAX + 1];
    uid_t owner = facts->numbers.user_id;
    struct request asked = facts_request(facts, default_partition);
    asked.user = site_users_name(cluster, owner, user);
    struct plan plan;
    plan_request(cluster, &asked, &plan);

    struct text store = text_on(verdict->strings, sizeof(verdict->strings));
    bool enforced = cluster->mode == MODE_ENFORCE;
    verdict->status = enforced ? reply_status(&plan) : SLURM_SUCCESS;
    verdict->applies = enforced && plan.status != PLAN_REFUSED;
    verdict->notice = reply_prepare(&plan, cluster->mode, &store);
    audit_prepare(&verdict->audit, cluster, owner, &asked, &plan, &store);
    if (verdict->applies) {
        environment_edit_prepare(&verdict->environment, &asked, &plan.job, &store);
        job_edit_prepare(&verdict->job, facts, &asked, &plan, &store);
    }
}

void verdict_reach(struct verdict *verdict, const struct job_facts *facts,
                   const char *default_partition)
{
    struct edition *edition = site_acquire();
    reach(verdict, edition->cluster, facts, default_partition);
    site_release(edition);
    struct text name = text_on(verdict->default_partition, sizeof(verdict->default_partition));
    text_add(&name, default_partition ? default_partition : "");
    if (name.truncated)
        verdict->default_partition[0] = ','; /* which no name has */
}

HOT bool verdict_holds(const struct verdict *verdict, const char *default_partition)
{
    const char *then = verdict->default_partition;
    const char *now = default_partition ? default_partition : "";
    for (; *then && *then == *now; then++)
        now++;
    return *then == *now;
}

HOT int verdict_enact(const struct verdict *verdict, job_desc_msg_t *job, uint64_t marks,
                      char **message)
{
    if (verdict->audit.line)
        audit_apply(&verdict->audit, job);
    if (verdict->notice)
        reply_add(message, verdict->notice);
    if (verdict->applies) {
        job_edit_apply(&verdict->job, job);
        environment_apply(&verdict->environment, job, marks);
    }
    return verdict->status;
}
