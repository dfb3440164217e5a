/* SPDX-License-Identifier: GPL-2.0-or-later */
/* sbatch does not parse the list: it searches it for names that it knows, at any offset, and each
 * name has its own idea of where the value ends. So "pcmem=2gb" is mem=2gb, and a "mem=" after a
 * colon runs on to the next comma. The search here is the same. */
#include "cli/sbatch/pbs_resources.h"

#include <ctype.h>
#include <inttypes.h>
#include <string.h>

/* Lists that each line adds to stop growing here, to keep the work linear. The planner refuses
 * far shorter ones. */
#define GROWING_LIST_MAX 4096

enum treatment {
    AS_IT_IS,
    AS_SIZE, /* without the "b" of "4gb" */
    AS_NODES,
    AS_FEATURE,
    AS_GPUS,
    AS_GPU_SWITCH,
    DROPPED,
    DROPPED_MEMORY,
};

/* When all three are in one list, they also give the CPUs of a task. */
enum chunk_part {
    CHUNK_SELECT = 1,
    CHUNK_CPUS = 2,
    CHUNK_TASKS = 4,
};

static const struct pbs_resource {
    const char *name;
    const char *ends; /* the separator after the value */
    const char *meaning;
    enum treatment treatment;
    unsigned chunk;
    bool any_case;
} resources[] = {
    {"accelerator=", "", NULL, AS_GPU_SWITCH, 0, true},
    {"arch=", ",", NULL, DROPPED, 0, false},
    {"cput=", ",", "time", AS_IT_IS, 0, false},
    {"file=", ",", "tmp", AS_SIZE, 0, false},
    {"host=", ",", NULL, DROPPED, 0, false},
    {"mem=", ",", "mem", AS_SIZE, 0, false},
    {"mpiprocs=", ":", "ntasks-per-node", AS_IT_IS, CHUNK_TASKS, true},
    {"naccelerators=", ",", NULL, AS_GPUS, 0, true},
    {"ncpus=", ":", "mincpus", AS_IT_IS, CHUNK_CPUS, true},
    {"nice=", ",", "nice", AS_IT_IS, 0, false},
    {"nodes=", ",", NULL, AS_NODES, 0, false},
    {"opsys=", ",", NULL, DROPPED, 0, false},
    {"other=", ",", NULL, DROPPED, 0, false},
    {"pcput=", ",", "time", AS_IT_IS, 0, false},
    {"pmem=", ",", NULL, DROPPED_MEMORY, 0, false},
    {"proc=", ",", NULL, AS_FEATURE, 0, false},
    {"pvmem=", ",", NULL, DROPPED_MEMORY, 0, false},
    {"select=", ":", "nodes", AS_IT_IS, CHUNK_SELECT, true},
    {"software=", ",", NULL, DROPPED, 0, false},
    {"vmem=", ",", NULL, DROPPED_MEMORY, 0, false},
    {"walltime=", ",", "time", AS_IT_IS, 0, false},
};

void translation_put(struct translation *translation, const char *name, const char *value)
{
    settings_put(translation->reading, translation->settings, option_by_name(name, strlen(name)),
                 value, translation->span);
}

static void put_number(struct translation *translation, const char *name, int64_t number)
{
    translation_put(translation, name, string_printf("%" PRId64, number));
}

/* Adds to a comma list, which is no override to warn of. */
static void extend(struct translation *translation, enum option_key key, const char *item,
                   bool in_front)
{
    const char *old = setting_text(translation->settings, key);
    old = old ? old : setting_text(translation->below, key);
    if (old && strnlen(old, GROWING_LIST_MAX) == GROWING_LIST_MAX)
        return;
    if (old)
        item = string_printf("%s,%s", in_front ? item : old, in_front ? old : item);
    translation->settings->of[key] = (struct setting){0};
    translation_put(translation, option_by_key(key)->name, item);
    translation->settings->of[key].extends = true;
}

static char *take_until(const char **text, const char *separators)
{
    size_t length = strcspn(*text, separators);
    char *value = string_copy(*text, length);
    *text += length + ((*text)[length] != '\0');
    return value;
}

