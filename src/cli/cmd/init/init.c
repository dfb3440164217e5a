/* SPDX-License-Identifier: GPL-2.0-or-later */
/* resplan init: a first policy from the running cluster, or what has changed since.
 *
 * A snapshot of Slurm becomes a draft (draft.c), the draft becomes keys (entries.c), and the
 * keys become text (yaml.c). Where a policy exists, merge.c edits only the keys that differ. No
 * text is saved unless it loads, and a merged one only if merging it again would change nothing. */
#include "cli/cmd/init/init.h"
#include "cli/cmd/command.h"
#include "cli/print/remark_output.h"
#include "cli/site/default_memory.h"
#include "cli/site/jobstats.h"
#include "cli/slurm/conf.h"
#include "cli/util/json.h"
#include "cli/util/memory.h"
#include "cli/util/output.h"
#include "cli/util/phrase.h"
#include "cli/util/save.h"
#include "core/policy/document.h"

#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

static const char opening[] =
    "# resplan's policy, written by `resplan init`. See resplan.yaml(5). G is 1024 MiB.\n"
    "# After an edit, run `resplan check --live`; after the cluster changes, `resplan init "
    "--merge`.\n"
    "version: 1\n"
    "# mode: warn  # only log and tell users what would change; enforcing is the default\n"
    "# mode: bill  # or change nothing, and let Slurm's billing weights charge for memory\n";

static const char record_if_empty[] =
    "admin_comment: if_empty  # record a job only where no other tool has written\n";
static const char record_off[] =
    "admin_comment: off  # jobstats is in use, and fills in only jobs whose field is empty\n";

static const char choices[] =
    "\n"
    "choices:\n"
    "  above_ratio: add_cpus  # or cap, or refuse\n"
    "  spare_memory: keep     # what was asked; or fill up to the ratio\n"
    "\n"
    "# A partition may also have `mode: warn`, or `overflow: NAME` for jobs too large for its "
    "nodes.\n"
    "# A cluster may have `free_partitions: [NAME]` for those that you do not charge for, and\n"
    "# `ungoverned: [NAME]` for those that you delete below.\n"
    "clusters:\n";

static void destroy_policy(void *policy)
{
    policy_destroy(policy);
}

static const struct policy *parse(const char *text, size_t length, const char *source,
                                  struct policy_error *error)
{
    struct policy *policy = policy_parse(text, length, source, error);
    return policy ? keep(policy, destroy_policy) : NULL;
}

static struct slurm_source source_of(const struct call *call)
{
    return (struct slurm_source){.from = call_option(call, "from"), .cluster = call->clusters};
}

/* The text of a policy that loads, or NULL with a failure. */
static const char *compose(struct call *call, const struct snapshot *snapshot,
                           struct remarks *remarks)
{
    struct failure *failure = &call->failure;
    struct slurm_source source = source_of(call);
    struct draft draft = {.snapshot = snapshot};
    draft_make(&draft, remarks);
    if (draft.partition_count == 0) {
        fail(failure, OUTCOME_ERROR, "nothing_to_govern", "No partition can be governed. %s",
             remarks->items->text);
        return NULL;
    }
    const char *text = string_printf(
        "%s%s%s  %s\n", opening, jobstats_seen(&source) ? record_off : record_if_empty, choices,
        yaml_entry(snapshot->config.cluster_name, cluster_entry(&draft), 2, 2, true));
    struct policy_error error;
    const struct policy *policy = parse(text, strlen(text), "the draft", &error);
    if (policy) {
        default_memory_warn(policy->clusters, snapshot, remarks);
        return text;
    }
    fail(failure, OUTCOME_ERROR, "bad_policy", "This cluster does not fit into a policy: %s",
         error.message);
    return NULL;
}

/* What merging would make of a policy that exists. */
struct merge_result {
    struct editor merged;
    struct remarks remarks;
    int64_t changes;
};

static bool compare(struct merge_result *result, const struct snapshot *snapshot, const char *text,
                    size_t length, const char *source, struct policy_error *error)
{
    const struct policy *policy = parse(text, length, source, error);
    if (!policy)
        return false;
    *result = (struct merge_result){.merged.text = text};
    if (strlen(text) != length)
        result->merged.obstacle = "it is in UTF-16; save it as UTF-8";
    merge_cluster(&result->merged, policy, document_parse(yaml_reader(), text, length), snapshot,
                  &result->remarks);
    result->changes = remarks_count(&result->remarks, LEVEL_CHANGE);
    return true;
}

static bool compare_file(struct merge_result *result, const struct snapshot *snapshot,
                         const char *path, struct policy_error *error)
{
    size_t length;
    char *text = policy_read_file(path, &length, error);
    return text && compare(result, snapshot, keep(text, free), length, path, error);
}

