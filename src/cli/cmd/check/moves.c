/* SPDX-License-Identifier: GPL-2.0-or-later */
/* A job can end up in a partition that it did not name: the plugin redirects it, or Slurm, after
 * the plugin, sends it to a closed partition's Alternate. Is it taken there, and at that ratio? */
#include "cli/cmd/check/audit.h"
#include "cli/slurm/accounts.h"
#include "cli/util/list.h"
#include "cli/util/memory.h"
#include "cli/util/name_index.h"

#include <string.h>
#include <strings.h>

struct move {
    const struct live_partition *from;
    const struct live_partition *to;
    const struct partition *redirecting; /* the policy's `from`; NULL for an Alternate */
};

struct moves {
    struct move *at;
    size_t count;
};

static void report(struct audit *audit, const struct move *move, struct mismatch mismatch)
{
    mismatch.partition = move->redirecting;
    mismatch.live = move->from;
    mismatch.to = move->to;
    audit_turn_to(audit, "move", string_printf("%s to %s", move->from->name, move->to->name));
    audit_add(audit, mismatch);
}

/* Can jobs that were planned for the one partition exceed the ratio of the other? */
static void check_ratio(struct audit *audit, const struct move *move)
{
    const struct partition *from = partition_named(audit->cluster, move->from->name);
    const struct partition *to = partition_named(audit->cluster, move->to->name);
    if (!to || to->whole_nodes || to->mode == MODE_BILL)
        return;
    bool unenforced = !from || from->mode > to->mode;
    if (unenforced || from->whole_nodes) {
        report(audit, move,
               (struct mismatch){.kind = unenforced ? MOVE_ANY_MEMORY : MOVE_WHOLE_NODES});
        return;
    }
    for (size_t i = 0; i < from->member_count; i++) {
        const struct node_type *type = from->members[i].type;
        bool lists = partition_lists_types(from);
        int64_t given_mib = lists ? from->mem_per_cpu_mib : type->mem_per_cpu_mib;
        int64_t allowed_mib = to->mem_per_cpu_mib;
        if (!partition_lists_types(to))
            allowed_mib = (!lists && partition_holds(to, type) ? type : to->owner)->mem_per_cpu_mib;
        if (given_mib > allowed_mib) {
            report(audit, move,
                   (struct mismatch){MOVE_RATIO, .stated = allowed_mib, .actual = given_mib});
            return;
        }
    }
}

/* A user in an account. */
struct account_user {
    const char *user;
    const char *account;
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
    if (first)
        report(audit, move,
               (struct mismatch){MOVE_NO_ASSOCIATION, .name = first->user, .value = first->account,
                                 .actual = shut_out});
}

static void check_associations(struct audit *audit, const struct moves *moves)
{
    struct stored_association *stored;
    size_t stored_count;
    if (!database_associations(audit->snapshot->config.cluster_name, &stored, &stored_count)) {
        audit_turn_to(audit, "check", "the users' associations");
        audit_add(audit, (struct mismatch){DATABASE_SILENT, .name = "assoc"});
        return;
    }
    struct account_user *users = allocate(stored_count, sizeof(*users));
    struct name_index index = {0};
    size_t count = 0;
    for (size_t i = 0; i < stored_count; i++) {
        const char *key = string_printf("%s|%s", stored[i].user, stored[i].account);
        bool is_new;
        struct account_user *found = &users[name_index_find(&index, key, &is_new)];
        count += is_new;
        found->user = stored[i].user;
        found->account = stored[i].account;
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
        struct move move = {from, to, NULL};
        check_ratio(audit, &move);
        add_move(&moves, move);
    }
    const struct governed *end = audit->partitions + audit->partition_count;
    for (const struct governed *from = audit->partitions; from < end; from++) {
        for (const struct governed *to = audit->partitions; to < end; to++) {
            if (is_rewritten(from) && redirects(from->policy, to->policy))
                add_move(&moves, (struct move){from->live, to->live, from->policy});
        }
    }
    for (size_t i = 0; i < moves.count; i++) {
        if (partition_takes_no_jobs(moves.at[i].to) || list_has(moves.at[i].to->state, "DOWN"))
            report(audit, &moves.at[i], (struct mismatch){.kind = MOVE_CLOSED});
    }
    if (moves.count > 0 && !audit->is_saved &&
        list_has(snapshot->config.accounting_enforce, "associations"))
        check_associations(audit, &moves);
}
