/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Lines on their way to slurmctld's log. Writing one takes longer than all else that a hook does,
 * and a hook holds the controller's locks, so a thread of the plugin's writes them. */
#ifndef RESPLAN_JOB_SUBMIT_LOG_QUEUE_H
#define RESPLAN_JOB_SUBMIT_LOG_QUEUE_H

/* Logs the line, and after it the start of a job's name, which may be NULL, made safe. Any thread
 * may call this. The line is written at once while the queue is closed or full. */
void log_queue_add(const char *line, const char *job_name);

/* Start and end that thread. Where it cannot be had, the queue stays closed. Closing writes what is
 * left. */
void log_queue_open(void);
void log_queue_close(void);

#endif
