/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "job_submit/update.h"

#include "core/exempt.h"
#include "job_submit/release.h"
#include "job_submit/request.h"
#include "job_submit/tell.h"
#include "job_submit/users.h"

#include <dlfcn.h>
#include <string.h>

/* An update can lower the memory of a job that is running. */
#define QUIRK_RUNNING_JOBS_SHRINK QUIRK_SINCE(260500)

#define SETTLED                                                                                    \
    "A job's CPUs, memory, nodes, GRES, partition and features are settled when it is "            \
    "submitted." UPDATE_ADVICE
#define STAYS_EXEMPT                                                                               \
    "An update cannot take a job out of an account, QOS or reservation that is exempt from the "   \
    "memory policy." UPDATE_ADVICE
#define ONCE_ENFORCED "Once the memory policy is enforced, such an update will be "

/* The job as it stands, or NULL where it may not be read. The record is private, so this takes the
 * plugin's one unofficial call, which reads the job's files. Only copy_destroy frees the result. */
static job_desc_msg_t *copy_create(const struct cluster *cluster, struct job_record *record)
{
    if (cluster->choices.updates == UPDATES_REFUSE_ALL || !release_can_copy_jobs(RELEASE))
        return NULL;
    job_desc_msg_t *(*copy_record)(struct job_record *);
    *(void **)&copy_record = dlsym(RTLD_DEFAULT, "copy_job_record_to_job_desc");
    job_desc_msg_t *copy = copy_record ? copy_record(record) : NULL;
    if (!copy)
        return NULL;
    /* The record does not tell these from values that were given. */
    copy->het_job_offset = NO_VAL;
    if (copy->mem_per_tres || (copy->pn_min_memory == 0 && !(copy->bitflags & JOB_MEM_SET)))
        copy->pn_min_memory = NO_VAL64;
    if (copy->cpus_per_task == 1)
        copy->cpus_per_task = NO_VAL16;
    return copy;
}

static void copy_destroy(job_desc_msg_t *copy)
{
    if (!copy)
        return;
    /* The variables share one buffer, and Slurm would free each by itself. */
    if (copy->environment)
        slurm_string_free(&copy->environment[0]);
    slurm_xfree((void **)&copy->environment);
    copy->env_size = 0;
    slurm_free_job_desc_msg(copy);
}

static bool changes_resources(const job_desc_msg_t *update)
{
    return update->partition || update_changes_shape(update);
}

/* Less memory keeps the ratio. A record does not show how a job's CPUs lie on several nodes, or
 * whether it runs, so memory by the CPU is counted for the fewest CPUs that a node may have. */
static bool only_gives_back_memory(const job_desc_msg_t *update, const job_desc_msg_t *job)
{
    job_desc_msg_t rest = *update;
    rest.pn_min_memory = NO_VAL64;
    if (changes_resources(&rest))
        return false;
    struct request held = request_from(job);
    struct request asked = request_from(update);
    int64_t cpus = job->max_nodes == 1 ? job->min_cpus : job->pn_min_cpus;
    int64_t node_mib =
        held.mem_per_cpu_mib > 0 ? count_times(held.mem_per_cpu_mib, cpus) : held.mem_mib;
    return (asked.mem_mib > 0 && asked.mem_mib <= node_mib) ||
           (asked.mem_per_cpu_mib > 0 && asked.mem_per_cpu_mib <= held.mem_per_cpu_mib);
}

static bool is_exempt(const struct cluster *cluster, struct request request)
{
    struct note why;
    return exemption_applies(&cluster->exempt, &request, &why);
}

/* Whether the update replaces an exempt value of the job's with one that is not. With no job,
 * whether it could. */
static bool leaves_exemption(const struct cluster *cluster, const job_desc_msg_t *update,
                             const job_desc_msg_t *job)
{
    const struct exemptions *exempt = &cluster->exempt;
    bool account = update->account && exempt->accounts.count > 0 &&
                   !is_exempt(cluster, (struct request){.account = update->account});
    bool qos = update->qos && exempt->qos.count > 0 &&
               !is_exempt(cluster, (struct request){.qos = update->qos});
    bool reservation = update->reservation && exempt->reservations.count > 0 &&
                       !is_exempt(cluster, (struct request){.reservation = update->reservation});
    if (!job)
        return account || qos || reservation;
    return is_exempt(cluster,
                     (struct request){.account = account ? job->account : NULL,
                                      .qos = qos ? job->qos : NULL,
                                      .reservation = reservation ? job->reservation : NULL});
}

