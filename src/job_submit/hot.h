/* SPDX-License-Identifier: GPL-2.0-or-later */
/* A hook runs once a job, on a processor that has been doing other things, so its time is that of
 * fetching its code: about 0.4 us a KiB, and as much again for each library that it calls into.
 * docs/performance.md has the measurements. */
#ifndef RESPLAN_JOB_SUBMIT_HOT_H
#define RESPLAN_JOB_SUBMIT_HOT_H

/* Run for most submissions. The linker lays these functions side by side. */
#define HOT __attribute__((hot))

/* Called from a HOT function for few submissions, and kept out of its way. */
#define ASIDE __attribute__((noinline))

#endif
