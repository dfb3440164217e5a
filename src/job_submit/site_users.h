/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The uids of the policy's exempt users. They are looked up in a thread of their own, since a
 * directory service may take minutes to answer. */
#ifndef RESPLAN_JOB_SUBMIT_SITE_USERS_H
#define RESPLAN_JOB_SUBMIT_SITE_USERS_H

#include "core/policy.h"

#include <sys/types.h>

/* Replaces the known users with these, which it copies. Waits half a second at most; until the
 * answers are in, the users known before stay. An empty list frees all. One caller at a time. */
void site_users_learn(const struct name_list *users);

/* Asks again, without waiting or logging a fault, if some name was not found the last time. */
void site_users_retry(const struct name_list *users);

/* For request.user: NULL if the cluster exempts nobody, else `name`, filled with the entry of the
 * list that has this uid, or with the uid in decimal. Makes no system call. */
const char *site_users_name(const struct cluster *cluster, uid_t uid,
                            char name[static POLICY_NAME_MAX + 1]);

#endif