/* A list of reservations can lead a job to any partition. */
static bool stays_ungoverned(const struct cluster *cluster, const job_desc_msg_t *update,
                             const job_desc_msg_t *job)
{
    const char *partitions = update->partition ? update->partition : job->partition;
    return !cluster_governs(cluster, job->partition) &&
           !cluster_governs(cluster, partitions && *partitions ? partitions : default_part_name) &&
           !(update->reservation && strchr(update->reservation, ','));
}

static enum mode stricter(enum mode one, enum mode other)
{
    return one < other ? one : other;
}

/* The strictest mode of the partitions that the job leaves or enters; with no job, of them all. */
static enum mode mode_for(const struct cluster *cluster, const job_desc_msg_t *update,
                          const job_desc_msg_t *job)
{
    enum mode mode = MODE_BILL;
    for (size_t i = 0; !job && i < cluster->partition_count; i++)
        mode = stricter(mode, cluster->partitions[i].mode);
    if (job && (update->reservation || cluster_governs(cluster, job->partition)))
        mode = cluster_mode_in(cluster, job->partition);
    const char *entered =
        update->partition && *update->partition ? update->partition : default_part_name;
    if (update->partition && cluster_governs(cluster, entered))
        mode = stricter(mode, cluster_mode_in(cluster, entered));
    return mode;
}

/* As replan() does. `job` is NULL where it is not known, and then all that could harm is refused.
 *
 * A record shows one member of a job's list of QOS or reservations. So those two can hold a job to
 * its exemption, but cannot show that it has one. */
static int decide(const struct cluster *cluster, job_desc_msg_t *update, const job_desc_msg_t *job,
                  uid_t uid, struct text *reason)
{
    char owner[USER_NAME_SIZE];
    bool owner_known = job || update->user_id == uid;
    const char *user = owner_known ? users_name(job ? job->user_id : uid, owner) : NULL;
    enum mode mode = mode_for(cluster, update, job);
    if (mode == MODE_BILL || is_exempt(cluster, (struct request){.user = user}) ||
        (job && stays_ungoverned(cluster, update, job)))
        return SLURM_SUCCESS;
    bool leaves = leaves_exemption(cluster, update, job);
    /* Planning such an update could only fill the memory up again. */
    bool may_shrink = cluster->choices.updates == UPDATES_REPLAN ||
                      release_has(RELEASE, QUIRK_RUNNING_JOBS_SHRINK);
    bool shrinks = job && may_shrink && only_gives_back_memory(update, job);
    if (!leaves && (!changes_resources(update) || shrinks ||
                    (job && is_exempt(cluster, (struct request){.account = job->account}))))
        return SLURM_SUCCESS;

    bool replans = !leaves && job && cluster->choices.updates == UPDATES_REPLAN;
    if (mode == MODE_WARN) {
        text_add(reason,
                 replans ? ONCE_ENFORCED "planned again or refused." : ONCE_ENFORCED "refused.");
        return SLURM_SUCCESS;
    }
    if (replans)
        return replan(cluster, update, job, reason);
    text_add(reason, leaves ? STAYS_EXEMPT : SETTLED);
    return UPDATE_REFUSED;
}

/* Before 23.02 the log is the only place for the reason. */
static void log_update(const char *verb, const job_desc_msg_t *update, uid_t uid,
                       const char *reason)
{
    char job[64];
    struct text text = text_on(job, sizeof(job));
    const char *id = update->job_id_str ? update->job_id_str : "?";
    text_add_safe(&text, id, strlen(id));
    slurm_info(PREFIX "%s uid %u an update of job %s: %s", verb, (unsigned)uid, job, reason);
}

int update_review(const struct cluster *cluster, job_desc_msg_t *update, struct job_record *record,
                  uid_t uid, char **message)
{
    /* The controller has just called validate_operator itself, under the same locks. */
    if (!(changes_resources(update) || leaves_exemption(cluster, update, NULL)) ||
        validate_operator(uid))
        return SLURM_SUCCESS;
    char buffer[NOTE_TEXT_MAX];
    struct text reason = text_on(buffer, sizeof(buffer));
    job_desc_msg_t *job = copy_create(cluster, record);
    int status = decide(cluster, update, job, uid, &reason);
    bool enforced = mode_for(cluster, update, job) == MODE_ENFORCE;
    copy_destroy(job);
    if (reason.length == 0)
        return status;

    bool planned = status == SLURM_SUCCESS && enforced;
    const char *verb = status == SLURM_SUCCESS ? "let through for" : "refused";
    log_update(planned ? "planned for" : verb, update, uid, buffer);
    if (!planned)
        tell_line(message, buffer);
    return status;
}
