/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Counts, sizes and times as people type them into a form, and as they are read back. A reader
 * takes text whose decimals have a point, saturates, and returns UNSET for what it cannot read. */
#ifndef RESPLAN_CLI_CMD_FORM_TYPED_H
#define RESPLAN_CLI_CMD_FORM_TYPED_H

#include <stdint.h>

/* "4", "4.0". */
int64_t typed_count(const char *text);

/* GB unless it has a unit: "1.5", "500M", "1 TB". Rounds up. */
int64_t typed_mib(const char *text);

/* Hours unless it has units: "1.5", "30m", "2 days", "1h30", "1:30", "1:30:00", "2-12:00". Rounds
 * up. */
int64_t typed_minutes(const char *text);

/* "500 MB", "1.5 GB". */
const char *typed_size_phrase(int64_t mib);

/* "1 day 2 hours 30 minutes". */
const char *typed_time_phrase(int64_t minutes);

#endif
