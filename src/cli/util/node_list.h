/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Repeated names in a list of nodes. */
#ifndef RESPLAN_CLI_UTIL_NODE_LIST_H
#define RESPLAN_CLI_UTIL_NODE_LIST_H

#include <stdint.h>

/* The list with each name once; or the same pointer if it is NULL, is malformed or repeats none.
 * One of more than HOSTLIST_COMPARED_MAX names is taken to repeat none. */
const char *node_list_without_repeats(const char *list);

#endif
