/* SPDX-License-Identifier: GPL-2.0-or-later */
/* What the reader makes of input that sbatch accepts. tests/live compares it with sbatch itself. */
#include "cli/sbatch/parts.h"
#include "cli/sbatch/submission.h"
#include "suite.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define WORDS_MAX 16

/* Words are split at spaces. They last until the next call. */
static struct submission *read_case(const char *arguments, const char *lines)
{
    static char words[256];
    char script[512];
    char *argv[WORDS_MAX];
    int argc = 0;
    snprintf(words, sizeof(words), "%s", arguments);
    for (char *word = strtok(words, " "); word; word = strtok(NULL, " "))
        argv[argc++] = word;
    snprintf(script, sizeof(script), "#!/bin/sh\n%s\n", lines);
    return submission_read_script(argc, argv, script, strlen(script));
}

static struct submission *accepted(const char *name, const char *arguments, const char *lines)
{
    struct submission *submission = read_case(arguments, lines);
    ck_assert_msg(!submission->invalid, "%s: %s", name, submission->remarks.items[0].text);
    return submission;
}

#define FIELD(name) offsetof(struct request, name)

static const struct {
    const char *name;
    const char *arguments;
    const char *lines;
    size_t field;
    int64_t value;
} numbers[] = {
    {"no tasks are made up", "-N2 --ntasks-per-node=4", "", FIELD(ntasks), UNSET},
    {"-c fixes the tasks", "-N2 --ntasks-per-node=4 -c2", "", FIELD(ntasks), 8},
    {"a layout counts tasks", "-N2 -B 2:3", "", FIELD(ntasks), 12},
    {"named nodes are counted", "-w n[1-3]", "", FIELD(min_nodes), 3},
    {"tasks limit nodes", "-N4 -n2", "", FIELD(min_nodes), 2},
    {"a list of node counts", "-N 2-9:3", "", FIELD(max_nodes), 8},
    {"the command line wins", "-c3", "#SBATCH -c2", FIELD(cpus_per_task), 3},
    {"CPUs by TRES", "--tres-per-task=cpu=4", "", FIELD(cpus_per_task), 4},
    {"an abbreviation", "--mem-per-c=1g", "", FIELD(mem_per_cpu_mib), 1024},
    {"seconds round up", "-t 1:01", "", FIELD(time_minutes), 2},
    {"days and hours", "-t 1-2", "", FIELD(time_minutes), 1560},
    {"no time is no limit", "-t0", "", FIELD(time_minutes), TIME_UNLIMITED},
    {"a hint", "--hint=nomultithread", "", FIELD(threads_per_core), 1},
    {"threads beat a hint", "--threads-per-core=2 --hint=nomultithread", "",
     FIELD(threads_per_core), 2},
    {"-B resets threads", "--threads-per-core=2 -B2", "", FIELD(threads_per_core), UNSET},
    {"an array's steps", "-a 0-15:4%2", "", FIELD(array_size), 4},
    {"an array's repeats", "-a 1-5,3-7,7", "", FIELD(array_size), 7},
    {"Torque's array", "", "#PBS -t 1-10", FIELD(array_size), 10},
    {"Torque's ppn", "", "#PBS -l nodes=2:ppn=8", FIELD(ntasks), 16},
    {"PBS's ncpus", "", "#PBS -l ncpus=6", FIELD(min_cpus_per_node), 6},
    {"LSF's kilobytes", "", "#BSUB -M 2048", FIELD(mem_per_cpu_mib), 2},
};

START_TEST(a_number_is_read)
{
    struct submission *submission =
        accepted(numbers[_i].name, numbers[_i].arguments, numbers[_i].lines);
    int64_t value;
    memcpy(&value, (char *)submission->components + numbers[_i].field, sizeof(value));
    ck_assert_msg(value == numbers[_i].value, "%s: %lld", numbers[_i].name, (long long)value);
}
END_TEST

static const struct {
    const char *name;
    const char *arguments;
    const char *lines;
    size_t field;
    const char *value;
} strings[] = {
    {"GPUs of the job", "-G a:1,b:2", "", FIELD(gres_per_job), "gpu:a:1,gpu:b:2"},
    {"both lists of a node", "--gres=maya:1 --gpus-per-node=2", "", FIELD(gres_per_node),
     "gpu:2,maya:1"},
    {"none cancels", "--gres=none", "#SBATCH --gres=gpu:1", FIELD(gres_per_node), NULL},
    {"GPUs by TRES", "-n1 --tres-per-task=cpu=2,gres/gpu=1", "", FIELD(gres_per_task), "gpu=1"},
    {"Torque's GPUs", "", "#PBS -l nodes=1:gpus=2", FIELD(gres_per_node), "gpu:2"},
    {"PBS's GPUs", "", "#SBATCH --gres=a:1\n#PBS -l naccelerators=2", FIELD(gres_per_node),
     "a:1,gpu:2"},
    {"Torque's names", "", "#PBS -l nodes=n1+n2", FIELD(nodelist), "n1,n2"},
    {"quotes", "", "#SBATCH -C 'a b'\"#\"\\#c#d", FIELD(constraint), "a b##c"},
};

