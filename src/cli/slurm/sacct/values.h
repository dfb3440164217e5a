/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The kinds of value in sacct's columns, with or without --noconvert. Each function takes a whole
 * value that is not blank, and returns false if it is not of that kind. */
#ifndef RESPLAN_CLI_SLURM_SACCT_VALUES_H
#define RESPLAN_CLI_SLURM_SACCT_VALUES_H

#include "core/count.h"
#include "core/policy.h"

/* What was asked or held in all. Each figure may be UNSET. */
struct totals {
    int64_t cpus;
    int64_t memory_mib;
    int64_t nodes;
    int64_t gpus;
    int64_t gpu_percent; /* this and the next are of use; each busy GPU adds 100 */
    int64_t gpu_mib;
    char gpu_model[POLICY_NAME_MAX + 1]; /* empty for none */
};

/* "7", "7_2.batch", "7_[3-9%2]", "7+1.0". */
bool sacct_is_id(const char *text);

/* "12", "1.50K". */
bool sacct_read_count(const char *text, int64_t *count);

/* "5120M", "1.50G", or a number of bytes. Rounds up. Leaves *mib alone for sacct's "0?". */
bool sacct_read_memory(const char *text, int64_t *mib);

/* ReqMem, which before Slurm 21.08 ends in "c" for each CPU or "n" for each node. */
struct asked_memory {
    int64_t mib;
    char each; /* that letter, or NUL for a total */
};

bool sacct_read_asked_memory(const char *text, struct asked_memory *memory);

/* "[DAYS-][HH:]MM:SS[.mmm]", to the nearest second. */
bool sacct_read_duration(const char *text, int64_t *seconds);

/* A duration, or with `raw` a number, in minutes. Leaves *minutes alone for "UNLIMITED",
 * "Partition_Limit" and "INVALID". */
bool sacct_read_limit(const char *text, bool raw, int64_t *minutes);

/* "2026-11-30T14:05:09", the same with a space, or the seconds since 1970, as seconds in no
 * particular time zone. Leaves *moment alone for "Unknown" and "None". */
bool sacct_read_moment(const char *text, int64_t *moment);

/* "cpu=4,gres/gpu=1,mem=20G,node=1". Sets the figures that the list has. In a list of `usage`,
 * where cpu is a time, those are of memory and of the use of GPUs. */
bool sacct_read_tres(const char *text, bool usage, struct totals *totals);

#endif
