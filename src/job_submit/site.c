/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "job_submit/site.h"

#include "job_submit/slurmctld.h"

static struct policy *policy;
static const struct cluster *cluster;

bool site_open(void)
{
    struct policy_error error;
    char *path = slurm_get_extra_conf_path("resplan.yaml");
    policy = policy_load(path, &error);
    cluster = policy ? policy_find_cluster(policy, slurm_conf.cluster_name) : NULL;
    if (!policy)
        slurm_error("resplan: %s", error.message);
    else if (!cluster)
        slurm_error("resplan: %s has no cluster %s, which is ClusterName; add it under clusters",
                    path, slurm_conf.cluster_name);
    slurm_string_free(&path);
    if (!cluster)
        site_close();
    return cluster != NULL;
}

void site_close(void)
{
    policy_destroy(policy);
    policy = NULL;
    cluster = NULL;
}

const struct cluster *site_acquire(void)
{
    return cluster;
}

void site_release(void)
{
}
