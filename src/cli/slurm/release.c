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
