/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "cli/limits/words.h"

#include "cli/util/names.h"
#include "cli/util/phrase.h"
#include "core/spelling.h"

#include <ctype.h>
#include <inttypes.h>
#include <string.h>
#include <time.h>

#define NAMES_LISTED_MAX 6
#define MINUTES_A_DAY 1440

static const char *tres_noun(const char *tres)
{
    if (strncmp(tres, "gres/gpu:", strlen("gres/gpu:")) == 0)
        return string_printf("%s GPU", tres + strlen("gres/gpu:"));
    return strcmp(tres, "cpu") == 0 ? "CPU" : strcmp(tres, "gres/gpu") == 0 ? "GPU" : tres;
}

const char *tres_phrase(const char *tres, int64_t count)
{
    if (strcmp(tres, "mem") == 0)
        return string_printf("%s of memory", size_phrase(count));
    return count_phrase(count, strcmp(tres, "billing") == 0 ? "billing unit" : tres_noun(tres));
}

const char *tres_minutes_phrase(const char *tres, int64_t minutes)
{
    if (minutes == INT64_MAX)
        return "unlimited time";
    if (strcmp(tres, "mem") == 0)
        return string_printf("%s memory G-hours", hours_phrase(minutes / 1024));
    return string_printf("%s %s-hour%s", hours_phrase(minutes), tres_noun(tres),
                         minutes == 60 ? "" : "s");
}

/* "2-00:00:00", as Slurm prints a time limit. */
static const char *time_phrase(int64_t minutes)
{
    if (minutes == TIME_UNLIMITED)
        return "unlimited time";
    if (minutes < MINUTES_A_DAY)
        return string_printf("%d:%02d:00", (int)(minutes / 60), (int)(minutes % 60));
    return string_printf("%" PRId64 "-%02d:%02d:00", minutes / MINUTES_A_DAY,
                         (int)(minutes / 60 % 24), (int)(minutes % 60));
}

const char *limit_amount_phrase(const struct limit *limit, int64_t amount)
{
    switch (limit->kind->measure) {
    case IN_TRES_MINUTES:
        return tres_minutes_phrase(limit->tres, amount);
    case IN_MINUTES:
        return time_phrase(amount);
    case IN_JOBS:
        return count_phrase(amount, "job");
    default:
        return tres_phrase(limit->tres, amount);
    }
}

/* " Did you mean X?", or else a few of the names, or "". */
static const char *hint(const struct obstacle *obstacle)
{
    const struct string_list *list = &obstacle->choices;
    const char *word = obstacle->name;
    const char *nearest =
        spelling_nearest(word, strlen(word), (const char *const *)list->items, list->count);
    if (nearest && strcmp(nearest, word) != 0)
        return string_printf(" Did you mean %s?", nearest);
    if (list->count == 0)
        return "";
    struct string_list first = {list->items, count_min((int64_t)list->count, NAMES_LISTED_MAX)};
    return string_printf(" Choose from: %s%s.", string_list_join(&first, ", "),
                         list->count > NAMES_LISTED_MAX ? " and others" : "");
}

const char *holder_phrase(const struct limit *limit, const char *own, const char *partition,
                          const char *user)
{
    if (limit->qos && strcmp(limit->qos->name, own) == 0)
        return string_printf("QOS %s", own);
    if (limit->qos)
        return string_printf("partition %s's QOS %s", partition, limit->qos->name);
    if (limit->association->of_user)
        return string_printf("user %s in account %s", user, limit->association->account);
    return string_printf("account %s", limit->association->account);
}

const char *obstacle_holder(const struct obstacle *obstacle, const struct facts *facts)
{
    if (obstacle->limit.kind)
        return holder_phrase(&obstacle->limit, obstacle->qos->name, obstacle->partition,
                             facts->user);
    return obstacle->partition ? string_printf("partition %s", obstacle->partition) : "the cluster";
}

static void add_figures(struct string *text, const struct obstacle *obstacle, const char *holder)
{
    const struct limit *limit = &obstacle->limit;
    int64_t need = obstacle->need;
    const struct limit_kind *kind = limit->kind;
    const char *most = limit_amount_phrase(limit, limit->most);
    if (kind->reach == OF_BUDGET && limit->used == 0)
        string_add(text, "%s has a budget of %s (%s)", holder, most, kind->name);
    else if (kind->reach == OF_BUDGET)
        string_add(text, "%s has %s left of %s (%s)", holder,
                   limit_amount_phrase(limit, count_max(limit->most - limit->used, 0)), most,
                   kind->name);
    else
        string_add(text, "%s has a %s of %s %s (%s)", holder,
                   kind->reach == OF_JOB_AT_LEAST ? "minimum" : "limit", most, kind->scope,
                   kind->name);
    if (kind->reach == OF_SUBMITTED)
        string_add(text, ". It has %" PRId64 ", and this adds %" PRId64 ".", limit->used, need);
    else if (kind->measure == IN_JOBS)
        string_add(text, ", with %" PRId64 " running.", limit->used);
    else if (obstacle->waits)
        string_add(
            text, ". Running jobs hold %s, and this one takes %s.",
            limit_amount_phrase(limit, kind->reach == OF_BUDGET ? limit->promised : limit->used),
            limit_amount_phrase(limit, need));
    else
        string_add(text, ", and this job takes %s.", limit_amount_phrase(limit, need));
    if (obstacle->together)
        string_add(text, " Its components count together.");
}

