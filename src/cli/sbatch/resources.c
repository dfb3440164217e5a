/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "cli/sbatch/resources.h"

#include "cli/sbatch/conflicts.h"
#include "core/syntax/gres.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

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

bool resources_have_gpus(const struct request *request)
{
    return is_set(request->ntasks_per_gpu) || gres_count(request->gres_per_job, GRES_GPU) ||
           gres_count(request->gres_per_node, GRES_GPU) ||
           gres_count(request->gres_per_socket, GRES_GPU) ||
           gres_count(request->gres_per_task, GRES_GPU);
}

/* GPUs for each of some unit: the job, a node, a socket or a task. */
struct gpu_count {
    int64_t count; /* 0 where it is not asked for */
    const struct setting *setting;
};

static struct gpu_count gpus_of(const struct settings *settings, const char *list,
                                enum option_key key, enum option_key other_key)
{
    const struct setting *setting = setting_of(settings, key);
    return (struct gpu_count){gres_count(list, GRES_GPU),
                              setting ? setting : setting_of(settings, other_key)};
}

/* The GPUs of a larger unit must divide among a whole number of smaller ones, from `fewest` to
 * `most`, either of which may be UNSET. */
static void check_division(struct reading *reading, struct gpu_count larger,
                           struct gpu_count smaller, const char *units, int64_t fewest,
                           int64_t most)
{
    if (larger.count == 0 || smaller.count == 0)
        return;
    int64_t quotient = larger.count / smaller.count;
    const char *larger_name = larger.setting->option->name;
    const char *smaller_name = smaller.setting->option->name;
    if (larger.count % smaller.count != 0)
        report(reading, larger.setting->span, LEVEL_ERROR, "inconsistent_options", NULL,
               "The GPUs of --%s (%" PRId64 ") must be a multiple of those of --%s (%" PRId64
               "). Change one of them.",
               larger_name, larger.count, smaller_name, smaller.count);
    else if (quotient < fewest || quotient > value_or(most, INT64_MAX))
        report(reading, larger.setting->span, LEVEL_ERROR, "inconsistent_options", NULL,
               "By --%s and --%s the number of %s is %" PRId64 ", but the job asks for %" PRId64
               ". Make them agree, or remove one.",
               larger_name, smaller_name, units, quotient, quotient < fewest ? fewest : most);
}

static void report_missing(struct reading *reading, const struct setting *setting,
                           const char *needed)
{
    report(reading, setting->span, LEVEL_ERROR, "missing_option", NULL, "--%s needs %s. Add that.",
           setting->option->name, needed);
}

/* The tasks that sbatch counts on when it checks GPUs, or UNSET. */
static int64_t known_tasks(const struct request *request)
{
    bool fixed_nodes = is_set(request->min_nodes) && request->min_nodes == request->max_nodes;
    if (is_set(request->ntasks))
        return request->ntasks;
    /* Only 22.05 takes --ntasks-per-node alone for the total; later releases go by --gpus. */
    if (!is_set(request->min_nodes) && request->gres_per_job)
        return UNSET;
    if (is_set(request->ntasks_per_node) && (fixed_nodes || !is_set(request->max_nodes)))
        return count_times(value_or(request->min_nodes, 1), request->ntasks_per_node);
    return fixed_nodes && !is_set(request->cpus_per_task) ? request->min_nodes : UNSET;
}

static void check_tasks_per_gpu(struct reading *reading, const struct settings *settings,
                                const struct request *request)
{
    const struct setting *setting = setting_of(settings, KEY_NTASKS_PER_GPU);
    bool fixed_nodes = is_set(request->min_nodes) && request->min_nodes == request->max_nodes;
    if (!is_set(request->ntasks) && !fixed_nodes)
        report_missing(reading, setting, "--gpus or --ntasks");
    else if (is_set(request->ntasks) && request->ntasks > request->ntasks_per_gpu &&
             request->ntasks % request->ntasks_per_gpu != 0)
        report(reading, setting->span, LEVEL_ERROR, "inconsistent_options", NULL,
               "--ntasks (%" PRId64 ") must be a multiple of --ntasks-per-gpu (%" PRId64
               "). Change one of them.",
               request->ntasks, request->ntasks_per_gpu);
}

void resources_check(struct reading *reading, const struct settings *settings,
                     const struct request *request)
{
    /* A count that was refused is missing, and its absence is no second fault. */
    for (size_t key = 0; key < KEY_COUNT; key++)
        if (settings->of[key].faulty && settings->of[key].option->kind != &VALUE_SIZE &&
            settings->of[key].option->kind != &VALUE_DURATION)
            return;
    struct gpu_count job = gpus_of(settings, request->gres_per_job, KEY_GPUS, KEY_NONE);
    struct gpu_count node = gpus_of(settings, request->gres_per_node, KEY_GPUS_PER_NODE, KEY_GRES);
    struct gpu_count socket =
        gpus_of(settings, request->gres_per_socket, KEY_GPUS_PER_SOCKET, KEY_NONE);
    struct gpu_count task =
        gpus_of(settings, request->gres_per_task, KEY_GPUS_PER_TASK, KEY_TRES_PER_TASK);
    int64_t tasks = known_tasks(request);

    check_division(reading, job, node, "nodes", request->min_nodes, request->max_nodes);
    check_division(reading, job, task, "tasks", tasks, tasks);
    check_division(reading, node, socket, "sockets a node", request->sockets_per_node,
                   request->sockets_per_node);
    check_division(reading, node, task, "tasks a node", request->ntasks_per_node,
                   request->ntasks_per_node);
    check_division(reading, socket, task, "tasks a socket", request->ntasks_per_socket,
                   request->ntasks_per_socket);
    if (job.count && !node.count && job.count < request->min_nodes)
        report(reading, job.setting->span, LEVEL_ERROR, "inconsistent_options", NULL,
               "--gpus is the job's total, and each of its %" PRId64 " nodes needs one. For GPUs "
               "on each node, use --gpus-per-node.",
               request->min_nodes);
    if (is_set(request->mem_per_gpu_mib) && !resources_have_gpus(request))
        report_missing(reading, &settings->of[KEY_MEM_PER_GPU], "GPUs, from --gpus or --gres");
    if (socket.count && !is_set(request->sockets_per_node))
        report_missing(reading, socket.setting, "--sockets-per-node");
    if (task.count && !job.count && !is_set(tasks))
        report_missing(reading, task.setting, "--ntasks or --gpus");
    if (is_set(request->ntasks_per_gpu) && !job.count && !node.count && !socket.count &&
        !task.count)
        check_tasks_per_gpu(reading, settings, request);
}
