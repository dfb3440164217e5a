/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "cli/cmd/form/limits.h"

#include "cli/cmd/form/fields.h"
#include "cli/util/json.h"
#include "cli/util/phrase.h"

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

static void put_choices(json_t *limits, const struct policy *policy, const struct cluster *cluster)
{
    json_t *clusters = put_choice(limits, FIELD_CLUSTER);
    for (size_t i = 0; i < policy->cluster_count; i++)
        add_option(clusters, policy->clusters[i].name, policy->clusters[i].title);
    json_t *queues = put_choice(limits, FIELD_QUEUE);
    for (size_t i = 0; i < cluster->standard->route_count; i++) {
        const char *name = cluster->standard->routes[i].to->name;
        add_option(queues, name, name);
    }
    json_t *types = put_choice(limits, FIELD_NODE_TYPE);
    for (size_t i = 0; i < cluster->type_count; i++)
        add_option(types, cluster->types[i].name, type_phrase(&cluster->types[i]));
}

json_t *form_limits_json(const struct policy *policy, const struct cluster *cluster)
{
    struct node_type most = {.nodes = UNSET};
    bool nodes_known = true;
    for (size_t i = 0; i < cluster->type_count; i++) {
        const struct node_type *type = &cluster->types[i];
        nodes_known = nodes_known && is_set(type->nodes);
        most.nodes = count_max(most.nodes, type->nodes);
        most.cpus = count_max(most.cpus, type->cpus);
        most.memory_mib = count_max(most.memory_mib, type->memory_mib);
        most.gpus = count_max(most.gpus, type->gpus);
    }
    json_t *limits = json_object();
    put_choices(limits, policy, cluster);
    put_range(limits, FIELD_NODES, 1, count_json(nodes_known ? most.nodes : UNSET));
    put_range(limits, FIELD_CORES, 1, count_json(most.cpus));
    /* One core may ask for a whole node's memory: the job then gets more CPUs. */
    put_range(limits, FIELD_MEM_PER_CORE, 0, gb_json(most.memory_mib));
    put_range(limits, FIELD_MEMORY, 0, gb_json(most.memory_mib));
    put_range(limits, FIELD_GPUS, 0, count_json(most.gpus));
    put_range(limits, FIELD_HOURS, 0, count_json(UNSET));
    return limits;
}
