/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Holds one cluster of a policy against the running cluster. docs/rollout.md lists the findings. */
#ifndef RESPLAN_CLI_CMD_CHECK_AUDIT_H
#define RESPLAN_CLI_CMD_CHECK_AUDIT_H

#include "cli/answer/command.h"
#include "cli/answer/site.h"
#include "cli/slurm/node_match.h"

struct audit {
    const struct cluster *cluster;
    const struct snapshot *snapshot;
    const struct node_match *matches; /* one a node */
    /* An error breaks a job or a preview; a warning wastes nodes or may surprise. Each has a
     * remedy. */
    struct remarks *remarks;
};

/* resplan check --live, as a command's run(). */
bool audit_run(struct call *call, const struct site *site);

void audit_nodes(struct audit *audit);
void audit_partitions(struct audit *audit);
void audit_settings(struct audit *audit);

/* `local` says whether the snapshot is of this host's cluster, whose files can be looked at. */
void audit_plugin(struct audit *audit, bool local);

#endif
