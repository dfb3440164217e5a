/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Memory sizes, in MiB. K, M, G and T are Slurm's: powers of 1024. Both functions set *mib only
 * for SIZE_OK and SIZE_INEXACT. */
#ifndef RESPLAN_CORE_SYNTAX_SIZE_H
#define RESPLAN_CORE_SYNTAX_SIZE_H

#include <stdint.h>

enum size_status {
    SIZE_OK,
    SIZE_MALFORMED,
    SIZE_TOO_LARGE, /* past int64_t */
    SIZE_NO_UNIT,   /* size_parse alone */
    SIZE_INEXACT,   /* size_parse alone: not whole MiB; *mib is rounded up */
};

/* As people write a size: a number that may have a decimal point, spaces if any, then K, M, G or T
 * with an optional B or iB, in any case. "5G", "5 GB", "5gib", "3.75G", "3840M". */
enum size_status size_parse(const char *text, int64_t *mib);

/* As sbatch reads --mem: a whole number (leading white space and a sign as for strtoll, but not
 * below 0), then nothing for MiB, or K, M, G or T with an optional B, in any case. K rounds up.
 * Where sbatch's own arithmetic would wrap round, this gives SIZE_TOO_LARGE. */
enum size_status size_parse_sbatch(const char *text, int64_t *mib);

#endif
