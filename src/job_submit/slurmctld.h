/* SPDX-License-Identifier: GPL-2.0-or-later */
/* What slurmctld exports to its plugins and Slurm's installed headers do not declare. */
#ifndef RESPLAN_JOB_SUBMIT_SLURMCTLD_H
#define RESPLAN_JOB_SUBMIT_SLURMCTLD_H

#include <slurm/slurm.h>
#include <slurm/slurm_errno.h>

#include <stdbool.h>

/* The controller's record of a job. Its layout is private. */
struct job_record;

extern slurm_conf_t slurm_conf;
extern char *default_part_name;

/* Whether this is the first SlurmctldHost, which is in control whenever it runs. */
#if SLURM_VERSION_NUMBER >= SLURM_VERSION_NUM(23, 11, 0)
extern bool slurmctld_primary;
#else
extern int slurmctld_primary;
#endif

/* Bits of slurm_conf.accounting_storage_enforce. */
#define SLURM_ENFORCES_ASSOCIATIONS 0x1
#define SLURM_ENFORCES_QOS 0x8

/* Slurm's allocator, which owns every string in a job_desc. It never returns NULL. */
char *slurm_xstrdup(const char *string);
char *slurm_xstrdup_printf(const char *format, ...) __attribute__((format(printf, 1, 2)));
void slurm_xstrfmtcat(char **string, const char *format, ...) __attribute__((format(printf, 2, 3)));
void slurm_xfree(void **pointer);
void *slurm_xrecalloc(void **pointer, size_t count, size_t size, bool clear, bool may_fail,
                      const char *file, int line, const char *function);

void slurm_info(const char *format, ...) __attribute__((format(printf, 1, 2)));
int slurm_error(const char *format, ...) __attribute__((format(printf, 1, 2)));

void slurm_free_job_desc_msg(job_desc_msg_t *job);

/* A path beside slurm.conf, from Slurm's allocator. */
char *slurm_get_extra_conf_path(char *name);

/* Root, SlurmUser, and those whom the accounting database makes operators or administrators. */
bool validate_operator(uid_t uid);

static inline void slurm_string_free(char **string)
{
    slurm_xfree((void **)string);
}

/* Zeroed. */
static inline void *slurm_allocate(size_t size)
{
    void *memory = NULL;
    return slurm_xrecalloc(&memory, 1, size, true, false, __FILE__, __LINE__, __func__);
}

static inline void slurm_array_resize(char ***array, size_t count)
{
    slurm_xrecalloc((void **)array, count, sizeof(**array), true, false, __FILE__, __LINE__,
                    __func__);
}

/* `value` may be NULL, and may point into the old string. */
static inline void slurm_string_replace(char **string, const char *value)
{
    char *copy = slurm_xstrdup(value);
    slurm_string_free(string);
    *string = copy;
}

#endif
