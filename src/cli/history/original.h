/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The request that a job was submitted with, rebuilt from its record. Slurm keeps only totals, as
 * they were after the plugin. Two things can say more: the job's command line, where it agrees with
 * those totals, and the plugin's record in AdminComment. docs/history.md says what each lacks. */
#ifndef RESPLAN_CLI_HISTORY_ORIGINAL_H
#define RESPLAN_CLI_HISTORY_ORIGINAL_H

#include "cli/slurm/sacct/record.h"
#include "core/request.h"

/* What a recorded command line asks for. Slurm joins its words with spaces and keeps no quotes, so
 * this is a best reading, to be checked against the job's totals. No file is opened. */
struct submit_line {
    struct request request;
    bool has_no_script;   /* srun, salloc or --wrap: no directive can add to the request */
    bool memory_in_doubt; /* its memory option follows --wrap, and may be the command's own */
};

/* For NULL, or a line of another program, nothing is asked. */
void submit_line_read(struct submit_line *line, const char *text);

/* What a rebuilt request rests on, from best to worst. */
enum evidence {
    EVIDENCE_COMMAND_LINE, /* which has the tasks and the memory, and agrees with the totals */
    EVIDENCE_PLUGIN,       /* the totals that were asked, in AdminComment */
    EVIDENCE_TOTALS,       /* Slurm's alone */
    EVIDENCE_COUNT,
};

struct original {
    struct request request; /* borrows from the record */
    enum evidence evidence;
    bool rewritten; /* by the plugin, which left its record */
    int64_t cpus;   /* that were asked in all */
    int64_t tasks;  /* UNSET unless the command line settles it */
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
