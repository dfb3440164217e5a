/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The jobs that ran, and that Slurm would refuse or hold for ever once the plugin had rewritten
 * them. Each goes before the preview's judge as its own user, alone in the queue, under today's
 * limits. What would stop it as typed too is not the policy's doing, and does not count. */
#ifndef RESPLAN_CLI_CMD_REPLAY_STOPS_H
#define RESPLAN_CLI_CMD_REPLAY_STOPS_H

#include "cli/cmd/replay/job.h"
#include "cli/limits/verdict.h"
#include "cli/util/name_index.h"

/* One limit, or other obstacle, and the jobs that it stops. The strings are safe to print. */
struct stop {
    int64_t jobs;
    enum verdict verdict; /* VERDICT_UNKNOWN where it only may stop them */
    const char *code;
    const char *holder; /* "QOS normal", "partition gpu" */
    const char *limit;  /* Slurm's name for it; NULL where no higher value would help */
    const char *tres;   /* that it counts, or NULL */
    int64_t value;      /* these two are in Slurm's units: MiB, minutes or a count */
    int64_t needed;
    const char *example; /* the job that needs the most */
    const char *text;    /* what its preview would say */
};

struct stops {
    const struct cluster *cluster;
    struct facts all;      /* of every user */
    int64_t jobs;          /* that are surely stopped */
    int64_t in_doubt;      /* that may be, by how Slurm lays them out or times them */
    int64_t unchecked;     /* whose user, account or QOS Slurm does not show */
    int64_t *by_partition; /* `jobs` by the partition that they ran in, as in the cluster */
    struct stop *items;
    size_t count;

    struct name_index index;
    struct name_index user_index;
    struct facts *users;
    const struct facts *user; /* of the job that is being added */
    json_t *judged;
};

struct stops *stops_create(const struct cluster *cluster, const struct facts *all);

/* Call both for each job. The first adds to the pool what must stay there, and so does the second
 * if it returns true. */
void stops_find_user(struct stops *stops, const char *user);
bool stops_add(struct stops *stops, const struct replayed *job);

/* Call after the last job: those that stop the most come first. */
void stops_sort(struct stops *stops);

#endif
