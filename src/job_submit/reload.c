/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The policy may be on a file system that never answers. So only the watcher, a thread, touches it,
 * with no lock held, and neither the start nor the stop waits long for that thread. */
#include "job_submit/reload.h"

#include "job_submit/release.h"
#include "job_submit/thread.h"
#include "job_submit/users.h"

#include <stdatomic.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>

/* Half a file can be a valid policy, so one is read only when it has not changed for SETTLE_MS.
 * With a poll on either side and the wait for user names, an edit takes under two seconds. */
#define SETTLE_MS 1000
#define POLL_MS 50
#define RETRY_MS 10000
/* Both fit within the ten seconds that scontrol reconfigure waits by default. */
#define START_SECONDS 5
#define STOP_MS 500

/* A stored format: the bytes of the policy, which carry their version. Keep the name. */
#define SAVED_NAME "resplan.last-good.yaml"

/* Tells one state of a path from another. All 0 where there is no file. */
struct stamp {
    int64_t device;
    int64_t inode;
    int64_t size;
    int64_t mode;
    struct timespec changed; /* the inode, a time that no copy or restore can set back */
};

/* A watcher's own, since one that is stuck outlives the stop. It frees this when it ends. */
struct watcher {
    char *path;
    char *cluster_name;
    struct stamp judged; /* the state of the file that was last taken or refused */
    bool refused;
    bool hasty; /* there is no policy yet, so the file need not settle */
};

static pthread_rwlock_t lock = PTHREAD_RWLOCK_INITIALIZER;
static struct policy_file in_force;
static struct plugin_status report = {.version = RESPLAN_VERSION, .hash = in_force.hash};
static struct policy_error last_failure;

static pthread_t thread;
/* Whether the watcher has taken or refused a file since the start. */
static atomic_bool answered;
/* Since the watcher last looked. It is how a backup controller shows that it is in control. */
static atomic_bool hook_ran;

/* A watcher cannot read slurm_conf, which a reconfigure frees. `site_lock` guards this, and each
 * change of the policy in force. */
