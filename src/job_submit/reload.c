/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "job_submit/reload.h"

#include "job_submit/policy_file.h"
#include "job_submit/release.h"
#include "job_submit/thread.h"
#include "job_submit/users.h"

#include <stdatomic.h>
#include <string.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>

/* Half a file can be a valid policy, so one is read only when it has not changed for SETTLE_MS.
 * With a poll on either side and the wait for user names, an edit takes under two seconds. */
#define SETTLE_MS 1000
#define POLL_MS 50
#define RETRY_MS 10000

/* A stored format: the bytes of the policy, which carry their version. Keep the name. */
#define SAVED_NAME "resplan.last-good.yaml"
#define KEPT "The last good policy stays in force."

/* Tells one state of a path from another. All 0 where there is no file. */
struct stamp {
    int64_t device;
    int64_t inode;
    int64_t size;
    struct timespec changed; /* the inode, a time that no copy or restore can set back */
};

static pthread_rwlock_t lock = PTHREAD_RWLOCK_INITIALIZER;
static struct policy_file in_force;
static struct plugin_status report = {.version = RESPLAN_VERSION, .hash = in_force.hash};
static struct policy_error last_failure;

static pthread_t watcher;
static atomic_bool watching;
/* Since the watcher last looked. It is how a backup controller shows that it is in control. */
static atomic_bool hook_ran;

/* The watcher's, while it runs. It cannot read slurm_conf, which a reconfigure frees. */
static struct {
    char *path;
    char *saved_path;
    char *cluster_name;
    uint16_t accounting_enforce;
    struct stamp judged; /* the state of the file that was last taken or refused */
    bool refused;
    enum {
        SAVED,
        TO_SAVE,
        SAVE_FAILED
    } copy;
} site;

const struct cluster *cluster_lock(void)
{
    hook_ran = true;
    pthread_rwlock_rdlock(&lock);
    return in_force.cluster;
}

void cluster_unlock(void)
{
    pthread_rwlock_unlock(&lock);
}

const struct cluster *reload_describe(struct plugin_status *status)
{
    *status = report;
    status->cluster = site.cluster_name;
    status->mode = cluster_mode_word(in_force.cluster);
    status->policy = in_force.public_text;
    return in_force.cluster;
}

static int64_t ms_of(struct timespec time)
{
    return (int64_t)time.tv_sec * 1000 + time.tv_nsec / 1000000;
}

static int64_t now_ms(clockid_t clock)
{
    struct timespec now;
    clock_gettime(clock, &now);
    return ms_of(now);
}

static struct stamp stamp_now(void)
{
    struct stat status;
    if (stat(site.path, &status) != 0)
        return (struct stamp){0};
    return (struct stamp){(int64_t)status.st_dev, (int64_t)status.st_ino, status.st_size,
                          status.st_ctim};
}

static bool same_stamp(struct stamp a, struct stamp b)
{
    return memcmp(&a, &b, sizeof(a)) == 0;
}

static void log_cautions(const struct cluster *cluster)
{
    const struct exemptions *exempt = &cluster->exempt;
    if (exempt->accounts.count > 0 && !(site.accounting_enforce & SLURM_ENFORCES_ASSOCIATIONS))
        slurm_error("resplan: exempt.accounts: any user can name these accounts; add associations "
                    "to AccountingStorageEnforce");
    if (exempt->qos.count > 0 && !(site.accounting_enforce & SLURM_ENFORCES_QOS))
        slurm_error("resplan: exempt.qos: any user can name these QOS; add qos to "
                    "AccountingStorageEnforce");
    if (cluster->choices.updates != UPDATES_REFUSE_ALL)
        slurm_info("resplan: choices.updates: %s", release_describe_updates(RELEASE));
}

/* One that is in standby shares the folder, and may have another file. */
static void save_if_in_control(void)
{
    bool in_control = atomic_exchange(&hook_ran, false) || slurmctld_primary;
    if (!in_control || site.copy == SAVED)
        return;
    bool saved = policy_file_save(&in_force, site.saved_path);
    if (!saved && site.copy != SAVE_FAILED)
        slurm_error("resplan: cannot keep a copy of the policy as %s: %m; until there is one, a "
                    "restart needs a good %s",
                    site.saved_path, site.path);
    site.copy = saved ? SAVED : SAVE_FAILED;
}

/* Takes over the file. */
static void put_in_force(struct policy_file file, const char *path)
{
    users_learn(&file.cluster->exempt.users);
    struct stat status;
    bool readable = stat(site.path, &status) == 0 && (status.st_mode & S_IROTH);
    pthread_rwlock_wrlock(&lock);
    struct policy_file old = in_force;
    in_force = file;
    report.loaded_at = time(NULL);
    report.readable = readable;
    report.failing = report.failing && path == site.saved_path;
    pthread_rwlock_unlock(&lock);
    policy_file_clear(&old);
    site.copy = path == site.saved_path ? SAVED : TO_SAVE;
    save_if_in_control();
    log_cautions(file.cluster);
    slurm_info("resplan: %s is in force for %s, in %s mode", path, file.cluster->name,
               file.cluster->mode == MODE_WARN ? "warn" : "enforce");
}

