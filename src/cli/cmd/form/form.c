/* SPDX-License-Identifier: GPL-2.0-or-later */
/* resplan form: what a web form's fields will get, and the sbatch arguments that ask for it.
 *
 * fields.c reads the fields. job.c turns them into sbatch's options, which are then read and
 * planned just as a preview's are, so the form cannot promise what sbatch would not do.
 * display.c words the answer for the page. This file adds "limits", which is what each field may
 * offer, and prints it all as one JSON object. Its help lists the keys. */
#include "cli/cmd/form/form.h"
#include "cli/cmd/command.h"
#include "cli/preview/answer.h"
#include "cli/preview/live.h"
#include "cli/print/remark_output.h"
#include "cli/site/membership.h"
#include "cli/util/json.h"
#include "cli/util/phrase.h"
#include "core/policy/bounds.h"

#include <limits.h>
#include <string.h>

static json_t *gb_json(int64_t mib)
{
    return mib % 1024 ? json_real((double)mib / 1024) : count_json(mib / 1024);
}

static void put_range(json_t *limits, enum field field, int least, json_t *most)
{
    put(limits, field_name(field), json_pack("{s:i, s:o}", "min", least, "max", most));
}

/* Returns the field's list of options, which `limits` owns. */
static json_t *put_choice(json_t *limits, enum field field)
{
    json_t *options = json_array();
    put(limits, field_name(field), json_pack("{s:o}", "options", options));
    return options;
}

static void add_option(json_t *options, const char *value, const char *label)
{
    append(options,
           json_pack("{s:o, s:o}", "value", string_json(value), "label", string_json(label)));
}

static bool is_offered(const struct cluster *cluster, const struct node_type *type)
{
    for (size_t i = 0; i < cluster->partition_count; i++) {
        const struct partition *partition = &cluster->partitions[i];
        if (partition_holds(partition, type) &&
            (!partition_lists_types(partition) || type_can_be_picked(type, partition)))
            return true;
    }
    return false;
}

/* Adds partitions that list their types: the default one, which a form shows first, or the
 * others. */
static void add_listing_queues(json_t *queues, const struct cluster *cluster, bool is_default)
{
    for (size_t i = 0; i < cluster->partition_count; i++) {
        const char *name = cluster->partitions[i].name;
        if (partition_lists_types(&cluster->partitions[i]) &&
            is_default == (strcmp(name, cluster->default_partition) == 0))
            add_option(queues, name, name);
    }
}

static void put_choices(json_t *limits, const struct policy *policy, const struct cluster *cluster)
{
    json_t *clusters = put_choice(limits, FIELD_CLUSTER);
    for (size_t i = 0; i < policy->cluster_count; i++)
        add_option(clusters, policy->clusters[i].name, policy->clusters[i].title);
    json_t *queues = put_choice(limits, FIELD_QUEUE);
    add_listing_queues(queues, cluster, true);
    for (size_t i = 0; i < cluster->standard->route_count; i++) {
        const char *name = cluster->standard->routes[i].to->name;
        add_option(queues, name, name);
    }
    add_listing_queues(queues, cluster, false);
    json_t *types = put_choice(limits, FIELD_NODE_TYPE);
    for (size_t i = 0; i < cluster->type_count; i++) {
        if (is_offered(cluster, &cluster->types[i]))
            add_option(types, cluster->types[i].name, cluster->types[i].name);
    }
}

static void widen(int64_t *most, int64_t amount, int64_t limit)
{
    *most = count_max(*most, within(amount, limit));
}

/* The most nodes that a job can have in any partition, and the most of each resource on a node. */
static struct node_type most_of(const struct cluster *cluster)
{
    struct node_type most = {0};
    for (size_t p = 0; p < cluster->partition_count; p++) {
        const struct partition *partition = &cluster->partitions[p];
        for (size_t i = 0; i < partition->member_count; i++) {
            const struct node_type *type = partition->members[i].type;
            widen(&most.nodes, partition->exact_nodes ? type->nodes : POLICY_NODES_MAX,
                  partition->limits.max_nodes);
            widen(&most.cpus, type->cpus, partition->limits.cpus_per_node);
            widen(&most.memory_mib, type->memory_mib, partition->limits.mem_per_node_mib);
            widen(&most.gpus, type->gpus, 0);
        }
    }
    return most;
}

