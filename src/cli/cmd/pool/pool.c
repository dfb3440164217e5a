/* SPDX-License-Identifier: GPL-2.0-or-later */
/* resplan pool: what is free now, and how many such jobs fit?
 *
 * It takes one snapshot of the nodes. With no job, it sums what is free by node type and by
 * feature. With one, it plans the job as a preview does, cuts it into pieces that must each lie
 * within a node, and packs those into the free part of each node that the job may use. count.c
 * counts, and report.c prints. */
#include "cli/cmd/pool/pool.h"
#include "cli/cmd/command.h"
#include "cli/preview/answer.h"
#include "cli/preview/live.h"
#include "cli/print/options.h"
#include "cli/util/json.h"

#include <fcntl.h>
#include <string.h>
#include <unistd.h>

#define FROM "--from"

/* Takes --from out of the words, which are then sbatch's. Returns how many are left. */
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

static enum outcome report(const struct submission *submission, const struct site *site,
                           const struct cluster *cluster, const struct snapshot *snapshot,
                           bool live)
{
    struct pool pool;
    pool_count(&pool, cluster, snapshot);
    struct answer *answer = names_job(submission) ? answer_create(submission, site, cluster) : NULL;
    if (answer && live)
        live_check(answer, site, submission->clusters != NULL);
    bool counted = answer && answer->enforced == OUTCOME_PLANNED && answer->part_count == 1 &&
                   !answer->parts->request->reservation;
    struct fit_count fit = counted ? fit_count(answer, snapshot) : (struct fit_count){0};

    if (submission->own.json) {
        json_t *object = answer ? answer_to_json(answer) : outcome_json(OUTCOME_OK);
        put(object, "cluster", string_json(cluster->name));
        if (answer)
            fit_add_to_json(counted ? &fit : NULL, answer, object);
        pool_add_to_json(&pool, object);
        site_add_to_json(site, object);
        print_json(object);
    } else {
        if (answer)
            fit_print(counted ? &fit : NULL, answer);
        else
            pool_print(&pool, cluster);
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
