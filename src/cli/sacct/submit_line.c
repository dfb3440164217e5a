/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "cli/sacct/submit_line.h"

#include "cli/memory.h"
#include "cli/sbatch/component.h"
#include "core/arena.h"

#include <stdlib.h>
#include <string.h>

/* srun's short options that sbatch lacks and that take a value. */
#define SRUN_LETTERS_WITH_VALUE "rT"

struct scan {
    struct reading reading;
    struct settings settings;
    struct span span;
    char *rest; /* of the words */
    bool interactive;
    bool wrapped;
    bool memory_in_doubt;
};

static char *next_word(struct scan *scan)
{
    return strtok_r(NULL, " ", &scan->rest);
}

static bool names_a_file(enum option_key key, const char *value)
{
    return key == KEY_NODEFILE || key == KEY_EXCLUDE || (key == KEY_NODELIST && strchr(value, '/'));
}

static void take_option(struct scan *scan, const struct sbatch_option *option, const char *value)
{
    if (!value && option->arity == ARITY_REQUIRED && !(value = next_word(scan)))
        return;
    enum option_key key = option->key;
    scan->wrapped |= key == KEY_WRAP;
    if (key == KEY_NONE || key == KEY_WRAP || names_a_file(key, value ? value : ""))
        return;
    /* The wrapped command's own options come later than the job's, if they are to be told apart. */
    if (scan->wrapped && setting_of(&scan->settings, key))
        return;
    scan->memory_in_doubt |=
        scan->wrapped && (key == KEY_MEM || key == KEY_MEM_PER_CPU || key == KEY_MEM_PER_GPU);
    settings_put(&scan->reading, &scan->settings, option,
                 option->arity == ARITY_NONE ? NULL : value, scan->span);
}

static void take_long(struct scan *scan, const char *name)
{
    size_t length = strcspn(name, "=");
    bool everywhere;
    const struct sbatch_option *option = option_by_prefix(name, length, &everywhere);
    if (option)
        take_option(scan, option, name[length] ? name + length + 1 : NULL);
}

static void take_short(struct scan *scan, const char *letters)
{
    for (; *letters; letters++) {
        const struct sbatch_option *option = option_by_letter(*letters);
        const char *value = letters[1] ? letters + 1 : NULL;
        if (option && option->arity != ARITY_NONE) {
            take_option(scan, option, value);
            return;
        }
        if (option)
            take_option(scan, option, NULL);
        else if (!value && scan->interactive && strchr(SRUN_LETTERS_WITH_VALUE, *letters))
            next_word(scan);
    }
}

/* Unlike a preview, this passes over options that only srun has, and over the wrapped command. */
static void scan_options(struct scan *scan)
{
    for (const char *word; (word = next_word(scan));) {
        bool is_option = word[0] == '-' && word[1] && strcmp(word, "--") != 0;
        if (is_option && word[1] == '-')
            take_long(scan, word + 2);
        else if (is_option)
            take_short(scan, word + 1);
        else if (!scan->wrapped)
            return;
    }
}

static void read_options(struct submit_line *line, const char *options, bool interactive)
{
    struct scan scan = {.interactive = interactive};
    reading_start(&scan.reading);
    line->arena = scan.reading.arena;
    scan.span = reading_span(&scan.reading,
                             (struct line){.layer = LAYER_COMMAND_LINE, .source = "command line"});
    scan.rest = reading_copy(&scan.reading, options, strlen(options));
    scan_options(&scan);
    line->request = component_request(&scan.reading, &scan.settings);
    if (!setting_of(&scan.settings, KEY_NODELIST))
        line->request.nodelist = NULL; /* $SLURM_HOSTFILE is ours, and not the job's */
    line->has_no_script |= scan.wrapped;
    line->memory_in_doubt = scan.memory_in_doubt;
}

static bool runs(const char *text, size_t length, const char *program)
{
    const char *slash = memrchr(text, '/', length);
    const char *name = slash ? slash + 1 : text;
    return (size_t)(text + length - name) == strlen(program) &&
           memcmp(name, program, strlen(program)) == 0;
}

void submit_line_read(struct submit_line *line, const char *text)
{
    text = text ? text : "";
    /* The jobs of an array follow each other. */
    if (line->text && strcmp(line->text, text) == 0)
        return;
    submit_line_clear(line);
    line->text = allocated(strdup(text));
    line->request = request_empty();
    size_t length = strcspn(text, " ");
    bool interactive = runs(text, length, "srun") || runs(text, length, "salloc");
    line->has_no_script = interactive;
    if ((interactive || runs(text, length, "sbatch")) && strncmp(text + length, " -", 2) == 0)
        read_options(line, text + length, interactive);
    line->request.origin = interactive ? ORIGIN_INTERACTIVE : ORIGIN_BATCH;
}

void submit_line_clear(struct submit_line *line)
{
    arena_destroy(line->arena);
    free(line->text);
    *line = (struct submit_line){0};
}
