/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The request that a job was submitted with, rebuilt from its record. Slurm keeps only totals, as
 * they were after the plugin; docs/history.md says what else is drawn on. */
#ifndef RESPLAN_CLI_HISTORY_ORIGINAL_H
#define RESPLAN_CLI_HISTORY_ORIGINAL_H

#include "cli/history/submit_line.h"
#include "cli/slurm/sacct/record.h"

enum evidence {
    EVIDENCE_COMMAND_LINE, /* which has the tasks and the memory, and agrees with the totals */
    EVIDENCE_PLUGIN,       /* the totals that were asked, in AdminComment */
    EVIDENCE_TOTALS,       /* Slurm's alone */
    EVIDENCE_COUNT,
};

struct original {
    struct request request; /* borrows from the record */
    enum evidence evidence;
    bool rewritten;
    int64_t cpus;  /* that were asked in all */
    int64_t tasks; /* UNSET unless the command line settles it */
    /* Where nothing tells --mem from --mem-per-cpu, the request has the first and this is the
     * second. Otherwise UNSET. */
    int64_t or_mem_per_cpu_mib;

    struct submit_line line;
};

void original_rebuild(struct original *original, const struct cluster *cluster,
                      const struct sacct_record *record);

/* NULL where the name is NULL, a list, or not in the policy. */
const struct partition *recorded_partition(const struct cluster *cluster, const char *name);

#endif
