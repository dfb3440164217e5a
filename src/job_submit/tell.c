/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "job_submit/tell.h"

#include "core/typed.h"
#include "job_submit/environment.h"

#include <ctype.h>
#include <inttypes.h>
#include <string.h>

/* Of a user's string, so that it cannot crowd out the rest of the line. */
#define SHOWN_MAX 128
#define RECORD_MAX 1024
#define BLANKS " \t\r\n"
#define AS_TYPED "The job goes to Slurm as typed. Once the memory policy is enforced, it will "

/* Giving a job that names no memory its default is no rewrite. */
static bool is_rewrite(const struct request *asked, const struct plan *plan)
{
    for (size_t i = 0; i < plan->notes.count; i++) {
        if (note_is_announced(&plan->notes.items[i]) ||
            plan->notes.items[i].code == NOTE_MEMORY_FILLED)
            return true;
    }
    return plan->job.constraint != asked->constraint;
}

int refusal_code(const struct plan *plan)
{
    static const int codes[] = {
        [SUBJECT_NONE] = SLURM_ERROR,
        [SUBJECT_MEMORY] = ESLURM_INVALID_TASK_MEMORY,
        [SUBJECT_CPUS] = ESLURM_INVALID_CPU_COUNT,
        [SUBJECT_TASKS] = ESLURM_BAD_TASK_COUNT,
        [SUBJECT_NODES] = ESLURM_INVALID_NODE_COUNT,
        [SUBJECT_GRES] = ESLURM_INVALID_GRES,
        [SUBJECT_FEATURE] = ESLURM_INVALID_FEATURE,
        [SUBJECT_PARTITION] = ESLURM_INVALID_PARTITION_NAME,
    };
    return codes[note_subject(&plan->notes.items[0])];
}

void tell_line(char **message, const char *line)
{
    if (message)
        slurm_xstrfmtcat(message, "%s" PREFIX "%s", *message ? "\n" : "", line);
}

static enum notices notices_wanted(const struct cluster *cluster, const job_desc_msg_t *job)
{
    const char *word = environment_get(job, "RESPLAN_NOTICES");
    for (enum notices level = 0; word && notices_words[level]; level++) {
        if (strcasecmp(word, notices_words[level]) == 0)
            return level;
    }
    return cluster->choices.notices;
}

void tell_user(const struct cluster *cluster, const struct plan *plan, const job_desc_msg_t *job,
               char **message)
{
    char buffer[8 * NOTE_TEXT_MAX];
    struct text notice = text_on(buffer, sizeof(buffer));
    plan_describe_notice(plan, notices_wanted(cluster, job), PREFIX, &notice);
    if (notice.length == 0)
        return;
    if (plan->mode == MODE_WARN && !plan->left_to_slurm)
        tell_line(message, plan->status == PLAN_REFUSED ? AS_TYPED "be refused:" : AS_TYPED "get:");
    tell_line(message, buffer + strlen(PREFIX));
}

/* The record needs no quoting in JSON, nor in the output of sacct --parsable. */
static void add_partitions(struct text *text, const char *names)
{
    text_add(text, " partition=");
    for (size_t i = 0; i < SHOWN_MAX && names[i]; i++)
        text_add_bytes(text, isalnum(names[i] & 0xFF) || strchr("_-.,", names[i]) ? &names[i] : "?",
                       1);
}

void tell_figures(const struct request *asked, const struct plan *plan, struct text *text)
{
    text_printf(text, "asked cpus=%" PRId64 " mem=", plan->asked.cpus);
    if (is_set(plan->asked.memory_mib))
        text_add_size(text, plan->asked.memory_mib);
    else
        text_add(text, request_wants_all_memory(asked) ? "all" : "default");
    if (is_set(asked->min_nodes))
        text_printf(text, " nodes=%" PRId64, asked->min_nodes);
    if (is_set(asked->min_nodes) && asked->max_nodes > asked->min_nodes)
        text_printf(text, "-%" PRId64, asked->max_nodes);
    add_partitions(text, plan->asked_partitions);

    text_printf(text, " granted cpus=%" PRId64 " mem=", plan->total.cpus);
    text_add_size(text, plan->total.memory_mib);
    text_printf(text, " nodes=%" PRId64 "%s", plan->nodes, plan->nodes_fixed ? "" : "+");
    add_partitions(text, plan->partitions);
    text_printf(text, " type=%s", plan->type->name);
}

