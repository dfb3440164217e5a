/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Holds one cluster of a policy against the running cluster. docs/rollout.md lists the findings. */
#ifndef RESPLAN_CLI_CMD_CHECK_AUDIT_H
#define RESPLAN_CLI_CMD_CHECK_AUDIT_H

#include "cli/cmd/check/findings.h"
#include "cli/cmd/command.h"
#include "cli/site/in_force.h"
#include "cli/site/membership.h"
#include "cli/site/node_match.h"
#include "cli/site/site.h"

#define OR_MERGE ", or run resplan init --merge"

/* A partition that both the policy and Slurm have. */
struct governed {
    const struct partition *policy;
    const struct live_partition *live;
    struct partition settings; /* Slurm's */
    size_t *nodes;             /* indexes into the snapshot's */
    size_t node_count;
    bool hides_nodes; /* scontrol does not show them all */
};

struct audit {
    const struct cluster *cluster;
    const struct snapshot *snapshot;
    const struct node_match *matches; /* one a node */
    struct governed *partitions;
    size_t partition_count;
    struct findings *findings;
    int64_t probe_count;
    bool is_saved; /* the snapshot is from a file, so Slurm cannot be asked for more */
};

/* resplan check --live, as a command's run(). */
bool audit_run(struct call *call, const struct site *site);

void audit_jobstats(struct audit *audit, const struct slurm_source *source);
void audit_fill(struct audit *audit);
void audit_moves(struct audit *audit);
void audit_nodes(struct audit *audit);
void audit_partitions(struct audit *audit);
void audit_probes(struct audit *audit);
void audit_settings(struct audit *audit);

/* Advises that `what` was not checked, since `sacctmgr show ENTITY` failed. */
void audit_unanswered(struct audit *audit, const char *entity, const char *what);

/* `local` says whether the snapshot is of this host's cluster, whose files can be looked at. */
void audit_plugin(struct audit *audit, bool local);

/* Asks the plugin, if it is listed, whether the policy is the one in force. `named` is the file on
 * the command line, or NULL. It may be a draft, so unless it is this host's own, all is advice. */
void audit_in_force(struct audit *audit, const char *cluster, const char *named);

#endif
