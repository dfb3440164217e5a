/* SPDX-License-Identifier: GPL-2.0-or-later */
/* A job can end up in a partition that it did not name: the plugin redirects it, or Slurm, after
 * the plugin, sends it to a closed partition's Alternate. Is it taken there, and at that ratio? */
#include "cli/cmd/check/audit.h"
#include "cli/slurm/accounts.h"
#include "cli/util/list.h"
#include "cli/util/memory.h"
#include "cli/util/name_index.h"
#include "cli/util/phrase.h"

#include <string.h>
#include <strings.h>

struct move {
    const struct live_partition *from;
    const struct live_partition *to;
    const char *phrase; /* "Jobs are moved from a to b" */
};

struct moves {
    struct move *at;
    size_t count;
};

static const struct partition *policy_of(const struct audit *audit,
                                         const struct live_partition *live)
{
    return cluster_find_partition(audit->cluster, live->name, strlen(live->name));
}

/* Why jobs that were planned for `from` can exceed the ratio of `to`, or NULL if they cannot. */
static const char *breach_of(const struct partition *from, const struct partition *to)
{
    if (!to || to->whole_nodes)
        return NULL;
    if (!from || (from->mode == MODE_WARN && to->mode == MODE_ENFORCE))
        return "with any memory for a CPU, since no ratio is enforced where they were submitted";
    if (from->whole_nodes)
        return "sized for whole nodes, which they no longer get";
    for (size_t i = 0; i < from->member_count; i++) {
        const struct node_type *type = from->members[i].type;
        bool lists = partition_lists_types(from);
        int64_t given_mib = lists ? from->mem_per_cpu_mib : type->mem_per_cpu_mib;
        int64_t allowed_mib = to->mem_per_cpu_mib;
        if (!partition_lists_types(to))
            allowed_mib = (!lists && partition_holds(to, type) ? type : to->owner)->mem_per_cpu_mib;
        if (given_mib > allowed_mib)
            return string_printf("with up to %s a CPU, where the ratio is %s",
                                 size_phrase(given_mib), size_phrase(allowed_mib));
    }
    return NULL;
}

static void turn_to(struct audit *audit, const struct move *move)
{
    findings_turn_to(audit->findings, "move",
                     string_printf("%s to %s", move->from->name, move->to->name));
}

static void check_ratio(struct audit *audit, const struct move *move)
{
    const char *breach = breach_of(policy_of(audit, move->from), policy_of(audit, move->to));
    if (!breach)
        return;
    turn_to(audit, move);
    findings_add(audit->findings, LEVEL_ERROR, "alternate_ratio",
                 "%s. Slurm does that after the plugin, so they arrive %s.", move->phrase, breach);
    findings_fix(audit->findings,
                 "Remove Alternate from the partition %s in slurm.conf, or name one that allows as "
                 "much memory for a CPU.",
                 move->from->name);
}

static void check_state(struct audit *audit, const struct move *move)
{
    const struct live_partition *to = move->to;
    if (!partition_takes_no_jobs(to) && !list_has(to->state, "DOWN"))
        return;
    turn_to(audit, move);
    findings_add(audit->findings, LEVEL_WARNING, "redirect_closed",
                 "%s, which has State=%s, so %s.", move->phrase, to->state,
                 !partition_takes_no_jobs(to) ? "they wait"
                 : to->alternate              ? "Slurm tries its Alternate"
                                              : "Slurm refuses them");
    findings_fix(audit->findings,
                 "Run `scontrol update PartitionName=%s State=UP`, or send no jobs there while it "
                 "is closed.",
                 to->name);
}

/* A user in an account. */
struct account_user {
    const char *phrase;
    struct string_list partitions; /* of its associations; "" for one that holds everywhere */
};

