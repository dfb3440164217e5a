/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "cli/slurm/release.h"

#include "cli/slurm/conf.h"
#include "cli/slurm/stream.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

/* "slurm-wlm 24.11.5" */
static int64_t read_release(const char *line)
{
    int64_t parts[3];
    const char *separator = strchr(line, ' ');
    for (size_t i = 0; i < ARRAY_LENGTH(parts); i++) {
        char *end;
        if (!separator || *separator != (i == 0 ? ' ' : '.'))
            return UNSET;
        parts[i] = strtol(separator + 1, &end, 10);
        if (parts[i] < 0 || parts[i] > 99)
            return UNSET;
        separator = end;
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
    int64_t release = line ? read_release(line) : UNSET;
    return slurm_close(stream, &failure) ? release : UNSET;
}
