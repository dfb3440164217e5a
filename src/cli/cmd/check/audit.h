/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Holds one cluster of a policy against the running cluster. resplan(1) lists the codes. */
#ifndef RESPLAN_CLI_CMD_CHECK_AUDIT_H
#define RESPLAN_CLI_CMD_CHECK_AUDIT_H

#include "cli/site/in_force.h"
#include "cli/site/membership.h"
#include "cli/site/node_match.h"
#include "cli/site/site.h"
#include "cli/util/phrase.h"

#define OR_MERGE ", or run resplan init --merge"
#define PLUGIN_FILE "job_submit_resplan.so"

/* A partition that both the policy and Slurm have. */
struct governed {
    const struct partition *policy;
    const struct live_partition *live;
    struct partition settings; /* Slurm's */
    size_t *nodes;             /* indexes into the snapshot's */
    size_t node_count;
    bool hides_nodes; /* scontrol does not show them all */
};

/* Whether the plugin changes its jobs, or will once it enforces. */
static inline bool is_rewritten(const struct governed *partition)
{
    return partition->policy->mode != MODE_BILL;
}

/* A setting of a partition that both the policy and Slurm state. */
struct stated_setting {
    const char *slurm_key;
    const char *code;
    const char *key;
    const char *group;
    size_t offset;
    const char *(*phrase)(int64_t value);
    enum note_level level;
};

enum mismatch_kind {
    NO_MISMATCH,
    /* A node type, against its nodes. */
    TYPE_CPUS,
    TYPE_RATIO,
    TYPE_MEMORY,
    TYPE_GRES,
    TYPE_GPU_MODEL,
    TYPE_LACKS_FEATURE,
    TYPE_STRAY_FEATURE,
    TYPE_FEATURES,
    TYPE_UNNAMED_NODES,
    TYPE_NAMES_TOO_MANY,
    TYPE_COUNT,
    TYPE_UNLIKE_NODES,
    TYPE_NO_NODES,

    /* A partition, against Slurm's of that name. */
    PARTITION_MISSING,
    PARTITION_DEFAULT,
    PARTITION_LACKS_TYPE,
    PARTITION_COUNT,
    PARTITION_UNLISTED_TYPE,
    PARTITION_WEIGHT,
    PARTITION_HIDES_NODES,
    PARTITION_UNGOVERNED,

    /* A redirect from `partition`, or without that an Alternate. */
    MOVE_SHUTS_OUT,
    MOVE_LETS_IN,
    MOVE_MAX_TIME,
    MOVE_ANY_MEMORY,
    MOVE_WHOLE_NODES,
    MOVE_RATIO,
    MOVE_CLOSED,
    MOVE_NO_ASSOCIATION,

    /* A setting of `live`, or without that of the whole cluster. */
    SETTING_SOCKETS,
    SETTING_NO_MEMORY,
    SETTING_MAX_MEM_PER_CPU,
    SETTING_DIFFERS,
    SETTING_WHOLE_NODES,
    SETTING_ONE_TASK_PER_CORE,
    SETTING_MAX_CPUS_PER_SOCKET,
    SETTING_OVERSUBSCRIBED,
    SETTING_LINEAR,

    /* What Slurm charges, and the limits of a QOS or an account. */
    BILL_WEIGHTS,
    BILL_NO_CPU_WEIGHT,
    BILL_NO_DEFAULT_MEMORY,
    BILL_PRIORITY_TYPE,
    BILL_PRIORITY_FLAGS,
    BILL_ENDS_SUM,
    BILL_NOT_RECORDED,
    BILL_NOT_USED,
    BILL_CPU_BUDGET,
    FREE_BILLED,
    FILL_BILLED,
    FILL_LIMITED,
    LIMIT_ON_CPUS,

    /* The plugin, the controller, and what could not be checked. */
    PLUGIN_NOT_LISTED,
    PLUGIN_ORDER,
    PLUGIN_AFTER_ANOTHER,
    PLUGIN_CLI_FILTER,
    PLUGIN_RELEASE,
    PLUGIN_UNREADABLE,
    RELEASE_UPDATES,
    RELEASE_FAULTY,
    POLICY_NOT_COMPARED,
    PLUGIN_NOT_CHECKED,
    PLUGIN_NOT_FOUND,
    DATABASE_SILENT,
    CLUSTER_NAME,
    ADOPTED, /* by audit_adopt() */

