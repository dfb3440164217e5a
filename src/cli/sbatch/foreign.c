/* SPDX-License-Identifier: GPL-2.0-or-later */
/* sbatch translates #PBS and #BSUB lines into its own options, and so does this.
 *
 * It does not parse the list of "#PBS -l": it searches it for names that it knows, at any
 * offset, and each name has its own idea of where the value ends. So "pcmem=2gb" is mem=2gb, and
 * a "mem=" after a colon runs on to the next comma. */
#include "cli/sbatch/parts.h"

#include <ctype.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

/* sbatch looks no further into a script than this many lines that are not comments. */
#define COMMANDS_SEARCHED 100

/* Lists that each line adds to stop growing here, to keep the work linear. The planner refuses
 * far shorter ones. */
#define GROWING_LIST_MAX 4096

struct translation {
    struct reading *reading;
    const struct settings *below; /* of the #SBATCH lines */
    struct settings *settings;
    struct span span; /* of the option that is being translated */
};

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

/* Sets one of sbatch's options, given by its long name. value is NULL for none. */
static void translation_put(struct translation *translation, const char *name, const char *value)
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
    struct option_value value;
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

static void pbs_resources_translate(struct translation *translation, const char *list)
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

typedef void translator(struct translation *translation, const char *value);

struct foreign_option {
    char letter;
    enum option_arity arity;
    const char *name;      /* its long form, or NULL */
    const char *meaning;   /* sbatch's option that gets the value as it is, or NULL */
    translator *translate; /* for a value that needs more; with neither, sbatch drops the option */
};

struct dialect {
    const char *marker;
    const struct foreign_option *options; /* ends in a letter of 0 */
};

static void pbs_mail(struct translation *translation, const char *value)
{
    if (!strpbrk(value, "abenABEN"))
        report(translation->reading, translation->span, LEVEL_ERROR, "bad_value", NULL,
               "#PBS -m takes n, or some of the letters a, b and e, not " QUOTED ".", value);
}

static void pbs_attributes(struct translation *translation, const char *value)
{
    if (take_prefix(&value, "umask=") && (unsigned long)strtol(value, NULL, 0) > 0777)
        report(translation->reading, translation->span, LEVEL_ERROR, "bad_value", NULL,
               "umask takes an octal number up to 0777, not " QUOTED ".", value);
}

static void bsub_hosts(struct translation *translation, const char *value)
{
    char *list = string_copy(value, strlen(value));
    for (char *space = list; (space = strchr(space, ' '));)
        *space = ',';
    translation_put(translation, "nodelist", list);
}

/* LSF counts memory in K. */
static void bsub_memory(struct translation *translation, const char *value)
{
    bool bare = *value && isdigit((unsigned char)value[strlen(value) - 1]);
    translation_put(translation, "mem-per-cpu", string_printf("%s%s", value, bare ? "K" : ""));
}

/* Of "FEWEST,MOST", sbatch takes the second. */
static void bsub_tasks(struct translation *translation, const char *value)
{
    const char *comma = strchr(value, ',');
    translation_put(translation, "ntasks", comma ? comma + 1 : value);
}

static const struct foreign_option pbs_options[] = {
    {'a', ARITY_REQUIRED, "start_time", "begin", NULL},
    {'A', ARITY_REQUIRED, "account", "account", NULL},
    {'c', ARITY_REQUIRED, "checkpoint", NULL, NULL},
    {'C', ARITY_REQUIRED, "working_dir", NULL, NULL},
    {'d', ARITY_REQUIRED, NULL, "chdir", NULL},
    {'e', ARITY_REQUIRED, "error", "error", NULL},
    {'h', ARITY_NONE, "hold", "hold", NULL},
    {'I', ARITY_NONE, "interactive", NULL, NULL},
    {'j', ARITY_OPTIONAL, "join", NULL, NULL},
    {'J', ARITY_REQUIRED, "job_array", "array", NULL},
    {'k', ARITY_REQUIRED, "keep", NULL, NULL},
    {'l', ARITY_REQUIRED, "resource_list", NULL, pbs_resources_translate},
    {'m', ARITY_REQUIRED, "mail_options", NULL, pbs_mail},
    {'M', ARITY_REQUIRED, "mail_user_list", "mail-user", NULL},
    {'N', ARITY_REQUIRED, "job_name", "job-name", NULL},
    {'o', ARITY_REQUIRED, "out", "output", NULL},
    {'p', ARITY_REQUIRED, "priority", "nice", NULL},
    {'q', ARITY_REQUIRED, "destination", "partition", NULL},
    {'r', ARITY_REQUIRED, "rerunable", NULL, NULL},
    {'S', ARITY_REQUIRED, "script_path", NULL, NULL},
    {'t', ARITY_REQUIRED, "array", "array", NULL},
    {'u', ARITY_REQUIRED, "running_user", NULL, NULL},
    {'v', ARITY_REQUIRED, "variable_list", "export", NULL},
    {'V', ARITY_NONE, "all_env", NULL, NULL},
    {'w', ARITY_REQUIRED, NULL, "chdir", NULL},
    {'W', ARITY_REQUIRED, "attributes", NULL, pbs_attributes},
    {'z', ARITY_NONE, "no_std", NULL, NULL},
    {0},
};

