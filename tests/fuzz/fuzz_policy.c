/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The input is a policy's text. One that loads is as policy.h describes it, and can plan jobs. */
#include "fuzz.h"

#include <string.h>

#define SOURCE "fuzzed.yaml"
#define NAME_CHARACTERS "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_.-"

static bool is_name(const char *name)
{
    size_t length = strlen(name);
    return length > 0 && length <= POLICY_NAME_MAX && strspn(name, NAME_CHARACTERS) == length;
}

static void plan_jobs_for(const struct cluster *cluster, const struct node_type *type)
{
    struct request plain = request_empty();
    plain.ntasks = 3;

    struct request job = plain;
    job.mem_mib = type->memory_mib;
    check_planning(cluster, &job);

    job = plain;
    job.mem_per_cpu_mib = type->mem_per_cpu_mib + 1;
    check_planning(cluster, &job);

    job = plain;
    job.constraint = type->feature;
    check_planning(cluster, &job);

    job = plain;
    job.gres_per_node = "gpu:1";
    check_planning(cluster, &job);
}

static void check_type(const struct cluster *cluster, const struct node_type *type)
{
    HOLDS(is_name(type->name) && (!type->feature || is_name(type->feature)));
    HOLDS((type->role == ROLE_STANDARD) == (type == cluster->standard));
    HOLDS(type->mem_per_cpu_mib > 0 && type->memory_mib > 0 && type->nodes > 0);
    HOLDS(type->cpus > 0 && type->cpus % type->threads_per_core == 0);
    HOLDS(type->host->host == type->host);
    plan_jobs_for(cluster, type);
}

static void check_partition(const struct cluster *cluster, const struct partition *partition)
{
    const char *name = partition->name;
    HOLDS(is_name(name) && cluster_find_partition(cluster, name, strlen(name)) == partition);
    struct request job = request_empty();
    job.partition = name;
    check_planning(cluster, &job);
}

static void check_cluster(const struct policy *policy, const struct cluster *cluster)
{
    HOLDS(is_name(cluster->name) && is_name(cluster->default_partition));
    HOLDS(is_safe_line(cluster->title));
    HOLDS(policy_find_cluster(policy, cluster->name) == cluster);
    for (size_t i = 0; i < cluster->type_count; i++)
        check_type(cluster, &cluster->types[i]);
    for (size_t i = 0; i < cluster->partition_count; i++)
        check_partition(cluster, &cluster->partitions[i]);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    struct policy_error error = {.line = -1};
    struct policy *policy = policy_parse((const char *)data, size, SOURCE, &error);
    if (!policy) {
        HOLDS(error.line >= 0 && strncmp(error.message, SOURCE ":", strlen(SOURCE ":")) == 0);
        HOLDS(is_safe_line(error.message));
        return 0;
    }
    HOLDS(policy->default_cluster);
    for (size_t i = 0; i < policy->cluster_count; i++)
        check_cluster(policy, &policy->clusters[i]);
    policy_destroy(policy);
    return 0;
}