static const char *const doubts[] = {
    [DOUBT_NONE] = "",
    [DOUBT_LIFTED] = " Whether the job's QOS lifts that is unknown.",
    [DOUBT_RELATIVE] =
        " That QOS's limits are relative, so whether this one holds the job is unknown.",
    [DOUBT_NO_TIME] = " Slurm chooses the job's time, so it may be held. Give --time.",
    [DOUBT_FLEXIBLE_TIME] =
        " Slurm chooses the job's time, so it may be held. Give a shorter --time.",
    [DOUBT_SHARED_NODES] = " It waits for those jobs, unless it fits on their nodes.",
    [DOUBT_LAYOUT] = " It may be held, depending on how Slurm lays it out.",
};

static char *limit_text(const struct obstacle *obstacle, const struct facts *facts)
{
    const struct limit *limit = &obstacle->limit;
    const char *holder = obstacle_holder(obstacle, facts);
    if (obstacle->kind == BUDGET_RUNS_OUT)
        return string_printf(
            "At its time limit, %s is charged more than %s has left (GrpTRESMins). %s",
            obstacle->need > 1 ? "the array" : "the job", holder,
            facts_enforce(facts, "safe") ? "Later jobs will then be held."
                                         : "Slurm ends running jobs when the budget is spent.");
    struct string text = {0};
    add_figures(&text, obstacle,
                string_printf("%c%s", toupper((unsigned char)*holder), holder + 1));
    if (obstacle->cause == CAUSE_FILL)
        string_add(&text,
                   " The cause is the policy's 'spare_memory: fill', which turns the job's %s into "
                   "%s. The site can change that to 'keep'.",
                   size_phrase(obstacle->before), size_phrase(obstacle->after));
    else if (obstacle->cause == CAUSE_RAISE)
        string_add(&text, " It asked for %s; the rest come with its memory.",
                   count_phrase(obstacle->before, "CPU"));
    bool is_own =
        strstr(limit->kind->key, "PU") || (limit->association && limit->association->of_user);
    if (obstacle->decays)
        string_add(&text, " It waits until enough of that usage has decayed or is reset.");
    else if (obstacle->verdict == VERDICT_WAITS)
        string_add(&text, " It waits for %s.",
                   is_own ? "your other jobs" : "the other jobs under that limit");
    else if (limit->kind->reach == OF_BUDGET && obstacle->verdict == VERDICT_NEVER &&
             obstacle->need <= limit->most)
        string_add(&text, " That usage does not decay, so the site must reset it.");
    return string_end(&text);
}

static const char *moment_phrase(int64_t seconds)
{
    char text[sizeof("2026-11-30 14:05")] = "";
    struct tm parts;
    if (localtime_r(&(time_t){seconds}, &parts) && strftime(text, sizeof(text), "%F %R", &parts))
        return string_printf("%s", text);
    return "an unknown time";
}

static char *reserved_text(const struct obstacle *obstacle, const struct facts *facts)
{
    const struct reservation *reservation = obstacle->reservation;
    const char *name = string_printf(
        list_has(reservation->flags, "MAINT") ? "maintenance (reservation %s)" : "reservation %s",
        reservation->name);
    const char *end = moment_phrase(reservation->end);
    if (reservation->start <= facts->now)
        return string_printf("The nodes that suit this job are held for %s until %s.", name, end);
    return string_printf(
        "%s runs into %s, from %s to %s, so it would start after that.%s",
        obstacle->need == TIME_UNLIMITED ? "With no time limit, the job" : "The job's time limit",
        name, moment_phrase(reservation->start), end,
        obstacle->most > 0 ? string_printf(" With --time=%s or less, it need not wait for that.",
                                           time_phrase(obstacle->most))
                           : "");
}

