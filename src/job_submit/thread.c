/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "job_submit/thread.h"

#include "job_submit/slurmctld.h"

#include <errno.h>
#include <signal.h>
#include <time.h>

bool thread_start(pthread_t *thread, void *(*work)(void *), void *argument, const char *name)
{
    sigset_t all;
    sigset_t before;
    sigfillset(&all);
    pthread_sigmask(SIG_SETMASK, &all, &before);
    int error = pthread_create(thread, NULL, work, argument);
    pthread_sigmask(SIG_SETMASK, &before, NULL);
    if (error) {
        errno = error;
        slurm_error("resplan: cannot start the thread %s: %m", name);
        return false;
    }
    pthread_setname_np(*thread, name);
    return true;
}

bool thread_finish(pthread_t thread, long ms)
{
    struct timespec end;
    clock_gettime(CLOCK_REALTIME, &end);
    long ns = end.tv_nsec + ms * 1000000;
    end = (struct timespec){end.tv_sec + ns / 1000000000, ns % 1000000000};
    bool joined = pthread_timedjoin_np(thread, NULL, &end) == 0;
    if (!joined)
        pthread_detach(thread);
    return joined;
}
