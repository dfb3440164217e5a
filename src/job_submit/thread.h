/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The plugin's own threads. */
#ifndef RESPLAN_JOB_SUBMIT_THREAD_H
#define RESPLAN_JOB_SUBMIT_THREAD_H

#include <pthread.h>
#include <stdbool.h>

/* Starts a thread that takes none of slurmctld's signals. Logs why if it cannot. */
bool thread_start(pthread_t *thread, void *(*work)(void *), void *argument, const char *name);

/* Joins the thread, or lets it go on by itself and returns false if it takes longer than that. */
bool thread_finish(pthread_t thread, long ms);

#endif