static pthread_mutex_t site_lock = PTHREAD_MUTEX_INITIALIZER;
static struct {
    const struct watcher *watcher; /* any other is to end */
    char *path;
    char *saved_path;
    char *cluster_name;
    uint16_t accounting_enforce;
    bool readable; /* the file, by everyone, when it was last judged */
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

static struct stamp stamp_of(const char *path)
{
    struct stat status;
    if (stat(path, &status) != 0)
        return (struct stamp){0};
    return (struct stamp){(int64_t)status.st_dev, (int64_t)status.st_ino, status.st_size,
                          status.st_mode, status.st_ctim};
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
    pthread_rwlock_wrlock(&lock);
    struct policy_file old = in_force;
    in_force = file;
    report.loaded_at = time(NULL);
    report.readable = site.readable;
    report.failing = report.failing && path == site.saved_path;
    pthread_rwlock_unlock(&lock);
    policy_file_clear(&old);
    site.copy = path == site.saved_path ? SAVED : TO_SAVE;
    save_if_in_control();
    log_cautions(file.cluster);
    slurm_info("resplan: %s is in force for %s, in %s mode", path, file.cluster->name,
               cluster_mode_word(file.cluster));
}

static void refuse(const struct policy_error *error, bool has_fallback)
{
    pthread_rwlock_wrlock(&lock);
    last_failure = *error;
    report.failure = last_failure.message;
    report.failed_line = error->line;
    report.failed_at = time(NULL);
    report.failing = true;
    pthread_rwlock_unlock(&lock);
    slurm_error("resplan: %s. %s", error->message,
                has_fallback ? "The last good policy stays in force."
                             : "There is no earlier policy to fall back on.");
}

/* Takes or refuses the file, which has had this stamp for long enough. */
static void judge(struct watcher *watcher, struct stamp stamp)
{
    struct policy_error error;
    struct policy_file file = policy_file_load(watcher->path, watcher->cluster_name, &error);
    bool steady = same_stamp(stamp, stamp_of(watcher->path));
    pthread_mutex_lock(&site_lock);
    if (steady && watcher == site.watcher) {
        site.readable = stamp.mode & S_IROTH;
        if (file.cluster)
            put_in_force(file, site.path);
        else if (!same_stamp(stamp, watcher->judged))
            refuse(&error, !watcher->hasty);
        watcher->judged = stamp;
        watcher->refused = !file.cluster;
        watcher->hasty = false;
        answered = true;
    } else {
        policy_file_clear(&file);
    }
    pthread_mutex_unlock(&site_lock);
}

/* What is due whether or not the file has changed. False once the watcher is to end. */
static bool keep_up(const struct watcher *watcher, bool retrying)
{
    pthread_mutex_lock(&site_lock);
    bool wanted = watcher == site.watcher;
    if (wanted && in_force.cluster && (retrying || site.copy != SAVE_FAILED))
        save_if_in_control();
    if (wanted && in_force.cluster && retrying)
        users_retry(&in_force.cluster->exempt.users);
    pthread_mutex_unlock(&site_lock);
    return wanted;
}

static void watcher_destroy(struct watcher *watcher)
{
    slurm_string_free(&watcher->path);
    slurm_string_free(&watcher->cluster_name);
    slurm_xfree((void **)&watcher);
}

static void *watch(void *argument)
{
    struct watcher *watcher = argument;
    /* A restart often follows an edit at once, so the first state counts from the file's change. */
    struct stamp seen = stamp_of(watcher->path);
    int64_t age_ms = count_max(now_ms(CLOCK_REALTIME) - ms_of(seen.changed), 0);
    int64_t seen_at_ms = now_ms(CLOCK_MONOTONIC) - age_ms;
    for (unsigned polls = 1;; polls++) {
        /* A file can become readable, a disk writable and a user known, with no change to see. */
        bool retrying = polls % (RETRY_MS / POLL_MS) == 0;
        struct stamp stamp = stamp_of(watcher->path);
        if (!same_stamp(stamp, seen)) {
            seen = stamp;
            seen_at_ms = now_ms(CLOCK_MONOTONIC);
        }
        bool settled = watcher->hasty || now_ms(CLOCK_MONOTONIC) - seen_at_ms >= SETTLE_MS;
        if (settled && (!same_stamp(stamp, watcher->judged) || (retrying && watcher->refused)))
            judge(watcher, stamp);
        if (!keep_up(watcher, retrying))
            break;
        usleep(POLL_MS * 1000);
    }
    watcher_destroy(watcher);
    return NULL;
}

/* Returns when the watcher has taken or refused the file, or has had its time. */
static bool start_watcher(bool hasty)
{
    struct watcher *watcher = slurm_allocate(sizeof(*watcher));
    *watcher = (struct watcher){.path = slurm_xstrdup(site.path),
                                .cluster_name = slurm_xstrdup(site.cluster_name),
                                .judged = {.size = -1},
                                .hasty = hasty};
    answered = false;
    pthread_mutex_lock(&site_lock);
    bool started = thread_start(&thread, watch, watcher, "resplan-watch");
    site.watcher = started ? watcher : NULL;
    pthread_mutex_unlock(&site_lock);
    if (!started)
        watcher_destroy(watcher);
    int64_t end_ms = now_ms(CLOCK_MONOTONIC) + (int64_t)START_SECONDS * 1000;
    while (started && !answered && now_ms(CLOCK_MONOTONIC) < end_ms)
        usleep(POLL_MS * 1000);
    return started;
}

/* Takes over the saved copy, which may be none. Returns whether some policy is in force. */
static bool fall_back(struct policy_file saved)
{
    pthread_mutex_lock(&site_lock);
    if (!answered) {
        struct policy_error error = {0};
        snprintf(error.message, sizeof(error.message),
                 "%s could not be read in %d s: its file system does not answer, or it is still "
                 "being written",
                 site.path, START_SECONDS);
        site.readable = false;
        refuse(&error, saved.cluster != NULL);
    }
    if (saved.cluster && !in_force.cluster)
        put_in_force(saved, site.saved_path);
    else
        policy_file_clear(&saved);
    bool has_policy = in_force.cluster != NULL;
    pthread_mutex_unlock(&site_lock);
    return has_policy;
}

bool reload_start(void)
{
    site.path = slurm_get_extra_conf_path("resplan.yaml");
    site.saved_path = slurm_xstrdup_printf("%s/" SAVED_NAME, slurm_conf.state_save_location);
    site.cluster_name = slurm_xstrdup(slurm_conf.cluster_name);
    site.accounting_enforce = slurm_conf.accounting_storage_enforce;
    /* The plugin is never unmapped, so its counts outlast fini. */
    report.started_at = report.started_at ? report.started_at : time(NULL);

    /* slurmctld cannot start without StateSaveLocation, so this adds no wait of a new kind. */
    struct policy_error saved_error;
    struct policy_file saved = policy_file_load(site.saved_path, site.cluster_name, &saved_error);
    bool saved_is_broken = !saved.cluster && access(site.saved_path, F_OK) == 0;
    if (!start_watcher(!saved.cluster))
        policy_file_clear(&saved);
    else if (fall_back(saved))
        return true;
    if (saved_is_broken)
        slurm_error("resplan: %s", saved_error.message);
    reload_stop();
    return false;
}

void reload_stop(void)
{
    pthread_mutex_lock(&site_lock);
    bool watching = site.watcher != NULL;
    site.watcher = NULL;
    pthread_mutex_unlock(&site_lock);
    if (watching)
        thread_finish(thread, STOP_MS);
    policy_file_clear(&in_force);
    users_forget();
    slurm_string_free(&site.path);
    slurm_string_free(&site.saved_path);
    slurm_string_free(&site.cluster_name);
}
