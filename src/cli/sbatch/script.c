/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Finds and loads the script, checks it as a whole, and splits it into lines and words as sbatch
 * does. */
#include "cli/sbatch/parts.h"
#include "cli/util/memory.h"

#include <ctype.h>
#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#define SCRIPT_MAX_BYTES ((size_t)SCRIPT_MAX_MIB * 1024 * 1024)
#define BYTE_ORDER_MARK "\xEF\xBB\xBF"
#define STANDARD_INPUT "standard input"

/* How long a pipe may stay silent before it counts as one that was merely inherited. Options alone
 * are a whole question; without any, a script is all that there could be to read. */
#define PIPE_WAIT_WITH_OPTIONS_MS 200
#define PIPE_WAIT_ALONE_MS 5000

bool script_next_line(const struct script *script, struct line *line)
{
    const char *end = script->bytes + script->length;
    const char *start = line->text ? strchrnul(line->text + line->length, '\n') + 1 : script->bytes;
    if (start >= end)
        return false;
    line->source = script->name;
    line->number++;
    line->text = start;
    line->length = (size_t)(strchrnul(start, '\n') - start);
    /* DOS line ends are reported once, for the whole script. */
    if (line->length > 0 && start[line->length - 1] == '\r')
        line->length--;
    return true;
}

const char *line_shown(const char *bytes, size_t length)
{
    char *spaced = string_copy(bytes, length);
    for (char *tab = spaced; (tab = strchr(tab, '\t'));)
        *tab = ' ';
    return string_safe(spaced);
}

bool line_starts_with(const struct line *line, const char *prefix)
{
    return strncmp(line->text, prefix, strlen(prefix)) == 0;
}

size_t line_skip_space(const struct line *line, size_t from)
{
    while (from < line->length && isspace((unsigned char)line->text[from]))
        from++;
    return from;
}

bool line_has_separator(const struct line *line, size_t offset)
{
    const char *text = line->text + offset;
    return (take_prefix(&text, "hetjob") || take_prefix(&text, "packjob")) &&
           (!*text || isspace((unsigned char)*text));
}

void words_add(struct words *words, struct word word)
{
    words->at = array_grow(words->at, words->count, sizeof(word));
    words->at[words->count++] = word;
}

/* Copies the word at span->start to `word` without its quotes, and sets span->end. Returns the
 * quote that is left open, or 0. */
static char unquote(struct span *span, char *word)
{
    const struct line *line = span->line;
    char quote = 0;
    size_t i = span->start;
    for (; i < line->length && (quote || !isspace((unsigned char)line->text[i])); i++) {
        char byte = line->text[i];
        if (byte == '\\') {
            if (i + 1 < line->length)
                *word++ = line->text[++i];
        } else if (quote ? byte == quote : (byte == '"' || byte == '\'')) {
            quote = (char)(quote ? 0 : byte);
        } else if (byte == '#' && !quote) {
            break;
        } else {
            *word++ = byte;
        }
    }
    span->end = i;
    return quote;
}

static void report_open_quote(struct reading *reading, struct span span, char quote)
{
    const char *start = span.line->text + span.start;
    int length = (int)(span.end - span.start);
    report(reading, span, LEVEL_ERROR, "unmatched_quote",
           string_printf("%.*s%c", length, start, quote),
           "The quote %c is never closed. Close it on the same line, or remove it.", quote);
}

void words_split(struct reading *reading, struct words *words, struct line line, size_t from)
{
    struct span span = span_of_line(line);
    char *text = allocate(line.length + 1, 1);
    for (span.end = from; !reading_gave_up(reading); text += strlen(text) + 1) {
        span.start = line_skip_space(&line, span.end);
        if (span.start == line.length || line_has_separator(&line, span.start))
            return;
        char open_quote = unquote(&span, text);
        if (open_quote)
            report_open_quote(reading, span, open_quote);
        /* sbatch takes an empty word, such as "", for the end of the line. */
        if (!*text)
            return;
        if (line.text[span.start] == ':')
            report(reading, span, LEVEL_ERROR, "stray_colon", NULL,
                   "No word of a directive may start with a colon. To separate the components of a "
                   "heterogeneous job, use a line \"#SBATCH hetjob\".");
        else
            words_add(words, (struct word){text, span});
    }
}

