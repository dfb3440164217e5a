/* SPDX-License-Identifier: GPL-2.0-or-later */
/* What resplan status found, in its three forms. */
#ifndef RESPLAN_CLI_CMD_STATUS_REPORT_H
#define RESPLAN_CLI_CMD_STATUS_REPORT_H

#include "cli/site/in_force.h"

struct report {
    bool loaded; /* if not, `found` has only its faults and the cluster's name */
    struct in_force found;
    const struct cluster *cluster; /* NULL where the controller gave no policy */
};

void report_print_text(const struct report *report);
void report_print_json(const struct report *report);

/* `report` is NULL if the controller could not be asked, and then the cluster's `name` may be too.
 */
void report_print_prometheus(const struct report *report, const char *name);

#endif
