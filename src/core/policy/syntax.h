/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Faults in the YAML itself, put into an admin's words. */
#ifndef RESPLAN_CORE_POLICY_SYNTAX_H
#define RESPLAN_CORE_POLICY_SYNTAX_H

#include "core/policy/reader.h"

#include <yaml.h>

#define NO_BREAK_SPACE "\xC2\xA0"
#define NO_BREAK_SPACE_FAULT                                                                       \
    "the line has a no-break space, as text copied from a web page does; retype its spaces"

/* Reports the error that stopped a parser of `text`. Returns false. */
bool syntax_fail(struct reader *reader, const yaml_parser_t *parser, const char *text,
                 size_t length);

/* Refuses %TAG directives. libyaml's parser takes quadratic time over them before it gives the
 * first event, so this looks at the tokens beforehand. */
bool syntax_check_directives(struct reader *reader, const char *text, size_t length);

#endif
