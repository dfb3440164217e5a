/* SPDX-License-Identifier: GPL-2.0-or-later */
/* An answer is what a submission gets on one cluster, as data. It has a part for each component
 * of the job: the planner's plan, and remarks. Those are the planner's notes, warnings about the
 * script's launch lines, and advice on a cheaper request.
 *
 * Where its partitions bill, bill.c gives it Slurm's own grant and charge instead.
 *
 * live.c may then add what the cluster's limits say. answer_text.c and answer_json.c print the
 * answer and decide nothing about the job. */
#include "cli/preview/answer.h"
#include "cli/preview/private.h"
#include "cli/print/options.h"
#include "cli/site/as_typed.h"
#include "cli/slurm/release.h"
#include "cli/util/memory.h"
#include "core/spelling.h"
#include "core/status.h"
#include "core/syntax/hostlist.h"
#include "core/user.h"

#include <string.h>
#include <unistd.h>

static struct answer *answer_start(const struct submission *submission)
{
    struct answer *answer = allocate(1, sizeof(*answer));
    answer->submission = submission;
    for (size_t i = 0; i < submission->remarks.count; i++)
        remarks_push(&answer->remarks, submission->remarks.items[i]);
    return answer;
}

/* Points advice at the line of the last option that it replaces, which is the memory option where
 * there is one, and corrects that line if nothing else has to change. */
static void place_advice(const struct submission *submission, size_t component,
                         struct remark *remark)
{
    const struct request *asked = &submission->components[component];
    struct string_list dropped = options_not_in(asked, &remark->suggestion->request);
    struct string_list added = options_not_in(&remark->suggestion->request, asked);
    struct option_place place = {0};
    if (dropped.count > 0) {
        char *name = dropped.items[dropped.count - 1] + strlen("--");
        *strchrnul(name, '=') = '\0';
        place = submission_find_option(submission, component, name);
    }
    if (place.in_script) {
        remark->source = place.source;
        remark->line = place.line;
    }
    if (place.before && dropped.count == 1 && added.count == 1)
        remark->fix = string_printf("%s%s%s", place.before, added.items[0], place.after);
}

/* The job's owner is whoever --uid names, else whoever asks. Like the plugin, this goes by uid. */
static const char *exempt_owner(const struct submission *submission, const struct name_list *users)
{
    uid_t owner = getuid();
    if (users->count == 0 || (submission->uid && user_find(submission->uid, &owner) != USER_FOUND))
        return NULL;
    for (size_t i = 0; i < users->count; i++) {
        uid_t uid;
        if (user_find(users->names[i], &uid) == USER_FOUND && uid == owner)
            return users->names[i];
    }
    return NULL;
}

/* Some releases of sbatch drop the repeats from the --nodelist of an arbitrary distribution,
 * which leaves an ordinary job with a task a node. */
static void plan_component(const struct cluster *cluster, struct request *request,
                           const char *owner, struct plan *plan)
{
    struct request owned = *request;
    owned.user = owner;
    plan_for_installed_release(cluster, &owned, plan);
    request->release = owned.release;
}

/* The plugin's general warning about steps is only advice here, since a preview has the script's
 * own lines to warn at. */
static void add_notes(const struct submission *submission, struct part *part)
{
    for (size_t i = 0; i < part->plan.notes.count; i++) {
        struct remark *remark = remarks_add_note(&part->remarks, &part->plan.notes.items[i]);
        if (strcmp(remark->code, "steps_may_suffer") != 0)
            continue;
        remark->level = LEVEL_ADVICE;
        if (launch_lines_are_absent(submission))
            remark->text = string_printf(
                "The script shows no srun, so this matters only if a program starts one. %s",
                remark->text);
    }
}

static void guess_partition(const struct cluster *cluster, struct part *part)
{
    const char *typed = part->request->partition;
    if (!typed || !plan_has_note(&part->plan, NOTE_UNMANAGED))
        return;
    const char **names = allocate(cluster->partition_count, sizeof(*names));
    for (size_t i = 0; i < cluster->partition_count; i++)
        names[i] = cluster->partitions[i].name;
    const char *meant = spelling_nearest(typed, strlen(typed), names, cluster->partition_count);
    if (meant)
        remarks_add(&part->remarks, LEVEL_ADVICE, "partition_meant",
                    "If that is a typo, did you mean %s?", meant);
}

/* Says which of the job's names may be exempt without the user being able to see it. `was_asked`
 * is whether the controller was asked about this very part's names. */
static void doubt_exemptions(const struct site *site, bool was_asked, struct part *part)
{
    static const char *const kinds[HIDABLE_COUNT] = {"account", "QOS", "reservation"};
    const struct request *request = part->request;
    const char *names[HIDABLE_COUNT] = {request->account, request->qos, request->reservation};
    for (enum hidable list = 0; site->shown && list < HIDABLE_COUNT; list++) {
        bool known =
            site->shown[list] == SHOWN_ALL || (site->shown[list] == SHOWN_ASKED && was_asked);
        if (names[list] && !known && part->plan.status != PLAN_UNMANAGED)
            remarks_add(&part->remarks, LEVEL_ADVICE, "exemption_unknown",
                        "Whether the policy exempts the %s %.100s is unknown: PrivateData hides "
                        "that. If it does, the job is left as it is.",
                        kinds[list], names[list]);
    }
}

