/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The symbols that slurmctld looks up. Hooks run under its locks, and concurrently from 23.02. */
#include "job_submit/admission.h"
#include "job_submit/default_partition.h"
#include "job_submit/environment.h"
#include "job_submit/hot.h"
#include "job_submit/log_queue.h"
#include "job_submit/release.h"
#include "job_submit/site.h"
#include "job_submit/verdict.h"

#define EXPORTED __attribute__((visibility("default")))

_Static_assert(sizeof(struct verdict) <= MEMO_VALUE_MAX, "any verdict can be remembered");

EXPORTED const char plugin_name[] = "resplan: memory follows CPUs";
EXPORTED const char plugin_type[] = "job_submit/resplan";
EXPORTED const uint32_t plugin_version = SLURM_VERSION_NUMBER;

EXPORTED int init(void)
{
    if (!site_open())
        return SLURM_ERROR;
    log_queue_open();
    return SLURM_SUCCESS;
}

EXPORTED int fini(void)
{
    log_queue_close();
    site_close();
    return SLURM_SUCCESS;
}

static ASIDE int submit_without_memo(const struct job_facts *facts, job_desc_msg_t *job,
                                     char **message)
{
    struct verdict verdict;
    verdict_reach(&verdict, facts, default_partition_name());
    return verdict_enact(&verdict, job, environment_marks(job), message);
}

/* The job's owner counts, not the sender: root may submit for another user. The steps are in the
 * order that lets each run while what a later one needs comes from memory. */
EXPORTED HOT int job_submit(job_desc_msg_t *job, uint32_t uid, char **message)
{
    (void)uid;
    struct job_facts facts;
    struct memo_key key;
    default_partition_fetch_addresses();
    environment_fetch(job);
    facts_read(&facts, job);
    if (!facts_make_key(&facts, &key))
        return submit_without_memo(&facts, job, message);
    struct memo_slot *slot = memo_slot_of(&key);
    default_partition_fetch_name();
    uint64_t marks = environment_marks(job);

    bool known;
    struct verdict *verdict = memo_take(slot, &key, &known);
    if (!verdict)
        return submit_without_memo(&facts, job, message);
    const char *default_partition = default_partition_name();
    if (!known || !verdict_holds(verdict, default_partition))
        verdict_reach(verdict, &facts, default_partition);
    int status = verdict_enact(verdict, job, marks, message);
    memo_release(slot);
    return status;
}

#if RELEASE_HAS_MODIFY_MESSAGE
EXPORTED int job_modify(job_desc_msg_t *update, struct job_record *record, uint32_t uid,
                        char **message)
{
#else
EXPORTED int job_modify(job_desc_msg_t *update, struct job_record *record, uint32_t uid)
{
    char **message = NULL;
#endif
    struct edition *edition = site_acquire();
    int status = admit_update(edition->cluster, update, record, uid, message);
    site_release(edition);
    return status;
}