/* Stops soon after a NUL, which settles the matter. Returns 0 or an errno. */
static int read_all(int descriptor, struct loaded *contents)
{
    struct stat status;
    if (fstat(descriptor, &status) != 0)
        return errno;
    if (S_ISREG(status.st_mode) && (size_t)status.st_size > SCRIPT_MAX_BYTES)
        return EFBIG;
    struct string text = {0};
    char chunk[BUFSIZ];
    ssize_t count;
    while ((count = TEMP_FAILURE_RETRY(read(descriptor, chunk, sizeof(chunk)))) > 0) {
        string_add_bytes(&text, chunk, (size_t)count);
        if (text.length > SCRIPT_MAX_BYTES || memchr(chunk, '\0', (size_t)count))
            break;
    }
    int error = count < 0 ? errno : 0;
    contents->bytes = string_end(&text);
    contents->length = text.length;
    return contents->length > SCRIPT_MAX_BYTES ? EFBIG : error;
}

static int read_path(const char *path, struct loaded *contents)
{
    int descriptor = open(path, O_RDONLY | O_CLOEXEC | O_NOCTTY);
    if (descriptor < 0)
        return errno;
    int error = read_all(descriptor, contents);
    close(descriptor);
    return error;
}

char *script_read_named_file(const char *path, struct span span)
{
    struct stat status;
    struct loaded contents = {0};
    if (span.line->number && stat(path, &status) == 0 && !S_ISREG(status.st_mode))
        errno = S_ISDIR(status.st_mode) ? EISDIR : EINVAL;
    else
        errno = read_path(path, &contents);
    return errno ? NULL : contents.bytes;
}

static struct span whole_file(const char *name)
{
    return span_of_line((struct line){.source = name});
}

static void report_unreadable(struct reading *reading, const char *name, int error)
{
    if (error == EFBIG)
        report(reading, whole_file(name), LEVEL_ERROR, "script_too_large", NULL,
               "The script is larger than %d MiB, the most that resplan reads; Slurm's default "
               "limit is 4 MiB. Keep data in a file of its own.",
               SCRIPT_MAX_MIB);
    else
        report(reading, whole_file(name), LEVEL_ERROR, "unreadable_script", NULL,
               "The script cannot be read: %s. The first word that is not an option or its value "
               "must be a script's file.",
               strerror(error));
}

/* The line that holds a byte of the script. */
static struct span line_at(const struct script *script, const char *byte)
{
    struct line line = {0};
    while (script_next_line(script, &line) && line.text + line.length < byte)
        continue;
    return span_of_line(line);
}

static void check_first_line(struct reading *reading, struct script *script)
{
    bool marked = strncmp(script->bytes, BYTE_ORDER_MARK, strlen(BYTE_ORDER_MARK)) == 0;
    if (marked) {
        script->bytes += strlen(BYTE_ORDER_MARK);
        script->length -= strlen(BYTE_ORDER_MARK);
    }
    struct span start = span_of_line((struct line){.source = script->name, .number = 1});
    const char *first = script->bytes + strspn(script->bytes, " \t\r\n");
    const char *interpreter =
        strncmp(first, "#!", 2) == 0 ? string_copy(first, strcspn(first, "\r\n")) : NULL;
    if (marked)
        report(reading, start, LEVEL_ERROR, "byte_order_mark", interpreter,
               "An invisible byte order mark (BOM) starts the file, so sbatch does not see \"#!\". "
               "Save it as UTF-8 without a BOM, or run dos2unix on it.");
    if (interpreter && first != script->bytes)
        report(reading, start, LEVEL_ERROR, "no_interpreter", interpreter,
               "\"#!\" must be the very start of the script. Remove the blank space before it.");
    else if (!interpreter)
        report(reading, start, LEVEL_ERROR, "no_interpreter", "#!/bin/bash",
               "A script must start with \"#!\" and the path of an interpreter. Add such a line "
               "at the top.");
}

static void check_line_ends(struct reading *reading, const struct script *script)
{
    const char *dos = strstr(script->bytes, "\r\n");
    const char *carriage_return = strchr(script->bytes, '\r');
    if (dos)
        report(reading, line_at(script, dos), LEVEL_ERROR, "dos_line_ends", NULL,
               "The script has DOS line ends (CRLF), which sbatch refuses. Save it with Unix line "
               "ends (LF), or run dos2unix on it.");
    else if (carriage_return && carriage_return < strchrnul(script->bytes, '\n'))
        report(reading, line_at(script, carriage_return), LEVEL_WARNING, "mac_line_ends", NULL,
               "Lines end in a lone carriage return (CR), so sbatch takes them for one line and "
               "sees no directive in it. Save the script with Unix line ends (LF).");
}

