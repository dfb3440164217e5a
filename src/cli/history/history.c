/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "cli/history/history.h"
#include "cli/print/remark_output.h"
#include "cli/util/format.h"
#include "cli/util/json.h"
#include "cli/util/phrase.h"

#include <stdlib.h>
#include <string.h>

#define HOUR INT64_C(3600)

static bool choose_cluster(struct history *history, const char *recorded, struct failure *failure)
{
    if (!recorded)
        return (history->cluster = site_cluster(&history->site, NULL, failure)) != NULL;
    history->cluster = policy_find_cluster(history->site.policy, recorded);
    return history->cluster ||
           fail(failure, OUTCOME_ERROR, "unknown_cluster",
                "The records are of the cluster '%.200s', which is not in %s. Name another policy "
                "with --policy.",
                recorded, history->site.source);
}

static bool belongs(const struct history *history, const char *recorded)
{
    return !recorded || strcmp(recorded, history->cluster->name) == 0 ||
           policy_find_cluster(history->site.policy, recorded) == history->cluster;
}

static bool visit_all(struct history *history, history_visitor *visit, void *context,
                      struct failure *failure)
{
    int64_t others = 0;
    for (const struct sacct_record *record; (record = sacct_next(history->reader));) {
        if (!history->cluster && !choose_cluster(history, record->cluster, failure))
            return false;
        if (belongs(history, record->cluster))
            visit(context, record);
        else
            others++;
    }
    if (others > 0)
        remarks_add(&history->remarks, LEVEL_WARNING, "other_clusters",
                    "Left out %s of clusters other than %s. Choose another with -M.",
                    count_phrase(others, "record"), history->cluster->name);
    return true;
}

bool history_read_all(struct history *history, const char *policy, const char *clusters,
                      const struct sacct_query *query, history_visitor *visit, void *context,
                      struct failure *failure)
{
    if (!site_open(&history->site, policy, failure))
        return false;
    if ((clusters || !history->source.from) &&
        !(history->cluster = site_cluster(&history->site, clusters, failure)))
        return false;
    history->source.cluster = clusters ? history->cluster->name : NULL;
    history->reader = sacct_open(&history->source, query, failure);
    if (!history->reader)
        return false;
    bool visited = visit_all(history, visit, context, failure);
    bool closed = sacct_close(history->reader, &history->remarks, failure);
    history->reader = NULL;
    return visited && closed && (history->cluster || choose_cluster(history, NULL, failure));
}

json_t *history_json(const struct history *history, enum outcome outcome)
{
    json_t *object = outcome_json(outcome);
    put(object, "cluster", string_json(history->cluster->name));
    remarks_add_to_json(&history->remarks, UNSET, object);
    site_add_to_json(&history->site, object);
    return object;
}

void history_print_remarks(const struct history *history)
{
    remarks_print(stdout, &history->remarks, LEVEL_WARNING, NULL);
    remarks_print(stdout, &history->remarks, LEVEL_ADVICE, NULL);
    fflush(stdout);
    remarks_print(stderr, &history->remarks, LEVEL_ERROR, NULL);
    site_print_fallback(&history->site);
}

json_t *cpu_hours_json(int64_t cpu_seconds)
{
    return json_real((double)cpu_seconds / HOUR);
}

static const char *signed_phrase(int64_t cpu_seconds, const char *plus)
{
    int64_t size = llabs(cpu_seconds);
    int decimals = size % HOUR == 0 || size >= 100 * HOUR ? 0 : size >= 10 * HOUR ? 1 : 2;
    return string_printf("%s%.*f", cpu_seconds > 0 ? plus : "", decimals,
                         (double)cpu_seconds / HOUR);
}

const char *cpu_hours_phrase(int64_t cpu_seconds)
{
    return signed_phrase(cpu_seconds, "");
}

const char *change_phrase(int64_t cpu_seconds)
{
    return signed_phrase(cpu_seconds, "+");
}