static const char *obstacle_text(const struct obstacle *obstacle, const struct facts *facts)
{
    static const char *const nouns[] = {
        [NO_FEATURE] = "feature",         [NO_GPU_MODEL] = "GPU model", [NO_NODE] = "node",
        [NO_RESERVATION] = "reservation", [NO_PARTITION] = "partition", [NO_QOS] = "QOS",
        [NO_LICENSE] = "licence"};
    static const char *const silences[] = {
        [SILENT_NONE] = "The job's account or QOS is not settled, so their limits are unknown.",
        [SILENT_CONTROLLER] =
            "The controller did not show your accounts, so their limits are unknown.",
        [SILENT_DATABASE] = "sacctmgr did not answer, so the job's QOS and its limits are unknown.",
    };
    const char *name = obstacle->name;
    const char *partition = obstacle->partition;
    int64_t most = obstacle->most;
    int64_t need = obstacle->need;
    switch (obstacle->kind) {
    case NO_ACCOUNT:
        if (!name)
            return string_printf("User %s has no account for partition %s. Ask the site for one.",
                                 facts->user, partition);
        return string_printf("User %s has no account '%.100s' for partition %s.%s", facts->user,
                             name, partition, hint(obstacle));
    case RESERVATION_SHUT:
        return string_printf("Reservation %s is not for user %s (Users=%.200s).", name, facts->user,
                             obstacle->value);
    case QOS_SHUT:
        return string_printf("User %s may not use QOS %s in account %s.%s", facts->user,
                             obstacle->value, obstacle->account, hint(obstacle));
    case QOS_NEEDS_RESERVATION:
        return string_printf("QOS %s is only for jobs with a --reservation.", name);
    case PARTITION_SHUT:
        return string_printf("Partition %s is not for %s %s (%s=%.200s).", partition,
                             obstacle->noun, name, obstacle->key, obstacle->value);
    case PARTITION_CLOSED:
        return string_printf("Partition %s takes no jobs now (State=%s).", partition,
                             obstacle->value);
    case PARTITION_DOWN:
        return string_printf("Partition %s is %s, and starts no job until it is up again.",
                             partition, list_has(obstacle->value, "DOWN") ? "down" : "inactive");
    case NO_NODES_SUIT:
    case ALTERNATE_TOO_SMALL:
        return string_printf("Partition %s has too few nodes with the CPUs, memory, GRES and "
                             "features that this job needs.",
                             partition);
    case RESERVATION_TOO_SMALL:
        return string_printf(
            "Reservation %s has only %.200s, and this job needs more or other nodes.", name,
            obstacle->value);
    case NODE_OUTSIDE:
        return string_printf("Node %s is not in partition %s, which has %.200s.", name, partition,
                             obstacle->value);
    case OVER_CPUS_A_NODE:
        return string_printf("Partition %s has a limit of %s on a node (MaxCPUsPerNode), and this "
                             "job needs more.",
                             partition, count_phrase(most, "CPU"));
    case NODES_OUT_OF_SERVICE:
        return string_printf(
            "Partition %s has too few nodes in service for this job: %s %s down or "
            "drained. `sinfo -R` says why.",
            partition, string_list_phrase(&obstacle->choices, "node"),
            obstacle->choices.count > 1 ? "are" : "is");
    case RESERVED_NODES:
        return reserved_text(obstacle, facts);
    case RESERVATION_NOT_BEGUN:
        return string_printf("Reservation %s starts at %s.", obstacle->reservation->name,
                             moment_phrase(obstacle->reservation->start));
    case HELD:
        return "With --hold, it waits for `scontrol release`.";
    case DEPENDENCY_OPEN:
        return string_printf("It waits for job %s (%s).", name, obstacle->key);
    case DEPENDENCY_LOST:
        return string_printf(
            "Its dependency (%s) can never be met: job %s %s.", obstacle->key, name,
            list_has(obstacle->value, "PENDING") ? "will never start, since its own cannot"
                                                 : string_printf("ended as %s", obstacle->value));
    case HIDDEN_DEPENDENCY:
        return string_printf("Slurm shows you no job %.100s, so whether it takes the dependency "
                             "(%s) is unknown.",
                             name, obstacle->key);
    case OVER_LICENSES:
        return string_printf("The cluster has %s of %s%s, and this job takes %" PRId64 ".",
                             count_phrase(most, "licence"), name, obstacle->waits ? " free" : "",
                             need);
    case OVER_ARRAY_INDEX:
        return string_printf("An array's indices must be below %" PRId64
                             " (MaxArraySize), and this one goes up to %" PRId64 ".",
                             most, need);
    case HIDDEN_MAINTENANCE:
        return "PrivateData hides reservations, so maintenance was not checked.";
    case NOT_CHECKED:
        return string_printf("Not checked: --%s. Slurm may hold or refuse the job for that.",
                             string_list_join(&obstacle->choices, ", --"));
    case OVER_MAX_TIME:
        return string_printf(
            "Partition %s has a limit of %s for a job (MaxTime), and this job takes %s.", partition,
            time_phrase(most), time_phrase(need));
    case OVER_MAX_NODES:
        return string_printf("Partition %s has a limit of %s for a job (MaxNodes), and this job "
                             "asks for as many as %" PRId64 ".",
                             partition, count_phrase(most, "node"), need);
    case UNDER_MIN_NODES:
        return string_printf(
            "Partition %s has a minimum of %s for a job (MinNodes), and this job takes %" PRId64
            ".",
            partition, count_phrase(most, "node"), need);
    case OVER_ALL_NODES:
        return string_printf("Partition %s has %s, and this job takes %" PRId64 ".", partition,
                             count_phrase(most, "node"), need);
    case OVER_ARRAY_SIZE:
        return string_printf(
            "The cluster has a limit of %s in an array (max_array_tasks), and this has %" PRId64
            ".",
            count_phrase(most, "job"), need);
    case OVER_TIME_CHOSEN:
        return string_printf(
            "The job has no time limit, so Slurm may give it %s by the limits of its account or "
            "QOS. It could then never start, since partition %s allows %s. Give --time.",
            time_phrase(need), partition, time_phrase(most));
    case HIDDEN_RESERVATION:
        return string_printf(
            "Slurm shows you no reservation '%.100s', but PrivateData may hide it.%s", name,
            hint(obstacle));
    case HIDDEN_PARTITION:
        return "Slurm does not show the job's partition, so its limits are unknown.";
    case HIDDEN_NODES:
        return string_printf("Slurm does not show all nodes of %s, so whether one fits is unknown.",
                             partition);
    case HIDDEN_DEFAULT_ACCOUNT:
        return "Slurm shows no default account, so the limits are unknown. Give --account.";
    case HIDDEN_QOS:
        return silences[facts->silent];
    case HIDDEN_PARENTS:
        return string_printf(
            "The budget and group limits of account %s are unknown: PrivateData hides them.",
            obstacle->account);
    case OVER_LIMIT:
    case BUDGET_RUNS_OUT:
        return limit_text(obstacle, facts);
    default:
        return string_printf("The cluster has no %s '%.100s'.%s", nouns[obstacle->kind], name,
                             hint(obstacle));
    }
}

