/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "job_submit/site.h"

#include "job_submit/memo.h"
#include "job_submit/site_users.h"
#include "job_submit/slurmctld.h"
#include "job_submit/thread.h"

#include <errno.h>
#include <string.h>
#include <sys/stat.h>
#include <time.h>

/* Half a file can be a valid policy, so one is read only when it has not changed for SETTLE_MS.
 * With a poll on either side and the wait for user names, an edit takes under two seconds. */
#define SETTLE_MS 1000
#define POLL_MS 50
#define RETRY_MS 10000

/* A stored format: the bytes of the policy, which carry their version. Keep the name. */
#define SAVED_NAME "/resplan.last-good.yaml"

/* Tells one state of a path from another. All 0 where there is no file. */
struct stamp {
    int64_t device;
    int64_t inode;
    int64_t size;
    int64_t changed_ms;
    int64_t changed_ns;
};

static pthread_mutex_t swap_lock = PTHREAD_MUTEX_INITIALIZER;
static struct edition *in_force;

static pthread_t watcher;
static atomic_bool watching;

/* The watcher's, while it runs. It cannot read slurm_conf, which a reconfigure frees. */
static struct {
    char *path;
    char *saved_path;
    char *cluster_name;
    uint16_t accounting_enforce;
    struct stamp judged; /* the state of the file that was last taken or refused */
    bool refused;
    bool unreadable; /* which may pass without a change to the file */
    bool unsaved;
} site;

struct edition *site_acquire(void)
{
    pthread_mutex_lock(&swap_lock);
    struct edition *edition = in_force;
    edition->holders++;
    pthread_mutex_unlock(&swap_lock);
    return edition;
}

void site_release(struct edition *edition)
{
    edition->holders--;
}

static void swap_in(struct edition *edition)
{
    pthread_mutex_lock(&swap_lock);
    struct edition *old = in_force;
    in_force = edition;
    pthread_mutex_unlock(&swap_lock);
    memo_forget();
    while (old && old->holders > 0)
        thread_sleep_ms(1);
    edition_destroy(old);
}

static int64_t ms_of(struct timespec time)
{
    return (int64_t)time.tv_sec * 1000 + time.tv_nsec / 1000000;
}

/* By the time of the inode's change, which no copy or restore can set back. */
static struct stamp stamp_now(void)
{
    struct stat status;
    if (stat(site.path, &status) != 0)
        return (struct stamp){0};
    return (struct stamp){(int64_t)status.st_dev, (int64_t)status.st_ino, status.st_size,
                          ms_of(status.st_ctim), status.st_ctim.tv_nsec};
}

static bool same_stamp(struct stamp a, struct stamp b)
{
    return memcmp(&a, &b, sizeof(a)) == 0;
}

static void warn_of_open_exemptions(const struct exemptions *exempt)
{
    if (exempt->accounts.count > 0 && !(site.accounting_enforce & SLURM_ENFORCES_ASSOCIATIONS))
        slurm_error("resplan: exempt.accounts: any user can name these accounts; add associations "
                    "to AccountingStorageEnforce");
    if (exempt->qos.count > 0 && !(site.accounting_enforce & SLURM_ENFORCES_QOS))
        slurm_error("resplan: exempt.qos: any user can name these QOS; add qos to "
                    "AccountingStorageEnforce");
}

static void put_in_force(struct edition *edition, const char *path)
{
    const struct cluster *cluster = edition->cluster;
    site_users_learn(&cluster->exempt.users);
    swap_in(edition);
    warn_of_open_exemptions(&cluster->exempt);
    slurm_info("resplan: %s is in force for %s, in %s mode", path, cluster->name,
               cluster->mode == MODE_WARN ? "warn" : "enforce");
}

static void save(void)
{
    bool saved = edition_save(in_force, site.saved_path);
    if (!saved && !site.unsaved)
        slurm_error("resplan: cannot keep a copy of the policy as %s: %m; until there is one, a "
                    "restart needs a good %s",
                    site.saved_path, site.path);
    site.unsaved = !saved;
}

/* Takes or refuses the file, which has had this stamp for long enough. */
static void judge(struct stamp stamp)
{
    struct policy_error error;
    struct edition *edition = edition_read(site.path, &error);
    if (!same_stamp(stamp, stamp_now())) {
        edition_destroy(edition);
        return;
    }
    bool reported = site.refused && same_stamp(stamp, site.judged);
    site.judged = stamp;
    site.unreadable = !edition;
    if (!site.refused && edition_equals(edition, in_force)) {
        edition_destroy(edition);
        return;
    }
    site.refused = !edition || !edition_parse(edition, site.path, site.cluster_name, &error);
    if (site.refused) {
        if (!reported)
            slurm_error("resplan: %s. The last good policy stays in force.", error.message);
        edition_destroy(edition);
        return;
    }
    put_in_force(edition, site.path);
    save();
}

