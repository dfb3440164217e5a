/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Puts the question of core/status.h to the controller's plugin, through sbatch --test-only. */
#ifndef RESPLAN_CLI_SLURM_QUESTION_H
#define RESPLAN_CLI_SLURM_QUESTION_H

#include "cli/slurm/conf.h"
#include "cli/util/outcome.h"
#include "core/request.h"
#include "core/status.h"

#define CONTROLLERS_POLICY "the controller's policy"

/* `cluster` is NULL for this host's. Waits `seconds` in all, or $RESPLAN_TIMEOUT. The status's
 * strings are safe to print, but for the policy. Beside those of stream.h, a failure's code may be
 * plugin_silent (it is absent or too old) or question_refused (before it reached the plugin).
 * Another plugin may insist on an account, partition, QOS or reservation, so the question names
 * those of `job`, which may be NULL. */
bool question_ask(const char *cluster, const struct request *job, int seconds,
                  struct plugin_status *status, struct failure *failure);

/* The policy of an answer, in which the asker is the only user who may be exempt. NULL with a
 * failure that says why there is none. */
struct policy *question_policy(const struct plugin_status *status, struct failure *failure);

#endif
