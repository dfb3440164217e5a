/* SPDX-License-Identifier: GPL-2.0-or-later */
/* From a path or a text to a policy. */
#include "core/policy/bounds.h"
#include "core/policy/document.h"
#include "core/policy/sections.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

static bool check_length(struct reader *reader, size_t length)
{
    return length <= POLICY_FILE_MAX_BYTES ||
           reader_fail_line(reader, 0,
                            "larger than the limit of %d MiB; check that this file is a policy",
                            POLICY_FILE_MAX_MIB);
}

static bool fail_errno(struct reader *reader)
{
    char buffer[128];
    return reader_fail_line(reader, 0,
                            "cannot read the policy: %s; check the path and who may read it",
                            strerror_r(errno, buffer, sizeof(buffer)));
}

/* Takes the result of the stat call that filled *status. */
static bool check_regular(struct reader *reader, int result, const struct stat *status)
{
    if (result != 0)
        return fail_errno(reader);
    return S_ISREG(status->st_mode) ||
           reader_fail_line(reader, 0, "this is a %s, not a regular file; put the policy in a file",
                            S_ISDIR(status->st_mode) ? "directory" : "pipe, socket or device");
}

/* Reads to the end, whatever size the file claims: it may be a pipe, or still growing. */
static char *read_all(struct reader *reader, int descriptor, size_t *length)
{
    /* One byte more shows that it is too long. The pages that are never read into cost nothing. */
    const size_t capacity = POLICY_FILE_MAX_BYTES + 1;
    char *bytes = malloc(capacity);
    if (!bytes) {
        reader_fail_memory(reader);
        return NULL;
    }
    ssize_t count;
    *length = 0;
    while ((count = TEMP_FAILURE_RETRY(read(descriptor, bytes + *length, capacity - *length))) > 0)
        *length += (size_t)count;
    if (count < 0 ? fail_errno(reader) : check_length(reader, *length)) {
        bytes[*length] = '\0';
        return bytes;
    }
    free(bytes);
    return NULL;
}

static char *read_path(const char *path, bool may_wait, size_t *length, struct policy_error *error)
{
    struct reader reader = {.source = path, .error = error};
    struct stat status;
    /* Checked before opening, which a device may act on, and after, in case of a swap. */
    if (!may_wait && !check_regular(&reader, stat(path, &status), &status))
        return NULL;
    int flags = O_RDONLY | O_CLOEXEC | O_NOCTTY | (may_wait ? 0 : O_NONBLOCK);
    int descriptor = (int)TEMP_FAILURE_RETRY(open(path, flags));
    if (descriptor < 0) {
        fail_errno(&reader);
        return NULL;
    }
    char *bytes = NULL;
    if (may_wait || check_regular(&reader, fstat(descriptor, &status), &status))
        bytes = read_all(&reader, descriptor, length);
    close(descriptor);
    return bytes;
}

char *policy_read_file(const char *path, size_t *length, struct policy_error *error)
{
    return read_path(path, false, length, error);
}

static struct policy *load_path(const char *path, bool may_wait, struct policy_error *error)
{
    size_t length;
    char *text = read_path(path, may_wait, &length, error);
    struct policy *policy = text ? policy_parse(text, length, path, error) : NULL;
    free(text);
    return policy;
}

struct policy *policy_load(const char *path, struct policy_error *error)
{
    return load_path(path, false, error);
}

struct policy *policy_load_stream(const char *path, struct policy_error *error)
{
    return load_path(path, true, error);
}

static struct policy *read_policy(struct reader *reader, const char *text, size_t length)
{
    if (!reader->kept || !reader->scratch) {
        reader_fail_memory(reader);
        return NULL;
    }
    const struct value *root =
        check_length(reader, length) ? document_parse(reader, text, length) : NULL;
    struct policy *policy = root ? reader_alloc(reader, reader->kept, 1, sizeof(*policy)) : NULL;
    return policy && policy_read_root(reader, root, policy) ? policy : NULL;
}

struct policy *policy_parse(const char *text, size_t length, const char *source,
                            struct policy_error *error)
{
    struct reader reader = {source, error, arena_create(), arena_create()};
    struct policy *policy = read_policy(&reader, text, length);
    arena_destroy(reader.scratch);
    if (policy)
        policy->arena = reader.kept;
    else
        arena_destroy(reader.kept);
    return policy;
}

void policy_destroy(struct policy *policy)
{
    if (policy)
        arena_destroy(policy->arena);
}
