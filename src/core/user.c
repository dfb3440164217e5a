/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "core/user.h"

#include <errno.h>
#include <pwd.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>

/* A uid in decimal needs no directory service. */
static bool is_number(const char *user)
{
    bool padded = user[0] == '0' && user[1];
    return *user && !padded && !user[strspn(user, "0123456789")] &&
           strtoull(user, NULL, 10) < UINT32_MAX;
}

enum user_status user_find(const char *user, uid_t *uid)
{
    if (is_number(user)) {
        *uid = (uid_t)strtoull(user, NULL, 10);
        return USER_FOUND;
    }
    char strings[65536];
    struct passwd entry;
    struct passwd *found = NULL;
    int error = getpwnam_r(user, &entry, strings, sizeof(strings), &found);
    if (!found)
        return error == 0 || error == ENOENT ? USER_UNKNOWN : USER_NO_ANSWER;
    *uid = found->pw_uid;
    return USER_FOUND;
}
