/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The values that are lists: of nodes, of an array's indices, and of GPUs and other generic
 * resources. sbatch reads these only once they are in force, so they are checked here and not as
 * they are put. */
#include "cli/sbatch/parts.h"
#include "cli/util/memory.h"
#include "core/syntax/gres.h"
#include "core/syntax/hostlist.h"

#include <ctype.h>
#include <errno.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

#define INDEX_MAX 4000000 /* the most that MaxArraySize allows */
#define REPEATS_MAX 4     /* bounds the work on a list that names indices over and over */

/* Rewrites a file's lines as one list, in place. "name*4" repeats a name, which adds no node. */
static void join_lines(char *text)
{
    char *list = text;
    char *end = list;
    while (*text) {
        if (*text == '#')
            text = strchrnul(text, '\n');
        else if (*text == '*')
            text += 1 + strspn(text + 1, "0123456789");
        else if (*text != ',' && !isspace((unsigned char)*text))
            *end++ = *text++;
        else if (text++, end > list && end[-1] != ',')
            *end++ = ',';
    }
    end[end > list && end[-1] == ',' ? -1 : 0] = '\0';
}

static const char *read_file(struct reading *reading, const char *path, struct span span)
{
    char *list = script_read_named_file(path, span);
    if (!list) {
        report(reading, span, LEVEL_ERROR, "bad_node_file", NULL,
               "The file of nodes " QUOTED " cannot be read: %s. Check its path.", path,
               strerror(errno));
        return NULL;
    }
    join_lines(list);
    if (isalnum((unsigned char)*list) && hostlist_count(list) > 0)
        return list;
    report(reading, span, LEVEL_ERROR, "bad_node_file", NULL,
           "The file " QUOTED " is no list of nodes. Write one name on each line.", path);
    return NULL;
}

/* A value with a slash in it is a file's path. */
static const char *read_list(struct reading *reading, const struct setting *setting)
{
    if (strchr(setting->text, '/'))
        return read_file(reading, setting->text, setting->span);
    if (is_set(hostlist_count(setting->text)))
        return *setting->text ? setting->text : NULL;
    if (*setting->text)
        report(reading, setting->span, LEVEL_ERROR, "bad_value", NULL,
               "--%s takes a list of nodes such as n1,n[4-7], not " QUOTED ".",
               setting->option->name, setting->text);
    return NULL;
}

const char *node_list_read(struct reading *reading, const struct settings *settings)
{
    const struct setting *file = setting_of(settings, KEY_NODEFILE);
    const struct setting *list = setting_of(settings, KEY_NODELIST);
    const char *host_file = reading->of_past_job ? NULL : getenv("SLURM_HOSTFILE");
    if (setting_of(settings, KEY_EXCLUDE))
        read_list(reading, setting_of(settings, KEY_EXCLUDE));
    if (setting_is_later(file, list))
        return read_file(reading, file->text, file->span);
    if (list)
        return read_list(reading, list);
    struct line variable = {.layer = LAYER_VARIABLE, .source = "SLURM_HOSTFILE"};
    return host_file ? read_file(reading, host_file, span_of_line(variable)) : NULL;
}

struct index_range {
    int64_t first;
    int64_t last;
    int64_t step;
};

static int64_t take_index(const char **text)
{
    int64_t index = take_number(text);
    take_prefix(text, "]");
    return index;
}

/* "7", "1-10" or "1-10:2", maybe with a limit such as "%4" on how many run at once. */
static bool take_range(const char **text, struct index_range *range)
{
    take_prefix(text, "[");
    range->first = range->last = take_index(text);
    range->step = 1;
    if (take_prefix(text, "-")) {
        range->last = take_index(text);
        if (take_prefix(text, ":"))
            range->step = take_index(text);
    }
    if (**text == '%')
        *text = strchrnul(*text, ',');
    return (!**text || **text == ',') && range->first >= 0 && range->last >= range->first &&
           range->last <= INDEX_MAX && range->step > 0 && range->step <= INDEX_MAX;
}

static int64_t count_indices(const char *text)
{
    unsigned char *seen = allocate(INDEX_MAX / CHAR_BIT + 1, 1);
    int64_t count = 0;
    int64_t work = 0;
    while (*(text += strspn(text, ","))) {
        struct index_range range;
        if (!take_range(&text, &range) || work > (int64_t)REPEATS_MAX * INDEX_MAX)
            return UNSET;
        for (int64_t index = range.first; index <= range.last; index += range.step, work++) {
            unsigned bit = 1U << (index % CHAR_BIT);
            count += !(seen[index / CHAR_BIT] & bit);
            seen[index / CHAR_BIT] |= bit;
        }
    }
    return count > 0 ? count : UNSET;
}

int64_t array_size(struct reading *reading, const struct setting *array)
{
    if (!array || !*array->text)
        return UNSET;
    int64_t size = count_indices(array->text);
    if (!is_set(size))
        report(reading, array->span, LEVEL_WARNING, "bad_array", NULL,
               "Slurm's controller will refuse this job: --array takes indices from 0 to %d, such "
               "as 1-10, 1,4,9 or 0-99:2%%5, not " QUOTED ".",
               INDEX_MAX, array->text);
    return size;
}

