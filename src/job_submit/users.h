/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The uids of the policy's exempt users. They are looked up in a thread of their own, since a
 * directory service may take minutes to answer. */
#ifndef RESPLAN_JOB_SUBMIT_USERS_H
#define RESPLAN_JOB_SUBMIT_USERS_H

#include "core/policy.h"

#include <sys/types.h>

#define USER_NAME_SIZE (POLICY_NAME_MAX + 1)

/* Replaces the known users with these, which it copies. Waits half a second at most; until the
 * answers are in, the users known before stay. One caller at a time, of this and the next two. */
void users_learn(const struct name_list *names);

/* Asks again, without logging a fault, if some name was not found the last time. */
void users_retry(const struct name_list *names);

void users_forget(void);

/* For request.user: fills `name` with the known name of the uid, or else with the uid in decimal,
 * and returns it. Never waits for the directory service. */
const char *users_name(uid_t uid, char name[static USER_NAME_SIZE]);

#endif