static void refuse(const struct policy_error *error)
{
    pthread_rwlock_wrlock(&lock);
    last_failure = *error;
    report.failure = last_failure.message;
    report.failed_line = error->line;
    report.failed_at = time(NULL);
    report.failing = true;
    pthread_rwlock_unlock(&lock);
    slurm_error("resplan: %s. " KEPT, error->message);
}

/* Takes or refuses the file, which has had this stamp for long enough. */
static void judge(struct stamp stamp)
{
    struct policy_error error;
    struct policy_file file = policy_file_load(site.path, site.cluster_name, &error);
    if (!same_stamp(stamp, stamp_now())) {
        policy_file_clear(&file);
        return;
    }
    if (file.cluster)
        put_in_force(file, site.path);
    else if (!same_stamp(stamp, site.judged))
        refuse(&error);
    site.judged = stamp;
    site.refused = !file.cluster;
}

static void *watch(void *unused)
{
    struct stamp seen = site.judged;
    int64_t seen_at_ms = now_ms(CLOCK_MONOTONIC);
    for (unsigned polls = 1; watching; polls++) {
        /* A file can become readable, a disk writable and a user known, with no change to see. */
        bool retrying = polls % (RETRY_MS / POLL_MS) == 0;
        struct stamp stamp = stamp_now();
        if (!same_stamp(stamp, seen)) {
            seen = stamp;
            seen_at_ms = now_ms(CLOCK_MONOTONIC);
        } else if (now_ms(CLOCK_MONOTONIC) - seen_at_ms >= SETTLE_MS &&
                   (!same_stamp(stamp, site.judged) || (retrying && site.refused))) {
            judge(stamp);
        }
        if (retrying || site.copy != SAVE_FAILED)
            save_if_in_control();
        if (retrying)
            users_retry(&in_force.cluster->exempt.users);
        usleep(POLL_MS * 1000);
    }
    return unused;
}

/* Waits out what is left of SETTLE_MS since the file's last change. */
static bool settles(struct stamp stamp)
{
    int64_t age_ms = count_max(now_ms(CLOCK_REALTIME) - ms_of(stamp.changed), 0);
    if (age_ms < SETTLE_MS)
        usleep((useconds_t)(SETTLE_MS - age_ms) * 1000);
    return same_stamp(stamp, stamp_now());
}

/* A restart or reconfigure often follows an edit at once, so here too the file may be half
 * written. That matters only where there is a saved copy to prefer, and it differs. */
static bool load_first(void)
{
    struct policy_error error;
    struct policy_error saved_error;
    struct stamp stamp = stamp_now();
    struct policy_file file = policy_file_load(site.path, site.cluster_name, &error);
    struct policy_file saved = policy_file_load(site.saved_path, site.cluster_name, &saved_error);
    bool changing = saved.cluster && !policy_file_equals(&file, &saved) && !settles(stamp);
    site.judged = changing ? (struct stamp){.size = -1} : stamp;
    site.refused = !file.cluster;
    if (file.cluster && !changing) {
        policy_file_clear(&saved);
        put_in_force(file, site.path);
        return true;
    }
    policy_file_clear(&file);
    if (!saved.cluster) {
        slurm_error("resplan: %s. There is no earlier policy to fall back on.", error.message);
        if (access(site.saved_path, F_OK) == 0)
            slurm_error("resplan: %s", saved_error.message);
        return false;
    }
    if (changing)
        slurm_info("resplan: %s is being written; starting with the last good policy", site.path);
    else
        refuse(&error);
    put_in_force(saved, site.saved_path);
    return true;
}

bool reload_start(void)
{
    site.path = slurm_get_extra_conf_path("resplan.yaml");
    site.saved_path = slurm_xstrdup_printf("%s/" SAVED_NAME, slurm_conf.state_save_location);
    site.cluster_name = slurm_xstrdup(slurm_conf.cluster_name);
    site.accounting_enforce = slurm_conf.accounting_storage_enforce;
    /* The plugin is never unmapped, so its counts outlast fini. */
    report.started_at = report.started_at ? report.started_at : time(NULL);
    if (!load_first()) {
        reload_stop();
        return false;
    }
    watching = true;
    if (!thread_start(&watcher, watch, NULL, "resplan-watch")) {
        watching = false;
        slurm_error("resplan: an edit of %s takes effect only when slurmctld restarts", site.path);
    }
    return true;
}

void reload_stop(void)
{
    if (atomic_exchange(&watching, false))
        pthread_join(watcher, NULL);
    policy_file_clear(&in_force);
    users_forget();
    slurm_string_free(&site.path);
    slurm_string_free(&site.saved_path);
    slurm_string_free(&site.cluster_name);
}
