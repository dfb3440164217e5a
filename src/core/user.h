/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Users as a policy lists them: by name or by uid. */
#ifndef RESPLAN_CORE_USER_H
#define RESPLAN_CORE_USER_H

#include <sys/types.h>

enum user_status {
    USER_FOUND,
    USER_UNKNOWN,
    USER_NO_ANSWER, /* the directory service failed */
};

/* Sets *uid for USER_FOUND. For a name this waits as long as the directory service takes. */
enum user_status user_find(const char *user, uid_t *uid);

#endif
