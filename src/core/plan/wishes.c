/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "core/plan/wishes.h"

#include "core/syntax/constraint.h"
#include "core/syntax/hostlist.h"

#include <string.h>

/* A longer --nodelist is not looked up, so that a hook's time is bounded. */
#define NAMED_NODES_MAX 32

static bool has_node(const struct node_type *type, const char *list, int64_t index)
{
    char buffer[HOST_NAME_SIZE];
    struct text name = text_on(buffer, sizeof(buffer));
    hostlist_name(list, index, &name);
    for (size_t i = 0; i < type->node_names.count; i++) {
        if (hostlist_has(type->node_names.names[i], buffer))
            return true;
    }
    return false;
}

static bool knows_nodes(const struct cluster *cluster, const struct shape *shape)
{
    const char *list = shape->request->nodelist;
    int64_t names = list ? hostlist_count(list) : 0;
    if (names < shape->min_nodes || names > NAMED_NODES_MAX)
        return false;
    for (int64_t i = 0; i < names; i++) {
        size_t t = 0;
        while (t < cluster->type_count && !has_node(&cluster->types[t], list, i))
            t++;
        if (t == cluster->type_count)
            return false;
    }
    return true;
}

static bool lists_feature(const struct node_type *type, const char *at)
{
    for (size_t i = 0; i < type->features.count; i++) {
        if (constraint_feature_is(at, type->features.names[i]))
            return true;
    }
    return false;
}

/* False if there are too many to judge. */
static bool read_features(struct wishes *wishes, const char *constraint, size_t *count)
{
    for (const char *at; constraint_next(&constraint, &at);) {
        if (++*count > WISHED_FEATURES_MAX)
            return false;
        const struct node_type *type = wishes->cluster->types;
        const struct node_type *end = type + wishes->cluster->type_count;
        while (type < end && !lists_feature(type, at))
            type++;
        if (type == end)
            wishes->unknown[wishes->unknown_count++] = at;
        wishes->picks_nodes |=
            type == end || !type->feature || !constraint_feature_is(at, type->feature);
    }
    return true;
}

struct wishes wishes_of(const struct cluster *cluster, const struct shape *shape)
{
    const struct request *request = shape->request;
    struct wishes wishes = {
        .cluster = cluster,
        .nodelist = knows_nodes(cluster, shape) ? request->nodelist : NULL,
        .picks_nodes = request->nodelist || request->excludes_nodes || request->reservation ||
                       request->prefer ||
                       (request->constraint && strpbrk(request->constraint, "[*")),
    };
    size_t count = 0;
    if (read_features(&wishes, request->constraint, &count) &&
        read_features(&wishes, request->prefer, &count)) {
        wishes.constraint = request->constraint;
        wishes.prefer = request->prefer;
    } else {
        wishes.picks_nodes = true;
    }
    return wishes;
}

struct judged_type {
    const struct wishes *wishes;
    const struct node_type *type;
};

static bool lacks_feature(const char *at, const void *context)
{
    const struct judged_type *judged = context;
    for (size_t i = 0; i < judged->wishes->unknown_count; i++) {
        if (judged->wishes->unknown[i] == at)
            return false;
    }
    return !lists_feature(judged->type, at);
}

/* Slurm tries --prefer in place of --constraint. */
bool wishes_admit(const struct wishes *wishes, const struct node_type *type)
{
    struct judged_type judged = {wishes, type};
    if (constraint_depends_on(wishes->constraint, lacks_feature, &judged) &&
        (!wishes->prefer || constraint_depends_on(wishes->prefer, lacks_feature, &judged)))
        return false;
    for (int64_t i = wishes->nodelist ? hostlist_count(wishes->nodelist) : 0; i-- > 0;) {
        if (has_node(type, wishes->nodelist, i))
            return true;
    }
    return !wishes->nodelist;
}
