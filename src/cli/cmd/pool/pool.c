/* SPDX-License-Identifier: GPL-2.0-or-later */
/* resplan pool: what is free now, and how many such jobs fit? */
#include "cli/cmd/command.h"
#include "cli/cmd/pool/fit.h"
#include "cli/cmd/pool/report.h"
#include "cli/preview/answer_json.h"
#include "cli/preview/answer_text.h"
#include "cli/preview/live.h"
#include "cli/print/options.h"
#include "cli/print/remark_output.h"
#include "cli/util/json.h"
#include "cli/util/output.h"
#include "cli/util/phrase.h"

#include <fcntl.h>
#include <inttypes.h>
#include <string.h>
#include <unistd.h>

#define FROM "--from"
#define SNAPSHOT_TEXT                                                                              \
    "This is a snapshot, not a promise: waiting jobs, limits and coming reservations may take "    \
    "the room first."

/* sbatch's reader gets the other words. Returns how many they are. */
static int take_from_option(int argc, char **argv, const char **from)
{
    int kept = 0;
    bool ended = false;
    for (int i = 0; i < argc; i++) {
        ended |= strcmp(argv[i], "--") == 0;
        if (!ended && strncmp(argv[i], FROM "=", strlen(FROM "=")) == 0)
            *from = argv[i] + strlen(FROM "=");
        else if (!ended && strcmp(argv[i], FROM) == 0)
            *from = ++i < argc ? argv[i] : "";
        else
            argv[kept++] = argv[i];
    }
    return kept;
}

/* Where standard input holds the nodes, it must not be taken for a script. */
static struct submission *read_job(int argc, char **argv, const char *from)
{
    int nodes = from && strcmp(from, "-") == 0 ? fcntl(STDIN_FILENO, F_DUPFD_CLOEXEC, 0) : -1;
    if (nodes >= 0)
        close(STDIN_FILENO);
    struct submission *submission = submission_read(argc, argv);
    if (nodes >= 0) {
        dup2(nodes, STDIN_FILENO);
        close(nodes);
    }
    return submission;
}

/* -M is one of sbatch's options, but alone it names no job. */
static bool names_job(const struct submission *submission)
{
    const struct request *request = submission->components;
    if (submission->empty || !submission->clusters)
        return !submission->empty;
    return submission->script || submission->component_count > 1 || options_of(request).count > 0 ||
           request->account || request->qos || request->reservation;
}

/* Why the room for this job cannot be counted, or NULL. */
static const char *why_not_counted(const struct answer *answer)
{
    if (answer->enforced != OUTCOME_PLANNED)
        return "The policy does not plan this job, so the room for it is not counted.";
    if (answer->part_count > 1)
        return "The room for a heterogeneous job is not counted. Ask for each component alone.";
    if (answer->parts->request->reservation)
        return "The room inside a reservation is not counted.";
    return NULL;
}

static void add_caveats(struct remarks *caveats, const struct answer *answer,
                        const struct fit_count *fit)
{
    if (answer->only_warned)
        remarks_add(caveats, LEVEL_WARNING, "counted_as_enforced",
                    "The policy only warns for now. The count is for the job as it would be "
                    "enforced.");
    if (fit->gres_unknown)
        remarks_add(caveats, LEVEL_WARNING, "gres_use_unknown",
                    "The saved output does not show which GRES are in use, so all count as free. "
                    "Save it with: scontrol -a -d -o show nodes");
    remarks_add(caveats, LEVEL_ADVICE, "snapshot", SNAPSHOT_TEXT);
}

/* The nodes may have room that the user's limits do not. */
static void apply_limits(struct fit_count *fit, const struct answer *answer,
                         struct remarks *caveats)
{
    const struct judgement *judgement = &answer->parts->judgement;
    int64_t room = judgement->verdict >= VERDICT_WAITS ? 0 : judgement->room;
    if (!answer->is_live || room >= fit->jobs)
        return;
    remarks_add(caveats, LEVEL_ADVICE, "held_by_limits",
                "The free nodes could hold %s, but Slurm's limits let %s start.",
                count_phrase(fit->jobs, "such job"), room ? number_phrase(room) : "none");
    fit->jobs = room;
}

static void print_fit(const struct answer *answer, const struct fit_count *fit)
{
    const struct plan *plan = &answer->parts->plan;
    const char *title = answer->cluster->title;
    if (fit->jobs == 0)
        print_paragraph(stdout, STYLE_WARNING, "%s has no room for such a job now.", title);
    else
        print_paragraph(stdout, STYLE_BOLD, "%s has room for %s%s now.", title,
                        fit->exact ? "" : "about ", count_phrase(fit->jobs, "such job"));
    print_paragraph(stdout, STYLE_PLAIN, "Each gets %s and %s on %s%s in %s.",
                    count_phrase(plan->total.cpus, "CPU"), size_phrase(plan->total.memory_mib),
                    plan->nodes_fixed ? "" : "at least ", count_phrase(plan->nodes, "node"),
                    plan->partition->name);
    const struct judgement *judgement = &answer->parts->judgement;
    if (judgement->verdict < VERDICT_WAITS)
        print_paragraph(stdout, STYLE_PLAIN,
                        "There is room on %" PRId64 " of the %s that it can use.",
                        fit->nodes_with_room, count_phrase(fit->eligible_nodes, "node"));
    else
        print_paragraph(stdout, STYLE_PLAIN, "%s.", verdict_phrase(judgement->verdict));
    remarks_print_all(stdout, &judgement->remarks, answer->parts->request);
}

