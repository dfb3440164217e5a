/* SPDX-License-Identifier: GPL-2.0-or-later */
/* resplan form: what a web form's fields will get, and the sbatch arguments that ask for it. */
#include "cli/cmd/command.h"
#include "cli/cmd/form/display.h"
#include "cli/cmd/form/limits.h"
#include "cli/cmd/form/refill.h"
#include "cli/preview/answer_json.h"
#include "cli/preview/live.h"
#include "cli/print/remark_output.h"
#include "cli/util/json.h"

#include <limits.h>

static json_t *fault_json(const struct form_fault *fault)
{
    json_t *object = failure_to_json(&fault->failure);
    if (fault->field != FIELD_NONE)
        put(json_array_get(json_object_get(object, "notes"), 0), "field",
            string_json(field_name(fault->field)));
    put(object, "native", json_null());
    put(object, "display", display_of_fault(fault));
    put(object, "limits", json_null());
    return object;
}

static void add_refills_from(json_t *notes, size_t first, const struct remarks *remarks,
                             const struct answer *answer, const struct form *form,
                             const struct site *site)
{
    for (size_t i = 0; i < remarks->count; i++) {
        const struct suggestion *suggestion = remarks->items[i].suggestion;
        if (suggestion)
            put(json_object_get(json_array_get(notes, first + i), "suggestion"), "fields",
                form_refill_json(form, site, answer->cluster, suggestion));
    }
}

/* The notes of a part come first in their list, in the order of its remarks, and then the live
 * ones. A job that is only warned of has no live suggestion. */
static void add_refills(json_t *object, const struct answer *answer, const struct form *form,
                        const struct site *site)
{
    json_t *notes = json_object_get(
        answer->only_warned ? json_object_get(object, "if_enforced") : object, "notes");
    if (answer->part_count == 0)
        return;
    const struct part *part = &answer->parts[0];
    add_refills_from(notes, 0, &part->remarks, answer, form, site);
    add_refills_from(notes, part->remarks.count, &part->judgement.remarks, answer, form, site);
}

static json_t *job_json(const struct form_job *job, const struct form *form,
                        const struct site *site)
{
    json_t *object = answer_to_json(job->answer);
    add_refills(object, job->answer, form, site);
    put(object, "native", string_list_json(&job->native));
    put(object, "display", display_of_job(job, form, site));
    return object;
}

static const struct cluster *find_cluster(const struct site *site, const struct form *form,
                                          const char *option, struct form_fault *fault)
{
    const char *name = form_text(form, FIELD_CLUSTER);
    fault->field = FIELD_NONE;
    if (!name)
        return site_cluster(site, option, &fault->failure);
    const struct cluster *cluster = policy_find_cluster(site->policy, name);
    if (!cluster) {
        fault->field = FIELD_CLUSTER;
        fail(&fault->failure, OUTCOME_ERROR, "unknown_cluster",
             "cluster: '%s' is not in %s. To list those that are, run: resplan table", name,
             site->source);
    }
    return cluster;
}

/* A fault is an answer too, since the page shows it. */
static bool answer_fault(struct call *call, const struct form_fault *fault)
{
    print_json(fault_json(fault));
    call->outcome = fault->failure.outcome;
    return true;
}

static bool open_site(struct site *site, const struct call *call, const struct form *form,
                      struct failure *failure)
{
    /* A page runs this at every key, which must not load the controller. */
    if (!call_option(call, "live"))
        return site_open_offline(site, call->policy, failure);
    struct request names = request_empty();
    names.account = form_text(form, FIELD_ACCOUNT);
    names.partition = form_text(form, FIELD_QUEUE);
    names.qos = form_text(form, FIELD_QOS);
    names.reservation = form_text(form, FIELD_RESERVATION);
    return site_open_for(site, call->policy, &names, failure);
}

static bool run(struct call *call)
{
    struct form_fault fault = {.field = FIELD_NONE};
    struct site site;
    struct form form;
    bool read = form_read(&form, call->operand_count, call->operands, &fault);
    bool live = call_option(call, "live");
    struct form_fault no_policy = {.field = FIELD_NONE};
    if (!open_site(&site, call, &form, &no_policy.failure))
        return answer_fault(call, &no_policy);
    /* A fault in the fields does not stop a job on a cluster that the policy leaves out. */
    struct form_fault no_cluster;
    const struct cluster *cluster = find_cluster(&site, &form, call->clusters, &no_cluster);
    if (!cluster)
        return answer_fault(call, &no_cluster);

    struct form_job job;
    json_t *object;
    if (read && form_job_plan(&job, &form, &site, cluster, &fault)) {
        if (live && job.answer->cluster)
            live_check(job.answer, &site, call->clusters || form_text(&form, FIELD_CLUSTER));
        object = job_json(&job, &form, &site);
        call->outcome = job.answer->outcome;
    } else {
        form_limits_explain(&fault, cluster);
        object = fault_json(&fault);
        put(object, "cluster", string_json(cluster->name));
        call->outcome = fault.failure.outcome;
    }
    site_add_to_json(&site, object);
    display_add_fields(json_object_get(object, "display"), &form);
    put(object, "limits", form_limits_json(site.policy, cluster));
    print_json(object);
    return true;
}

const struct command form_command = {
    .name = "form",
    .summary = "preview a web form's fields as JSON, for Open OnDemand",
    .help = "Usage: resplan form [--policy FILE] [--live] KEY=VALUE...\n"
            "\n"
            "Prints the preview as JSON, with the sbatch arguments that ask for it\n"
            "('native'), words for the page ('display') and each field's 'limits'.\n"
            "A blank value is unset. Decimals take a point or a comma.\n"
            "--live also asks the cluster whether its limits let the job run.\n"
            "\n"
            "  cluster       its name in any spelling: elgato, el_gato, 'El Gato'\n"
            "  queue         the partition\n"
            "  node_type     a node type of the policy, or any\n"
            "  nodes         how many; each runs one task, unless there is\n"
            "  tasks, tasks_per_node\n"
            "  cores         the CPUs of a task\n"
            "  mem_per_core  for each core: GB, or 500M, 1T; or else\n"
            "  memory        for each node\n"
            "  gpus          GPUs on each node\n"
            "  hours         the time limit: 1.5, 1:30, 30m, 2d\n"
            "  account, qos, reservation\n"
            "\n"
            "Example:\n"
            "  resplan form cluster=puma cores=2 mem_per_core=10 hours=4\n",
    .options = {"live"},
    .operands_max = INT_MAX,
    .keys = field_names,
    .key_count = FIELD_COUNT,
    .always_json = true,
    .run = run,
};
