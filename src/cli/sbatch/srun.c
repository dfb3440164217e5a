/* SPDX-License-Identifier: GPL-2.0-or-later */
/* A small reader of shell commands, which goes over the script once. It splits each command into
 * words, keeps the assignments that give counts, and reads the options of a launcher. What it
 * cannot know without running the script it marks as unknown. */
#include "cli/sbatch/srun.h"

#include "cli/sbatch/options.h"
#include "cli/util/list.h"
#include "core/syntax/size.h"

#include <ctype.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define WORD_MAX 128
#define COMMAND_ENDS "\n;&|()`"
#define NAME_LETTERS "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789_"

/* Counts that are not known. settle_count() turns them into UNSET and a flag of the line. */
#define COUNT_UNKNOWN INT64_C(-5)
#define COUNT_NODE_CPUS INT64_C(-6)

/* `at` follows the << of a here-document. */
static void expect_document(struct srun_reader *reader, const char *at)
{
    at += strspn(at, "- \t\\'\"");
    int length = (int)count_min((int64_t)strspn(at, NAME_LETTERS), SRUN_NAME_MAX);
    if (length < SRUN_NAME_MAX && !isdigit((unsigned char)*at))
        snprintf(reader->document_end, SRUN_NAME_MAX, "%.*s", length, at);
}

static void skip_document(struct srun_reader *reader)
{
    size_t length = strlen(reader->document_end);
    for (bool ended = length == 0; !ended && *reader->at;) {
        const char *text = reader->at + strspn(reader->at, " \t");
        const char *end = strchrnul(text, '\n');
        ended = (size_t)(end - text) == length && !strncmp(text, reader->document_end, length);
        reader->line += *end == '\n';
        reader->at = end + (*end == '\n');
    }
    reader->document_end[0] = '\0';
}

static void skip_blanks(struct srun_reader *reader)
{
    reader->at += strspn(reader->at, " \t");
    while (reader->at[0] == '\\' && reader->at[1] == '\n') {
        reader->line++;
        reader->at += 2 + strspn(reader->at + 2, " \t");
    }
    if (*reader->at == '#')
        reader->at = strchrnul(reader->at, '\n');
}

/* The next word of the command, without its quotes and cut to fit. False at the command's end.
 * A quote ends with its line, so that a stray one hides nothing after it. */
static bool next_word(struct srun_reader *reader, char word[WORD_MAX])
{
    skip_blanks(reader);
    const char *start = reader->at;
    const char *at = start;
    size_t length = 0;
    int depth = 0; /* of the parentheses of $((...)) */
    for (char quote = 0; *at && *at != '\n' && !(*at == '\\' && at[1] == '\n'); at++) {
        bool is_plain = !quote && depth == 0;
        bool opens = *at == '(' && (depth > 0 || (at > start && at[-1] == '$' && at[1] == '('));
        bool redirects = *at == '&' && (at[1] == '>' || (at > start && at[-1] == '>'));
        if (is_plain && !opens && !redirects && strchr(" \t" COMMAND_ENDS, *at))
            break;
        if (is_plain && *at == '<' && at[1] == '<' && (at == start || at[-1] != '<'))
            expect_document(reader, at + 2);
        depth += opens - (depth > 0 && *at == ')');
        if (quote ? *at == quote : *at == '"' || *at == '\'')
            quote = quote ? '\0' : *at;
        else if (length < WORD_MAX - 1)
            word[length++] = *at;
    }
    word[length] = '\0';
    reader->at = at;
    return at > start;
}

static struct srun_variable *find_variable(struct srun_variables *variables, const char *name)
{
    for (size_t i = 0; i < variables->count; i++) {
        if (strcmp(variables->items[i].name, name) == 0)
            return &variables->items[i];
    }
    return NULL;
}

static int64_t variable_count(struct srun_variables *variables, const char *name)
{
    const struct srun_variable *own = find_variable(variables, name);
    if (own)
        return own->count;
    if (list_has("SLURM_CPUS_ON_NODE,SLURM_JOB_CPUS_PER_NODE", name))
        return COUNT_NODE_CPUS;
    if (list_has("SLURM_NTASKS,SLURM_NPROCS", name))
        return SRUN_JOB_TASKS;
    if (list_has("SLURM_JOB_NUM_NODES,SLURM_NNODES", name))
        return SRUN_JOB_NODES;
    return strcmp(name, "SLURM_CPUS_PER_TASK") == 0 ? SRUN_JOB_CPUS : COUNT_UNKNOWN;
}

/* A number, $NAME, ${NAME} or ${NAME:-DEFAULT}. Of any other expansion it is known only whether it
 * grows with the node's CPUs, which a quotient by a task's CPUs does not. */
