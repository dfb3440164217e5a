/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The request that a job was submitted with. The plugin's record in AdminComment has it exactly.
 * Without one, or with an old one, it is a guess: from totals, and from the job's command line
 * where that agrees with them. docs/replay.md says what each lacks. */
#ifndef RESPLAN_CLI_HISTORY_ORIGINAL_H
#define RESPLAN_CLI_HISTORY_ORIGINAL_H

#include "cli/history/plugin_record.h"

/* What a recorded command line asks for. Slurm joins its words with spaces and keeps no quotes, so
 * this is a best reading, to be checked against the job's totals. No file is opened. */
struct submit_line {
    struct request request;
    bool has_no_script;   /* srun, salloc or --wrap: no directive can add to the request */
    bool memory_in_doubt; /* its memory option follows --wrap, and may be the command's own */
};

/* For NULL, or a line of another program, nothing is asked. */
void submit_line_read(struct submit_line *line, const char *text);

/* What a rebuilt request rests on. */
enum evidence {
    EVIDENCE_COMMAND_LINE, /* which has the tasks and the memory, and agrees with the totals */
    EVIDENCE_PLUGIN,       /* the record in AdminComment */
    EVIDENCE_TOTALS,       /* Slurm's alone */
    EVIDENCE_COUNT,
};

struct original {
    struct request request; /* borrows from the record */
    enum evidence evidence;
    bool exact; /* `request` has the options as the controller got them, and nothing is guessed */
    bool outdated;  /* Slurm no longer has the job as the plugin left it, as after an update */
    bool rewritten; /* by the plugin, as its record says */
    int64_t cpus;   /* that were asked in all */
    int64_t tasks;  /* UNSET unless it is exact, or the command line settles it */
    /* Where nothing tells --mem from --mem-per-cpu, the request has the first and this is the
     * second. Otherwise UNSET. */
    int64_t or_mem_per_cpu_mib;

    struct submit_line line;
    struct plugin_record record;
};

void original_rebuild(struct original *original, const struct cluster *cluster,
                      const struct sacct_record *record);

bool request_has_gpus(const struct request *request);

#endif
