/* SPDX-License-Identifier: GPL-2.0-or-later */
/* YAML text to a tree of values, within the limits of bounds.h. */
#ifndef RESPLAN_CORE_POLICY_DOCUMENT_H
#define RESPLAN_CORE_POLICY_DOCUMENT_H

#include "core/policy/reader.h"

/* The root of the text's one document, in scratch memory. It is never VALUE_EMPTY. */
const struct value *document_parse(struct reader *reader, const char *text, size_t length);

#endif
