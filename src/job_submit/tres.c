/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "job_submit/tres.h"

#include "job_submit/release.h"

#include <inttypes.h>
#include <string.h>

void tres_set_cpus(char **list, int64_t cpus)
{
    char *edited = NULL;
    char *rest = *list;
    for (const char *entry; (entry = strsep(&rest, ","));) {
        const char *comma = edited ? "," : "";
        if (strncasecmp(entry, "cpu", 3) != 0 || (entry[3] != ':' && entry[3] != '='))
            slurm_xstrfmtcat(&edited, "%s%s", comma, entry);
        else if (is_set(cpus))
            slurm_xstrfmtcat(&edited, "%s%.4s%" PRId64, comma, entry, cpus);
    }
    slurm_string_free(list);
    *list = edited;
}

/* A GRES is spelt gres:gpu, not gres/gpu. */
#define QUIRK_GRES_COLON QUIRK_BEFORE(231100)

void tres_set_per_gpu(char **list, int64_t count)
{
    slurm_string_free(list);
    if (is_set(count))
        *list = slurm_xstrdup_printf("gres%cgpu:%" PRId64,
                                     release_has(RELEASE, QUIRK_GRES_COLON) ? ':' : '/', count);
}
