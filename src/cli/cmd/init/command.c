/* SPDX-License-Identifier: GPL-2.0-or-later */
/* resplan init: a first policy, from the running cluster. */
#include "cli/answer/command.h"
#include "cli/answer/remark_output.h"
#include "cli/cmd/init/draft.h"
#include "cli/util/json.h"
#include "cli/util/output.h"

#include <errno.h>
#include <string.h>
#include <unistd.h>

/* The text of a policy that loads, or NULL with a failure. */
static char *compose(const struct snapshot *snapshot, struct remarks *remarks,
                     struct failure *failure)
{
    struct draft draft;
    draft_gather(&draft, snapshot);
    draft_lay_out(&draft);
    if (!draft.standard) {
        fail(failure, OUTCOME_ERROR, "nothing_to_govern",
             "No partition can be governed. The first, %s, cannot because %s. See slurm.conf.",
             draft.partitions->live->name, draft.partitions->left_out);
        return NULL;
    }
    char *text = draft_write(&draft, remarks);

    struct policy_error error;
    struct policy *policy = policy_parse(text, strlen(text), "the draft", &error);
    if (policy) {
        policy_destroy(policy);
        return text;
    }
    fail(failure, OUTCOME_ERROR, "bad_policy", "This cluster does not fit into a policy: %s",
         error.message);
    return NULL;
}

static bool write_new_file(const char *path, const char *text, struct failure *failure)
{
    FILE *file = fopen(path, "wxe");
    if (!file && errno == EEXIST)
        return fail(failure, OUTCOME_ERROR, "file_exists",
                    "%.500s exists, and init overwrites nothing. Name another file, or none for "
                    "standard output.",
                    path);
    bool written = file && fputs(text, file) >= 0;
    if (file && fclose(file) == 0 && written)
        return true;
    fail(failure, OUTCOME_ERROR, "cannot_write", "Cannot write %.500s: %s.", path, strerror(errno));
    if (file)
        unlink(path);
    return false;
}

static void print_as_json(const char *cluster, const char *path, const char *text,
                          struct remarks *remarks)
{
    json_t *object = outcome_json(OUTCOME_OK);
    put(object, "cluster", string_json(cluster));
    put(object, "file", string_json(path));
    put(object, "text", string_json(text));
    remarks_add_to_json(remarks, UNSET, object);
    print_json(object);
}

static void print_next_step(const char *cluster, const char *path)
{
    char *safe = string_safe(path);
    print_paragraph(stdout, STYLE_GOOD, "Wrote a policy for %s to %s.", cluster, safe);
    printf("Read its comments for what was guessed or left out, then run:\n"
           "  resplan check --live %s\n",
           safe);
}

static bool run(struct call *call)
{
    const char *path = call->operand_count ? call->operands[0] : call->policy;
    if (path && strcmp(path, "-") == 0)
        path = NULL;
    struct slurm_source source = {.from = call_option(call, "from"), .cluster = call->clusters};
    struct snapshot snapshot;
    if (!snapshot_take(&snapshot, &source, SNAPSHOT_ALL, SNAPSHOT_ALL, &call->failure))
        return false;
    struct remarks remarks = {0};
    char *text = compose(&snapshot, &remarks, &call->failure);
    if (!text || (path && !write_new_file(path, text, &call->failure)))
        return false;
    if (call->json)
        print_as_json(snapshot.config.cluster_name, path, text, &remarks);
    else if (path)
        print_next_step(snapshot.config.cluster_name, path);
    else
        fputs(text, stdout);
    return true;
}

const struct command init_command = {
    .name = "init",
    .summary = "write a first policy from the running cluster",
    .help = "Usage: resplan init [FILE] [-M NAME] [--from SAVED] [--json]\n"
            "\n"
            "Asks scontrol for the cluster's nodes and partitions, and writes a policy for\n"
            "them to FILE, which must not exist, or to standard output. Comments in it say\n"
            "what was guessed or left out. It changes nothing in Slurm.\n"
            "\n"
            "  --from SAVED   read saved output, from standard input for -:\n"
            "                 scontrol show config; scontrol -a -o show partitions;\n"
            "                 scontrol -a -d -o show nodes\n",
    .operands_max = 1,
    .options = {"from="},
    .run = run,
};