static bool may_use(const struct account_user *user, const struct live_partition *partition)
{
    for (size_t i = 0; i < user->partitions.count; i++) {
        const char *name = user->partitions.items[i];
        if (!*name || strcasecmp(name, partition->name) == 0)
            return true;
    }
    return false;
}

static void check_users(struct audit *audit, const struct move *move,
                        const struct account_user *users, size_t count)
{
    const struct account_user *first = NULL;
    int64_t shut_out = 0;
    for (size_t i = 0; i < count; i++) {
        if (may_use(&users[i], move->from) && !may_use(&users[i], move->to) && shut_out++ == 0)
            first = &users[i];
    }
    if (!first)
        return;
    turn_to(audit, move);
    findings_add(audit->findings, LEVEL_WARNING, "redirect_association",
                 "%s, where Slurm refuses those of users who have no association there: %s%s.",
                 move->phrase, first->phrase,
                 shut_out > 1 ? string_printf(", and %s", count_phrase(shut_out - 1, "other"))
                              : "");
    findings_fix(audit->findings,
                 "For each, run: sacctmgr add user NAME Account=ACCOUNT Partition=%s",
                 move->to->name);
}

static void check_associations(struct audit *audit, const struct moves *moves)
{
    struct stored_association *stored;
    size_t stored_count;
    if (!database_associations(audit->snapshot->config.cluster_name, &stored, &stored_count)) {
        audit_unanswered(audit, "assoc", "the users' associations");
        return;
    }
    struct account_user *users = allocate(stored_count, sizeof(*users));
    struct name_index index = {0};
    size_t count = 0;
    for (size_t i = 0; i < stored_count; i++) {
        const char *phrase =
            string_printf("%s in the account %s", stored[i].user, stored[i].account);
        bool is_new;
        struct account_user *found = &users[name_index_find(&index, phrase, &is_new)];
        count += is_new;
        found->phrase = phrase;
        string_list_add(&found->partitions, "%s", stored[i].partition);
    }
    for (size_t i = 0; i < moves->count; i++)
        check_users(audit, &moves->at[i], users, count);
}

static void add_move(struct moves *moves, struct move move)
{
    moves->at = array_grow(moves->at, moves->count, sizeof(move));
    moves->at[moves->count++] = move;
}

static bool redirects(const struct partition *from, const struct partition *to)
{
    for (size_t i = 0; i < from->overflow_count; i++) {
        if (from->overflows[i].to == to && to != from && from->overflows[i].reasons != FOR_FEATURE)
            return true;
    }
    return false;
}

static void add_redirects(const struct audit *audit, const struct governed *from,
                          struct moves *moves)
{
    for (size_t i = 0; i < audit->partition_count; i++) {
        const struct governed *to = &audit->partitions[i];
        if (redirects(from->policy, to->policy))
            add_move(moves, (struct move){from->live, to->live,
                                          string_printf("Jobs are moved from %s to %s",
                                                        from->live->name, to->live->name)});
    }
}

void audit_moves(struct audit *audit)
{
    const struct snapshot *snapshot = audit->snapshot;
    struct moves moves = {0};
    for (size_t i = 0; i < snapshot->partition_count; i++) {
        const struct live_partition *from = &snapshot->partitions[i];
        const struct live_partition *to =
            from->alternate ? snapshot_partition(snapshot, from->alternate) : NULL;
        if (!to)
            continue;
        struct move move = {from, to,
                            string_printf("While %s is drained or inactive, its jobs go to its "
                                          "Alternate, %s",
                                          from->name, to->name)};
        check_ratio(audit, &move);
        add_move(&moves, move);
    }
    for (size_t i = 0; i < audit->partition_count; i++)
        add_redirects(audit, &audit->partitions[i], &moves);
    for (size_t i = 0; i < moves.count; i++)
        check_state(audit, &moves.at[i]);
    if (moves.count > 0 && !audit->is_saved &&
        list_has(snapshot->config.accounting_enforce, "associations"))
        check_associations(audit, &moves);
}
