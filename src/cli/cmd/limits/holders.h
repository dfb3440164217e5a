/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Everything that holds limits over one user: their associations, the accounts above those, the QOS
 * that they may use, and the QOS of partitions. This finds them; limits.c puts them into words. */
#ifndef RESPLAN_CLI_CMD_LIMITS_HOLDERS_H
#define RESPLAN_CLI_CMD_LIMITS_HOLDERS_H

#include "cli/slurm/facts.h"
#include "cli/util/names.h"

struct held_limit {
    struct limit limit;
    const char *account; /* whose usage it has, where a QOS limits each account; else NULL */
};

struct holder {
    /* One of these two is NULL. */
    const struct association *association;
    const struct qos *qos;
    struct name_set partitions; /* in which that QOS limits every job */
    struct held_limit *limits;
    size_t limit_count;
};

struct holders {
    struct holder *items; /* the user's associations, then accounts, then QOS */
    size_t count;
    size_t limit_count; /* of all together */
    size_t budget_count;
    size_t lasting_budget_count; /* of those, in a QOS with NoDecay */
    bool has_replaced;           /* a QOS has a limit that takes the place of an association's */
    bool hides_accounts;         /* Slurm does not show all the accounts above the user */
};

/* Empty if the user has no association. An account without limits is left out. */
struct holders holders_find(const struct facts *facts);

#endif
