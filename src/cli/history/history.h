/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Past jobs, as review and replay see them. Both load the policy, settle on one cluster of it, and
 * visit that cluster's records as sacct prints them; records of other clusters are only counted.
 * original.h turns a record back into a request, which the planner can then take. CPU time is
 * counted in seconds, and printed in hours. */
#ifndef RESPLAN_CLI_HISTORY_HISTORY_H
#define RESPLAN_CLI_HISTORY_HISTORY_H

#include "cli/site/site.h"
#include "cli/slurm/sacct/reader.h"

#include <jansson.h>
#include <stdint.h>

/* sacct prints nothing until the database has answered the whole query. */
#define HISTORY_PERIOD_SECONDS 120

/* Start from all zeros, but for `source`. */
struct history {
    struct slurm_source source;
    struct site site;
    /* The cluster of -M, else that of a saved file's first record, else the default one. It is set
     * before the first visit, and after history_read_all() even if there was no record. */
    const struct cluster *cluster;
    struct sacct_reader *reader; /* while records are being read */
    struct remarks remarks;
};

typedef void history_visitor(void *context, const struct sacct_record *record);

/* Loads the policy and visits each record of the cluster. `policy` and `clusters` are the values
 * of --policy and -M, or NULL. */
bool history_read_all(struct history *history, const char *policy, const char *clusters,
                      const struct sacct_query *query, history_visitor *visit, void *context,
                      struct failure *failure);

/* An answer's object, with `status`, `cluster`, `policy` and `notes`. */
json_t *history_json(const struct history *history, enum outcome outcome);

/* Prints the remarks that end an answer in text. Errors go to standard error. */
void history_print_remarks(const struct history *history);

/* In hours, not rounded. Here and below, the time may be a change below zero. */
json_t *cpu_hours_json(int64_t cpu_seconds);

/* "0.25", "12.5", "1204", "-3": fewer decimals for more hours. */
const char *cpu_hours_phrase(int64_t cpu_seconds);

/* The same with "+" before a rise. */
const char *change_phrase(int64_t cpu_seconds);

#endif
