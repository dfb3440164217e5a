/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Whether a partition should enforce, bill or be left alone. docs/replay.md states the rule. */
#ifndef RESPLAN_CLI_CMD_REPLAY_CHOICE_H
#define RESPLAN_CLI_CMD_REPLAY_CHOICE_H

#include "cli/cmd/replay/load.h"
#include "cli/cmd/replay/stops.h"
#include "cli/cmd/replay/sums.h"

/* All that a replay has found. */
struct findings {
    const struct cluster *cluster;
    struct replay_sums sums;
    struct load load;
    struct stops *stops; /* NULL where limits were not checked */
};

enum recommendation {
    RECOMMEND_UNKNOWN,
    RECOMMEND_LEAVE_ALONE,
    RECOMMEND_BILL,
    RECOMMEND_ENFORCE,
};

struct choice {
    enum recommendation recommendation;
    const char *reason; /* in whole sentences */
    bool knows_load;
    bool knows_stranded;
};

/* For the cluster's partition of that number. */
struct choice choice_make(const struct findings *findings, size_t partition);

/* "12.5%", or "" where the whole is nothing. */
const char *percent_phrase(int64_t part, int64_t whole, bool with_sign);

/* The CPU-seconds that a partition's nodes had to give in the period. */
int64_t capacity_seconds(const struct findings *findings, size_t partition);

#endif
