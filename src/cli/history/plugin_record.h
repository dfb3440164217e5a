/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The record that the plugin leaves in a job's AdminComment, as job_submit_resplan(8) has it. It
 * is of the submission: the plugin cannot write to it when a job is updated. */
#ifndef RESPLAN_CLI_HISTORY_PLUGIN_RECORD_H
#define RESPLAN_CLI_HISTORY_PLUGIN_RECORD_H

#include "cli/slurm/sacct/record.h"
#include "core/request.h"

struct recorded_totals {
    int64_t cpus;
    int64_t memory_mib; /* 0 for whole nodes; UNSET for none */
    int64_t nodes;
    const char *partition;
};

struct plugin_record {
    bool found;
    bool rewritten;
    struct recorded_totals asked; /* its nodes are those granted */
    struct recorded_totals granted;
    int64_t least_cpus; /* that Slurm was told to give; UNSET in an old record */
    bool has_options;   /* old records have none, nor do those for which they were too long */
    struct request typed;
};

/* Finds it anywhere in the comment, which may be NULL. */
struct plugin_record plugin_record_read(const char *comment);

/* Whether Slurm has other CPUs, memory or partitions for the job than the record grants, as it does
 * after an update. An old record has too little to tell. */
bool plugin_record_is_outdated(const struct plugin_record *record, const struct sacct_record *job);

#endif
