/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The job that a form stands for. This is the one mapping from fields to sbatch's options. */
#ifndef RESPLAN_CLI_CMD_FORM_JOB_H
#define RESPLAN_CLI_CMD_FORM_JOB_H

#include "cli/cmd/form/fields.h"
#include "cli/preview/answer.h"

struct form_job {
    struct string_list native; /* without the cluster, which the portal names itself */
    struct submission *submission;
    struct answer *answer; /* for `native`, read back as sbatch reads it */
};

/* `cluster` is one of the site's. */
bool form_job_plan(struct form_job *job, const struct form *form, const struct site *site,
                   const struct cluster *cluster, struct form_fault *fault);

/* By its name, by the words that the preview uses for it, or by its feature. NULL for none. */
const struct node_type *form_find_type(const struct cluster *cluster, const char *name);

#endif
