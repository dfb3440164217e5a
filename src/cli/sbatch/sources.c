/* SPDX-License-Identifier: GPL-2.0-or-later */
/* A job's options come in four layers, each of which overrides those before it: #SBATCH lines,
 * #PBS or #BSUB lines, variables, and the command line. This reads the variables, and lays the
 * layers for each component. */
#include "cli/sbatch/component.h"
#include "cli/sbatch/parts.h"
#include "cli/slurm/release.h"
#include "cli/util/memory.h"
#include "core/releases.h"

#include <stdlib.h>
#include <string.h>
#include <strings.h>

/* Those of srun's that bear on a request. Of two for one option, the later wins. */
static const struct {
    const char *option;
    const char *name;
} srun_variables[] = {
    {"account", "SLURM_ACCOUNT"},
    {"bb", "SLURM_BURST_BUFFER"},
    {"clusters", "SLURM_CLUSTERS"},
    {"constraint", "SLURM_CONSTRAINT"},
    {"core-spec", "SLURM_CORE_SPEC"},
    {"cores-per-socket", "SLURM_NCORES_PER_SOCKET"},
    {"cpu-bind", "SLURM_CPU_BIND"},
    {"cpus-per-gpu", "SLURM_CPUS_PER_GPU"},
    {"distribution", "SLURM_DISTRIBUTION"},
    {"exact", "SLURM_EXACT"},
    {"exclusive", "SLURM_EXCLUSIVE"},
    {"gpus", "SLURM_GPUS"},
    {"gpus-per-node", "SLURM_GPUS_PER_NODE"},
    {"gpus-per-socket", "SLURM_GPUS_PER_SOCKET"},
    {"gpus-per-task", "SLURM_GPUS_PER_TASK"},
    {"gres", "SLURM_GRES"},
    {"hint", "SLURM_HINT"},
    {"jobid", "SLURM_JOB_ID"},
    {"mem", "SLURM_MEM_PER_NODE"},
    {"mem-per-cpu", "SLURM_MEM_PER_CPU"},
    {"mem-per-gpu", "SLURM_MEM_PER_GPU"},
    {"nodes", "SLURM_JOB_NUM_NODES"},
    {"ntasks", "SLURM_NPROCS"},
    {"ntasks", "SLURM_NTASKS"},
    {"ntasks-per-core", "SLURM_NTASKS_PER_CORE"},
    {"ntasks-per-gpu", "SLURM_NTASKS_PER_GPU"},
    {"ntasks-per-node", "SLURM_NTASKS_PER_NODE"},
    {"ntasks-per-tres", "SLURM_NTASKS_PER_TRES"},
    {"overcommit", "SLURM_OVERCOMMIT"},
    {"partition", "SLURM_PARTITION"},
    {"qos", "SLURM_QOS"},
    {"reservation", "SLURM_RESERVATION"},
    {"sockets-per-node", "SLURM_NSOCKETS_PER_NODE"},
    {"spread-job", "SLURM_SPREAD_JOB"},
    {"thread-spec", "SLURM_THREAD_SPEC"},
    {"threads-per-core", "SLURM_THREADS_PER_CORE"},
    {"time", "SLURM_TIMELIMIT"},
    {"tres-per-task", "SLURM_TRES_PER_TASK"},
};

static bool means_yes(const char *text)
{
    return !*text || strcasecmp(text, "yes") == 0 || (take_number(&text) != 0 && !*text);
}

static void read_variable(struct reading *reading, struct settings *settings,
                          const struct sbatch_option *option, const char *name)
{
    const char *text = getenv(name);
    if (!text)
        return;
    struct span span = span_of_line((struct line){.layer = LAYER_VARIABLE, .source = name});
    bool is_flag = option->arity == ARITY_NONE;
    settings_put(reading, settings, option, is_flag ? NULL : text, span);
    settings->of[option->key].off = is_flag && !means_yes(text);
}

static void read_for_srun(struct reading *reading, struct settings *settings)
{
    for (size_t i = 0; i < ARRAY_LENGTH(srun_variables); i++) {
        const char *option = srun_variables[i].option;
        read_variable(reading, settings, option_by_name(option, strlen(option)),
                      srun_variables[i].name);
    }
    static const char *const cpus[] = {"SLURM_CPUS_PER_TASK", "SRUN_CPUS_PER_TASK"};
    if (getenv(cpus[0]) || getenv(cpus[1]))
        read_variable(reading, settings, option_by_key(KEY_CPUS_PER_TASK),
                      cpus[slurm_installed_has(QUIRK_SRUN_IGNORES_JOB_CPUS)]);
}

/* salloc's are sbatch's, with SALLOC_ for SBATCH_; but it has none for these. */
static bool salloc_lacks_variable(const struct sbatch_option *option)
{
    return option->key == KEY_DISTRIBUTION || option->kind == &VALUE_USER_ENV;
}