static int64_t read_count(struct srun_variables *variables, const char *value)
{
    if (*value != '$') {
        char *end;
        int64_t count = strtoll(value, &end, 10);
        return !*end && count > 0 && count <= INT32_MAX ? count : COUNT_UNKNOWN;
    }
    const char *first = value + 1 + (value[1] == '{');
    bool has_node_cpus = false;
    for (const char *at = first; *at; at += *at != '\0') {
        char name[WORD_MAX];
        int length = (int)strspn(at, NAME_LETTERS);
        snprintf(name, sizeof(name), "%.*s", length, at);
        int64_t count = variable_count(variables, name);
        if (at == first && (!at[length] || strcmp(at + length, "}") == 0))
            return count;
        if ((at == first && at[length] == ':') || count == SRUN_JOB_CPUS)
            return at == first ? count : COUNT_UNKNOWN;
        has_node_cpus |= count == COUNT_NODE_CPUS;
        at += length;
    }
    return has_node_cpus ? COUNT_NODE_CPUS : COUNT_UNKNOWN;
}

/* Takes NAME=VALUE, and returns false for any other word. A variable that gets two values is
 * unknown from then on, since the script's branches are not followed. */
static bool assign(struct srun_variables *variables, char word[WORD_MAX])
{
    size_t length = strspn(word, NAME_LETTERS);
    if (length == 0 || word[length] != '=')
        return false;
    word[length] = '\0';
    int64_t count = read_count(variables, word + length + 1);
    struct srun_variable *known = find_variable(variables, word);
    bool matters = count != COUNT_UNKNOWN || !strncmp(word, "SLURM_", strlen("SLURM_")) ||
                   !strncmp(word, "SRUN_", strlen("SRUN_"));
    if (known) {
        known->count = known->count == count ? count : COUNT_UNKNOWN;
    } else if (matters && length < SRUN_NAME_MAX && variables->count < SRUN_VARIABLES_MAX) {
        struct srun_variable *added = &variables->items[variables->count++];
        memcpy(added->name, word, length + 1);
        added->count = count;
    }
    return true;
}

static const struct client srun = {.kind = CLIENT_SRUN};

static bool needs_value(const struct sbatch_option *option)
{
    return option && option->arity == ARITY_REQUIRED;
}

/* Whether a long option never takes the next word. One that is unknown is taken to need a value. */
static bool stands_alone(const char *word)
{
    const struct sbatch_option *option = client_by_name(&srun, word + 2, strlen(word + 2));
    return option && !needs_value(option);
}

static void read_size(struct srun_line *line, const char *value, int64_t *mib)
{
    if (size_parse_sbatch(value, mib) != SIZE_OK) {
        *mib = UNSET;
        line->has_unknowns = true;
    }
}

static void read_srun_option(struct srun_reader *reader, char word[WORD_MAX],
                             struct srun_line *line)
{
    bool is_long = word[1] == '-';
    char *value = word;
    while (*value && (is_long ? *value != '=' : !needs_value(client_by_letter(&srun, *value))))
        value++;
    char letter[] = {'-', *value, '\0'};
    bool takes_word = is_long ? !*value && !stands_alone(word) : *value && !value[1];
    if (*value)
        *value++ = '\0';
    char next[WORD_MAX];
    if (takes_word) {
        next_word(reader, next);
        value = next;
    }
    const char *name = is_long ? word : letter;
    line->exact |= list_has("--exact,--exclusive", name);
    line->overlap |= strcmp(name, "--overlap") == 0;
    line->overcommit |= is_long ? strcmp(name, "--overcommit") == 0 : strchr(word, 'O') != NULL;
    line->has_unknowns |= list_has("--jobid,--het-group,--ntasks-per-gpu", name);
    if (list_has("-n,--ntasks", name))
        line->ntasks = read_count(&reader->variables, value);
    else if (list_has("-N,--nodes", name))
        line->nodes = read_count(&reader->variables, value);
    else if (list_has("-c,--cpus-per-task", name))
        line->cpus_per_task = read_count(&reader->variables, value);
    else if (list_has("--ntasks-per-node,--tasks-per-node", name))
        line->ntasks_per_node = read_count(&reader->variables, value);
    else if (strcmp(name, "--mem") == 0)
        read_size(line, value, &line->mem_mib);
    else if (strcmp(name, "--mem-per-cpu") == 0)
        read_size(line, value, &line->mem_per_cpu_mib);
}

/* Open MPI, MPICH and Intel MPI take one dash or two. An option that is not known to stand alone is
 * taken to have a value, unless another option follows it. */
static void read_mpirun_option(struct srun_reader *reader, char word[WORD_MAX],
                               struct srun_line *line)
{
    char *name = word + strspn(word, "-");
    char *value = strchrnul(name, '=');
    char next[WORD_MAX];
    skip_blanks(reader);
    if (*value) {
        *value++ = '\0';
    } else if (*reader->at != '-' &&
               !list_has("oversubscribe,pernode,report-bindings,use-hwthread-cpus,"
                         "allow-run-as-root,display-map,tag-output,l,v,verbose",
                         name)) {
        if (list_has("mca,gmca,genv,env", name))
            next_word(reader, next);
        next_word(reader, next);
        value = next;
    }
    line->overcommit |= strcmp(name, "oversubscribe") == 0;
    if (list_has("n,np,c", name))
        line->ntasks = read_count(&reader->variables, value);
    else if (list_has("N,ppn,npernode,perhost", name))
        line->ntasks_per_node = read_count(&reader->variables, value);
    else if (strcmp(name, "pernode") == 0)
        line->ntasks_per_node = 1;
    else if (list_has("npersocket,hostfile,machinefile,f,host,hosts,H,app,configfile", name) ||
             (strcmp(name, "map-by") == 0 && (strstr(value, "ppr:") || strchr(value, '$'))))
        line->has_unknowns = true;
}