static bool check_text(struct reading *reading, struct script *script)
{
    struct span file = whole_file(script->name);
    if (!strncmp(script->bytes, "\xFF\xFE", 2) || !strncmp(script->bytes, "\xFE\xFF", 2)) {
        report(reading, file, LEVEL_ERROR, "utf16_script", NULL,
               "The script is saved as UTF-16, which sbatch refuses. Save it as UTF-8.");
    } else if (memchr(script->bytes, '\0', script->length)) {
        report(reading, file, LEVEL_ERROR, "binary_script", NULL,
               "This is a binary file or UTF-16, not a plain script: it holds a NUL byte. Save a "
               "script as UTF-8; run a program from a script, or with --wrap.");
    } else if (is_blank(script->bytes)) {
        report(reading, file, LEVEL_ERROR, "empty_script", NULL,
               "The script is empty. It needs at least a first line such as #!/bin/bash.");
    } else {
        check_first_line(reading, script);
        check_line_ends(reading, script);
        return true;
    }
    return false;
}

static bool accept_contents(struct reading *reading, const char *name, struct loaded contents,
                            int error, struct script *script)
{
    reading->script_name = reading_safe(name);
    if (error || !contents.bytes) {
        report_unreadable(reading, name, error);
        return false;
    }
    reading->loaded = (struct loaded){name, contents.bytes, contents.length};
    *script = (struct script){name, contents.bytes, contents.length};
    return check_text(reading, script);
}

bool script_accept(struct reading *reading, const char *name, const char *bytes, size_t length,
                   struct script *script)
{
    if (length > SCRIPT_MAX_BYTES)
        return accept_contents(reading, name, (struct loaded){0}, EFBIG, script);
    struct loaded contents = {.bytes = string_copy(bytes, length), .length = length};
    return accept_contents(reading, name, contents, 0, script);
}

/* sbatch looks for a bare name in the working folder, then along PATH. */
static const char *locate(const char *name)
{
    const char *folders = getenv("PATH");
    if (!folders || !*name || *name == '.' || *name == '/' || access(name, F_OK) == 0)
        return name;
    while (*(folders += strspn(folders, ":"))) {
        int length = (int)strcspn(folders, ":");
        const char *path = string_printf("%.*s/%s", length, folders, name);
        if (access(path, F_OK) == 0)
            return path;
        folders += length;
    }
    return name;
}

static bool was_loaded(const struct reading *reading, const char *name)
{
    return reading->loaded.name && strcmp(reading->loaded.name, name) == 0;
}

bool script_load_file(struct reading *reading, const char *path, struct script *script)
{
    struct loaded contents = was_loaded(reading, path) ? reading->loaded : (struct loaded){0};
    int error = contents.bytes ? 0 : read_path(path, &contents);
    return accept_contents(reading, path, contents, error, script);
}

static bool load_standard_input(struct reading *reading, const struct command_line *command,
                                struct script *script)
{
    if (was_loaded(reading, STANDARD_INPUT))
        return accept_contents(reading, STANDARD_INPUT, reading->loaded, 0, script);
    struct stat status;
    if (fstat(STDIN_FILENO, &status) != 0 || S_ISCHR(status.st_mode))
        return false;
    struct pollfd input = {.fd = STDIN_FILENO, .events = POLLIN};
    if (poll(&input, 1, command->has_options ? PIPE_WAIT_WITH_OPTIONS_MS : PIPE_WAIT_ALONE_MS) <
        1) {
        report(reading, whole_file(STANDARD_INPUT), LEVEL_ADVICE, "idle_input", NULL,
               "Nothing arrived here, so no script was read. To wait for one, name /dev/stdin as "
               "the script.");
        return false;
    }
    struct loaded contents = {0};
    int error = read_all(STDIN_FILENO, &contents);
    bool meant_as_script =
        contents.length > 0 || (S_ISREG(status.st_mode) && !command->has_options);
    /* nohup leaves a standard input that is open for writing only. */
    if (error == EBADF || (!error && !meant_as_script))
        return false;
    return accept_contents(reading, STANDARD_INPUT, contents, error, script);
}

bool script_load(struct reading *reading, const struct command_line *command, struct script *script)
{
    /* sbatch reads no directives from a wrapped command. */
    if (command->wrap)
        return false;
    if (!command->script_path)
        return load_standard_input(reading, command, script);
    return script_load_file(reading, locate(command->script_path), script);
}

bool script_is_at(const char *path)
{
    struct stat status;
    struct loaded contents = {0};
    if (stat(path, &status) != 0 || !S_ISREG(status.st_mode) || read_path(path, &contents) != 0 ||
        !contents.bytes || memchr(contents.bytes, '\0', contents.length))
        return false;
    return strncmp(contents.bytes, "#!", 2) == 0 || strstr(contents.bytes, "\n#SBATCH");
}
