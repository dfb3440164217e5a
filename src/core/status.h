/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The question that a command puts to the plugin, and its answer.
 *
 * The question is a job with --array=STATUS_MARK. Slurm refuses such an array just after its
 * job_submit plugins and before it takes a job id, so no job can be taken for the question, nor the
 * question for a job. The answer is one line of the refusal: the mark, then KEY=VALUE fields after
 * tabs. Releases must read each other's, so keep the keys; unknown ones are skipped. */
#ifndef RESPLAN_CORE_STATUS_H
#define RESPLAN_CORE_STATUS_H

#include "core/plan.h"

#define STATUS_MARK "resplan-status"
/* The last field, if it is there. Its value runs to the end of the line. */
#define STATUS_POLICY_FIELD "\tpolicy="
/* Holds all the others. */
#define STATUS_TEXT_MAX 8192
#define POLICY_HASH_SIZE 17

enum tally {
    TALLY_PLANNED,
    TALLY_RAISED,     /* of those planned: given more CPUs */
    TALLY_REDIRECTED, /* of those planned: sent to another partition or type of node */
    TALLY_REFUSED,
    TALLY_LEFT_TO_SLURM, /* not refused, though larger than any node that the policy knows */
    TALLY_COUNT,
};

/* The lists of exemptions whose names Slurm's PrivateData can hide. */
enum hidable {
    HIDABLE_ACCOUNTS,
    HIDABLE_QOS,
    HIDABLE_RESERVATIONS,
    HIDABLE_COUNT,
};

/* How much of such a list the asker is given. The numbers are part of the answer. */
enum shown {
    SHOWN_ALL,
    SHOWN_NONE,
    SHOWN_ASKED, /* the one name that the question gave, if that is exempt on this cluster */
};

/* Times are seconds since 1970. The strings are borrowed. */
struct plugin_status {
    const char *version;
    const char *cluster;
    const char *mode; /* cluster_mode_word() */
    const char *hash;
    int64_t started_at;
    int64_t loaded_at;
    int64_t failing;              /* 1 if no good file has come since the last failed reload */
    int64_t failed_at;            /* 0 for never */
    int64_t failed_line;          /* 0 for none */
    const char *failure;          /* NULL for those who may not read it */
    int64_t exempt;               /* 1 if the user who asks is */
    int64_t readable;             /* 1 if that user may have the policy */
    int64_t shown[HIDABLE_COUNT]; /* each an enum shown */
    int64_t jobs[MODE_WARN + 1][TALLY_COUNT];
    const char *policy; /* policy_text_without(), or NULL */
};

/* The answer's keys, for both its writer and its reader. The last has none. */
extern const struct status_field {
    const char *key;
    size_t offset; /* in struct plugin_status */
    bool number;   /* an int64_t; else a string */
} status_fields[];

/* Writes the line up to STATUS_POLICY_FIELD. */
void status_describe(const struct plugin_status *status, struct text *text);

bool plan_counts_as(const struct plan *plan, enum tally tally);

/* "enforce", "warn", "bill", or "mixed" where its partitions differ. */
const char *cluster_mode_word(const struct cluster *cluster);

/* Of the file's bytes. One of its meaning would let anyone test a guess at what
 * policy_public_text() leaves out. */
void policy_hash(const char *bytes, size_t length, char hash[static POLICY_HASH_SIZE]);

/* A valid policy without its comments, exempt users and shares, for the caller to free. It has a
 * tab for each line break, and keys keep their lines. NULL if it would be over the size limit. The
 * hidable lists are marked in it, so it is only for the next two functions. */
char *policy_public_text(const char *bytes, size_t length);

bool policy_text_has(const char *public_text, enum hidable list);

/* The policy as it is sent, for the caller to free; NULL if memory runs out. A list stays whole if
 * its stand-in is NULL. Otherwise it holds that one valid name instead, or for "" none. */
char *policy_text_without(const char *public_text, const char *const stand_ins[HIDABLE_COUNT]);

#endif
