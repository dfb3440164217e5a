/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "cli/slurm/stream.h"

#include "cli/slurm/process.h"
#include "cli/util/memory.h"
#include "core/count.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#define RECORD_MAX ((size_t)SLURM_RECORD_MAX_MIB << 20)
#define BOM "\xEF\xBB\xBF"

struct slurm_stream {
    struct process *process; /* or NULL for a file */
    int file;
    char *name;
    FILE *lines; /* reads from either */
    char *text;  /* of the last line */
    size_t capacity;
    size_t unended; /* bytes read since the last line was handed out */
    bool after_cr;  /* the last byte that was read is one */
    bool failed;
    struct failure failure;
    int64_t line;
    int64_t bytes_read;
    int64_t bytes_total; /* 0 unless it is a regular file */
};

static bool start_command(struct slurm_stream *stream, const struct slurm_source *source,
                          const char *const *argv)
{
    stream->name = string_printf("the output of %s", argv[0]);
    int seconds = source->seconds > 0 ? source->seconds : SLURM_DEFAULT_SECONDS;
    stream->process = process_start(argv, source->cluster, seconds, &stream->failure);
    return stream->process != NULL;
}

static bool fail_reading(struct slurm_stream *stream)
{
    return fail(&stream->failure, OUTCOME_ERROR, "bad_input", "Cannot read %.500s: %s.",
                stream->name, strerror(errno));
}

static bool open_file(struct slurm_stream *stream, const char *path)
{
    bool standard = strcmp(path, "-") == 0;
    stream->name = string_printf("%s", standard ? "standard input" : path);
    stream->file =
        standard ? fcntl(STDIN_FILENO, F_DUPFD_CLOEXEC, 0) : open(path, O_RDONLY | O_CLOEXEC);
    struct stat status;
    if (stream->file < 0 || fstat(stream->file, &status) != 0)
        return fail_reading(stream);
    if (S_ISREG(status.st_mode))
        stream->bytes_total = status.st_size;
    return true;
}

/* A saved file's lines may end in CR or CRLF. Returns the new count, with LF for each. */
static ssize_t unify_line_ends(struct slurm_stream *stream, char *bytes, ssize_t count)
{
    if (!stream->after_cr && !memchr(bytes, '\r', (size_t)count))
        return count;
    ssize_t kept = 0;
    for (ssize_t i = 0; i < count; i++) {
        bool repeats = stream->after_cr && bytes[i] == '\n';
        stream->after_cr = bytes[i] == '\r';
        if (stream->after_cr)
            bytes[kept++] = '\n';
        else if (!repeats)
            bytes[kept++] = bytes[i];
    }
    return kept;
}

static ssize_t read_file(struct slurm_stream *stream, char *room, size_t size)
{
    ssize_t count;
    while ((count = read(stream->file, room, size)) > 0) {
        stream->bytes_read += count;
        if ((count = unify_line_ends(stream, room, count)) > 0)
            break;
    }
    return count;
}

/* getline() has no limit of its own, and takes any byte. */
static ssize_t read_more(void *context, char *room, size_t size)
{
    struct slurm_stream *stream = context;
    if (stream->unended > RECORD_MAX) {
        slurm_reject(
            stream,
            "a record is longer than %d MiB, so this is not a table of Slurm's; JSON is not read",
            SLURM_RECORD_MAX_MIB);
        return -1;
    }
    ssize_t count = stream->process ? process_read(stream->process, room, size, &stream->failure)
                                    : read_file(stream, room, size);
    if (count < 0) {
        if (!stream->process)
            fail_reading(stream);
        stream->failed = true;
        return -1;
    }
    stream->unended += (size_t)count;
    if (memchr(room, '\0', (size_t)count))
        slurm_reject(stream, "there are NUL bytes, as in a compressed or UTF-16 file; give Slurm's "
                             "output as plain UTF-8 text");
    return stream->failed ? -1 : count;
}

struct slurm_stream *slurm_open(const struct slurm_source *source, const char *const *argv,
                                struct failure *failure)
{
    struct slurm_stream *stream = allocate(1, sizeof(*stream));
    stream->file = -1;
    stream->lines = allocated(fopencookie(stream, "r", (cookie_io_functions_t){.read = read_more}));
    if (source->from ? open_file(stream, source->from) : start_command(stream, source, argv))
        return stream;
    stream->failed = true;
    slurm_close(stream, failure);
    return NULL;
}

char *slurm_line(struct slurm_stream *stream)
{
    if (stream->failed)
        return NULL;
    stream->line++;
    stream->unended = 0;
    ssize_t length =
        feof(stream->lines) ? -1 : getline(&stream->text, &stream->capacity, stream->lines);
    if (length <= 0 || stream->failed)
        return NULL;
    char *line = stream->text;
    if (line[length - 1] == '\n')
        line[length - 1] = '\0';
    return stream->line == 1 && strncmp(line, BOM, strlen(BOM)) == 0 ? line + strlen(BOM) : line;
}

void slurm_reject(struct slurm_stream *stream, const char *format, ...)
{
    if (stream->failed)
        return;
    va_list arguments;
    va_start(arguments, format);
    char *cause = string_vprintf(format, arguments);
    va_end(arguments);
    fail(&stream->failure, OUTCOME_ERROR, "bad_input", "%.500s:%" PRId64 ": %s", stream->name,
         stream->line, cause);
    stream->failed = true;
}

const char *slurm_name(const struct slurm_stream *stream)
{
    return stream->name;
}

int64_t slurm_percent_read(const struct slurm_stream *stream)
{
    return stream->bytes_total > 0 ? count_times(stream->bytes_read, 100) / stream->bytes_total
                                   : UNSET;
}

bool slurm_close(struct slurm_stream *stream, struct failure *failure)
{
    bool sound = !stream->failed;
    if (!sound)
        *failure = stream->failure;
    process_end(stream->process);
    if (stream->file >= 0)
        close(stream->file);
    fclose(stream->lines);
    free(stream->text);
    return sound;
}

bool slurm_read_lines(struct slurm_stream *stream, struct string_list *lines,
                      struct failure *failure)
{
    if (!stream)
        return false;
    for (char *line; (line = slurm_line(stream));)
        string_list_add(lines, "%s", string_safe(line));
    return slurm_close(stream, failure);
}

void slurm_abandon(struct slurm_stream *stream)
{
    struct failure ignored;
    if (stream)
        slurm_close(stream, &ignored);
}
