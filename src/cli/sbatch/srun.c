/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "cli/sbatch/srun.h"

#include "core/syntax/size.h"

#include <stddef.h>
#include <stdlib.h>
#include <string.h>

#define WORD_MAX 128
#define COMMAND_ENDS "\n;&|()`"
#define LETTERS_WITH_VALUES "ABbCcDdeGiJLMmNnopqrSTtwx"

/* The next word of the command, without its quotes and cut to fit. False at the command's end. */
static bool next_word(struct srun_reader *reader, char word[WORD_MAX])
{
    const char *at = reader->at;
    for (; *at == ' ' || *at == '\t' || (*at == '\\' && at[1] == '\n'); at++) {
        if (*at == '\\') {
            at++;
            reader->line++;
        }
    }
    if (*at == '#')
        at = strchrnul(at, '\n');
    const char *start = at;
    size_t length = 0;
    /* A quote ends with its line, so that one in a here-document hides nothing after it. */
    for (char quote = 0; *at && *at != '\n'; at++) {
        bool redirects = *at == '&' && (at[1] == '>' || (at > start && at[-1] == '>'));
        if (!quote && !redirects && strchr(" \t" COMMAND_ENDS, *at))
            break;
        if (quote ? *at == quote : *at == '"' || *at == '\'')
            quote = quote ? '\0' : *at;
        else if (length < WORD_MAX - 1)
            word[length++] = *at;
    }
    word[length] = '\0';
    reader->at = at;
    return at > start;
}

static bool read_count(const char *value, int64_t *count)
{
    static const struct {
        const char *name;
        int64_t count;
    } variables[] = {
        {"SLURM_CPUS_PER_TASK", SRUN_JOB_CPUS}, {"SLURM_NTASKS", SRUN_JOB_TASKS},
        {"SLURM_NPROCS", SRUN_JOB_TASKS},       {"SLURM_JOB_NUM_NODES", SRUN_JOB_NODES},
        {"SLURM_NNODES", SRUN_JOB_NODES},
    };
    for (size_t i = 0; *value == '$' && i < ARRAY_LENGTH(variables); i++) {
        const char *name = value + 1 + (value[1] == '{');
        size_t length = strlen(variables[i].name);
        *count = variables[i].count;
        if (strncmp(name, variables[i].name, length) == 0 && strchr("}:-", name[length]))
            return true;
    }
    char *end;
    *count = strtoll(value, &end, 10);
    return !*end && *count > 0 && *count <= INT32_MAX;
}

static bool read_size(const char *value, int64_t *mib)
{
    return size_parse_sbatch(value, mib) == SIZE_OK;
}

static const struct valued_option {
    char letter;
    const char *name;
    size_t offset;
    bool (*read)(const char *value, int64_t *number);
} options[] = {
    {'n', "--ntasks", offsetof(struct srun_line, ntasks), read_count},
    {'N', "--nodes", offsetof(struct srun_line, nodes), read_count},
    {'c', "--cpus-per-task", offsetof(struct srun_line, cpus_per_task), read_count},
    {0, "--ntasks-per-node", offsetof(struct srun_line, ntasks_per_node), read_count},
    {0, "--mem", offsetof(struct srun_line, mem_mib), read_size},
    {0, "--mem-per-cpu", offsetof(struct srun_line, mem_per_cpu_mib), read_size},
};

/* Long options that never take the next word as their value. */
static bool stands_alone(const char *name)
{
    static const char names[] =
        "--async --bcast --compress --contiguous --disable-status --exact --exclusive "
        "--external-launcher --hold --immediate --kill-on-bad-exit --label --multi-prog --nice "
        "--no-allocate --no-kill --oom-kill-step --overcommit --overlap --oversubscribe "
        "--preserve-env --propagate --pty --quiet --quit-on-interrupt --resv-ports --send-libs "
        "--spread-job --unbuffered --use-min-nodes --verbose --wait-for-children --whole ";
    const char *found = strstr(names, name);
    return found && found[strlen(name)] == ' ';
}

/* False for a value that cannot be known. */
static bool read_option(struct srun_reader *reader, char word[WORD_MAX], struct srun_line *line)
{
    bool is_long = word[1] == '-';
    char *value = word + strcspn(word, is_long ? "=" : LETTERS_WITH_VALUES);
    char letter = is_long ? '\0' : *value;
    bool takes_word = is_long ? !*value && !stands_alone(word) : letter && !value[1];
    if (*value)
        *value++ = '\0';
    line->exact |= strcmp(word, "--exact") == 0 || strcmp(word, "--exclusive") == 0;
    line->overcommit |= is_long ? strcmp(word, "--overcommit") == 0 : strchr(word, 'O') != NULL;
    const struct valued_option *option = NULL;
    for (size_t i = 0; i < ARRAY_LENGTH(options); i++) {
        if (letter ? letter == options[i].letter : strcmp(word, options[i].name) == 0)
            option = &options[i];
    }
    if (takes_word) {
        next_word(reader, word);
        value = word;
    }
    return !option || option->read(value, (int64_t *)((char *)line + option->offset));
}

static bool is_srun(const char *word)
{
    const char *slash = strrchr(word, '/');
    return strcmp(slash ? slash + 1 : word, "srun") == 0;
}

/* Words that a command may follow. */
static bool is_prelude(const char *word)
{
    static const char *const words[] = {"if", "then", "else", "do",  "while", "until",  "!",
                                        "{",  "time", "exec", "env", "nohup", "command"};
    for (size_t i = 0; i < ARRAY_LENGTH(words); i++) {
        if (strcmp(word, words[i]) == 0)
            return true;
    }
    return strchr(word, '=') != NULL;
}

/* Reads one command and what ends it. True if it is an srun that can be understood. */
static bool read_command(struct srun_reader *reader, struct srun_line *line)
{
    char word[WORD_MAX];
    while (next_word(reader, word) && is_prelude(word))
        continue;
    *line = (struct srun_line){reader->line, UNSET, UNSET, UNSET, UNSET,
                               UNSET,        UNSET, false, false, false};
    bool known = is_srun(word);
    while (known && next_word(reader, word) && word[0] == '-')
        known = read_option(reader, word, line);
    while (next_word(reader, word))
        continue;
    line->background = reader->at[0] == '&' && reader->at[1] != '&';
    reader->line += *reader->at == '\n';
    reader->at += *reader->at != '\0';
    return known;
}

bool srun_next(struct srun_reader *reader, struct srun_line *line)
{
    while (reader->at && *reader->at) {
        if (read_command(reader, line))
            return true;
    }
    return false;
}