/* Adds the cluster's own limit to the message about a number that is too large. */
static void add_limit_to_fault(struct form_fault *fault, const struct cluster *cluster)
{
    struct node_type most = most_of(cluster);
    const char **text = &fault->failure.remark.text;
    const char *per_node[FIELD_COUNT] = {
        [FIELD_CORES] = count_phrase(most.cpus, "core"),
        [FIELD_TASKS_PER_NODE] = count_phrase(most.cpus, "core"),
        [FIELD_MEMORY] = size_phrase(most.memory_mib),
        [FIELD_MEM_PER_CORE] = size_phrase(most.memory_mib),
        [FIELD_GPUS] = count_phrase(most.gpus, "GPU"),
    };
    if (per_node[fault->field])
        *text = string_printf("%s A node of %s has up to %s.", *text, cluster->title,
                              per_node[fault->field]);
    else if (fault->field == FIELD_NODES && most.nodes < POLICY_NODES_MAX)
        *text = string_printf("%s A job on %s can have up to %s.", *text, cluster->title,
                              count_phrase(most.nodes, "node"));
}

/* By field: {"min", "max"} for a number, {"options": [{"value", "label"}]} for a choice. A `max`
 * is that of the cluster's largest node type, so a value within it may still be refused. */
static json_t *limits_json(const struct policy *policy, const struct cluster *cluster)
{
    struct node_type most = most_of(cluster);
    json_t *limits = json_object();
    put_choices(limits, policy, cluster);
    put_range(limits, FIELD_NODES, 1,
              count_json(most.nodes < POLICY_NODES_MAX ? most.nodes : UNSET));
    put_range(limits, FIELD_TASKS, 1, count_json(UNSET));
    put_range(limits, FIELD_TASKS_PER_NODE, 1, count_json(most.cpus));
    put_range(limits, FIELD_CORES, 1, count_json(most.cpus));
    /* One core may ask for a whole node's memory: the job then gets more CPUs. */
    put_range(limits, FIELD_MEM_PER_CORE, 0, gb_json(most.memory_mib));
    put_range(limits, FIELD_MEMORY, 0, gb_json(most.memory_mib));
    put_range(limits, FIELD_GPUS, 0, count_json(most.gpus));
    put_range(limits, FIELD_HOURS, 0, count_json(UNSET));
    return limits;
}

static json_t *faults_json(const struct form_fault *faults, const struct form *form)
{
    json_t *object = failure_to_json(&faults->failure);
    json_t *notes = json_array();
    for (const struct form_fault *fault = faults; fault; fault = fault->next) {
        json_t *alone = keep_json(failure_to_json(&fault->failure));
        json_t *note = json_incref(json_array_get(json_object_get(alone, "notes"), 0));
        if (fault->field != FIELD_NONE)
            put(note, "field", string_json(field_name(fault->field)));
        append(notes, note);
    }
    put(object, "notes", notes);
    put(object, "native", json_null());
    put(object, "display", display_of_faults(faults, form));
    put(object, "limits", json_null());
    return object;
}

/* Gives each suggestion the fields that ask for it. The remarks are `notes` from `first` on. */
static void add_refills(json_t *notes, size_t first, const struct remarks *remarks,
                        const struct form *form)
{
    for (size_t i = 0; i < remarks->count; i++) {
        if (remarks->items[i].suggestion)
            put(json_object_get(json_array_get(notes, first + i), "suggestion"), "fields",
                form_refill_json(form, remarks->items[i].suggestion));
    }
}

static json_t *job_json(const struct form_job *job, const struct form *form)
{
    const struct answer *answer = job->answer;
    json_t *object = answer_to_json(answer);
    /* The part's remarks come first in "notes", and then the live ones. A job that is only warned
     * of has no live suggestion. */
    json_t *notes = json_object_get(
        answer->only_warned ? json_object_get(object, "if_enforced") : object, "notes");
    if (answer->part_count > 0) {
        add_refills(notes, 0, &answer->parts->remarks, form);
        add_refills(notes, answer->parts->remarks.count, &answer->parts->forecast.remarks, form);
    }
    put(object, "native", string_list_json(&job->native));
    put(object, "display", display_of_job(answer, form));
    return object;
}

static bool open_site(struct site *site, const struct call *call, const struct form *form,
                      struct failure *failure)
{
    /* A page runs this at every keystroke, so it asks the controller only if told to. */
    if (!call_option(call, "live"))
        return site_open_offline(site, call->policy, failure);
    struct request names = request_empty();
    names.account = form_text(form, FIELD_ACCOUNT);
    names.partition = form_text(form, FIELD_QUEUE);
    names.qos = form_text(form, FIELD_QOS);
    names.reservation = form_text(form, FIELD_RESERVATION);
    return site_open_for(site, call->policy, &names, failure);
}

