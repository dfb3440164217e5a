/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Questions to a snapshot. scontrol.c takes one. */
#include "cli/slurm/snapshot.h"

#include "cli/util/list.h"
#include "core/syntax/gres.h"

#include <string.h>
#include <strings.h>

const struct live_partition *snapshot_partition(const struct snapshot *snapshot, const char *name)
{
    for (size_t i = 0; i < snapshot->partition_count; i++) {
        if (strcmp(snapshot->partitions[i].name, name) == 0)
            return &snapshot->partitions[i];
    }
    return NULL;
}

const struct live_partition *snapshot_default_partition(const struct snapshot *snapshot)
{
    for (size_t i = 0; i < snapshot->partition_count; i++) {
        if (list_has(snapshot->partitions[i].is_default, "YES"))
            return &snapshot->partitions[i];
    }
    return NULL;
}

bool partition_is_exclusive(const struct live_partition *partition)
{
    return list_has(partition->oversubscribe, "EXCLUSIVE") ||
           list_has(partition->exclusive, "NODE") || list_has(partition->exclusive, "TOPO");
}

int64_t live_gres_count(const char *list, const char *name, const char *model)
{
    int64_t count = 0;
    for (struct gres entry; gres_next(&list, &entry);) {
        bool of_model = !model || (entry.model && entry.model_length == strlen(model) &&
                                   strncasecmp(entry.model, model, entry.model_length) == 0);
        if (of_model && gres_is(&entry, name) && is_set(entry.count))
            count = count_plus(count, entry.count);
    }
    return count;
}

int64_t node_free_gres(const struct live_node *node, const char *name, const char *model)
{
    int64_t count = live_gres_count(node->gres, name, model);
    if (count > 0 && !node->gres_used)
        return UNSET;
    return count_max(count - live_gres_count(node->gres_used, name, model), 0);
}

bool admission_narrows(const struct admission *from, const struct admission *to)
{
    if (to->allowed)
        return !from->allowed || !list_within(from->allowed, to->allowed);
    if (!from->allowed)
        return !list_within(to->denied, from->denied);
    const char *denied = to->denied;
    for (struct item item; list_next_item(&denied, &item);) {
        if (list_has_item(from->allowed, item))
            return true;
    }
    return false;
}

bool partition_narrows(const struct live_partition *from, const struct live_partition *to)
{
    return admission_narrows(&from->accounts, &to->accounts) ||
           admission_narrows(&from->qos, &to->qos) || admission_narrows(&from->groups, &to->groups);
}