/* Why the merged text must not be saved, or NULL. */
static const char *merge_obstacle(const struct merge_result *found, const struct snapshot *snapshot)
{
    const char *text = found->merged.text;
    struct merge_result again;
    struct policy_error error;
    for (size_t i = 0; i < found->remarks.count; i++) {
        if (strcmp(found->remarks.items[i].code, "hidden_nodes") == 0)
            return "Slurm hides nodes, which would be taken for gone";
    }
    if (found->merged.obstacle)
        return found->merged.obstacle;
    if (!compare(&again, snapshot, text, strlen(text), "the result", &error))
        return string_printf("%s. Make the changes by hand", error.message);
    for (size_t i = 0; i < again.remarks.count; i++) {
        if (again.remarks.items[i].level == LEVEL_CHANGE)
            return string_printf("this change must be made by hand: %s",
                                 again.remarks.items[i].text);
    }
    return NULL;
}

static void print_remarks(FILE *stream, const struct remarks *remarks)
{
    for (size_t i = 0; i < remarks->count; i++) {
        if (remarks->items[i].level == LEVEL_CHANGE)
            print_paragraph(stream, STYLE_PLAIN, "%s", remarks->items[i].text);
    }
    remarks_print(stream, remarks, LEVEL_WARNING, NULL);
    for (size_t i = 0; i < remarks->count; i++) {
        const struct remark *remark = &remarks->items[i];
        if (remark->level != LEVEL_ADVICE)
            continue;
        fputc('\n', stream);
        print_labelled(stream, STYLE_NOTICE, "Advice:", remark->text);
        fprintf(stream, "%s\n", remark->fix);
    }
    if (remarks->count > 0)
        fputc('\n', stream);
}

static bool print_as_json(const struct snapshot *snapshot, const char *path, const char *text,
                          const struct remarks *remarks)
{
    json_t *object = outcome_json(OUTCOME_OK);
    put(object, "cluster", string_json(snapshot->config.cluster_name));
    put(object, "file", string_json(path));
    put(object, "text", string_json(text));
    remarks_add_to_json(remarks, UNSET, object);
    print_json(object);
    return true;
}

/* Reports the call's failure, with what changed. */
static bool fail_with_changes(struct call *call, const struct remarks *remarks)
{
    call->outcome = call->failure.outcome;
    if (call->json) {
        json_t *object = failure_to_json(&call->failure);
        remarks_add_to_json(remarks, UNSET, object);
        print_json(object);
    } else {
        print_remarks(stdout, remarks);
        fflush(stdout);
        failure_print(&call->failure, false);
    }
    return true;
}

static bool report_saved(const struct call *call, const struct snapshot *snapshot, const char *path,
                         const char *text, const struct remarks *remarks, const char *deed)
{
    if (call->json)
        return print_as_json(snapshot, path, text, remarks);
    print_remarks(stdout, remarks);
    print_paragraph(stdout, STYLE_GOOD, "%s %s.", deed, string_safe(path));
    printf("Read it, then run:\n  resplan check --live %s\n", string_safe(path));
    return true;
}

/* Adds what the merged policy would do that its admin may not expect. */
static void warn_of_merged(const struct call *call, const struct snapshot *snapshot,
                           struct merge_result *found)
{
    struct policy_error error;
    const char *text = found->merged.text;
    const struct policy *policy = parse(text, strlen(text), "the result", &error);
    const struct cluster *cluster =
        policy ? policy_find_cluster(policy, snapshot->config.cluster_name) : NULL;
    if (!cluster)
        return;
    struct slurm_source source = source_of(call);
    default_memory_warn(cluster, snapshot, &found->remarks);
    jobstats_warn(cluster, &source, &found->remarks);
}

static bool merge(struct call *call, const struct snapshot *snapshot, const char *path)
{
    struct merge_result found;
    struct policy_error error;
    if (!compare_file(&found, snapshot, path, &error))
        return fail(&call->failure, OUTCOME_ERROR, "bad_policy", "%s", error.message);
    warn_of_merged(call, snapshot, &found);
    if (found.changes == 0 && call->json)
        return print_as_json(snapshot, path, found.merged.text, &found.remarks);
    if (found.changes == 0) {
        print_remarks(stdout, &found.remarks);
        print_paragraph(stdout, STYLE_GOOD, "Nothing to merge into %s.", string_safe(path));
        return true;
    }
    const char *obstacle = merge_obstacle(&found, snapshot);
    if (obstacle)
        fail(&call->failure, OUTCOME_ERROR, "cannot_merge", "%.500s is left as it was: %s.", path,
             obstacle);
    const char *fault = obstacle ? NULL : save_over(path, found.merged.text);
    if (fault)
        fail(&call->failure, OUTCOME_ERROR, "cannot_write",
             "Cannot write %.500s: %s. It is unchanged; merge into a copy, or make the changes by "
             "hand.",
             path, fault);
    if (obstacle || fault)
        return fail_with_changes(call, &found.remarks);
    return report_saved(call, snapshot, path, found.merged.text, &found.remarks,
                        string_printf("Merged %s into", count_phrase(found.changes, "change")));
}