static bool find_cluster(struct form *form, const struct call *call, struct form_fault *fault)
{
    const char *name = form_text(form, FIELD_CLUSTER);
    form->cluster = name ? policy_find_cluster(form->site->policy, name)
                         : site_cluster(form->site, call->clusters, &fault->failure);
    if (form->cluster || !name)
        return form->cluster != NULL;
    fault->field = FIELD_CLUSTER;
    return fail(&fault->failure, OUTCOME_ERROR, "unknown_cluster",
                "cluster: '%s' is not in %s. To list those that are, run: resplan table", name,
                form->site->source);
}

/* A fault is an answer too, since the page shows it, so the call itself never fails. */
static bool run(struct call *call)
{
    struct site site;
    struct form form = {.site = &site};
    struct form_fault *faults = form_read(&form, call->operand_count, call->operands);
    /* These faults come before any in the fields, which must not stop a job on a cluster that the
     * policy leaves out. */
    struct form_fault no_cluster = {.field = FIELD_NONE};
    if (!open_site(&site, call, &form, &no_cluster.failure) ||
        !find_cluster(&form, call, &no_cluster)) {
        print_json(faults_json(&no_cluster, &form));
        call->outcome = no_cluster.failure.outcome;
        return true;
    }

    struct form_fault fault = {.field = FIELD_NONE};
    bool has_type = form_check_type(&form, &fault);
    const struct form_job *job = has_type && !faults ? form_job_plan(&form, &fault) : NULL;
    if (!has_type || (!faults && !job))
        form_add_fault(&faults, &fault);
    json_t *object;
    if (job) {
        if (call_option(call, "live") && job->answer->cluster)
            live_check(job->answer, &site, call->clusters || form_text(&form, FIELD_CLUSTER));
        object = job_json(job, &form);
        call->outcome = job->answer->outcome;
    } else {
        for (struct form_fault *each = faults; each; each = each->next) {
            if (each->field != FIELD_NONE && each->too_large)
                add_limit_to_fault(each, form.cluster);
        }
        object = faults_json(faults, &form);
        put(object, "cluster", string_json(form.cluster->name));
        call->outcome = OUTCOME_INVALID;
    }
    site_add_to_json(&site, object);
    display_add_fields(json_object_get(object, "display"), &form);
    put(object, "limits", limits_json(site.policy, form.cluster));
    print_json(object);
    return true;
}

const struct command form_command = {
    .name = "form",
    .summary = "preview a web form's fields as JSON, for Open OnDemand",
    .help = "Usage: resplan form [--policy FILE] [--live] KEY=VALUE...\n"
            "\n"
            "Prints the preview as JSON, with its exit status and these keys too:\n"
            "  native    sbatch's arguments, as planned; null after a bad value or an error\n"
            "  limits    by field, min and max (of the largest node type; null for none),\n"
            "            or options, each with value and label\n"
            "  display   words for the page: title; figures (label, value); by field,\n"
            "            readings and titles; and messages (level, text), which may have\n"
            "            the field at fault, advice's fields and its button's action, and\n"
            "            'without': by field, the text for a user who cannot change that\n"
            "  notes     may have a bad field, or suggestion.fields: strings to fill in,\n"
            "            planned first, and among the keys given where possible\n"
            "--live also asks the cluster whether its limits let the job run.\n"
            "\n"
            "A value has up to 255 bytes, and a blank is unset. Decimals take a point or\n"
            "a comma, and round up to a MiB or a minute. 1,000 is refused as ambiguous,\n"
            "and so is 0 memory or hours: to Slurm, a whole node or no limit.\n"
            "  cluster       any spelling: elgato, 'El Gato'; the portal tells sbatch\n"
            "  queue         the partition\n"
            "  node_type     a type's name or feature, or any. The job gets it or is told\n"
            "                why not; mem_per_core becomes --mem if that keeps it there\n"
            "  nodes         1 if blank with no tasks; each runs one task, unless there is\n"
            "  tasks, tasks_per_node\n"
            "  cores         the CPUs of a task\n"
            "  mem_per_core  for each core: GB, or 500M, 1T; or else\n"
            "  memory        for each node\n"
            "  gpus          GPUs on each node\n"
            "  hours         1.5, 1:30 (hours first, unlike sbatch), 30m, 1h30, 2d, 2-12:00\n"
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
