/* SPDX-License-Identifier: GPL-2.0-or-later */
/* What a job's recorded command line asks for. Slurm joins its words with spaces and keeps no
 * quotes, so this is a best reading, to be held against the job's totals. It opens no file. */
#ifndef RESPLAN_CLI_HISTORY_SUBMIT_LINE_H
#define RESPLAN_CLI_HISTORY_SUBMIT_LINE_H

#include "core/request.h"

struct submit_line {
    struct request request;
    bool has_no_script;   /* srun, salloc or --wrap: no directive can add to the request */
    bool memory_in_doubt; /* its memory option follows --wrap, and may be the command's own */
};

/* For NULL, or a line of another program, nothing is asked. */
void submit_line_read(struct submit_line *line, const char *text);

#endif