static json_t *fit_json(const struct fit_count *fit)
{
    json_t *object = json_object();
    put(object, "jobs", count_json(fit->jobs));
    put(object, "exact", json_boolean(fit->exact));
    put(object, "nodes_with_room", count_json(fit->nodes_with_room));
    put(object, "eligible_nodes", count_json(fit->eligible_nodes));
    return object;
}

/* With `object`, adds to it instead of printing. */
static void report_job(const struct answer *answer, const struct snapshot *snapshot, json_t *object)
{
    struct remarks caveats = {0};
    struct fit_count fit = {0};
    const char *why_not = why_not_counted(answer);
    if (why_not) {
        remarks_add(&caveats, LEVEL_ADVICE, "not_counted", "%s", why_not);
    } else {
        fit = fit_count(&answer->parts->plan, snapshot);
        apply_limits(&fit, answer, &caveats);
        add_caveats(&caveats, answer, &fit);
    }
    if (object) {
        put(object, "fit", why_not ? json_null() : fit_json(&fit));
        remarks_add_to_json(&caveats, UNSET, object);
        return;
    }
    if (why_not)
        answer_print(answer);
    else
        print_fit(answer, &fit);
    for (size_t i = 0; i < caveats.count; i++)
        print_paragraph(stdout, STYLE_FAINT, "%s", caveats.items[i].text);
}

static enum outcome report(const struct submission *submission, const struct site *site,
                           const struct cluster *cluster, const struct snapshot *snapshot,
                           bool live)
{
    struct answer *answer = names_job(submission) ? answer_create(submission, site, cluster) : NULL;
    if (answer && live)
        live_check(answer, site, submission->clusters != NULL);
    struct pool pool;
    pool_count(&pool, cluster, snapshot);
    json_t *object = NULL;
    if (submission->own.json)
        object = answer ? answer_to_json(answer)
                        : json_pack("{s:s, s:s}", "status", outcome_name(OUTCOME_OK), "cluster",
                                    cluster->name);
    if (answer)
        report_job(answer, snapshot, object);
    else if (!object)
        pool_print(&pool, cluster);
    if (object) {
        pool_add_to_json(&pool, object);
        site_add_to_json(site, object);
        print_json(object);
    } else {
        site_print_fallback(site);
    }
    return answer ? answer->outcome : OUTCOME_OK;
}

static bool run(struct call *call)
{
    const char *from = NULL;
    int count = take_from_option(call->operand_count, call->operands, &from);
    struct submission *submission = read_job(count, call->operands, from);
    call->json = submission->own.json;
    if (submission->own.help) {
        fputs(call->command->help, stdout);
        return true;
    }
    if (submission->invalid)
        return call_answer_unplanned(call, submission, NULL);
    if (from && !*from)
        return call_misused(call, FROM " needs a file, or - for standard input.");
    if (submission->own.directives || submission->own.strict || submission->own.version)
        return call_misused(call, "pool takes no --directives, --strict or --version.");

    struct site site;
    if (!site_open_for(&site, submission->own.policy, submission->components, &call->failure))
        return false;
    const struct cluster *cluster = site_cluster(&site, submission->clusters, &call->failure);
    if (!cluster)
        return false;
    struct slurm_source source = {.from = from,
                                  .cluster = submission->clusters ? cluster->name : NULL};
    unsigned wanted = SNAPSHOT_NODES | (names_job(submission) ? SNAPSHOT_PARTITIONS : 0);
    struct snapshot snapshot;
    if (!snapshot_take(&snapshot, &source, wanted, SNAPSHOT_NODES, &call->failure))
        return false;
    call->outcome = report(submission, &site, cluster, &snapshot,
                           submission->own.live || (!from && !submission->own.offline));
    return true;
}

const struct command pool_command = {
    .name = "pool",
    .summary = "show what is free now, or how many such jobs fit",
    .help = "Usage: resplan pool [-M NAME] [--policy FILE] [--from SAVED] [--json]\n"
            "       resplan pool [the same] [sbatch options] [script]\n"
            "\n"
            "Shows the CPUs and memory that are free now: by node type, by feature and as\n"
            "histograms. Given a job, it says how many like it there is room for, on the\n"
            "nodes and within your limits. That is a snapshot, not a promise.\n"
            "\n"
            "  --from SAVED   read the saved output of `scontrol -a -d -o show nodes`, from\n"
            "                 standard input for -\n"
            "  --offline      count by the nodes alone, without your limits\n"
            "\n"
            "Examples:\n"
            "  resplan pool\n"
            "  resplan pool -c 8 --mem=100G\n",
    .reads_as_sbatch = true,
    .run = run,
};
