/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "job_submit/log_queue.h"

#include "core/text.h"
#include "job_submit/hot.h"
#include "job_submit/slurmctld.h"
#include "job_submit/thread.h"

#include <poll.h>
#include <stdatomic.h>
#include <string.h>
#include <sys/inotify.h>
#include <unistd.h>

#define WRITE_EVERY_MS 50
/* Some hundreds of lines: more than a controller accepts jobs between two writes. */
#define QUEUE_BYTES 65536
#define LINE_SHOWN_MAX 2048
#define NAME_SHOWN_MAX 128

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static struct {
    bool open;
    size_t length;
    char lines[QUEUE_BYTES]; /* a line, NUL, its job's name, NUL, and so on */
} queue;

/* slurmctld exits, and from 23.11 replaces itself to reconfigure, without calling fini. It saves
 * its state first, so the writer also wakes when a file is made in StateSaveLocation. For a hook to
 * wake it would cost three times the rest of the hook. */
static struct {
    pthread_t thread;
    atomic_bool running;
    int saves; /* an inotify instance */
    int watch;
} writer;

/* The name comes last, so that nothing in it can pass for a field. */
static ASIDE void write_line(const char *line, const char *job_name)
{
    char buffer[4 * NAME_SHOWN_MAX + 1];
    struct text name = text_on(buffer, sizeof(buffer));
    text_add_safe(&name, job_name, strnlen(job_name, NAME_SHOWN_MAX));
    slurm_info("%s name=%s", line, buffer);
}

/* Copies at most `most` bytes and a NUL, and returns what follows them. */
static char *copy(char *to, const char *string, size_t most)
{
    for (size_t i = 0; i < most && string[i]; i++)
        *to++ = string[i];
    *to = '\0';
    return to + 1;
}

HOT void log_queue_add(const char *line, const char *job_name)
{
    job_name = job_name ? job_name : "";
    pthread_mutex_lock(&lock);
    bool queued = queue.open && QUEUE_BYTES - queue.length >= LINE_SHOWN_MAX + NAME_SHOWN_MAX + 2;
    if (queued) {
        char *end = copy(queue.lines + queue.length, line, LINE_SHOWN_MAX);
        end = copy(end, job_name, NAME_SHOWN_MAX);
        queue.length = (size_t)(end - queue.lines);
    }
    pthread_mutex_unlock(&lock);
    if (!queued)
        write_line(line, job_name);
}

static void write_queued(void)
{
    static char lines[QUEUE_BYTES];
    pthread_mutex_lock(&lock);
    size_t length = queue.length;
    memcpy(lines, queue.lines, length);
    queue.length = 0;
    pthread_mutex_unlock(&lock);
    for (const char *line = lines; line < lines + length;) {
        const char *job_name = line + strlen(line) + 1;
        write_line(line, job_name);
        line = job_name + strlen(job_name) + 1;
    }
}

static void set_open(bool open)
{
    pthread_mutex_lock(&lock);
    queue.open = open;
    pthread_mutex_unlock(&lock);
}

static void *keep_writing(void *unused)
{
    struct pollfd saves = {.fd = writer.saves, .events = POLLIN};
    set_open(true);
    while (writer.running) {
        char events[4096];
        /* slurmctld closes every descriptor as it replaces itself. */
        if (poll(&saves, 1, WRITE_EVERY_MS) > 0 &&
            (saves.revents != POLLIN || read(saves.fd, events, sizeof(events)) <= 0))
            saves.fd = -1;
        write_queued();
    }
    set_open(false);
    write_queued();
    return unused;
}

void log_queue_open(void)
{
    writer.saves = inotify_init1(IN_CLOEXEC | IN_NONBLOCK);
    if (writer.saves < 0)
        return;
    writer.watch = inotify_add_watch(writer.saves, slurm_conf.state_save_location, IN_CREATE);
    writer.running = true;
    if (writer.watch < 0 || !thread_start(&writer.thread, keep_writing, "resplan-log")) {
        writer.running = false;
        close(writer.saves);
    }
}

void log_queue_close(void)
{
    if (!atomic_exchange(&writer.running, false))
        return;
    inotify_rm_watch(writer.saves, writer.watch); /* which wakes the writer */
    pthread_join(writer.thread, NULL);
    close(writer.saves);
}
