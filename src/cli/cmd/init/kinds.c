/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Sorts a cluster's nodes into kinds of hardware. */
#include "cli/cmd/init/draft.h"
#include "cli/slurm/node_match.h"
#include "cli/util/json.h"
#include "cli/util/list.h"
#include "cli/util/memory.h"
#include "core/policy/bounds.h"
#include "core/syntax/gres.h"

#include <stdlib.h>
#include <string.h>

/* How much of a node's memory a round ratio may leave over. */
#define ROUNDING_LOSS_PERCENT 5

struct drafted_node {
    const struct live_node *node;
    char *models; /* of its GPUs, as a comma list */
    size_t kind;
};

static char *models_of(const struct live_node *node)
{
    struct string models = {0};
    const char *list = node->gres;
    for (struct gres entry; gres_next(&list, &entry);) {
        if (gres_is(&entry, GRES_GPU) && entry.model &&
            !list_has_item(models.bytes, (struct item){entry.model, entry.model_length}))
            string_add(&models, "%.*s,", (int)entry.model_length, entry.model);
    }
    return string_end(&models);
}

static int compare_counts(int64_t a, int64_t b)
{
    return (a > b) - (a < b);
}

static int compare_hardware(const struct drafted_node *a, const struct drafted_node *b)
{
    int order = compare_counts(a->node->gpus > 0, b->node->gpus > 0);
    order = order ? order : strcmp(a->models, b->models);
    order = order ? order : compare_counts(a->node->cpus, b->node->cpus);
    return order ? order : compare_counts(a->node->threads_per_core, b->node->threads_per_core);
}

static int compare_members(const void *left, const void *right)
{
    const struct drafted_node *a = left;
    const struct drafted_node *b = right;
    int order = compare_hardware(a, b);
    order = order ? order : compare_counts(a->node->memory_mib, b->node->memory_mib);
    return order ? order : strverscmp(a->node->name, b->node->name);
}

/* A ratio that divides the memory exactly is the site's own choice, and stays. */
static int64_t round_ratio_mib(int64_t memory_mib, int64_t cpus)
{
    static const int64_t steps_mib[] = {1024, 256, 64};
    int64_t exact = divide_down(memory_mib, cpus);
    for (size_t i = 0; exact * cpus != memory_mib && i < ARRAY_LENGTH(steps_mib); i++) {
        if (exact % steps_mib[i] * 100 <= exact * ROUNDING_LOSS_PERCENT)
            return exact - exact % steps_mib[i];
    }
    return exact;
}

static void add_gres(struct kind *kind, const struct live_node *node)
{
    const char *list = node->gres;
    for (struct gres entry; gres_next(&list, &entry);) {
        bool gpu = gres_is(&entry, GRES_GPU);
        if (gpu && !entry.model)
            continue;
        char *name = gpu ? string_printf("%.*s", (int)entry.model_length, entry.model)
                         : string_printf("%.*s", (int)entry.name_length, entry.name);
        json_t *table = gpu ? kind->models : kind->resources;
        int64_t count = live_gres_count(node->gres, gpu ? GRES_GPU : name, gpu ? name : NULL);
        if (policy_is_name(name) && count <= POLICY_RESOURCE_MAX &&
            count > json_integer_value(json_object_get(table, name)))
            put(table, name, count_json(count));
    }
}

/* Nodes come in order of their memory. */
static void add_node(struct kind *kind, const struct live_node *node)
{
    short_list_add(&kind->nodes, node->name);
    kind->most_memory_mib = node->memory_mib;
    kind->gpus = count_max(kind->gpus, node->gpus);
    add_gres(kind, node);
}