/* Whether the word where the program should be looks like a variable that holds options. */
static bool hides_options(const char *word)
{
    return *word == '$' && !strchr(word, '/') &&
           (strcasestr(word, "opt") || strcasestr(word, "arg") || strcasestr(word, "flag") ||
            strcasestr(word, "param"));
}

/* Unsets a count that is not known. Returns whether it comes from the node's CPUs. */
static bool settle_count(struct srun_line *line, int64_t *count)
{
    bool from_node_cpus = *count == COUNT_NODE_CPUS;
    if (from_node_cpus || *count == COUNT_UNKNOWN) {
        *count = UNSET;
        line->has_unknowns = true;
    }
    return from_node_cpus;
}

static int64_t exported_count(struct srun_variables *exported, const char *name)
{
    const struct srun_variable *variable = find_variable(exported, name);
    return variable ? variable->count : UNSET;
}

static void read_options(struct srun_reader *reader, struct srun_variables *exported,
                         struct srun_line *line)
{
    if (!line->is_mpirun) {
        line->ntasks = exported_count(exported, "SLURM_NTASKS");
        line->exact = find_variable(exported, "SLURM_EXACT") != NULL;
        line->overlap = find_variable(exported, "SLURM_OVERLAP") != NULL;
        line->overcommit = find_variable(exported, "SLURM_OVERCOMMIT") != NULL;
    }
    char word[WORD_MAX];
    while (next_word(reader, word) && word[0] == '-')
        (line->is_mpirun ? read_mpirun_option : read_srun_option)(reader, word, line);
    line->has_unknowns |= hides_options(word);
    if (!line->is_mpirun && !is_set(line->cpus_per_task)) {
        line->cpus_per_task = exported_count(exported, "SRUN_CPUS_PER_TASK");
        line->cpus_are_exported = is_set(line->cpus_per_task);
    }
    /* A total of tasks comes before a count for each node. */
    bool has_total = is_set(line->ntasks);
    line->tasks_from_node_cpus = settle_count(line, &line->ntasks);
    line->tasks_from_node_cpus |= settle_count(line, &line->ntasks_per_node) && !has_total;
    line->cpus_from_node_cpus = settle_count(line, &line->cpus_per_task);
    settle_count(line, &line->nodes);
}

/* Reads up to the command's own name, past the shell's keywords, assignments, and wrappers with
 * their options and figures. That leaves `word` empty where there is none. */
static void find_program(struct srun_reader *reader, struct srun_variables *exported,
                         char word[WORD_MAX])
{
    bool is_wrapped = false;
    bool is_value = false;
    while (next_word(reader, word)) {
        const char *name = basename(word);
        if (assign(exported, word))
            continue;
        if (list_has("srun,mpirun,mpiexec", name))
            return;
        if (list_has("time,timeout,exec,env,nohup,nice,stdbuf,eval", name))
            is_wrapped = true;
        else if (!list_has("if,then,elif,else,do,while,until,!,{,export,command", word) &&
                 !(is_wrapped && (is_value || strchr("-$0123456789", word[0]))))
            return;
        is_value = list_has("-f,-o,-s,-k,-u,--format,--output,--signal", word);
    }
}

/* Reads one command and what ends it. True if it is a launch line. */
static bool read_command(struct srun_reader *reader, struct srun_line *line)
{
    char word[WORD_MAX];
    struct srun_variables exported = reader->variables;
    find_program(reader, &exported, word);
    /* Assignments in front of a program are for that program alone. */
    if (!word[0])
        reader->variables = exported;
    *line = (struct srun_line){
        .number = reader->line,
        .is_mpirun = list_has("mpirun,mpiexec,mpiexec.hydra", basename(word)),
        .ntasks = UNSET,
        .nodes = UNSET,
        .ntasks_per_node = UNSET,
        .cpus_per_task = UNSET,
        .mem_mib = UNSET,
        .mem_per_cpu_mib = UNSET,
    };
    bool launches = line->is_mpirun || strcmp(basename(word), "srun") == 0;
    if (launches)
        read_options(reader, &exported, line);
    while (next_word(reader, word))
        line->has_unknowns |= strcmp(word, ":") == 0;
    char end = *reader->at;
    line->background = end == '&' && reader->at[1] != '&';
    reader->at += end != '\0';
    if (end == '\n') {
        reader->line++;
        skip_document(reader);
    }
    return launches;
}

bool srun_next(struct srun_reader *reader, struct srun_line *line)
{
    while (reader->at && *reader->at) {
        if (read_command(reader, line))
            return true;
    }
    return false;
}
