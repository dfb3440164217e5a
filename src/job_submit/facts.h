/* SPDX-License-Identifier: GPL-2.0-or-later */
/* All of a job that its plan can depend on. The planner sees a job through these facts alone, so
 * under one policy and default partition, jobs with the same facts have the same plan. */
#ifndef RESPLAN_JOB_SUBMIT_FACTS_H
#define RESPLAN_JOB_SUBMIT_FACTS_H

#include "core/request.h"
#include "job_submit/memo.h"
#include "job_submit/slurmctld.h"

/* Fields of job_desc, by their names there: those that a plan may change, and the others. */
#define EACH_PLANNED_NUMBER(DO)                                                                    \
    DO(pn_min_memory)                                                                              \
    DO(num_tasks)                                                                                  \
    DO(min_nodes)                                                                                  \
    DO(max_nodes)                                                                                  \
    DO(min_cpus)                                                                                   \
    DO(max_cpus)                                                                                   \
    DO(cpus_per_task)                                                                              \
    DO(ntasks_per_node)                                                                            \
    DO(pn_min_cpus)                                                                                \
    DO(shared)                                                                                     \
    DO(overcommit)
#define EACH_GIVEN_NUMBER(DO)                                                                      \
    DO(task_dist)                                                                                  \
    DO(user_id)                                                                                    \
    DO(ntasks_per_socket)                                                                          \
    DO(ntasks_per_core)                                                                            \
    DO(ntasks_per_tres)                                                                            \
    DO(sockets_per_node)                                                                           \
    DO(cores_per_socket)                                                                           \
    DO(threads_per_core)

#define DECLARE_AS_IN_JOB_DESC(field) __typeof__(((job_desc_msg_t *)NULL)->field)(field);

/* Packed, since the memo compares its bytes. */
struct __attribute__((packed)) job_numbers {
    EACH_PLANNED_NUMBER(DECLARE_AS_IN_JOB_DESC)
    EACH_GIVEN_NUMBER(DECLARE_AS_IN_JOB_DESC)
    uint8_t origin; /* enum request_origin */
};

enum job_string {
    JOB_PARTITION,
    JOB_FEATURES,
    JOB_PREFER,
    JOB_NODES,
    JOB_RESERVATION,
    JOB_ACCOUNT,
    JOB_QOS,
    JOB_TRES_PER_NODE,
    JOB_TRES_PER_JOB,
    JOB_TRES_PER_TASK,
    JOB_TRES_PER_SOCKET,
    JOB_CPUS_PER_TRES,
    JOB_MEM_PER_TRES,
    JOB_STRING_COUNT,
};

struct job_facts {
    struct job_numbers numbers;
    const char *strings[JOB_STRING_COUNT]; /* borrowed from the job */
};

void facts_read(struct job_facts *facts, const job_desc_msg_t *job);

/* False for facts that are too long for a key, and for a component of a heterogeneous job, whose
 * request depends on the first component too. */
bool facts_make_key(const struct job_facts *facts, struct memo_key *key);

/* The request borrows the strings. It has no user and no time limit, which changes no plan. */
struct request facts_request(const struct job_facts *facts, const char *default_partition);

/* Both of those steps, for a job that is not being submitted. */
struct request job_desc_request(const job_desc_msg_t *job);

/* Clients differ in how they say "not given": NO_VAL, INFINITE or 0. */
static inline int64_t read16(uint16_t value)
{
    return value == 0 || value >= NO_VAL16 ? UNSET : value;
}

static inline int64_t read32(uint32_t value)
{
    return value == 0 || value >= NO_VAL ? UNSET : value;
}

#endif
