/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The plugin's own threads. */
#ifndef RESPLAN_JOB_SUBMIT_THREAD_H
#define RESPLAN_JOB_SUBMIT_THREAD_H

#include <pthread.h>
#include <stdbool.h>
#include <stdint.h>

/* Starts a thread that takes none of slurmctld's signals. Logs why if it cannot. */
bool thread_start(pthread_t *thread, void *(*work)(void *), const char *name);

void thread_sleep_ms(int64_t ms);

/* On a clock that is never set. */
int64_t thread_now_ms(void);

#endif