/* "2:ppn=8:gpus=1" or "n1+n2". Any other word is taken for a node's name. */
static void translate_nodes(struct translation *translation, const char *text)
{
    struct string names = {0};
    int64_t nodes = 0;
    int64_t tasks_per_node = 0;
    while (*text) {
        if (!isalnum((unsigned char)*text)) {
            text++;
            continue;
        }
        const char *part = take_until(&text, "+:");
        if (strncmp(part, "gpus=", strlen("gpus=")) == 0) {
            translation_put(translation, "gpus-per-node", part + strlen("gpus="));
        } else if (strncmp(part, "ppn=", strlen("ppn=")) == 0) {
            part += strlen("ppn=");
            tasks_per_node = count_plus(tasks_per_node, count_max(take_number(&part), 0));
        } else if (isdigit((unsigned char)*part)) {
            nodes = count_plus(nodes, take_number(&part));
        } else {
            string_join(&names, ",", "%s", part);
        }
    }
    if (nodes)
        put_number(translation, "nodes", nodes);
    if (tasks_per_node)
        put_number(translation, "ntasks", count_times(tasks_per_node, count_max(nodes, 1)));
    const char *list = string_end(&names);
    if (*list)
        translation_put(translation, "nodelist", list);
}

static void translate_size(struct translation *translation, const char *meaning, char *value)
{
    size_t length = strlen(value);
    if (length > 0 && tolower((unsigned char)value[length - 1]) == 'b')
        value[length - 1] = '\0';
    translation_put(translation, meaning, value);
}

static int64_t read_gpus(struct translation *translation, const char *text)
{
    struct value value;
    if (VALUE_POSITIVE.read(text, &value))
        return value.part[0];
    report(translation->reading, translation->span, LEVEL_ERROR, "bad_value", NULL,
           "naccelerators takes %s, not " QUOTED ".", VALUE_POSITIVE.expects, text);
    return 0;
}

/* *list stands after the resource's name. *gpus gathers over the whole list. */
static void translate(struct translation *translation, const struct pbs_resource *resource,
                      const char **list, int64_t *gpus)
{
    if (resource->treatment == AS_GPU_SWITCH) {
        *gpus = count_max(*gpus, take_prefix(list, "true"));
        return;
    }
    char *value = take_until(list, resource->ends);
    if (resource->treatment == AS_IT_IS) {
        translation_put(translation, resource->meaning, value);
    } else if (resource->treatment == AS_SIZE) {
        translate_size(translation, resource->meaning, value);
    } else if (resource->treatment == AS_NODES) {
        translate_nodes(translation, value);
    } else if (resource->treatment == AS_GPUS) {
        *gpus = read_gpus(translation, value);
    } else if (resource->treatment == AS_FEATURE) {
        extend(translation, KEY_CONSTRAINT, value, true);
        take_until(list, ","); /* sbatch loses the next item */
    } else if (resource->treatment == DROPPED_MEMORY) {
        report(translation->reading, translation->span, LEVEL_WARNING, "ignored_option", NULL,
               "sbatch ignores %s%.20s. Ask for memory with #SBATCH --mem or --mem-per-cpu.",
               resource->name, value);
    }
}

static const struct pbs_resource *take_name(const char **list)
{
    for (size_t i = 0; i < ARRAY_LENGTH(resources); i++) {
        const char *name = resources[i].name;
        if ((resources[i].any_case || strncmp(*list, name, strlen(name)) == 0) &&
            take_prefix(list, name))
            return &resources[i];
    }
    return NULL;
}

void pbs_resources_translate(struct translation *translation, const char *list)
{
    int64_t gpus = 0;
    unsigned chunk = 0;
    while (*list && !reading_gave_up(translation->reading)) {
        const struct pbs_resource *resource = take_name(&list);
        if (resource) {
            chunk |= resource->chunk;
            translate(translation, resource, &list, &gpus);
        } else {
            list++;
        }
    }
    int64_t cpus = setting_number(translation->settings, KEY_MINCPUS);
    int64_t tasks = setting_number(translation->settings, KEY_NTASKS_PER_NODE);
    if (chunk == (CHUNK_SELECT | CHUNK_CPUS | CHUNK_TASKS) && tasks > 0 && cpus > tasks)
        put_number(translation, "cpus-per-task", cpus / tasks);
    if (gpus > 0)
        extend(translation, KEY_GRES, string_printf("gpu:%" PRId64, gpus), false);
}
