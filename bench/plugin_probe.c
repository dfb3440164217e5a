/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Two tiny job_submit plugins, of which PROBE names one. "start" and "stop" time the plugins listed
 * between them, and add the nanoseconds to the user's message. */
#include "job_submit/slurmctld.h"

#include <stdio.h>
#include <string.h>
#include <time.h>

#ifndef PROBE
#define PROBE "start"
#endif

const char plugin_name[] = "timing probe";
const char plugin_type[] = "job_submit/" PROBE;
const uint32_t plugin_version = SLURM_VERSION_NUMBER;

int init(void)
{
    return SLURM_SUCCESS;
}

int fini(void)
{
    return SLURM_SUCCESS;
}

static uint32_t now_ns(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (uint32_t)(now.tv_sec * 1000000000 + now.tv_nsec);
}

/* The start travels in site_factor, which slurmctld clears before the first plugin. */
int job_submit(job_desc_msg_t *job, uint32_t uid, char **message)
{
    (void)uid;
    if (strcmp(PROBE, "start") == 0) {
        job->site_factor = now_ns();
    } else {
        uint32_t elapsed_ns = now_ns() - job->site_factor;
        job->site_factor = NO_VAL;
        char line[32];
        snprintf(line, sizeof(line), "\nelapsed_ns=%u", elapsed_ns);
        slurm_xstrfmtcat(message, "%s", line);
    }
    return SLURM_SUCCESS;
}

int job_modify(void)
{
    return SLURM_SUCCESS;
}
