/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Workarounds for what Slurm's releases do wrongly or differently. quirks.c gives the releases and
 * the reason of each. */
#ifndef RESPLAN_CORE_PLAN_QUIRKS_H
#define RESPLAN_CORE_PLAN_QUIRKS_H

#include "core/plan/sizing.h"

/* Before sizing. True, with *note, if two GPU options were said again in others. */
bool quirk_restate_gpu_options(struct request *request, const struct shape *shape,
                               struct note *note);

/* After sizing. True, with *note, if the request now has --mem and must be sized again. */
bool quirk_restate_gpu_memory(struct request *request, const struct sizing *sizing,
                              struct note *note);

/* Whether a plan must leave the job every type that could run it as typed. */
bool quirk_needs_every_type(const struct shape *shape);
bool quirk_needs_small_nodes(const struct plan *plan, const struct layout *layout);

/* Before memory is covered. */
void quirk_give_tasks_a_cpu(struct sizing *sizing);
void quirk_cover_mincpus(struct sizing *sizing);

/* Whenever the node count has changed. */
void quirk_tie_tasks_to_gpus(struct sizing *sizing);

/* Whether memory by the GPU must be given by the CPU. May pin the nodes instead. */
bool quirk_parts_gpus_from_cpus(struct sizing *sizing);

/* After sizing. */
void quirk_hold_nodes_to_gpus(struct sizing *sizing);
void quirk_keep_one_task_a_node(struct sizing *sizing);
void quirk_ask_gpus_of_the_node(struct sizing *sizing);
bool quirk_defeats_overcommit(const struct sizing *sizing);
void quirk_drop_spread_job(struct plan *plan, const struct layout *layout);
void quirk_ask_for_spare_cpus(struct plan *plan, const struct layout *layout);

#endif
