/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "job_submit/users.h"

#include "core/user.h"
#include "job_submit/slurmctld.h"
#include "job_submit/thread.h"

#include <stdio.h>
#include <string.h>

#define PATIENCE_MS 500

struct user {
    bool found;
    uid_t uid;
    char name[USER_NAME_SIZE];
};

struct lookup {
    unsigned number;
    bool quiet;
    size_t count;
    struct user users[];
};

/* Nothing waits for a lookup at fini, so the plugin is linked never to be unmapped. */
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static struct lookup *known;
static unsigned latest; /* the number of the one lookup whose answers are still wanted */

static void recall(struct user *user)
{
    pthread_mutex_lock(&lock);
    for (size_t i = 0; known && i < known->count; i++) {
        if (strcmp(known->users[i].name, user->name) == 0)
            *user = known->users[i];
    }
    pthread_mutex_unlock(&lock);
}

static void *look_up(void *argument)
{
    struct lookup *lookup = argument;
    for (struct user *user = lookup->users; user < lookup->users + lookup->count; user++) {
        enum user_status status = user_find(user->name, &user->uid);
        user->found = status == USER_FOUND;
        if (status == USER_NO_ANSWER)
            recall(user);
        if (!user->found && !lookup->quiet)
            slurm_error("resplan: exempt.users: %s %s, who is not exempt until found; check the "
                        "name, or write the uid",
                        status == USER_UNKNOWN ? "this host has no user"
                                               : "the directory service gave no answer for",
                        user->name);
    }
    pthread_mutex_lock(&lock);
    struct lookup *spent = lookup->number == latest ? known : lookup;
    if (spent != lookup)
        known = lookup;
    pthread_mutex_unlock(&lock);
    slurm_xfree((void **)&spent);
    return NULL;
}

static void ask(const struct name_list *names, bool quiet)
{
    struct lookup *lookup = slurm_allocate(sizeof(*lookup) + names->count * sizeof(struct user));
    lookup->quiet = quiet;
    lookup->count = names->count;
    for (size_t i = 0; i < names->count; i++)
        snprintf(lookup->users[i].name, USER_NAME_SIZE, "%s", names->names[i]);
    pthread_mutex_lock(&lock);
    lookup->number = ++latest;
    pthread_mutex_unlock(&lock);

    pthread_t thread;
    if (!thread_start(&thread, look_up, lookup, "resplan-users"))
        slurm_xfree((void **)&lookup);
    else if (!thread_finish(thread, PATIENCE_MS) && !quiet)
        slurm_error("resplan: exempt.users: the directory service is slow; users that it has not "
                    "named before are exempt once it answers");
}

void users_learn(const struct name_list *names)
{
    if (names->count > 0)
        ask(names, false);
    else
        users_forget();
}

void users_retry(const struct name_list *names)
{
    bool missing = false;
    pthread_mutex_lock(&lock);
    for (size_t i = 0; known && known->number == latest && i < known->count; i++)
        missing |= !known->users[i].found;
    pthread_mutex_unlock(&lock);
    if (missing)
        ask(names, true);
}

void users_forget(void)
{
    pthread_mutex_lock(&lock);
    latest++;
    slurm_xfree((void **)&known);
    pthread_mutex_unlock(&lock);
}

const char *users_name(uid_t uid, char name[static USER_NAME_SIZE])
{
    snprintf(name, USER_NAME_SIZE, "%u", (unsigned)uid);
    pthread_mutex_lock(&lock);
    for (size_t i = 0; known && i < known->count; i++) {
        if (known->users[i].found && known->users[i].uid == uid)
            memcpy(name, known->users[i].name, USER_NAME_SIZE);
    }
    pthread_mutex_unlock(&lock);
    return name;
}
