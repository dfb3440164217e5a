/* SPDX-License-Identifier: GPL-2.0-or-later */
/* YAML text to a tree of values, within the limits of bounds.h. */
#ifndef RESPLAN_CORE_POLICY_DOCUMENT_H
#define RESPLAN_CORE_POLICY_DOCUMENT_H

#include "core/policy/reader.h"

#include <yaml.h>

/* The root of the text's one document, in scratch memory. It is never VALUE_EMPTY. */
const struct value *document_parse(struct reader *reader, const char *text, size_t length);

/* syntax.c, for document.c: faults in the YAML itself, put into an admin's words. */

#define NO_BREAK_SPACE "\xC2\xA0"
#define NO_BREAK_SPACE_FAULT                                                                       \
    "the line has a no-break space, as text copied from a web page does; retype its spaces"

/* Reports the error that stopped a parser of `text`. Returns false. */
bool syntax_fail(struct reader *reader, const yaml_parser_t *parser, const char *text,
                 size_t length);

/* Refuses %TAG directives. libyaml's parser takes quadratic time over them before it gives the
 * first event, so this looks at the text beforehand. */
bool syntax_check_directives(struct reader *reader, const char *text, size_t length);

#endif
