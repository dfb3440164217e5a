/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The most of one thing that a job's steps had at one time. */
#ifndef RESPLAN_CLI_CMD_REVIEW_TIMELINE_H
#define RESPLAN_CLI_CMD_REVIEW_TIMELINE_H

#include <stddef.h>
#include <stdint.h>

/* Start from all zeros. */
struct timeline {
    struct event *events;
    size_t count;
};

/* When and where a step ran. */
struct stay {
    int64_t from;
    int64_t until;
    int64_t node; /* its number; UNSET for a step that counts on every node */
};

/* An amount below 1 adds nothing. */
void timeline_add(struct timeline *timeline, struct stay stay, int64_t amount);

/* On the busiest node. The nodes' numbers are below `nodes`. */
int64_t timeline_peak(struct timeline *timeline, size_t nodes);

#endif
