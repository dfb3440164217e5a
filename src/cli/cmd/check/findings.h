/* SPDX-License-Identifier: GPL-2.0-or-later */
/* What an audit finds, with like findings as one remark that names what else it holds for. */
#ifndef RESPLAN_CLI_CMD_CHECK_FINDINGS_H
#define RESPLAN_CLI_CMD_CHECK_FINDINGS_H

#include "cli/util/remark.h"

/* Start from all zeros. */
struct findings {
    struct remarks remarks;
    struct likes *likes; /* one a remark */
    const char *noun;
    const char *name;
    bool awaits_fix;
};

/* Says what the next findings are about: "partition", "day". The strings are borrowed. */
void findings_turn_to(struct findings *findings, const char *noun, const char *name);

/* An error breaks a job or a preview; a warning wastes nodes or may surprise. Findings are alike if
 * they have the same level, code and format. Each is followed by its fix. */
void findings_add(struct findings *findings, enum note_level level, const char *code,
                  const char *format, ...) PRINTF_LIKE(4);
void findings_fix(struct findings *findings, const char *format, ...) PRINTF_LIKE(2);

/* Call it once, after the last finding. */
const struct remarks *findings_end(struct findings *findings);

#endif