    /* A request that Slurm accepts, and that the policy would harm. */
    PROBE_ONE_TYPE,
    PROBE_PASSED_ON,
    PROBE_REFUSED,
    PROBE_MOVED,
    PROBE_SPOILT,
    PROBE_LIST,
};

/* One way in which the policy and the cluster differ. Its kind says which fields it has. */
struct mismatch {
    enum mismatch_kind kind;
    const char *noun; /* what it is about: "partition", "day" */
    const char *subject;
    bool grave;         /* it is an error, where its kind may also be a warning */
    int64_t stated;     /* the policy's figure */
    int64_t actual;     /* and Slurm's */
    int64_t memory_mib; /* that a limit allows; UNSET where none is on memory */
    const struct node_type *type;
    const struct partition *partition;
    const struct live_partition *live;
    const struct live_partition *to; /* where jobs are moved from `live` */
    struct admission admitted_from;
    struct admission admitted_to;
    struct short_list names;      /* of the nodes or partitions that it holds for */
    const struct live_node *node; /* the first of those nodes */
    const struct stated_setting *setting;
    const char *name; /* of a feature, GRES, plugin, file, limit or user */
    const char *key;
    const char *value;
    const struct suggestion *tried; /* a probing request, and its plan */
    struct remark remark;
};

/* A setting that slurm.conf needs. */
struct conf_line {
    const char *partition; /* on whose line it goes; NULL for a line of its own */
    const char *setting;
};

struct audit {
    const struct cluster *cluster;
    const struct snapshot *snapshot;
    const struct node_match *matches; /* one a node */
    struct governed *partitions;
    size_t partition_count;
    struct mismatch *mismatches;
    size_t mismatch_count;
    struct conf_line *lines; /* that `mode: bill` lacks */
    size_t line_count;
    const char *noun; /* from audit_turn_to() */
    const char *subject;
    int64_t probe_count;
    bool rewrites; /* some partition enforces or warns, so it needs the plugin */
    bool bills;    /* some partition that is not free has `mode: bill` */
    bool is_saved; /* the snapshot is from a file, so Slurm cannot be asked for more */
};

/* Says what the next mismatches are about. The strings are borrowed. */
void audit_turn_to(struct audit *audit, const char *noun, const char *subject);
void audit_add(struct audit *audit, struct mismatch mismatch);

/* Takes in the remarks of a check that resplan init or resplan status makes too. */
void audit_adopt(struct audit *audit, const struct remarks *remarks, bool as_advice);

void audit_billing(struct audit *audit);
void audit_limits(struct audit *audit);
void audit_moves(struct audit *audit);
void audit_nodes(struct audit *audit);
void audit_partitions(struct audit *audit);
void audit_probes(struct audit *audit);
void audit_settings(struct audit *audit);

/* `local` says whether the snapshot is of this host's cluster, whose files can be looked at. */
void audit_plugin(struct audit *audit, bool local);

/* Asks the plugin, if it is listed, whether the policy is the one in force. `named` is the file on
 * the command line, or NULL. It may be a draft, so unless it is this host's own, all is advice. */
void audit_in_force(struct audit *audit, const char *cluster, const char *named);

/* An error breaks a job or a preview; a warning wastes nodes or may surprise. */
struct mismatch_words {
    enum note_level level;
    const char *code;
    const char *format; /* of the text; mismatches that share it are told as one */
    const char *text;
    const char *fix;
};

void say(struct mismatch_words *words, enum note_level level, const char *code, const char *format,
         ...) PRINTF_LIKE(4);
void say_fix(struct mismatch_words *words, const char *format, ...) PRINTF_LIKE(2);

/* Each words its own kinds, and leaves the others alone. */
void word_policy_mismatch(struct mismatch_words *words, const struct audit *audit,
                          const struct mismatch *mismatch);
void word_charge_mismatch(struct mismatch_words *words, const struct audit *audit,
                          const struct mismatch *mismatch);
void word_slurm_mismatch(struct mismatch_words *words, const struct audit *audit,
                         const struct mismatch *mismatch);

#endif
