/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "job_submit/tres.h"

#include "core/text.h"
#include "job_submit/release.h"

#include <string.h>

enum {
    ENTRY_MAX = 48
};

static bool is_cpu_entry(const char *entry)
{
    return strncasecmp(entry, "cpu", 3) == 0 && (entry[3] == ':' || entry[3] == '=');
}

void tres_set_cpus(char **list, int64_t cpus)
{
    if (!*list)
        return;
    char *edited = NULL;
    char *rest = *list;
    for (const char *entry; (entry = strsep(&rest, ","));) {
        char buffer[ENTRY_MAX];
        if (is_cpu_entry(entry)) {
            if (!is_set(cpus))
                continue;
            struct text text = text_on(buffer, sizeof(buffer));
            text_add_bytes(&text, entry, strlen("cpu="));
            text_add_number(&text, cpus);
            entry = buffer;
        }
        if (edited)
            slurm_xstrcat(&edited, ",");
        slurm_xstrcat(&edited, entry);
    }
    slurm_string_free(list);
    *list = edited;
}

void tres_set_per_gpu(char **list, int64_t count)
{
    if (!is_set(count)) {
        slurm_string_free(list);
        return;
    }
    char buffer[ENTRY_MAX];
    struct text text = text_on(buffer, sizeof(buffer));
    text_add(&text, RELEASE_GPU_PREFIX);
    text_add_number(&text, count);
    slurm_string_replace(list, buffer);
}
