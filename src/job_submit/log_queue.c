/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "job_submit/log_queue.h"

#include "job_submit/slurmctld.h"

#include <pthread.h>
#include <string.h>

/* Some hundreds of lines: more than a controller accepts jobs between two writes. */
#define QUEUE_BYTES 65536

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static struct {
    bool open;
    size_t length;
    char lines[QUEUE_BYTES]; /* each ends in NUL */
} queue;

void log_queue_add(const char *line, size_t length)
{
    pthread_mutex_lock(&lock);
    bool queued = queue.open && length < QUEUE_BYTES - queue.length;
    if (queued) {
        memcpy(queue.lines + queue.length, line, length + 1);
        queue.length += length + 1;
    }
    pthread_mutex_unlock(&lock);
    if (!queued)
        slurm_info("%s", line);
}

void log_queue_write(void)
{
    static char lines[QUEUE_BYTES];
    pthread_mutex_lock(&lock);
    size_t length = queue.length;
    memcpy(lines, queue.lines, length);
    queue.length = 0;
    pthread_mutex_unlock(&lock);
    for (size_t at = 0; at < length; at += strlen(lines + at) + 1)
        slurm_info("%s", lines + at);
}

static void set_open(bool open)
{
    pthread_mutex_lock(&lock);
    queue.open = open;
    pthread_mutex_unlock(&lock);
}

void log_queue_open(void)
{
    set_open(true);
}

void log_queue_close(void)
{
    set_open(false);
    log_queue_write();
}