void variables_read(struct reading *reading, struct settings *settings)
{
    bool is_salloc = reading->client.kind == CLIENT_SALLOC;
    if (reading->client.kind == CLIENT_SRUN) {
        read_for_srun(reading, settings);
        return;
    }
    /* Two options have a second variable, and only sbatch ranks the two pairs differently. */
    if (!is_salloc)
        read_variable(reading, settings, option_by_key(KEY_HINT), "SLURM_HINT");
    const struct sbatch_option *option;
    for (size_t at = 0; (option = client_next_option(&reading->client, &at));) {
        if (option->variable && !is_salloc)
            read_variable(reading, settings, option, option->variable);
        else if (option->variable && !salloc_lacks_variable(option))
            read_variable(reading, settings, option,
                          string_printf("SALLOC%s", strchr(option->variable, '_')));
    }
    if (is_salloc)
        read_variable(reading, settings, option_by_key(KEY_HINT), "SLURM_HINT");
    read_variable(reading, settings, option_by_key(KEY_CLUSTERS), "SLURM_CLUSTERS");
}

/* sbatch goes over the whole command line once before it reads the script. What carries over is
 * thus in force from the first component on, whichever part gives it, with a variable's weight. */
static void start_from_command_line(const struct components *parts, struct settings *settings)
{
    for (size_t i = 0; i < parts->count; i++)
        for (size_t key = 0; key < KEY_COUNT; key++) {
            const struct setting *setting = setting_of(parts->at[i], key);
            if (setting && (setting->option->traits & CARRIES_OVER)) {
                settings->of[key] = *setting;
                settings->of[key].provisional = true;
            }
        }
}

static bool ignores_foreign(const struct sources *sources)
{
    for (size_t i = 0; i < sources->command.components.count; i++)
        if (setting_of(sources->command.components.at[i], KEY_IGNORE_PBS))
            return true;
    return setting_of(&sources->variables, KEY_IGNORE_PBS) ||
           setting_of(sources->directives.at[0], KEY_IGNORE_PBS);
}

void sources_read_script(struct reading *reading, struct sources *sources,
                         const struct script *script)
{
    directives_read(reading, script, &sources->directives);
    if (!ignores_foreign(sources))
        foreign_read(reading, script, sources->directives.at[0], &sources->foreign);
}

/* Takes the settings from those of the component before to those of this one. */
static void advance(struct reading *reading, const struct sources *sources, size_t component,
                    struct settings *settings)
{
    for (size_t key = 0; key < KEY_COUNT; key++)
        if (settings->of[key].option && !(settings->of[key].option->traits & CARRIES_OVER))
            settings->of[key] = (struct setting){0};
    if (component < sources->directives.count)
        settings_overlay(reading, settings, sources->directives.at[component]);
    if (!setting_of(settings, KEY_IGNORE_PBS))
        settings_overlay(reading, settings, &sources->foreign);
    settings_overlay(reading, settings, &sources->variables);
    /* The command line's last part also applies to the script's further components. */
    const struct components *parts = &sources->command.components;
    settings_overlay(reading, settings,
                     parts->at[component < parts->count ? component : parts->count - 1]);
    conflicts_resolve(reading, settings);
}

static enum request_origin origin_of(const struct reading *reading, size_t index, size_t count)
{
    if (reading->client.kind != CLIENT_SBATCH)
        return ORIGIN_INTERACTIVE;
    if (count == 1)
        return ORIGIN_BATCH;
    return index ? ORIGIN_LATER_COMPONENT : ORIGIN_FIRST_COMPONENT;
}

static void count_array(struct reading *reading, struct component *components, size_t count)
{
    const struct setting *array = setting_of(&components[count - 1].settings, KEY_ARRAY);
    if (array && count > 1)
        report(reading, array->span, LEVEL_WARNING, "bad_array", NULL,
               "Slurm's controller will refuse this job: a heterogeneous job cannot be an array. "
               "Remove --array.");
    else
        components->request.array_size = array_size(reading, array);
}

struct component *sources_components(struct reading *reading, const struct sources *sources,
                                     size_t *count)
{
    *count = sources->command.components.count;
    *count = sources->directives.count > *count ? sources->directives.count : *count;
    struct component *components = allocate(*count, sizeof(*components));
    struct settings settings = {0};
    if (reading->client.kind == CLIENT_SBATCH)
        start_from_command_line(&sources->command.components, &settings);
    for (size_t i = 0; i < *count; i++) {
        advance(reading, sources, i, &settings);
        components[i] = (struct component){settings, component_request(reading, &settings)};
        struct request *request = &components[i].request;
        request->origin = origin_of(reading, i, *count);
        request->launch = sources->command.launch;
        request->first_has_memory_by_cpu = request->origin == ORIGIN_LATER_COMPONENT &&
                                           request_has_memory_by_cpu(&components->request);
        request_check(reading, &settings, request);
    }
    count_array(reading, components, *count);
    return components;
}