int64_t array_highest_index(const struct setting *array)
{
    int64_t highest = UNSET;
    struct index_range range;
    for (const char *text = array ? array->text : ""; *(text += strspn(text, ","));) {
        if (!take_range(&text, &range))
            return UNSET;
        highest = count_max(highest, range.last);
    }
    return highest;
}

static const char *join(const char *first, const char *second)
{
    if (!first || !second)
        return first ? first : second;
    return string_printf("%s,%s", first, second);
}

/* The list if it is well formed and not empty, else NULL. */
static const char *checked(struct reading *reading, const struct setting *setting, const char *list,
                           const char *example)
{
    struct gres entry;
    for (const char *cursor = list; gres_next(&cursor, &entry);)
        if (!is_set(entry.count)) {
            report(reading, setting->span, LEVEL_ERROR, "bad_value", NULL,
                   "--%s takes %s, not " QUOTED ".", setting->option->name, example, setting->text);
            return NULL;
        }
    return *list ? list : NULL;
}

/* "2" is "gpu:2", and "a:1,b:2" is "gpu:a:1,gpu:b:2". */
static const char *gpu_list(struct reading *reading, const struct setting *setting)
{
    if (!setting)
        return NULL;
    struct string list = {0};
    for (const char *item = setting->text; *(item += strspn(item, ","));) {
        size_t length = strcspn(item, ",");
        string_join(&list, ",", GRES_GPU ":%.*s", (int)length, item);
        item += length;
    }
    return checked(reading, setting, string_end(&list), "[MODEL:]COUNT, such as 2 or volta:2");
}

static const char *gres_list(struct reading *reading, const struct setting *setting)
{
    if (!setting || strcasecmp(setting->text, "none") == 0)
        return NULL;
    return checked(reading, setting, setting->text, "NAME[:MODEL]:COUNT, such as gpu:2");
}

static void take_task_cpus(struct reading *reading, const struct settings *settings, int64_t cpus,
                           struct request *request)
{
    static const enum option_key rivals[] = {KEY_CPUS_PER_TASK, KEY_CPUS_PER_GPU};
    bool typed = setting_is_typed(settings, KEY_TRES_PER_TASK);
    for (size_t i = 0; i < ARRAY_LENGTH(rivals); i++) {
        if (!setting_of(settings, rivals[i]))
            continue;
        if (typed == setting_is_typed(settings, rivals[i]))
            conflict_report(reading, &settings->of[KEY_TRES_PER_TASK], &settings->of[rivals[i]]);
        if (!typed)
            return;
    }
    request->cpus_per_task = cpus;
    request->cpus_per_gpu = UNSET;
}

/* Returns the generic resources of --tres-per-task, or NULL. */
static const char *read_tres_per_task(struct reading *reading, const struct settings *settings,
                                      struct request *request)
{
    const struct setting *setting = setting_of(settings, KEY_TRES_PER_TASK);
    if (!setting)
        return NULL;
    struct string list = {0};
    int64_t cpus = UNSET;
    bool valid = true;
    for (const char *item = setting->text; valid && *(item += strspn(item, ","));
         item += strcspn(item, ",")) {
        if (take_prefix(&item, "cpu=") || take_prefix(&item, "cpu:")) {
            cpus = take_number(&item);
            valid = cpus > 0;
        } else if (take_prefix(&item, "gres/") || take_prefix(&item, "gres:")) {
            string_join(&list, ",", "%.*s", (int)strcspn(item, ","), item);
        } else {
            valid = take_prefix(&item, "license");
        }
    }
    const char *example = "a list such as cpu=4,gres/gpu=1";
    if (!valid)
        report(reading, setting->span, LEVEL_ERROR, "bad_value", NULL,
               "--tres-per-task takes %s, not " QUOTED ".", example, setting->text);
    else if (is_set(cpus))
        take_task_cpus(reading, settings, cpus, request);
    return checked(reading, setting, string_end(&list), example);
}

void resources_read(struct reading *reading, const struct settings *settings,
                    struct request *request)
{
    request->gres_per_job = gpu_list(reading, setting_of(settings, KEY_GPUS));
    request->gres_per_socket = gpu_list(reading, setting_of(settings, KEY_GPUS_PER_SOCKET));
    request->gres_per_node = join(gpu_list(reading, setting_of(settings, KEY_GPUS_PER_NODE)),
                                  gres_list(reading, setting_of(settings, KEY_GRES)));
    const char *gpus = gpu_list(reading, setting_of(settings, KEY_GPUS_PER_TASK));
    const char *others = read_tres_per_task(reading, settings, request);
    request->gres_per_task = join(others, gpus);
    if (gpus && gres_count(others, GRES_GPU) > 0 && setting_is_typed(settings, KEY_GPUS_PER_TASK) &&
        setting_is_typed(settings, KEY_TRES_PER_TASK))
        conflict_report(reading, &settings->of[KEY_GPUS_PER_TASK],
                        &settings->of[KEY_TRES_PER_TASK]);
}
