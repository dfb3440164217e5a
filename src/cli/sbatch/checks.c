/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Checks of a whole request: counts of GPUs, tasks and nodes that do not fit together, what only
 * some releases refuse, and sizes that sbatch accepts but that are probably not meant. */
#include "cli/sbatch/parts.h"
#include "cli/slurm/release.h"
#include "core/syntax/gres.h"

#include <ctype.h>
#include <inttypes.h>
#include <string.h>

/* Small jobs do ask for 100 or 500 MiB; hardly any program runs in less. */
#define PLAUSIBLE_MIB 100

static bool has_gpus(const struct request *request)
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

static void check_gpus(struct reading *reading, const struct settings *settings,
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
    if (is_set(request->mem_per_gpu_mib) && !has_gpus(request))
        report_missing(reading, &settings->of[KEY_MEM_PER_GPU], "GPUs, from --gpus or --gres");
    if (socket.count && !is_set(request->sockets_per_node))
        report_missing(reading, socket.setting, "--sockets-per-node");
    if (task.count && !job.count && !is_set(tasks))
        report_missing(reading, task.setting, "--ntasks or --gpus");
    if (is_set(request->ntasks_per_gpu) && !job.count && !node.count && !socket.count &&
        !task.count)
        check_tasks_per_gpu(reading, settings, request);
}

/* Values that are probably not meant, whatever the cluster. */
static void check_memory(struct reading *reading, const struct setting *setting)
{
    if (!setting || setting->faulty)
        return;
    int64_t mib = setting->value.part[0];
    bool has_unit = isalpha((unsigned char)setting->text[strlen(setting->text) - 1]);
    const char *name = setting->option->name;
    if (!has_unit && mib > 0 && mib < PLAUSIBLE_MIB) {
        const char *meant = string_printf("%" PRId64 "G", mib);
        report(reading, setting->span, LEVEL_WARNING, "memory_without_unit",
               option_spell(setting->option, meant, setting->span),
               "Without a unit, --%s=%" PRId64 " is %" PRId64 " MiB. Write %s for gigabytes, or "
               "%" PRId64 "M if so little is meant.",
               name, mib, mib, meant, mib);
    } else if (has_unit && mib == 0) {
        report(reading, setting->span, LEVEL_WARNING, "zero_memory",
               option_spell(setting->option, "512M", setting->span),
               "--%s=%.20s asks for all of a node's memory. If it is a fraction such as 0.5 that "
               "was cut off, write it in M; if the whole node is meant, write 0.",
               name, setting->text);
    }
}

/* An error where this host's release refuses it, and a warning where there is no Slurm to ask. */
static void refuse_since(struct reading *reading, struct quirk quirk, const struct setting *setting,
                         const char *rest)
{
    int64_t release = reading->of_past_job ? UNSET : slurm_installed_release();
    int64_t first = quirk.first;
    if (release_has(release, quirk))
        report(reading, setting->span, is_set(release) ? LEVEL_ERROR : LEVEL_WARNING,
               "release_dependent", NULL, "From Slurm %d.%02d, %s refuses --%s %s.",
               (int)(first / 10000), (int)(first / 100 % 100), client_name(&reading->client),
               setting->option->name, rest);
}

static void check_releases(struct reading *reading, const struct settings *settings,
                           const struct request *request)
{
    const struct setting *of = settings->of;
    if (setting_is_typed(settings, KEY_EXCLUSIVE) && setting_is_typed(settings, KEY_OVERSUBSCRIBE))
        refuse_since(reading, QUIRK_SINCE(230200), &of[KEY_OVERSUBSCRIBE],
                     "together with --exclusive. Keep one of the two");
    if (is_set(request->threads_per_core) && request->ntasks_per_core > request->threads_per_core)
        refuse_since(reading, QUIRK_SINCE(230200), &of[KEY_NTASKS_PER_CORE],
                     "above the threads a core. Lower it");
    if (request->tasks_listed && setting_of(settings, KEY_NODES))
        refuse_since(reading, QUIRK_SINCE(231104), &of[KEY_NODES],
                     "together with --distribution=arbitrary. Remove it");
    if (is_set(request->cpus_per_gpu) && !has_gpus(request))
        refuse_since(reading, QUIRK_SINCE(230200), &of[KEY_CPUS_PER_GPU],
                     "in a job without GPUs. Add --gpus, or remove it");
    if (setting_of(settings, KEY_GPUS_PER_TASK) && is_set(request->ntasks_per_node) &&
        !is_set(request->ntasks) && !is_set(request->min_nodes) && !request->gres_per_job)
        refuse_since(reading, QUIRK_SINCE(230200), &of[KEY_GPUS_PER_TASK],
                     "without --ntasks, --nodes or --gpus. Add one");
    if (setting_is_typed(settings, KEY_GET_USER_ENV) && of[KEY_GET_USER_ENV].text)
        refuse_since(reading, QUIRK_SINCE(250500), &of[KEY_GET_USER_ENV],
                     "with a value. Remove the value");
    if (setting_of(settings, KEY_GPUS_PER_NODE) &&
        gres_count(setting_text(settings, KEY_GRES), GRES_GPU) > 0)
        refuse_since(reading, QUIRK_SINCE(260500), &of[KEY_GPUS_PER_NODE],
                     "together with GPUs in --gres. Keep one of the two");
    int64_t segment = setting_number(settings, KEY_SEGMENT);
    if (segment > 0 && request->min_nodes > segment && request->min_nodes % segment != 0)
        refuse_since(reading, QUIRK_SINCE(260500), &of[KEY_SEGMENT],
                     "unless it divides the job's nodes. Change one of the two");
}

/* The name reads like that of a time limit, and older releases lack the option. */
static void check_runtime(struct reading *reading, const struct setting *setting)
{
    if (!setting || setting->span.line->layer == LAYER_VARIABLE)
        return;
    const struct sbatch_option *time = option_by_key(KEY_TIME);
    bool is_known = reading->of_past_job || slurm_installed_has(QUIRK_SINCE(261100));
    enum note_level level = is_known ? LEVEL_WARNING : LEVEL_ERROR;
    bool sure;
    if (setting->text && isdigit((unsigned char)setting->text[0]))
        report(reading, setting->span, level, "release_dependent",
               option_spell(time, value_mend(time, setting->text, &sure), setting->span),
               "--runtime names a container runtime, from Slurm 26.11. For a time limit, use "
               "--time.");
    else if (!is_known)
        report(reading, setting->span, level, "release_dependent", NULL,
               "Before Slurm 26.11, %s has no --runtime. Remove it.",
               client_name(&reading->client));
}

void request_check(struct reading *reading, const struct settings *settings,
                   const struct request *request)
{
    check_gpus(reading, settings, request);
    check_releases(reading, settings, request);
    check_runtime(reading, setting_of(settings, KEY_RUNTIME));
    paths_check(reading, settings, request);
    check_memory(reading, setting_of(settings, KEY_MEM));
    check_memory(reading, setting_of(settings, KEY_MEM_PER_CPU));
    check_memory(reading, setting_of(settings, KEY_MEM_PER_GPU));
}
