/* SPDX-License-Identifier: GPL-2.0-or-later */
/* resplan stands where sbatch would, so any line is a preview unless its first word, after the
 * options that all commands share, names a command. */
#include "cli/cmd/command.h"
#include "cli/site/site.h"
#include "cli/util/json.h"
#include "cli/util/list.h"
#include "cli/util/memory.h"
#include "cli/util/outcome.h"
#include "cli/util/output.h"

#include <locale.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

extern const struct command preview_command; /* runs when no other is named */
extern const struct command sbatch_command;
extern const struct command srun_command;
extern const struct command salloc_command;
extern const struct command fix_command;
extern const struct command table_command;
extern const struct command pool_command;
extern const struct command limits_command;
extern const struct command why_command;
extern const struct command review_command;
extern const struct command replay_command;
extern const struct command shares_command;
extern const struct command init_command;
extern const struct command check_command;
extern const struct command status_command;
extern const struct command form_command;
extern const struct command words_command;

static const struct command *const for_jobs[] = {
    &sbatch_command, &srun_command,   &salloc_command, &fix_command,    &table_command,
    &pool_command,   &limits_command, &why_command,    &review_command, NULL,
};
static const struct command *const for_admins[] = {
    &init_command, &check_command, &replay_command, &status_command, &shares_command,
    &form_command, NULL,
};
static const struct command *const for_shells[] = {&words_command, NULL};

static const struct command_group groups[] = {
    {"Commands, each with its own --help:", for_jobs},
    {"Commands for admins:", for_admins},
    {NULL, for_shells},
    {0},
};

/* Earlier releases took these words for a script's name, so a script of such a name comes first. */
#define LATER_COMMANDS "sbatch,srun,salloc,fix,why,status,limits"
#define PREVIEW_FLAGS "--live,--offline,--strict,--directives"

/* How many words an option that every subcommand shares takes up, or 0 for any other word. */
static int shared_option_words(const char *word)
{
    static const char *const with_value[] = {"--policy", "--clusters", "--cluster", "-M"};
    for (size_t i = 0; i < ARRAY_LENGTH(with_value); i++) {
        size_t length = strlen(with_value[i]);
        if (strncmp(word, with_value[i], length) != 0)
            continue;
        if (word[length] == '\0')
            return 2;
        if (word[length] == '=' || word[1] != '-')
            return 1;
    }
    return strcmp(word, "--json") == 0;
}

/* The command that the line names, at *at; NULL for a preview. */
static const struct command *find_command(int argc, char **argv, int *at)
{
    bool has_preview_flag = false;
    for (*at = 1; *at < argc;) {
        if (shared_option_words(argv[*at])) {
            *at += shared_option_words(argv[*at]);
        } else if (list_has(PREVIEW_FLAGS, argv[*at])) {
            has_preview_flag = true;
            ++*at;
        } else {
            break;
        }
    }
    const struct command *command = *at < argc ? command_find(groups, argv[*at]) : NULL;
    if (!command || !list_has(LATER_COMMANDS, command->name))
        return has_preview_flag ? NULL : command;
    if (!script_is_at(command->name))
        return command;
    if (isatty(STDERR_FILENO))
        print_paragraph(stderr, STYLE_NOTICE,
                        "This previews the script ./%s. For the command of that name, run resplan "
                        "in another folder.",
                        command->name);
    return NULL;
}

static enum outcome run_command(const struct command *named, int argc, char **argv)
{
    return command_run(named ? named : &preview_command, groups, argc, argv);
}

static enum outcome run(int argc, char **argv)
{
    /* `resplan help table` is `resplan table --help`. */
    if (argc > 1 && strcmp(argv[1], "help") == 0) {
        char *words[] = {argv[0], "--help", NULL};
        return run_command(argc > 2 ? command_find(groups, argv[2]) : NULL, 2, words);
    }
    int at;
    const struct command *command = find_command(argc, argv, &at);
    if (!command)
        return run_command(NULL, argc, argv);
    /* `resplan -M NAME table` is `resplan table -M NAME`. */
    char *name = argv[at];
    memmove(argv + 2, argv + 1, (size_t)(at - 1) * sizeof(*argv));
    argv[1] = name;
    return run_command(command, argc - 1, argv + 1);
}

static const struct policy *find_policy(const char *path)
{
    struct site site;
    struct failure failure;
    /* A pipe can be read only once, and the answer needs it. */
    const char *file = site_policy_path(path);
    struct stat status;
    if (file && (stat(file, &status) != 0 || !S_ISREG(status.st_mode)))
        return NULL;
    return site_open(&site, path, &failure) ? site.policy : NULL;
}

int main(int argc, char **argv)
{
    /* A script may have many remarks: write them by the line, not by the word. */
    setvbuf(stderr, NULL, _IOLBF, 0);
    /* Text is UTF-8 whatever the user's locale, and wcswidth() needs to know. */
    setlocale(LC_CTYPE, "C.UTF-8");
    json_start();
    site_options_find_policy_with(find_policy);
    enum outcome outcome = run(argc, argv);
    memory_release(0);
    return outcome_exit_status(output_finish() ? outcome : OUTCOME_ERROR);
}
