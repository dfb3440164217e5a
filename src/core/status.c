/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "core/status.h"

#include <inttypes.h>
#include <stdio.h>
#include <string.h>

#define AT(member) offsetof(struct plugin_status, member)

const struct status_field status_fields[] = {
    {"version", AT(version), false},
    {"cluster", AT(cluster), false},
    {"mode", AT(mode), false},
    {"hash", AT(hash), false},
    {"started_at", AT(started_at), true},
    {"loaded_at", AT(loaded_at), true},
    {"failing", AT(failing), true},
    {"failed_at", AT(failed_at), true},
    {"failed_line", AT(failed_line), true},
    {"failure", AT(failure), false},
    {"exempt", AT(exempt), true},
    {"readable", AT(readable), true},
    {"accounts_shown", AT(shown[HIDABLE_ACCOUNTS]), true},
    {"qos_shown", AT(shown[HIDABLE_QOS]), true},
    {"reservations_shown", AT(shown[HIDABLE_RESERVATIONS]), true},
    {"planned", AT(jobs[MODE_ENFORCE][TALLY_PLANNED]), true},
    {"raised", AT(jobs[MODE_ENFORCE][TALLY_RAISED]), true},
    {"redirected", AT(jobs[MODE_ENFORCE][TALLY_REDIRECTED]), true},
    {"refused", AT(jobs[MODE_ENFORCE][TALLY_REFUSED]), true},
    {"left_to_slurm", AT(jobs[MODE_ENFORCE][TALLY_LEFT_TO_SLURM]), true},
    {"would_plan", AT(jobs[MODE_WARN][TALLY_PLANNED]), true},
    {"would_raise", AT(jobs[MODE_WARN][TALLY_RAISED]), true},
    {"would_redirect", AT(jobs[MODE_WARN][TALLY_REDIRECTED]), true},
    {"would_refuse", AT(jobs[MODE_WARN][TALLY_REFUSED]), true},
    {"would_leave_to_slurm", AT(jobs[MODE_WARN][TALLY_LEFT_TO_SLURM]), true},
    {0},
};

void status_describe(const struct plugin_status *status, struct text *text)
{
    text_add(text, STATUS_MARK);
    for (const struct status_field *field = status_fields; field->key; field++) {
        const void *slot = (const char *)status + field->offset;
        const char *string = field->number ? NULL : *(const char *const *)slot;
        if (field->number) {
            text_printf(text, "\t%s=%" PRId64, field->key, *(const int64_t *)slot);
        } else if (string) {
            text_printf(text, "\t%s=", field->key);
            text_add_safe(text, string, strlen(string));
        }
    }
}

bool plan_counts_as(const struct plan *plan, enum tally tally)
{
    if (plan->status == PLAN_REFUSED)
        return tally == (plan->left_to_slurm ? TALLY_LEFT_TO_SLURM : TALLY_REFUSED);
    if (plan->status != PLAN_PLANNED)
        return false;
    if (tally == TALLY_RAISED)
        return plan->total.cpus > plan->asked.cpus;
    if (tally == TALLY_REDIRECTED)
        return plan_has_note(plan, NOTE_REDIRECT_PER_CPU) ||
               plan_has_note(plan, NOTE_REDIRECT_PER_NODE) ||
               plan_has_note(plan, NOTE_PARTITION_CHANGED) || plan_has_note(plan, NOTE_OVERFLOWED);
    return tally == TALLY_PLANNED;
}

const char *cluster_mode_word(const struct cluster *cluster)
{
    for (size_t i = 1; i < cluster->partition_count; i++) {
        if (cluster->partitions[i].mode != cluster->partitions->mode)
            return "mixed";
    }
    return policy_mode_words[cluster->partitions->mode];
}

/* FNV-1a. It tells copies apart, and is no defence against a forger. */
void policy_hash(const char *bytes, size_t length, char hash[static POLICY_HASH_SIZE])
{
    uint64_t sum = UINT64_C(0xcbf29ce484222325);
    for (size_t i = 0; i < length; i++)
        sum = (sum ^ (unsigned char)bytes[i]) * UINT64_C(0x100000001b3);
    snprintf(hash, POLICY_HASH_SIZE, "%016" PRIx64, sum);
}
