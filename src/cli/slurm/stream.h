/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The output of one of Slurm's commands, or the same saved in a file, read in bounded memory:
 *
 *     const char *const argv[] = {"sshare", "-P", NULL};
 *     struct slurm_stream *stream = slurm_open(&source, argv, &failure);
 *     if (!stream)
 *         return false;
 *     for (char *line; (line = slurm_line(stream));)
 *         ...
 *     return slurm_close(stream, &failure);
 *
 * A command may fail after it has printed something, so trust nothing before slurm_close(). Every
 * failure is OUTCOME_ERROR, with the code slurm_missing, slurm_unreachable, slurm_timeout,
 * accounting_off, slurm_failed or bad_input. */
#ifndef RESPLAN_CLI_SLURM_STREAM_H
#define RESPLAN_CLI_SLURM_STREAM_H

#include "cli/util/outcome.h"

#include <stdint.h>

#define SLURM_RECORD_MAX_MIB 4
#define SLURM_DEFAULT_SECONDS 20

/* The strings are borrowed. */
struct slurm_source {
    const char *from; /* --from: a file, or "-" for standard input. NULL runs the command. */
    /* Goes to the command's -M, unless it is slurm.conf's own. Set it only where the user typed -M,
     * to the name that the policy has for it. */
    const char *cluster;
    /* How long the command may stay silent; 0 for the default. $RESPLAN_TIMEOUT overrides both. */
    int seconds;
};

struct slurm_stream;

/* argv ends with NULL and outlives the stream. No shell reads it, but a user's word that starts
 * with '-' would be an option: join it to one ("--jobs=..."). NULL with a failure. */
struct slurm_stream *slurm_open(const struct slurm_source *source, const char *const *argv,
                                struct failure *failure);

/* The next line, without its line end or a BOM at the start. The caller may change it, and it
 * lasts until the next call. NULL at the end or after a fault, such as a NUL or a line over the
 * limit. */
char *slurm_line(struct slurm_stream *stream);

/* Ends the stream with the fault "FILE:LINE: ...", about the line that was read last. */
void slurm_reject(struct slurm_stream *stream, const char *format, ...) PRINTF_LIKE(2);

/* For messages: the file, "standard input" or "the output of sacct". Not yet safe to print. */
const char *slurm_name(const struct slurm_stream *stream);

/* How much of a regular file has been read; UNSET for any other source. */
int64_t slurm_percent_read(const struct slurm_stream *stream);

/* Ends the stream, killing a command that was not read to its end. False with a failure if
 * there was any fault. */
bool slurm_close(struct slurm_stream *stream, struct failure *failure);

/* Closes a stream whose answer is no longer wanted. Takes NULL. */
void slurm_abandon(struct slurm_stream *stream);

/* Reads every line, made safe to print, and closes the stream. A NULL stream is one that could not
 * be opened, and leaves the failure alone. */
bool slurm_read_lines(struct slurm_stream *stream, struct string_list *lines,
                      struct failure *failure);

#endif