static void make_kinds(struct draft *draft, struct drafted_node *members, size_t count)
{
    const struct drafted_node *first = NULL;
    for (struct drafted_node *member = members; member < members + count; member++) {
        const struct live_node *node = member->node;
        if (!first || compare_hardware(first, member) != 0 ||
            !memory_is_alike(first->node->memory_mib, node->memory_mib)) {
            first = member;
            draft->kinds = array_grow(draft->kinds, draft->kind_count, sizeof(*draft->kinds));
            draft->kinds[draft->kind_count++] = (struct kind){
                .sample = node,
                .least_memory_mib = node->memory_mib,
                .mem_per_cpu_mib = round_ratio_mib(node->memory_mib, node->cpus),
                .models = keep_json(json_object()),
                .resources = keep_json(json_object()),
            };
        }
        member->kind = draft->kind_count - 1;
        struct kind *kind = &draft->kinds[member->kind];
        add_node(kind, node);
    }
}

static bool marks_kind(const char *feature, size_t kind, const struct drafted_node *members,
                       size_t count)
{
    for (size_t i = 0; i < count; i++) {
        if (list_has(members[i].node->features, feature) != (members[i].kind == kind))
            return false;
    }
    return true;
}

/* Of several, one that speaks of memory or GPUs is likelier to stay true than a CPU's model. */
static void choose_feature(struct kind *kind, size_t index, const struct drafted_node *members,
                           size_t count)
{
    const char *features = kind->sample->features;
    for (struct item item; list_next_item(&features, &item);) {
        char *name = string_printf("%.*s", (int)item.length, item.text);
        bool telling = strcasestr(name, "mem") || strcasestr(name, GRES_GPU) ||
                       json_object_get(kind->models, name);
        if ((telling || !kind->feature) && policy_is_name(name) &&
            marks_kind(name, index, members, count)) {
            kind->feature = name;
            if (telling)
                return;
        }
    }
}

static void count_partition_nodes(struct draft *draft, const struct drafted_node *members,
                                  size_t count)
{
    draft->partition_count = draft->snapshot->partition_count;
    draft->partitions = allocate(draft->partition_count, sizeof(*draft->partitions));
    for (size_t p = 0; p < draft->partition_count; p++) {
        struct draft_partition *partition = &draft->partitions[p];
        partition->live = &draft->snapshot->partitions[p];
        partition->counts = allocate(draft->kind_count, sizeof(*partition->counts));
        for (size_t i = 0; i < count; i++) {
            if (!list_has(members[i].node->partitions, partition->live->name))
                continue;
            partition->kind_count += partition->counts[members[i].kind]++ == 0;
            partition->nodes++;
        }
    }
}

void draft_gather(struct draft *draft, const struct snapshot *snapshot)
{
    *draft = (struct draft){.snapshot = snapshot};
    struct drafted_node *members = allocate(snapshot->node_count, sizeof(*members));
    size_t count = 0;
    for (size_t i = 0; i < snapshot->node_count; i++) {
        const struct live_node *node = &snapshot->nodes[i];
        /* RealMemory is 1 where slurm.conf does not give it. */
        if (node->partitions && node->cpus > 0 && node->memory_mib > node->cpus)
            members[count++] = (struct drafted_node){node, models_of(node), 0};
    }
    qsort(members, count, sizeof(*members), compare_members);
    make_kinds(draft, members, count);
    for (size_t i = 0; i < draft->kind_count; i++)
        choose_feature(&draft->kinds[i], i, members, count);
    count_partition_nodes(draft, members, count);
    draft->members = members;
    draft->member_count = count;
}

static bool is_reached(const struct draft *draft, const struct kind *host,
                       const struct live_node *node)
{
    for (size_t i = 0; i < draft->partition_count; i++) {
        const struct draft_partition *partition = &draft->partitions[i];
        if (partition->leader == host && !partition->left_out &&
            list_has(node->partitions, partition->live->name))
            return true;
    }
    return false;
}

void draft_recount(struct draft *draft)
{
    for (struct kind *kind = draft->kinds; kind < draft->kinds + draft->kind_count; kind++) {
        if (!kind->host)
            continue;
        kind->nodes = (struct short_list){0};
        kind->gpus = 0;
        json_object_clear(kind->resources);
    }
    for (size_t i = 0; i < draft->member_count; i++) {
        struct kind *kind = &draft->kinds[draft->members[i].kind];
        if (kind->host && is_reached(draft, kind->host, draft->members[i].node))
            add_node(kind, draft->members[i].node);
    }
}
