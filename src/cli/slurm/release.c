/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "cli/slurm/release.h"

#include "cli/slurm/conf.h"
#include "cli/slurm/stream.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

int64_t slurm_read_release(const char *version)
{
    int64_t parts[3];
    for (size_t i = 0; i < ARRAY_LENGTH(parts); i++) {
        char *end;
        parts[i] = strtol(version, &end, 10);
        if (end == version || (i < 2 && *end != '.'))
            return UNSET;
        if (parts[i] < 0 || parts[i] > 99)
            return UNSET;
        version = end + 1;
    }
    return slurm_release(parts[0], parts[1], parts[2]);
}

int64_t slurm_installed_release(void)
{
    /* Without a slurm.conf, even --version looks for a controller in DNS. */
    const char *conf = slurm_conf_path();
    if (!conf || access(conf, R_OK) != 0)
        return UNSET;
    const char *const argv[] = {"sbatch", "--version", NULL};
    struct failure failure;
    struct slurm_stream *stream = slurm_open(&(struct slurm_source){.seconds = 2}, argv, &failure);
    if (!stream)
        return UNSET;
    const char *line = slurm_line(stream);
    const char *version = line ? strchr(line, ' ') : NULL; /* "slurm-wlm 24.11.5" */
    int64_t release = version ? slurm_read_release(version) : UNSET;
    return slurm_close(stream, &failure) ? release : UNSET;
}

static bool depends_on_release(const struct plan *plan, const struct request *request)
{
    if (plan->status != PLAN_PLANNED)
        return false;
    bool may_span = plan->nodes > 1 || !plan->nodes_fixed;
    return request->ntasks_per_node > 0 || request->spread_job || request->gres_per_job ||
           (plan->total.cpus != plan->asked.cpus && request->launch == LAUNCH_COMMAND) ||
           (may_span && !request_has_memory_by_cpu(request));
}

void plan_for_installed_release(const struct cluster *cluster, struct request *request,
                                struct plan *plan)
{
    plan_request(cluster, request, plan);
    if (!is_set(request->release) && depends_on_release(plan, request)) {
        request->release = slurm_installed_release();
        plan_request(cluster, request, plan);
    }
}