static const char *obstacle_code(const struct obstacle *obstacle)
{
    static const char *const codes[] = {
        [NO_FEATURE] = "unknown_feature",
        [NO_GPU_MODEL] = "unknown_gpu_model",
        [NO_NODE] = "unknown_node",
        [NO_RESERVATION] = "unknown_reservation",
        [NO_PARTITION] = "unknown_partition",
        [NO_QOS] = "unknown_qos",
        [NO_ACCOUNT] = "unknown_account",
        [RESERVATION_SHUT] = "not_allowed",
        [QOS_SHUT] = "not_allowed",
        [QOS_NEEDS_RESERVATION] = "not_allowed",
        [PARTITION_SHUT] = "not_allowed",
        [PARTITION_CLOSED] = "partition_closed",
        [PARTITION_DOWN] = "partition_closed",
        [ALTERNATE_TOO_SMALL] = "partition_closed",
        [NO_LICENSE] = "unknown_license",
        [NO_NODES_SUIT] = "no_nodes",
        [RESERVATION_TOO_SMALL] = "no_nodes",
        [NODE_OUTSIDE] = "no_nodes",
        [NODES_OUT_OF_SERVICE] = "nodes_down",
        [RESERVED_NODES] = "nodes_reserved",
        [RESERVATION_NOT_BEGUN] = "told_to_wait",
        [HELD] = "told_to_wait",
        [DEPENDENCY_OPEN] = "told_to_wait",
        [DEPENDENCY_LOST] = "bad_dependency",
        [HIDDEN_DEPENDENCY] = "bad_dependency",
        [NOT_CHECKED] = "not_checked",
        [BUDGET_RUNS_OUT] = "budget_runs_out",
        [HIDDEN_RESERVATION] = "unknown_reservation",
    };
    if (obstacle->kind < ARRAY_LENGTH(codes) && codes[obstacle->kind])
        return codes[obstacle->kind];
    if (obstacle_is_hidden(obstacle))
        return "limits_unknown";
    return obstacle->limit.kind && obstacle->limit.kind->reach == OF_BUDGET ? "over_budget"
                                                                            : "over_limit";
}

void obstacle_add_remark(struct remarks *remarks, const struct obstacle *obstacle,
                         const struct facts *facts)
{
    const char *code = obstacle_code(obstacle);
    const char *text = obstacle_text(obstacle, facts);
    /* What is merely hidden, or is what the user asked for, must not fail --strict. */
    enum note_level level =
        list_has("limits_unknown,not_checked,told_to_wait", code) ? LEVEL_ADVICE : LEVEL_WARNING;
    if (obstacle->verdict >= VERDICT_NEVER && !obstacle->of_other_partition)
        level = LEVEL_ERROR;
    remarks_add(remarks, level, code, "%s%s%s", text, doubts[obstacle->doubt],
                obstacle->of_other_partition ? " Slurm may refuse the whole list for that." : "");
}
