/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "cli/site/jobstats.h"

#include <string.h>

#define SUMMARY_PREFIX "JS1:"
#define SACCT_SECONDS 5
/* So many jobs without a summary settle it, and spare a busy database the longer periods. */
#define ENOUGH_JOBS 1000
#define MOST_JOBS 100000

bool jobstats_seen(const struct slurm_source *source)
{
    static const char *const periods[] = {"--starttime=now-1hours", "--starttime=now-1days",
                                          "--starttime=now-7days"};
    struct slurm_source live = {.cluster = source->cluster, .seconds = SACCT_SECONDS};
    bool seen = false;
    bool settled = source->from != NULL;
    for (size_t i = 0; !settled && i < ARRAY_LENGTH(periods); i++) {
        const char *const argv[] = {"sacct",
                                    "--allusers",
                                    "--allocations",
                                    "--noheader",
                                    "--format=AdminComment",
                                    "--parsable2",
                                    periods[i],
                                    NULL};
        struct failure ignored;
        struct slurm_stream *stream = slurm_open(&live, argv, &ignored);
        if (!stream)
            return false;
        int64_t jobs = 0;
        for (const char *line; !seen && jobs < MOST_JOBS && (line = slurm_line(stream)); jobs++)
            seen = strncmp(line, SUMMARY_PREFIX, strlen(SUMMARY_PREFIX)) == 0;
        settled = !slurm_close(stream, &ignored) || seen || jobs >= ENOUGH_JOBS;
    }
    return seen;
}

void jobstats_warn(const struct cluster *cluster, const struct slurm_source *source,
                   struct remarks *remarks)
{
    if (cluster->admin_comment == RECORD_OFF || !jobstats_seen(source))
        return;
    remarks_add(remarks, LEVEL_WARNING, "jobstats",
                "Recent jobs have jobstats' " SUMMARY_PREFIX " records in their AdminComment. It "
                "fills in a missed job only where that field is empty, so it would skip those "
                "that resplan has rewritten.");
    remarks_remedy(remarks, "In the cluster on line %d, write 'admin_comment: off'.",
                   cluster->line);
}