START_TEST(a_string_is_read)
{
    struct submission *submission =
        accepted(strings[_i].name, strings[_i].arguments, strings[_i].lines);
    const char *value;
    memcpy(&value, (char *)submission->components + strings[_i].field, sizeof(value));
    ck_assert_pstr_eq(value, strings[_i].value);
}
END_TEST

START_TEST(own_options_stand_among_sbatchs)
{
    struct submission *submission = accepted(
        "own", "--json --j=x --policy p --di=block --strict --uid=7 -Mall --directives", "");
    ck_assert(submission->own.json && submission->own.strict && submission->own.directives);
    ck_assert_str_eq(submission->own.policy, "p");
    ck_assert_str_eq(submission->uid, "7");
    ck_assert_str_eq(submission->clusters, "all");
    ck_assert_uint_eq(submission->remarks.count, 0);
}
END_TEST

START_TEST(an_option_is_traced_to_its_place)
{
    setenv("SBATCH_PARTITION", "p", 1);
    struct submission *submission =
        accepted("places", "-t5", "#SBATCH -n1\n#SBATCH hetjob\n#SBATCH -n2");
    unsetenv("SBATCH_PARTITION");
    ck_assert_int_eq(submission_find_option(submission, 0, "ntasks").line, 2);
    ck_assert_int_eq(submission_find_option(submission, 1, "ntasks").line, 4);
    ck_assert_str_eq(submission_find_option(submission, 1, "time").source, "command line");
    ck_assert_str_eq(submission_find_option(submission, 0, "partition").source, "SBATCH_PARTITION");
    ck_assert_ptr_null(submission_find_option(submission, 0, "mem").source);
    ck_assert_ptr_null(submission_find_option(submission, 2, "ntasks").source);
}
END_TEST

START_TEST(every_listed_name_is_known)
{
    const struct client sbatch = {0};
    struct string_list names = client_option_names(CLIENT_SBATCH);
    for (size_t i = 0; i < names.count; i++) {
        const char *name = names.items[i];
        const struct sbatch_option *option = client_by_name(&sbatch, name, strlen(name));
        bool needs_value = option ? option->arity == ARITY_REQUIRED : strcmp(name, "policy") == 0;
        char word[64];
        snprintf(word, sizeof(word), "--%s", name);
        struct submission *submission = read_case(word, "");
        const char *code = submission->invalid ? submission->remarks.items[0].code : NULL;
        ck_assert_pstr_eq(code, needs_value ? "missing_value" : NULL);
    }
    ck_assert_uint_gt(names.count, 100);
}
END_TEST

static void assert_printable(const char *string)
{
    while (string && *string && (unsigned char)*string >= ' ' && *string != 0x7F)
        string++;
    if (string && *string)
        ck_abort_msg("a control character reaches a finding");
}

START_TEST(any_jumble_gives_safe_remarks)
{
    static const char *const pieces[] = {
        "\n#SBATCH ",  "\n#SBATCH ", "\n#PBS ", "\n#BSUB ",
        "\n# SBATCH ", "\n",         " ",       " ",
        "-",           "--",         "=",       "--mem",
        "--time",      "--gres=",    "--gpus",  "-l ",
        "nodes=",      "ppn=",       "mem=",    "-N",
        "-n",          "-B",         "-m",      "-a",
        "-b",          "hetjob",     "1",       "99999999999999999999",
        "G",           ".",          ",",       ":",
        "\"",          "'",          "\\",      "#",
        "$x",          "\x1b[2J",    "\r",      "\xff",
        "\u2013",      "\u201C",     "\u00A0",  "<<"};
    uint64_t state = 1;
    for (int round = 0; round < 2000; round++) {
        char script[1024];
        struct text text = text_on(script, sizeof(script));
        text_add(&text, "#!/bin/sh\n#SBATCH ");
        for (int i = 0; i < 2 + round % 30; i++) {
            state = state * 6364136223846793005U + 1442695040888963407U;
            text_add(&text, pieces[(state >> 33) % ARRAY_LENGTH(pieces)]);
        }
        struct submission *submission = submission_read_script(0, NULL, script, text.length);
        bool has_error = false;
        for (size_t i = 0; i < submission->remarks.count; i++) {
            assert_printable(submission->remarks.items[i].text);
            assert_printable(submission->remarks.items[i].fix);
            has_error |= submission->remarks.items[i].level == LEVEL_ERROR;
        }
        ck_assert(has_error == submission->invalid);
    }
}
END_TEST

void add_tests(TCase *tests)
{
    /* The reader takes options from SBATCH_* variables, which a developer's shell may set. */
    for (size_t i = 0; environ[i];) {
        char *name = strndup(environ[i], strcspn(environ[i], "="));
        if (strncmp(name, "SBATCH_", 7) == 0 || strncmp(name, "SLURM_", 6) == 0)
            unsetenv(name);
        else
            i++;
        free(name);
    }
    ADD_TABLE_TEST(tests, a_number_is_read, numbers);
    ADD_TABLE_TEST(tests, a_string_is_read, strings);
    tcase_add_test(tests, own_options_stand_among_sbatchs);
    tcase_add_test(tests, an_option_is_traced_to_its_place);
    tcase_add_test(tests, every_listed_name_is_known);
    tcase_add_test(tests, any_jumble_gives_safe_remarks);
}
