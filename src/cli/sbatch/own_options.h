/* SPDX-License-Identifier: GPL-2.0-or-later */
#ifndef RESPLAN_CLI_SBATCH_OWN_OPTIONS_H
#define RESPLAN_CLI_SBATCH_OWN_OPTIONS_H

#include <stdbool.h>

/* resplan's own options, which may stand anywhere before the script. */
struct own_options {
    const char *policy;
    bool json;
    bool help;
    bool version;
    bool strict;
    bool directives;
    bool offline;
    bool live;
};

#endif
