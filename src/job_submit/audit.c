/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "job_submit/audit.h"

#include "job_submit/hot.h"
#include "job_submit/log_queue.h"
#include "job_submit/reply.h"

#include <string.h>

/* Of a user's string, so that it cannot crowd out the rest of the line. */
#define SHOWN_MAX 128
#define BLANKS " \t\r\n"

/* Giving a job that names no memory its default is no rewrite. */
static bool is_rewrite(const struct request *asked, const struct plan *plan)
{
    for (size_t i = 0; i < plan->note_count; i++) {
        if (note_is_announced(&plan->notes[i]) || plan->notes[i].code == NOTE_MEMORY_FILLED)
            return true;
    }
    return plan->job.constraint != asked->constraint;
}

static bool is_plain(char letter)
{
    return (letter >= 'a' && letter <= 'z') || (letter >= 'A' && letter <= 'Z') ||
           (letter >= '0' && letter <= '9') || strchr("_-.,", letter);
}

/* The record needs no quoting in JSON, nor in the output of sacct --parsable. */
static void add_partitions(struct text *text, const char *names)
{
    text_add(text, " partition=");
    size_t start = text->length;
    text_add_bytes(text, names, strnlen(names, SHOWN_MAX));
    for (size_t i = start; i < text->length; i++) {
        if (!is_plain(text->buffer[i]))
            text->buffer[i] = '?';
    }
}

static void add_asked(struct text *text, const struct request *asked, const struct plan *plan)
{
    text_add(text, "asked cpus=");
    text_add_number(text, plan->asked.cpus);
    text_add(text, " mem=");
    if (is_set(plan->asked.memory_mib))
        text_add_size(text, plan->asked.memory_mib);
    else
        text_add(text, asked->mem_mib == 0 || asked->mem_per_cpu_mib == 0 ? "all" : "default");
    if (is_set(asked->min_nodes)) {
        text_add(text, " nodes=");
        text_add_number(text, asked->min_nodes);
    }
    if (is_set(asked->min_nodes) && asked->max_nodes > asked->min_nodes) {
        text_add(text, "-");
        text_add_number(text, asked->max_nodes);
    }
    add_partitions(text, plan->asked_partitions);
}

static void add_granted(struct text *text, const struct plan *plan)
{
    text_add(text, " granted cpus=");
    text_add_number(text, plan->total.cpus);
    text_add(text, " mem=");
    text_add_size(text, plan->total.memory_mib);
    text_add(text, " nodes=");
    text_add_number(text, plan->nodes);
    text_add(text, plan->nodes_fixed ? "" : "+");
    add_partitions(text, plan->partitions);
    text_add(text, " type=");
    text_add(text, plan->type->name);
}

void audit_describe(const struct request *asked, const struct plan *plan, struct text *text)
{
    text_add(text, REPLY_PREFIX);
    add_asked(text, asked, plan);
    add_granted(text, plan);
}

static const char *keep_line(struct text *store, const char *verb, uid_t owner, const char *what)
{
    const char *line = text_end(store);
    text_add(store, REPLY_PREFIX);
    text_add(store, verb);
    text_add(store, " uid=");
    text_add_number(store, owner);
    text_add(store, " ");
    text_keep(store, what);
    return line;
}

void audit_prepare(struct audit *audit, const struct cluster *cluster, uid_t owner,
                   const struct request *asked, const struct plan *plan, struct text *store)
{
    *audit = (struct audit){.form = cluster->admin_comment};
    bool enforced = cluster->mode == MODE_ENFORCE;
    char buffer[NOTE_TEXT_MAX];
    struct text text = text_on(buffer, sizeof(buffer));
    if (plan->status == PLAN_REFUSED) {
        note_describe(&plan->notes[0], &text);
        audit->line = keep_line(store, enforced ? "refused" : "would refuse", owner, buffer);
    } else if (plan->status == PLAN_PLANNED && is_rewrite(asked, plan)) {
        audit_describe(asked, plan, &text);
        audit->line = keep_line(store, enforced ? "rewrote" : "would rewrite", owner,
                                buffer + strlen(REPLY_PREFIX));
        if (enforced && cluster->admin_comment != RECORD_OFF)
            audit->record = text_keep(store, buffer);
    }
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

static ASIDE void add_record(char **comment, enum record_form form, const char *record)
{
    if (!*comment || !**comment)
        slurm_string_replace(comment, form == RECORD_JSON ? "{}" : NULL);
    char buffer[NOTE_TEXT_MAX + 32];
    struct text more = text_on(buffer, sizeof(buffer));
    char *close = *comment ? json_end(*comment) : NULL;
    if (close) {
        char *open = *comment + strspn(*comment, BLANKS);
        text_add(&more, open + 1 + strspn(open + 1, BLANKS) == close ? "" : ",");
        text_add(&more, *close == '}' ? "\"resplan\":\"" : "\"" REPLY_PREFIX);
        text_add(&more, record + strlen(REPLY_PREFIX));
        text_add(&more, *close == '}' ? "\"}" : "\"]");
        *close = '\0';
    } else {
        text_add(&more, *comment ? "; " : "");
        text_add(&more, record);
    }
    slurm_xstrcat(comment, buffer);
}

HOT void audit_apply(const struct audit *audit, job_desc_msg_t *job)
{
    log_queue_add(audit->line, job->name);
    if (audit->record && !job->admin_comment && audit->form == RECORD_TEXT)
        job->admin_comment = slurm_xstrdup(audit->record);
    else if (audit->record)
        add_record(&job->admin_comment, audit->form, audit->record);
}
