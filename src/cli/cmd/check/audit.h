/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Holds one cluster of a policy against the running cluster. docs/rollout.md lists the findings. */
#ifndef RESPLAN_CLI_CMD_CHECK_AUDIT_H
#define RESPLAN_CLI_CMD_CHECK_AUDIT_H

#include "cli/answer/site.h"
#include "cli/slurm/node_match.h"
#include "core/note.h"

struct audit {
    const struct cluster *cluster;
    const struct snapshot *snapshot;
    const struct node_match *matches; /* one a node */
    json_t *notes;                    /* as in every answer, each with a "fix" */
};

/* resplan check --live. `cluster` is -M, or NULL. Prints the answer and returns the exit status. */
int audit_run(const struct site *site, const char *from, const char *cluster, bool strict,
              bool json);

/* An error breaks a job or a preview; a warning wastes nodes or may surprise. The words must be
 * safe to print. Each finding is followed by its fix. */
void audit_find(struct audit *audit, enum note_level level, const char *code, const char *format,
                ...) __attribute__((format(printf, 4, 5)));
void audit_fix(struct audit *audit, const char *format, ...) __attribute__((format(printf, 2, 3)));

void audit_nodes(struct audit *audit);
void audit_partitions(struct audit *audit);
void audit_settings(struct audit *audit);

/* `local` says whether the snapshot is of this host's cluster, whose files can be looked at. */
void audit_plugin(struct audit *audit, bool local);

#endif
