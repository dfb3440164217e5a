/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "cli/cmd/check/audit.h"

#include "cli/slurm/process.h"
#include "cli/util/json.h"
#include "cli/util/memory.h"
#include "cli/util/output.h"
#include "cli/util/phrase.h"

#include <stdlib.h>
#include <string.h>

#define FIX_LABEL "  Fix: "

void audit_find(struct audit *audit, enum note_level level, const char *code, const char *format,
                ...)
{
    va_list arguments;
    va_start(arguments, format);
    char *text = string_vprintf(format, arguments);
    va_end(arguments);
    append(audit->notes, note_json(level, code, text));
    free(text);
}

void audit_fix(struct audit *audit, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    char *text = string_vprintf(format, arguments);
    va_end(arguments);
    put(json_array_get(audit->notes, json_array_size(audit->notes) - 1), "fix", string_json(text));
    free(text);
}

static const char *member(const json_t *note, const char *key)
{
    return json_string_value(json_object_get(note, key));
}

static int64_t count_level(const json_t *notes, const char *level)
{
    int64_t count = 0;
    for (size_t i = 0; i < json_array_size(notes); i++)
        count += strcmp(member(json_array_get(notes, i), "level"), level) == 0;
    return count;
}

static void print_level(const json_t *notes, const char *level, enum style style, const char *label)
{
    for (size_t i = 0; i < json_array_size(notes); i++) {
        const json_t *note = json_array_get(notes, i);
        if (strcmp(member(note, "level"), level) != 0)
            continue;
        putchar('\n');
        print_labelled(stdout, style, label, member(note, "text"));
        fputs(FIX_LABEL, stdout);
        print_wrapped(stdout, STYLE_PLAIN, strlen(FIX_LABEL), strlen(FIX_LABEL),
                      member(note, "fix"));
    }
}

static void print_as_text(const struct site *site, const struct audit *audit, bool passed)
{
    const struct live_config *config = &audit->snapshot->config;
    print_paragraph(stdout, passed ? STYLE_GOOD : STYLE_BAD, "%s %s %s the cluster %s: %s, %s.",
                    passed ? "OK:" : "Mismatch:", site->source, passed ? "fits" : "does not fit",
                    config->cluster_name,
                    count_phrase(count_level(audit->notes, "error"), "error").text,
                    count_phrase(count_level(audit->notes, "warning"), "warning").text);
    print_level(audit->notes, "error", STYLE_BAD, "Error:");
    print_level(audit->notes, "warning", STYLE_WARNING, "Warning:");
    print_level(audit->notes, "advice", STYLE_NOTICE, "Note:");
    site_print_fallback(site);
}

static void print_as_json(const struct site *site, const struct audit *audit, bool passed)
{
    json_t *object = allocated(json_object());
    put(object, "status", string_json(passed ? outcome_name(OUTCOME_OK) : "mismatch"));
    put(object, "cluster", string_json(audit->snapshot->config.cluster_name));
    put(object, "slurm_version", string_json(audit->snapshot->config.version));
    put(object, "notes", json_incref(audit->notes));
    site_add_to_json(site, object);
    print_json(object);
}

/* A policy of one cluster is surely meant for this one, so the rest can be checked all the same. */
static const struct cluster *choose_cluster(struct audit *audit, const struct policy *policy)
{
    const char *name = audit->snapshot->config.cluster_name;
    const struct cluster *cluster = policy_find_cluster(policy, name);
    if (cluster)
        return cluster;
    audit_find(audit, LEVEL_ERROR, "cluster_name",
               "ClusterName is %s, and the policy has no cluster of that name, so the plugin "
               "cannot use it.",
               name);
    if (policy->cluster_count > 1) {
        audit_fix(audit, "Add %s under clusters; resplan init writes its entry.", name);
        return NULL;
    }
    audit_fix(audit, "On line %d, rename %s to %s.", policy->clusters->line, policy->clusters->name,
              name);
    return policy->clusters;
}

static void examine(struct audit *audit, const struct policy *policy, bool local)
{
    audit->cluster = choose_cluster(audit, policy);
    audit_plugin(audit, local);
    if (!audit->cluster)
        return;
    struct node_match *matches = nodes_match_types(audit->cluster, audit->snapshot);
    audit->matches = matches;
    audit_settings(audit);
    audit_partitions(audit);
    audit_nodes(audit);
    audit->matches = NULL;
    free(matches);
}

int audit_run(const struct site *site, const char *from, const char *cluster, bool strict,
              bool json)
{
    struct failure failure;
    const struct cluster *named = cluster ? site_cluster(site, cluster, &failure) : NULL;
    struct slurm_source source = {.from = from, .cluster = named ? named->name : NULL};
    struct snapshot snapshot;
    if ((cluster && !named) ||
        !snapshot_take(&snapshot, &source, SNAPSHOT_ALL, SNAPSHOT_ALL, &failure))
        return failure_report(&failure, json);

    struct audit audit = {.snapshot = &snapshot, .notes = allocated(json_array())};
    examine(&audit, site->policy, !from && slurm_is_local(snapshot.config.cluster_name));
    bool passed = count_level(audit.notes, "error") == 0 &&
                  (!strict || count_level(audit.notes, "warning") == 0);
    if (json)
        print_as_json(site, &audit, passed);
    else
        print_as_text(site, &audit, passed);
    json_decref(audit.notes);
    snapshot_clear(&snapshot);
    return outcome_exit_status(passed ? OUTCOME_OK : OUTCOME_REFUSED);
}