static const struct foreign_option bsub_options[] = {
    {'c', ARITY_REQUIRED, "cwd", "chdir", NULL},
    {'e', ARITY_REQUIRED, "error_file", "error", NULL},
    {'J', ARITY_REQUIRED, "job_name", "job-name", NULL},
    {'m', ARITY_REQUIRED, "hostname", NULL, bsub_hosts},
    {'M', ARITY_REQUIRED, "memory_limit", NULL, bsub_memory},
    {'n', ARITY_REQUIRED, NULL, NULL, bsub_tasks},
    {'o', ARITY_REQUIRED, "output_file", "output", NULL},
    {'q', ARITY_REQUIRED, "queue_name", "partition", NULL},
    {'W', ARITY_REQUIRED, "time", "time", NULL},
    {'x', ARITY_NONE, "exclusive", "exclusive", NULL},
    {0},
};

static const struct dialect BSUB = {"#BSUB", bsub_options};
static const struct dialect PBS = {"#PBS", pbs_options};

struct walk {
    const struct dialect *dialect;
    struct translation translation;
    struct words words;
    size_t next;
};

static const struct foreign_option *find_letter(const struct dialect *dialect, char letter)
{
    const struct foreign_option *option = dialect->options;
    while (option->letter && option->letter != letter)
        option++;
    return option->letter ? option : NULL;
}

/* No long name is the start of another, so a full one is a unique abbreviation too. */
static const struct foreign_option *find_name(const struct dialect *dialect, const char *name)
{
    const struct foreign_option *found = NULL;
    for (const struct foreign_option *option = dialect->options; option->letter; option++) {
        if (!option->name || strncmp(option->name, name, strcspn(name, "=")) != 0)
            continue;
        if (found)
            return NULL;
        found = option;
    }
    return found;
}

static void refuse_rest_of_line(struct walk *walk, const struct word *word, const char *code)
{
    report(walk->translation.reading, word->span, LEVEL_ERROR, code, NULL,
           "sbatch reads %s lines too, and cannot translate " QUOTED ". Rewrite the line for "
           "Slurm, or add \"#SBATCH --ignore-pbs\" to have all such lines passed over.",
           walk->dialect->marker, word->text);
    while (walk->next < walk->words.count &&
           walk->words.at[walk->next].span.line == word->span.line)
        walk->next++;
}

static void apply(struct walk *walk, const struct foreign_option *option, const char *value,
                  bool needs_value)
{
    struct translation *translation = &walk->translation;
    if (!value && needs_value && walk->next == walk->words.count) {
        report(translation->reading, translation->span, LEVEL_ERROR, "missing_value", NULL,
               "%s -%c has no value. Give it one, or remove it.", walk->dialect->marker,
               option->letter);
        return;
    }
    if (!value && needs_value)
        value = walk->words.at[walk->next++].text;
    if (option->meaning)
        translation_put(translation, option->meaning, value);
    else if (option->translate && value)
        option->translate(translation, value);
}

static bool read_long(struct walk *walk, const char *name)
{
    const struct foreign_option *option = find_name(walk->dialect, name);
    const char *equals = strchr(name, '=');
    if (!option || (equals && option->arity == ARITY_NONE))
        return false;
    apply(walk, option, equals ? equals + 1 : NULL, option->arity == ARITY_REQUIRED);
    return true;
}

static bool read_short(struct walk *walk, const char *letters)
{
    for (; *letters; letters++) {
        const struct foreign_option *option = find_letter(walk->dialect, *letters);
        if (!option)
            return false;
        bool takes_value = option->arity != ARITY_NONE;
        apply(walk, option, takes_value && letters[1] ? letters + 1 : NULL, takes_value);
        if (takes_value)
            break;
    }
    return true;
}

static void read_word(struct walk *walk)
{
    /* sbatch knows LSF's -cwd only in every other word, where it expects an option. */
    bool is_cwd = walk->dialect == &BSUB && walk->next % 2 == 0 &&
                  strcmp(walk->words.at[walk->next].text, "-cwd") == 0;
    const struct word *word = &walk->words.at[walk->next++];
    const char *text = is_cwd ? "-c" : word->text;
    walk->translation.span = word->span;
    if (strcmp(text, "--") == 0 && walk->next == walk->words.count)
        return;
    if (text[0] != '-' || !text[1])
        refuse_rest_of_line(walk, word, "stray_word");
    else if (!(text[1] == '-' ? read_long(walk, text + 2) : read_short(walk, text + 1)))
        refuse_rest_of_line(walk, word, "unknown_option");
}

static bool read_dialect(const struct dialect *dialect, const struct script *script,
                         struct translation translation)
{
    struct walk walk = {.dialect = dialect, .translation = translation};
    struct line line = {.layer = LAYER_FOREIGN};
    bool found = false;
    for (int commands = 0; commands <= COMMANDS_SEARCHED && script_next_line(script, &line);) {
        commands += line.text[0] != '#';
        if (line_starts_with(&line, dialect->marker)) {
            found = true;
            words_split(translation.reading, &walk.words, line, strlen(dialect->marker));
        }
    }
    while (walk.next < walk.words.count && !reading_gave_up(translation.reading))
        read_word(&walk);
    return found;
}

void foreign_read(struct reading *reading, const struct script *script,
                  const struct settings *below, struct settings *settings)
{
    struct translation translation = {.reading = reading, .below = below, .settings = settings};
    if (!read_dialect(&BSUB, script, translation))
        read_dialect(&PBS, script, translation);
}
