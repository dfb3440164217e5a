/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "core/plan/filter.h"

#include "core/syntax/constraint.h"
#include "core/syntax/hostlist.h"

/* How many of the list's names are nodes of the type. */
static int64_t count_named(const struct node_type *type, const char *list)
{
    int64_t found = 0;
    for (int64_t n = list && type->node_names.count ? hostlist_count(list) : 0; n-- > 0;) {
        char buffer[HOST_NAME_SIZE];
        struct text name = text_on(buffer, sizeof(buffer));
        hostlist_name(list, n, &name);
        for (size_t i = 0; i < type->node_names.count; i++)
            found += hostlist_has(type->node_names.names[i], buffer);
    }
    return found;
}

/* The list, if it is short, names at least so many nodes, each once, and the policy knows them all.
 * The clients leave repeats in --exclude. */
static const char *known_nodes(const struct cluster *cluster, const char *list, int64_t least)
{
    int64_t names = list ? hostlist_count(list) : 0;
    if (names < least || hostlist_count_different(list) != names)
        return NULL;
    for (size_t i = 0; i < cluster->type_count; i++)
        names -= count_named(&cluster->types[i], list);
    return names == 0 ? list : NULL;
}

static bool lists_feature(const struct node_type *type, const char *at)
{
    for (size_t i = 0; i < type->features.count; i++) {
        if (constraint_feature_is(at, type->features.names[i]))
            return true;
    }
    return false;
}

/* False if there are too many to judge. Only a type's own `feature` is on all of its nodes. */
static bool read_features(struct filter *filter, const struct cluster *cluster,
                          const char *constraint, size_t *count)
{
    for (const char *at; constraint_next(&constraint, &at);) {
        if (++*count > FILTER_FEATURES_MAX)
            return false;
        const struct node_type *type = cluster->types;
        const struct node_type *end = type + cluster->type_count;
        while (type < end && !lists_feature(type, at))
            type++;
        if (type == end)
            filter->unknown[filter->unknown_count++] = at;
        filter->uncertain |=
            type == end || !type->feature || !constraint_feature_is(at, type->feature);
    }
    return true;
}

struct filter filter_of(const struct cluster *cluster, const struct shape *shape)
{
    const struct request *request = shape->request;
    struct filter filter = {
        .nodelist = known_nodes(cluster, request->nodelist, shape->min_nodes),
        .excluded = known_nodes(cluster, request->excluded_nodes, 1),
    };
    size_t count = 0;
    if (read_features(&filter, cluster, request->constraint, &count) &&
        read_features(&filter, cluster, request->prefer, &count)) {
        filter.constraint = request->constraint;
        filter.prefer = request->prefer;
    }
    filter.uncertain |= request->nodelist || request->reservation || request->prefer ||
                        filter.excluded != request->excluded_nodes ||
                        filter.constraint != request->constraint ||
                        (request->constraint && strpbrk(request->constraint, "[*"));
    return filter;
}

struct judged_type {
    const struct filter *filter;
    const struct node_type *type;
};

static bool lacks_feature(const char *at, const void *context)
{
    const struct judged_type *judged = context;
    for (size_t i = 0; i < judged->filter->unknown_count; i++) {
        if (judged->filter->unknown[i] == at)
            return false;
    }
    return !lists_feature(judged->type, at);
}

int64_t filter_nodes(const struct filter *filter, const struct node_type *type, int64_t nodes)
{
    /* Slurm tries --prefer in place of --constraint, so either may admit a type. */
    struct judged_type judged = {filter, type};
    if (constraint_depends_on(filter->constraint, lacks_feature, &judged) &&
        (!filter->prefer || constraint_depends_on(filter->prefer, lacks_feature, &judged)))
        return 0;
    if (filter->nodelist && count_named(type, filter->nodelist) == 0)
        return 0;
    /* The excluded nodes may be those of other partitions, so one is left unless all are named. */
    int64_t excluded = count_named(type, filter->excluded);
    return excluded >= node_type_count(type) ? 0 : count_max(nodes - excluded, 1);
}
