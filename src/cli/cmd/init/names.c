/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Names for sets of nodes: host lists, and the names of new node types. */
#include "cli/cmd/init/init.h"
#include "cli/util/memory.h"
#include "cli/util/phrase.h"

#include <ctype.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#define NUMBER_DIGITS_MAX 9
#define PHRASE_BYTES 60
#define STEM_BYTES 32

void node_set_add(struct node_set *set, const struct live_node *node)
{
    set->nodes = array_grow(set->nodes, set->count, sizeof(struct live_node *));
    set->nodes[set->count++] = node;
}

/* The length of a name without the number at its end. */
static int stem_length(const char *name)
{
    size_t end = strlen(name);
    size_t length = end;
    while (length > 0 && end - length < NUMBER_DIGITS_MAX &&
           isdigit((unsigned char)name[length - 1]))
        length--;
    return (int)length;
}

static int compare_names(const void *left, const void *right)
{
    const char *a = (*(const struct live_node *const *)left)->name;
    const char *b = (*(const struct live_node *const *)right)->name;
    int order = strncmp(a, b, (size_t)count_min(stem_length(a), stem_length(b)));
    order = order ? order : stem_length(a) - stem_length(b);
    order = order ? order : (int)strlen(a) - (int)strlen(b);
    return order ? order : strcmp(a, b);
}

/* Whether a range that starts at `first` has `name` in that place. */
static bool continues(const char *first, size_t steps, const char *name)
{
    int stem = stem_length(first);
    return strcmp(name, string_printf("%.*s%0*lld", stem, first, (int)strlen(first + stem),
                                      strtoll(first + stem, NULL, 10) + (long long)steps)) == 0;
}

/* One name or one bracket, from the node *next on. */
static const char *next_group(struct node_set set, size_t *next, size_t length)
{
    size_t start = *next;
    const char *leader = set.nodes[start]->name;
    int stem = stem_length(leader);
    struct string ranges = {0};
    while (*next < set.count && ranges.length < length) {
        size_t from = *next;
        const char *first = set.nodes[from]->name;
        if (!leader[stem] || stem_length(first) != stem ||
            strncmp(first, leader, (size_t)stem) != 0)
            break;
        while (++*next < set.count && continues(first, *next - from, set.nodes[*next]->name))
            continue;
        string_join(&ranges, ",", "%s", first + stem);
        if (*next - from > 1)
            string_add(&ranges, "-%s", set.nodes[*next - 1]->name + stem);
    }
    const char *text = string_end(&ranges);
    *next += *next == start;
    return *next - start == 1 ? leader : string_printf("%.*s[%s]", stem, leader, text);
}

struct name_list node_set_names(struct node_set set, size_t length)
{
    const char **lists = allocate(set.count, sizeof(*lists));
    size_t count = 0;
    qsort(set.nodes, set.count, sizeof(struct live_node *), compare_names);
    for (size_t next = 0; next < set.count;) {
        const char *group = next_group(set, &next, length);
        if (count > 0 && strlen(lists[count - 1]) + strlen(group) < length)
            lists[count - 1] = string_printf("%s,%s", lists[count - 1], group);
        else
            lists[count++] = group;
    }
    return (struct name_list){lists, count};
}

const char *node_set_phrase(struct node_set set)
{
    struct name_list lists = node_set_names(set, PHRASE_BYTES);
    return string_printf("%s (%s%s)", count_phrase((int64_t)set.count, "node"), lists.names[0],
                         lists.count > 1 ? ",..." : "");
}

enum {
    WITH_GPUS = 1,
    WITH_CPUS = 2,
    WITH_MEMORY = 4,
    WITH_ALL = 7,
};

/* "a100", "a100_x4", "icelake", "c64_250g". */
static const char *name_with(const struct node_type *type, unsigned parts)
{
    struct string name = {0};
    const struct name_list *models = &type->gpu_models;
    for (size_t i = 0; i < models->count; i++) {
        if (policy_is_name(models->names[i]) && name.length + strlen(models->names[i]) < STEM_BYTES)
            string_join(&name, "_", "%s", models->names[i]);
    }
    if (name.length == 0 && type->feature && isalpha((unsigned char)*type->feature))
        string_add(&name, "%.*s", STEM_BYTES, type->feature);
    if (name.length == 0 && type->gpus > 0)
        string_add(&name, "gpu");
    if (name.length == 0)
        parts = WITH_CPUS | WITH_MEMORY;
    if (parts & WITH_GPUS && type->gpus > 0)
        string_join(&name, "_", "x%" PRId64, type->gpus);
    if (parts & WITH_CPUS)
        string_join(&name, "_", "c%" PRId64, type->cpus);
    if (parts & WITH_MEMORY)
        string_join(&name, "_", "%" PRId64 "g", divide_up(type->memory_mib - 512, 1024));
    return string_end(&name);
}

/* Whether another kind has that name, or would get it from the same parts. */
static bool is_taken(const struct draft *draft, const struct kind *kind, const char *name,
                     int parts)
{
    for (const struct kind *other = draft->kinds; other < draft->kinds + draft->kind_count;
         other++) {
        if (other != kind && ((other->type.name && strcmp(other->type.name, name) == 0) ||
                              (parts >= 0 && other->set.count > 0 &&
                               strcmp(name_with(&other->type, (unsigned)parts), name) == 0)))
            return true;
    }
    return false;
}

void draft_name_kinds(struct draft *draft)
{
    static const unsigned forms[] = {
        0,       WITH_GPUS, WITH_CPUS, WITH_MEMORY, WITH_GPUS | WITH_CPUS, WITH_CPUS | WITH_MEMORY,
        WITH_ALL};
    for (struct kind *kind = draft->kinds; kind < draft->kinds + draft->kind_count; kind++) {
        const char *name = NULL;
        for (size_t i = 0; !kind->type.name && i < ARRAY_LENGTH(forms); i++) {
            name = name_with(&kind->type, forms[i]);
            if (!is_taken(draft, kind, name, (int)forms[i]))
                kind->type.name = name;
        }
        for (int number = 1; !kind->type.name; number++) {
            const char *numbered = number > 1 ? string_printf("%s_%d", name, number) : name;
            if (!is_taken(draft, kind, numbered, -1))
                kind->type.name = numbered;
        }
    }
}