static bool write_policy(struct call *call, const struct snapshot *snapshot, const char *path)
{
    struct merge_result found;
    struct policy_error error;
    if (compare_file(&found, snapshot, path, &error)) {
        fail(&call->failure, OUTCOME_ERROR, "file_exists",
             "%.500s exists, and is left as it was. %s", path,
             found.changes > 0 ? string_printf("Add --merge to take in %s.",
                                               count_phrase(found.changes, "change"))
                               : "There is nothing to merge.");
        return fail_with_changes(call, &found.remarks);
    }
    struct stat status;
    if (lstat(path, &status) == 0)
        return fail(&call->failure, OUTCOME_ERROR, "file_exists",
                    "%.500s exists, and holds no policy that loads. Run 'resplan check' on it, or "
                    "name another file.",
                    path);
    struct remarks remarks = {0};
    const char *text = compose(call, snapshot, &remarks);
    if (!text)
        return false;
    const char *fault = save_new(path, text);
    if (fault)
        return fail(&call->failure, OUTCOME_ERROR, "cannot_write", "Cannot write %.500s: %s.", path,
                    fault);
    return report_saved(call, snapshot, path, text, &remarks,
                        string_printf("Wrote a policy for %s to", snapshot->config.cluster_name));
}

/* `in_force` may be NULL. */
static bool print_policy(struct call *call, const struct snapshot *snapshot, const char *in_force)
{
    struct remarks remarks = {0};
    const char *text = compose(call, snapshot, &remarks);
    if (!text)
        return false;
    struct merge_result found = {0};
    struct policy_error error;
    if (in_force && compare_file(&found, snapshot, in_force, &error)) {
        for (size_t i = 0; i < found.remarks.count; i++) {
            if (found.remarks.items[i].level == LEVEL_CHANGE)
                remarks_push(&remarks, found.remarks.items[i]);
        }
    }
    if (call->json)
        return print_as_json(snapshot, NULL, text, &remarks);
    fputs(text, stdout);
    fflush(stdout);
    print_remarks(stderr, &remarks);
    if (found.changes > 0)
        print_paragraph(stderr, STYLE_NOTICE, "'resplan init --merge' takes %s into %s.",
                        count_phrase(found.changes, "change"), string_safe(in_force));
    return true;
}

static const char *policy_in_force(void)
{
    const char *named = getenv("RESPLAN_POLICY");
    if (named && *named)
        return named;
    const char *conf = slurm_conf_path();
    return conf ? path_beside(conf, "resplan.yaml") : NULL;
}

static bool run(struct call *call)
{
    const char *named = call->operand_count ? call->operands[0] : call->policy;
    const char *path = named ? named : policy_in_force();
    if (named && strcmp(named, "-") == 0)
        named = path = NULL;
    bool merging = call_option(call, "merge");
    if (merging && !path)
        return call_misused(call, "--merge needs the name of a policy file");
    struct slurm_source source = source_of(call);
    struct snapshot snapshot;
    if (!snapshot_take(&snapshot, &source, SNAPSHOT_ALL, SNAPSHOT_ALL, &call->failure))
        return false;
    if (merging)
        return merge(call, &snapshot, path);
    return named ? write_policy(call, &snapshot, path) : print_policy(call, &snapshot, path);
}

const struct command init_command = {
    .name = "init",
    .summary = "write a policy from the running cluster, or bring one up to date",
    .help = "Usage: resplan init [FILE] [--merge] [-M NAME] [--from SAVED] [--json]\n"
            "\n"
            "Asks scontrol for the cluster's nodes and partitions, and writes a policy for\n"
            "them to FILE or to standard output. If FILE exists, it shows what has changed\n"
            "in the cluster, writes nothing, and exits 3. It changes nothing in Slurm.\n"
            "\n"
            "  --merge        take those changes into FILE, or into the policy beside\n"
            "                 slurm.conf, and keep your choices and comments\n"
            "  --from SAVED   read saved output, from standard input for -:\n"
            "                 scontrol show config; scontrol -a -o show partitions;\n"
            "                 scontrol -a -d -o show nodes\n",
    .operands_max = 1,
    .options = {"from=", "merge"},
    .run = run,
};
