/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "job_submit/site_users.h"

#include "core/text.h"
#include "core/user.h"
#include "job_submit/memo.h"
#include "job_submit/slurmctld.h"
#include "job_submit/thread.h"

#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>

#define PATIENCE_MS 500

struct user {
    uid_t uid;
    char name[POLICY_NAME_MAX + 1];
};

struct table {
    bool quiet;
    size_t count;
    struct user users[]; /* by uid, once looked up */
};

/* Nothing waits for the lookup thread at fini, so the plugin is linked never to be unmapped. */
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static struct table *known; /* written only by whoever set `busy` */
static struct table *wanted;
static atomic_bool busy;
static atomic_bool incomplete;

static int by_uid(const void *left, const void *right)
{
    uid_t a = ((const struct user *)left)->uid;
    uid_t b = ((const struct user *)right)->uid;
    return (a > b) - (a < b);
}

static bool recall(struct user *user)
{
    for (size_t i = 0; known && i < known->count; i++) {
        if (strcmp(known->users[i].name, user->name) == 0) {
            user->uid = known->users[i].uid;
            return true;
        }
    }
    return false;
}

static void look_up(struct table *table)
{
    size_t kept = 0;
    for (size_t i = 0; i < table->count; i++) {
        struct user user = table->users[i];
        enum user_status status = user_find(user.name, &user.uid);
        if (status == USER_FOUND || (status == USER_NO_ANSWER && recall(&user)))
            table->users[kept++] = user;
        else if (!table->quiet)
            slurm_error("resplan: exempt.users: %s %s, who is not exempt until found; check the "
                        "name, or write the uid",
                        status == USER_UNKNOWN ? "this host has no user"
                                               : "the directory service gave no answer for",
                        user.name);
    }
    incomplete = kept < table->count;
    table->count = kept;
    qsort(table->users, kept, sizeof(struct user), by_uid);
}

static struct table *take_wanted(void)
{
    pthread_mutex_lock(&lock);
    struct table *table = wanted;
    wanted = NULL;
    busy = table != NULL;
    pthread_mutex_unlock(&lock);
    return table;
}

static void *work(void *unused)
{
    for (struct table *table; (table = take_wanted());) {
        look_up(table);
        if (table->count == 0) {
            free(table);
            table = NULL;
        }
        struct table *old = known;
        pthread_mutex_lock(&lock);
        known = table;
        pthread_mutex_unlock(&lock);
        memo_forget();
        free(old);
    }
    return unused;
}

static struct table *table_of_names(const struct name_list *users, bool quiet)
{
    struct table *table = calloc(1, sizeof(*table) + users->count * sizeof(struct user));
    if (!table)
        return NULL;
    table->quiet = quiet;
    for (size_t i = 0; i < users->count; i++) {
        if (user_is_number(users->names[i]))
            continue;
        struct text name = text_on(table->users[table->count++].name, POLICY_NAME_MAX + 1);
        text_add(&name, users->names[i]);
    }
    return table;
}

static void ask(const struct name_list *users, bool quiet)
{
    struct table *table = table_of_names(users, quiet);
    if (!table) {
        incomplete = true;
        return;
    }
    bool has_names = table->count > 0;
    pthread_mutex_lock(&lock);
    struct table *overtaken = wanted;
    wanted = table;
    bool was_busy = atomic_exchange(&busy, true);
    pthread_mutex_unlock(&lock);
    free(overtaken);
    if (was_busy)
        return;
    pthread_t thread;
    if (!has_names) {
        work(NULL);
    } else if (thread_start(&thread, work, "resplan-users")) {
        pthread_detach(thread);
    } else {
        incomplete = true;
        busy = false;
    }
}

void site_users_learn(const struct name_list *users)
{
    ask(users, false);
    int64_t deadline_ms = thread_now_ms() + PATIENCE_MS;
    while (users->count > 0 && busy) {
        if (thread_now_ms() > deadline_ms) {
            slurm_error("resplan: exempt.users: the directory service is slow; users that it has "
                        "not named before are exempt once it answers");
            return;
        }
        thread_sleep_ms(1);
    }
}

void site_users_retry(const struct name_list *users)
{
    if (incomplete && !busy)
        ask(users, true);
}

const char *site_users_name(const struct cluster *cluster, uid_t uid,
                            char name[static POLICY_NAME_MAX + 1])
{
    if (cluster->exempt.users.count == 0)
        return NULL;
    struct text text = text_on(name, POLICY_NAME_MAX + 1);
    const struct user key = {.uid = uid};
    pthread_mutex_lock(&lock);
    const struct user *user =
        known ? bsearch(&key, known->users, known->count, sizeof(key), by_uid) : NULL;
    if (user)
        text_add(&text, user->name);
    pthread_mutex_unlock(&lock);
    if (text.length == 0)
        text_add_number(&text, uid);
    return name;
}