static void retry_what_failed(void)
{
    if (site.unreadable)
        judge(site.judged);
    if (site.unsaved)
        save();
    site_users_retry(&in_force->cluster->exempt.users);
}

static void *watch(void *unused)
{
    struct stamp seen = site.judged;
    int64_t seen_at_ms = thread_now_ms();
    int64_t retried_at_ms = seen_at_ms;
    while (watching) {
        struct stamp stamp = stamp_now();
        int64_t now_ms = thread_now_ms();
        if (!same_stamp(stamp, seen)) {
            seen = stamp;
            seen_at_ms = now_ms;
        } else if (!same_stamp(stamp, site.judged) && now_ms - seen_at_ms >= SETTLE_MS) {
            judge(stamp);
        }
        if (now_ms - retried_at_ms >= RETRY_MS) {
            retry_what_failed();
            retried_at_ms = now_ms;
        }
        thread_sleep_ms(POLL_MS);
    }
    return unused;
}

/* Waits out what is left of SETTLE_MS since the file's last change. */
static bool settles(struct stamp stamp)
{
    struct timespec now;
    clock_gettime(CLOCK_REALTIME, &now);
    int64_t age_ms = ms_of(now) - stamp.changed_ms;
    if (age_ms < SETTLE_MS)
        thread_sleep_ms(age_ms < 0 ? SETTLE_MS : SETTLE_MS - age_ms);
    return same_stamp(stamp, stamp_now());
}

/* A restart or reconfigure often follows an edit at once, so here too the file may be half
 * written. That matters only where there is a saved copy to prefer, and it differs. */
static bool load_first(void)
{
    struct policy_error error;
    struct policy_error saved_error;
    struct stamp stamp = stamp_now();
    struct edition *file = edition_read(site.path, &error);
    struct edition *saved = edition_read(site.saved_path, &saved_error);
    site.unreadable = !file;
    site.refused = !file || !edition_parse(file, site.path, site.cluster_name, &error);
    bool can_fall_back = saved && !edition_equals(file, saved) &&
                         edition_parse(saved, site.saved_path, site.cluster_name, &saved_error);
    bool changing = can_fall_back && !settles(stamp);
    site.judged = changing ? (struct stamp){.size = -1} : stamp;

    if (file && !site.refused && !changing) {
        edition_destroy(saved);
        put_in_force(file, site.path);
        save();
        return true;
    }
    bool copy_is_bad = saved && !can_fall_back && !edition_equals(file, saved);
    edition_destroy(file);
    if (changing)
        slurm_info("resplan: %s is being written; starting with the last good policy", site.path);
    else
        slurm_error("resplan: %s. %s", error.message,
                    can_fall_back ? "The last good policy stays in force."
                                  : "There is no earlier policy to fall back on.");
    if (copy_is_bad)
        slurm_error("resplan: %s", saved_error.message);
    if (can_fall_back)
        put_in_force(saved, site.saved_path);
    else
        edition_destroy(saved);
    return can_fall_back;
}

bool site_open(void)
{
    site.path = slurm_get_extra_conf_path("resplan.yaml");
    site.saved_path = slurm_xstrdup(slurm_conf.state_save_location);
    slurm_xstrcat(&site.saved_path, SAVED_NAME);
    site.cluster_name = slurm_xstrdup(slurm_conf.cluster_name);
    site.accounting_enforce = slurm_conf.accounting_storage_enforce;
    if (!load_first()) {
        site_close();
        return false;
    }
    watching = true;
    if (!thread_start(&watcher, watch, "resplan-watch")) {
        watching = false;
        slurm_error("resplan: an edit of %s takes effect only when slurmctld restarts", site.path);
    }
    return true;
}

void site_close(void)
{
    if (atomic_exchange(&watching, false))
        pthread_join(watcher, NULL);
    swap_in(NULL);
    site_users_learn(&(struct name_list){0});
    slurm_string_free(&site.path);
    slurm_string_free(&site.saved_path);
    slurm_string_free(&site.cluster_name);
    memset(&site, 0, sizeof(site));
}
