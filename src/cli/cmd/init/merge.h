/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Brings a policy up to date with its cluster. */
#ifndef RESPLAN_CLI_CMD_INIT_MERGE_H
#define RESPLAN_CLI_CMD_INIT_MERGE_H

#include "cli/cmd/init/editor.h"
#include "cli/slurm/snapshot.h"
#include "cli/util/remark.h"

/* Edits the editor's text, from which `policy` was loaded. Each difference becomes a remark: of
 * LEVEL_CHANGE if it is taken in, and a warning if that is left to the admin. The result may fail
 * to load. */
void merge_cluster(struct editor *editor, const struct policy *policy, const struct value *root,
                   const struct snapshot *snapshot, struct remarks *remarks);

#endif