/* Without Slurm on this host, the plan is that of the newest release. */
static void doubt_release(const struct cluster *cluster, struct part *part)
{
    struct request on_oldest = *part->request;
    if (is_set(on_oldest.release) || on_oldest.launch != LAUNCH_COMMAND ||
        part->plan.status != PLAN_PLANNED)
        return;
    on_oldest.release = slurm_release(22, 5, 0);
    struct plan plan;
    plan_request(cluster, &on_oldest, &plan);
    if (plan_has_note(&plan, NOTE_NEEDS_TASK_COUNT))
        remarks_add(&part->remarks, LEVEL_ADVICE, "release_dependent",
                    "Before Slurm 25.05 this job is refused. %s",
                    remarks_add_note(&(struct remarks){0}, plan.notes.items)->text);
}

static void explain_plan(struct answer *answer, const struct site *site, size_t index)
{
    const struct submission *submission = answer->submission;
    const struct cluster *cluster = answer->cluster;
    struct part *part = &answer->parts[index];
    add_notes(submission, part);
    launch_lines_warn(submission, part->request, &part->plan, &part->remarks);
    guess_partition(cluster, part);
    doubt_release(cluster, part);
    doubt_exemptions(
        site, index == 0 && site->controller && !strcasecmp(site->controller, cluster->name), part);
    advise(&(struct subject){site->policy, cluster, part->request, &part->plan},
           answer->part_count == 1 && launch_lines_are_absent(submission), &part->remarks);
    for (size_t i = 0; i < part->remarks.count; i++) {
        if (part->remarks.items[i].suggestion)
            place_advice(submission, index, &part->remarks.items[i]);
    }
}

void answer_sum_up(struct answer *answer)
{
    enum mode strictest = MODE_BILL;
    answer->enforced = OUTCOME_UNMANAGED;
    for (const struct part *part = answer->parts; part < answer->parts + answer->part_count;
         part++) {
        if (part->plan.status != PLAN_UNMANAGED && part->plan.mode < strictest)
            strictest = part->plan.mode;
        if (part_outcome(part) > answer->enforced)
            answer->enforced = part_outcome(part);
    }
    answer->only_warned = strictest == MODE_WARN;
    answer->outcome = answer->only_warned ? OUTCOME_UNMANAGED : answer->enforced;
}

struct answer *answer_create(const struct submission *submission, const struct site *site,
                             const struct cluster *cluster)
{
    struct answer *answer = answer_start(submission);
    answer->cluster = cluster;
    answer->part_count = submission->component_count;
    answer->parts = allocate(answer->part_count, sizeof(*answer->parts));
    const char *owner = exempt_owner(submission, &cluster->exempt.users);
    for (size_t i = 0; i < answer->part_count; i++) {
        struct part *part = &answer->parts[i];
        part->request = &submission->components[i];
        plan_component(cluster, &submission->components[i], owner, &part->plan);
        if (request_is_billed(cluster, part->request)) {
            bill_plan(answer, NULL, part);
            bill_charge(answer, NULL, part);
        } else {
            explain_plan(answer, site, i);
        }
    }
    answer_sum_up(answer);
    return answer;
}

struct answer *answer_create_failed(const struct submission *submission,
                                    const struct failure *failure)
{
    struct answer *answer = answer_start(submission);
    answer->outcome = answer->enforced = failure ? failure->outcome : OUTCOME_INVALID;
    if (failure)
        remarks_push(&answer->remarks, failure->remark);
    return answer;
}

enum outcome part_outcome(const struct part *part)
{
    if (part->plan.status == PLAN_PLANNED)
        return OUTCOME_PLANNED;
    return part->plan.status == PLAN_UNMANAGED ? OUTCOME_UNMANAGED : OUTCOME_REFUSED;
}

bool part_is_priced_by_slurm(const struct part *part)
{
    const struct forecast *forecast = &part->forecast;
    const struct budget *budget = &forecast->budget;
    if (forecast->verdict >= VERDICT_NEVER || !forecast_charge_text(forecast))
        return false;
    if (forecast->weighted || part->plan.partition->free)
        return true;
    /* A budget of GPUs or memory says nothing of the CPU-hours. */
    return budget->holder && is_set(budget->charge) &&
           (strcmp(budget->limit.tres, "cpu") == 0 || strcmp(budget->limit.tres, "billing") == 0);
}

bool part_shows_own_charge(const struct part *part)
{
    return part->charge.partition && part->forecast.verdict < VERDICT_NEVER &&
           !part_is_priced_by_slurm(part);
}

enum verdict answer_verdict(const struct answer *answer)
{
    enum verdict worst = VERDICT_STARTS;
    for (size_t i = 0; i < answer->part_count; i++) {
        if (answer->parts[i].forecast.verdict > worst)
            worst = answer->parts[i].forecast.verdict;
    }
    return worst;
}

bool answer_has_fault(const struct answer *answer)
{
    for (size_t i = 0; i < answer->part_count; i++) {
        if (remarks_count(&answer->parts[i].remarks, LEVEL_WARNING) ||
            answer->parts[i].has_lasting_fault)
            return true;
    }
    return remarks_count(&answer->remarks, LEVEL_WARNING) ||
           (answer->only_warned && answer->enforced == OUTCOME_REFUSED);
}
