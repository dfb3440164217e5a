/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "core/syntax/constraint.h"

#include "core/count.h"

#include <stdlib.h>
#include <string.h>

static const char punctuation[] = "&,|()[]*";

/* The length of the word at the start, or 1 for punctuation. */
static size_t token_length(const char *at)
{
    size_t length = strcspn(at, punctuation);
    return length ? length : 1;
}

bool constraint_feature_is(const char *at, const char *feature)
{
    size_t length = token_length(at);
    return strncmp(at, feature, length) == 0 && feature[length] == '\0';
}

bool constraint_next(const char **cursor, const char **feature)
{
    if (!*cursor)
        return false;
    *feature = *cursor + strspn(*cursor, punctuation);
    *cursor = *feature + strcspn(*feature, punctuation);
    return **feature != '\0';
}

bool constraint_names(const char *constraint, const char *feature)
{
    for (const char *at; constraint_next(&constraint, &at);) {
        if (constraint_feature_is(at, feature))
            return true;
    }
    return false;
}

static bool token_is(const char *at, const void *feature)
{
    return constraint_feature_is(at, feature);
}

bool constraint_depends_on(const char *constraint, bool (*test)(const char *, const void *),
                           const void *context)
{
    /* The outermost level, brackets, and parentheses inside them: Slurm nests no deeper. */
    struct level {
        bool required;
        bool after_or;
    } levels[3] = {0};
    size_t depth = 0;
    for (const char *at = constraint; at && *at; at += token_length(at)) {
        bool term;
        if (*at == '*')
            return false;
        if (*at == '&' || *at == ',' || *at == '|') {
            levels[depth].after_or = *at == '|';
            continue;
        }
        if (*at == '(' || *at == '[') {
            if (++depth == ARRAY_LENGTH(levels))
                return false;
            levels[depth] = (struct level){0};
            continue;
        }
        if (*at != ')' && *at != ']')
            term = test(at, context);
        else if (depth > 0)
            term = levels[depth--].required;
        else
            return false;
        struct level *level = &levels[depth];
        level->required = level->after_or ? level->required && term : level->required || term;
    }
    return depth == 0 && levels[0].required;
}

bool constraint_requires(const char *constraint, const char *feature)
{
    return constraint_depends_on(constraint, token_is, feature);
}

int64_t constraint_counted_nodes(const char *constraint)
{
    int64_t nodes = 0;
    for (const char *at = constraint; at && (at = strchr(at, '*')); at++)
        nodes = count_plus(nodes, count_max(strtoll(at + 1, NULL, 10), 1));
    return nodes;
}

void constraint_narrow(const char *constraint, const char *features, struct text *text)
{
    if (!constraint || !*constraint) {
        text_add(text, features);
        return;
    }
    bool bare_or = strchr(constraint, '|') && !strpbrk(constraint, "([");
    text_add(text, bare_or ? "(" : "");
    text_add(text, constraint);
    text_add(text, bare_or ? ")" : "");
    text_printf(text, strchr(features, '|') ? "&(%s)" : "&%s", features);
}
