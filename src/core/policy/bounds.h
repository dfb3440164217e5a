/* SPDX-License-Identifier: GPL-2.0-or-later */
/* What a policy file may hold. resplan.yaml(5) states the same figures. */
#ifndef RESPLAN_CORE_POLICY_LIMITS_H
#define RESPLAN_CORE_POLICY_LIMITS_H

#define POLICY_VERSION 1

#define POLICY_FILE_MAX_MIB 2
#define POLICY_FILE_MAX_BYTES ((size_t)POLICY_FILE_MAX_MIB << 20)
#define POLICY_DEPTH_MAX 16
#define POLICY_VALUES_MAX 200000 /* with every alias written out */
#define POLICY_SCALAR_MAX 256    /* bytes of one key or value */
#define POLICY_ANCHORS_MAX 1000
#define POLICY_ALIASES_MAX 10000

/* Slurm counts a node's CPUs in 16 bits and reserves the top two values. With the other bounds,
 * a whole node type's memory stays below 2^50 MiB, far from overflow. */
#define POLICY_CPUS_MAX 65533
#define POLICY_NODES_MAX 1000000
#define POLICY_PAIRS_MAX 4000000 /* of a type and a partition that a type names */
#define POLICY_MEMORY_MAX_MIB (INT64_C(1) << 30)
#define POLICY_THREADS_MAX 64
#define POLICY_GPUS_MAX 1024
#define POLICY_RESOURCE_MAX 1000000000

/* Groups times levels must stay far below a step of Slurm's fair-share rank. */
#define POLICY_GROUPS_MAX 1000
#define POLICY_LEVELS_MAX 16
#define POLICY_SHARE_MAX 1000000
#define POLICY_HALF_LIFE_MAX_MINUTES 525600 /* a year */
#define POLICY_PERIOD_MAX_MINUTES 60

#endif
