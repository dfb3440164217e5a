/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "cli/cmd/form/limits.h"

#include "cli/site/membership.h"
#include "cli/util/json.h"
#include "cli/util/phrase.h"
#include "core/policy/bounds.h"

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

/* Either the default partition, which a form shows first, or the others. */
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
            add_option(types, cluster->types[i].name, type_phrase(&cluster->types[i]));
    }
}

static void widen(int64_t *most, int64_t amount, int64_t limit)
{
    *most = count_max(*most, within(amount, limit));
}

static struct node_type most_of(const struct cluster *cluster)
{
    struct node_type most = {0};
    for (size_t p = 0; p < cluster->partition_count; p++) {
        const struct partition *partition = &cluster->partitions[p];
        for (size_t i = 0; i < partition->member_count; i++) {
            const struct node_type *type = partition->members[i].type;
            /* A count of listed nodes refuses no job. */
            widen(&most.nodes, partition_lists_types(partition) ? POLICY_NODES_MAX : type->nodes,
                  partition->limits.max_nodes);
            widen(&most.cpus, type->cpus, partition->limits.cpus_per_node);
            widen(&most.memory_mib, type->memory_mib, partition->limits.mem_per_node_mib);
            widen(&most.gpus, type->gpus, 0);
        }
    }
    return most;
}

void form_limits_explain(struct form_fault *fault, const struct cluster *cluster)
{
    if (fault->field == FIELD_NONE || !fault->too_large)
        return;
    struct node_type most = most_of(cluster);
    const char *has = NULL;
    if (fault->field == FIELD_CORES || fault->field == FIELD_TASKS_PER_NODE)
        has = string_printf("A node of %s has up to %s", cluster->title,
                            count_phrase(most.cpus, "core"));
    else if (fault->field == FIELD_MEMORY || fault->field == FIELD_MEM_PER_CORE)
        has = string_printf("A node of %s has up to %s", cluster->title,
                            size_phrase(most.memory_mib));
    else if (fault->field == FIELD_GPUS)
        has = string_printf("A node of %s has up to %s", cluster->title,
                            count_phrase(most.gpus, "GPU"));
    else if (fault->field == FIELD_NODES && most.nodes < POLICY_NODES_MAX)
        has = string_printf("A job on %s can have up to %s", cluster->title,
                            count_phrase(most.nodes, "node"));
    if (has)
        fault->failure.remark.text = string_printf("%s %s.", fault->failure.remark.text, has);
}

json_t *form_limits_json(const struct policy *policy, const struct cluster *cluster)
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