/* The bracket that closes a JSON object or array, or NULL for a comment that is other text, such
 * as "[reviewed]". */
static char *json_end(char *comment)
{
    char *open = comment + strspn(comment, BLANKS);
    if (*open != '{' && *open != '[')
        return NULL;
    char *close = open + strlen(open) - 1;
    while (strchr(BLANKS, *close))
        close--;
    char first = open[1 + strspn(open + 1, BLANKS)];
    if (*open == '{')
        return *close == '}' && strchr("\"}", first) ? close : NULL;
    return *close == ']' && strchr("\"{[]-0123456789", first) ? close : NULL;
}

static void add_record(char **comment, enum record_form form, const char *figures)
{
    if (!*comment || !**comment)
        slurm_string_replace(comment, form == RECORD_JSON ? "{}" : NULL);
    else if (form == RECORD_IF_EMPTY)
        return;
    char *close = *comment ? json_end(*comment) : NULL;
    if (!close) {
        slurm_xstrfmtcat(comment, "%s" PREFIX "%s", *comment ? "; " : "", figures);
        return;
    }
    const char *open = *comment + strspn(*comment, BLANKS);
    const char *comma = open + 1 + strspn(open + 1, BLANKS) == close ? "" : ",";
    *close = '\0';
    if (*open == '{')
        slurm_xstrfmtcat(comment, "%s\"resplan\":\"%s\"}", comma, figures);
    else
        slurm_xstrfmtcat(comment, "%s\"" PREFIX "%s\"]", comma, figures);
}

/* The name comes last, so that nothing in it can pass for a field. */
static void log_job(const char *verb, const job_desc_msg_t *job, const char *what)
{
    char buffer[4 * SHOWN_MAX + 1];
    struct text name = text_on(buffer, sizeof(buffer));
    if (job->name)
        text_add_safe(&name, job->name, strnlen(job->name, SHOWN_MAX));
    slurm_info(PREFIX "%s uid=%u %s name=%s", verb, job->user_id, what, buffer);
}

static void record_job(enum record_form form, const struct request *asked, const struct plan *plan,
                       job_desc_msg_t *job)
{
    char buffer[RECORD_MAX];
    struct text text = text_on(buffer, sizeof(buffer));
    tell_figures(asked, plan, &text);
    text_printf(&text, " least-cpus=%" PRId64 " rewritten=%s", plan->least_cpus,
                is_rewrite(asked, plan) ? "yes" : "no");
    typed_write(asked, &text);
    add_record(&job->admin_comment, form, buffer);
}

void tell_admin(const struct cluster *cluster, const struct request *asked, const struct plan *plan,
                job_desc_msg_t *job)
{
    bool enforced = plan->mode == MODE_ENFORCE;
    char buffer[NOTE_TEXT_MAX];
    struct text text = text_on(buffer, sizeof(buffer));
    if (plan->status == PLAN_REFUSED) {
        note_describe(&plan->notes.items[0], &text);
        const char *verb = enforced ? "refused" : "would refuse";
        log_job(plan->left_to_slurm ? "left to Slurm" : verb, job, buffer);
    } else if (plan->status == PLAN_PLANNED && is_rewrite(asked, plan)) {
        tell_figures(asked, plan, &text);
        log_job(enforced ? "rewrote" : "would rewrite", job, buffer);
    }
    if (plan->status == PLAN_PLANNED && enforced && cluster->admin_comment != RECORD_OFF)
        record_job(cluster->admin_comment, asked, plan, job);
}
