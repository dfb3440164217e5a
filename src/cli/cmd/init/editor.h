/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Changes single keys in the text of a policy, and keeps the rest byte for byte. */
#ifndef RESPLAN_CLI_CMD_INIT_EDITOR_H
#define RESPLAN_CLI_CMD_INIT_EDITOR_H

#include "core/policy/reader.h"

#include <jansson.h>

/* Start with the text alone. After the first obstacle nothing is edited any more. */
struct editor {
    const char *text; /* UTF-8 */
    const char *obstacle;
};

/* For calls into the loader. All that it makes is in the pool. */
struct reader *pool_reader(void);

/* Sets the key at the end of the path, which ends with NULL, and adds any maps that lead to it. A
 * NULL value removes the key: its lines become comments, where it has lines of its own. */
void editor_set(struct editor *editor, const char *const *path, json_t *value);

#endif
