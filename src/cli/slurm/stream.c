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
#define CHUNK ((size_t)1 << 16)
#define SECONDS_MAX 86400
#define BOM "\xEF\xBB\xBF"

struct slurm_stream {
    struct process *process; /* or NULL for a file */
    int file;
    char *name;
    char *buffer;
    size_t start; /* of what has not been handed out */
    size_t end;
    bool ended;
    bool failed;
    struct failure failure;
    int64_t line; /* on which the last record starts */
    int64_t next_line;
    int64_t bytes_read;
    int64_t bytes_total;
};

static bool start_command(struct slurm_stream *stream, const struct slurm_source *source,
                          const char *const *argv)
{
    stream->name = string_printf("the output of %s", argv[0]);
    long seconds = source->seconds > 0 ? source->seconds : SLURM_DEFAULT_SECONDS;
    const char *setting = getenv("RESPLAN_TIMEOUT");
    if (setting && *setting) {
        char *rest;
        seconds = strtol(setting, &rest, 10);
        if (*rest || seconds < 1 || seconds > SECONDS_MAX)
            return fail(&stream->failure, OUTCOME_ERROR, "bad_input",
                        "RESPLAN_TIMEOUT is '%.50s'; set it to a number of seconds from 1 to %d.",
                        setting, SECONDS_MAX);
    }
    stream->process = process_start(argv, source->cluster, (int)seconds, &stream->failure);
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

struct slurm_stream *slurm_open(const struct slurm_source *source, const char *const *argv,
                                struct failure *failure)
{
    struct slurm_stream *stream = allocated(malloc(sizeof(*stream)));
    *stream = (struct slurm_stream){.file = -1, .next_line = 1, .bytes_total = UNSET};
    stream->buffer = allocated(malloc(RECORD_MAX + CHUNK + 1));
    if (source->from ? open_file(stream, source->from) : start_command(stream, source, argv))
        return stream;
    stream->failed = true;
    slurm_close(stream, failure);
    return NULL;
}

static void read_more(struct slurm_stream *stream)
{
    if (stream->start > 0) {
        stream->end -= stream->start;
        memmove(stream->buffer, stream->buffer + stream->start, stream->end);
        stream->start = 0;
    }
    if (stream->end > RECORD_MAX) {
        slurm_reject(stream, "a record is longer than %d MiB, so this is not Slurm's output",
                     SLURM_RECORD_MAX_MIB);
        return;
    }
    char *room = stream->buffer + stream->end;
    ssize_t count = stream->process ? process_read(stream->process, room, CHUNK, &stream->failure)
                                    : read(stream->file, room, CHUNK);
    if (count < 0 && !stream->process)
        fail_reading(stream);
    stream->failed = count < 0;
    stream->ended = count == 0;
    if (count <= 0)
        return;
    stream->end += (size_t)count;
    if (memchr(room, '\0', (size_t)count))
        slurm_reject(stream, "there are NUL bytes, as in a compressed or UTF-16 file; give Slurm's "
                             "output as plain UTF-8 text");
}

/* Hands out the next `length` bytes, and passes over `skipped` more. */
static char *take(struct slurm_stream *stream, size_t length, size_t skipped, size_t *taken)
{
    char *record = stream->buffer + stream->start;
    const char *end = record + length + skipped;
    for (const char *at = record; (at = memchr(at, '\n', (size_t)(end - at))); at++)
        stream->next_line++;
    record[length] = '\0';
    size_t bom =
        stream->bytes_read == 0 && strncmp(record, BOM, strlen(BOM)) == 0 ? strlen(BOM) : 0;
    stream->start += length + skipped;
    stream->bytes_read += (int64_t)(length + skipped);
    if (taken)
        *taken = length - bom;
    return record + bom;
}

char *slurm_record(struct slurm_stream *stream, const char *terminator, size_t *length)
{
    size_t terminator_length = strlen(terminator);
    size_t searched = 0;
    stream->line = stream->next_line;
    while (!stream->failed) {
        const char *record = stream->buffer + stream->start;
        size_t held = stream->end - stream->start;
        const char *found =
            memmem(record + searched, held - searched, terminator, terminator_length);
        if (found)
            return take(stream, (size_t)(found - record), terminator_length, length);
        if (stream->ended)
            return held > 0 ? take(stream, held, 0, length) : NULL;
        searched = held > terminator_length ? held - terminator_length : 0;
        read_more(stream);
    }
    return NULL;
}

char *slurm_line(struct slurm_stream *stream)
{
    size_t length = 0;
    char *line = slurm_record(stream, "\n", &length);
    if (line && length > 0 && line[length - 1] == '\r')
        line[length - 1] = '\0';
    return line;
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
    free(cause);
}

const char *slurm_name(const struct slurm_stream *stream)
{
    return stream->name;
}

int64_t slurm_bytes_read(const struct slurm_stream *stream)
{
    return stream->bytes_read;
}

int64_t slurm_bytes_total(const struct slurm_stream *stream)
{
    return stream->bytes_total;
}

bool slurm_close(struct slurm_stream *stream, struct failure *failure)
{
    bool sound = !stream->failed;
    if (!sound)
        *failure = stream->failure;
    process_destroy(stream->process);
    if (stream->file >= 0)
        close(stream->file);
    free(stream->buffer);
    free(stream->name);
    free(stream);
    return sound;
}
