/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The records of one cluster of the policy: what review and replay both start from and end with. */
#ifndef RESPLAN_CLI_HISTORY_HISTORY_H
#define RESPLAN_CLI_HISTORY_HISTORY_H

#include "cli/site/site.h"
#include "cli/slurm/sacct/reader.h"

/* sacct prints nothing until the database has answered the whole query. */
#define HISTORY_PERIOD_SECONDS 120

/* Start from all zeros, but for `source`. */
struct history {
    struct slurm_source source;
    struct site site;
    /* That of -M, else of a saved file's first record, else the usual one. It is known once there
     * is a record, and after history_read_all(). */
    const struct cluster *cluster;
    struct sacct_reader *reader; /* while records are being read */
    struct remarks remarks;
};

typedef void history_visitor(void *context, const struct sacct_record *record);

/* Loads the policy and visits each record of the cluster. */
bool history_read_all(struct history *history, const char *policy, const char *clusters,
                      const struct sacct_query *query, history_visitor *visit, void *context,
                      struct failure *failure);

/* An answer's object, with `status`, `cluster`, `policy` and `notes`. */
json_t *history_json(const struct history *history, enum outcome outcome);

/* What ends an answer in text. */
void history_print_remarks(const struct history *history);

/* The CPUs that a job is charged for in a partition, which need not be governed or known. */
int64_t history_charged_cpus(const struct cluster *cluster, const char *partition, int64_t cpus);

#endif
