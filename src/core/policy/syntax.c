/* SPDX-License-Identifier: GPL-2.0-or-later */
/* libyaml says what it expected. This finds what the admin most likely did. */
#include "core/policy/document.h"

#include "core/count.h"

#include <string.h>

static int line_at_offset(const char *text, size_t length, size_t offset)
{
    int line = 1;
    for (size_t i = 0; i < offset && i < length; i++)
        line += text[i] == '\n';
    return line;
}

/* Whether a line has `part` in it, or among its leading blanks alone. */
static bool line_has(const char *text, size_t length, int line, const char *part, bool indent_only)
{
    size_t start = 0;
    for (; start < length && line > 1; start++)
        line -= text[start] == '\n';
    size_t end = start;
    while (end < length && text[end] != '\n' &&
           (!indent_only || text[end] == ' ' || text[end] == '\t'))
        end++;
    return memmem(text + start, end - start, part, strlen(part)) != NULL;
}

static const char *fix_for(const char *problem)
{
    static const struct {
        const char *problem;
        const char *fix;
    } fixes[] = {
        {"',' or ']'", "separate the items with commas and close the list with ]"},
        {"',' or '}'", "separate the entries with commas and close the map with }"},
        {"expected ':'", "write 'key: value', with a space after the colon"},
        {"mapping values", "check this line's indentation, and that it and the line above are each "
                           "one 'key: value'; quote a value that has a colon"},
        {"end of stream", "close the quote"},
        {"cannot start any token", "quote a value that starts with @, ` or %"},
    };
    for (size_t i = 0; i < ARRAY_LENGTH(fixes); i++) {
        if (strstr(problem, fixes[i].problem))
            return fixes[i].fix;
    }
    return "indent the keys of one level alike, and check brackets and quotes";
}

bool syntax_fail(struct reader *reader, const yaml_parser_t *parser, const char *text,
                 size_t length)
{
    if (parser->error == YAML_MEMORY_ERROR || !parser->problem)
        return reader_fail_memory(reader);
    if (parser->error == YAML_READER_ERROR)
        return reader_fail_line(reader, line_at_offset(text, length, parser->problem_offset),
                                "%s; save the file as plain UTF-8 text", parser->problem);

    int line = (int)parser->problem_mark.line + 1;
    int start = parser->context ? (int)parser->context_mark.line + 1 : line;
    if (line_has(text, length, line, "\t", true))
        return reader_fail_line(reader, line, "the line is indented with a tab; use spaces");
    if (line_has(text, length, line, NO_BREAK_SPACE, false))
        return reader_fail_line(reader, line, NO_BREAK_SPACE_FAULT);
    if (parser->error == YAML_SCANNER_ERROR &&
        line_has(text, length, start, ":" NO_BREAK_SPACE, false))
        return reader_fail_line(reader, start, NO_BREAK_SPACE_FAULT);
    if (line_has(text, length, line, "```", false))
        return reader_fail_line(reader, line, "``` is Markdown, not YAML; remove the line");
    /* Without a real space after its colon, a line runs on into the next. */
    if (line > 1 && line_has(text, length, line - 1, ":" NO_BREAK_SPACE, false))
        return reader_fail_line(reader, line - 1, NO_BREAK_SPACE_FAULT);
    const char *fix = fix_for(parser->problem);
    /* The scanner notices an unfinished key or quote only some lines later. */
    if (parser->error == YAML_SCANNER_ERROR || start == line)
        return reader_fail_line(reader, start, "YAML syntax error: %s; %s", parser->problem, fix);
    return reader_fail_line(reader, line, "YAML syntax error: %s, in what starts on line %d; %s",
                            parser->problem, start, fix);
}

bool syntax_check_directives(struct reader *reader, const char *text, size_t length)
{
    int line = 1;
    for (size_t at = 0; at + strlen("%TAG") <= length; line += text[at++] == '\n') {
        if ((at == 0 || text[at - 1] == '\n') && memcmp(text + at, "%TAG", strlen("%TAG")) == 0)
            return reader_fail_line(reader, line, "a policy has no %%TAG; remove the line");
    }
    return true;
}
