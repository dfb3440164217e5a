/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "cli/history/submit_line.h"

#include "cli/sbatch/component.h"

#include <string.h>

/* srun's short options that sbatch lacks and that take a value. */
#define SRUN_LETTERS_WITH_VALUE "rT"

/* The options that shape the request, each once. */
struct scan {
    const struct sbatch_option *options[KEY_COUNT];
    const char *values[KEY_COUNT];
    size_t count;
    char *rest; /* of the words */
    bool interactive;
    bool wrapped;
    bool memory_in_doubt;
};

static char *next_word(struct scan *scan)
{
    char *word;
    while ((word = strsep(&scan->rest, " ")) && !*word)
        continue;
    return word;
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
    /* A past job's time is what it took. */
    if (key == KEY_NONE || key == KEY_WRAP || key == KEY_TIME ||
        names_a_file(key, value ? value : ""))
        return;
    size_t place = 0;
    while (place < scan->count && scan->options[place]->key != key)
        place++;
    /* A repeat after --wrap is more likely the command's own option. */
    if (scan->wrapped && place < scan->count)
        return;
    scan->memory_in_doubt |=
        scan->wrapped && (key == KEY_MEM || key == KEY_MEM_PER_CPU || key == KEY_MEM_PER_GPU);
    scan->count += place == scan->count;
    scan->options[place] = option;
    scan->values[place] = option->arity == ARITY_NONE ? NULL : value;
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

static struct request request_of(const struct scan *scan)
{
    static const struct line command_line = {.layer = LAYER_COMMAND_LINE, .source = "command line"};
    struct reading reading = {.of_past_job = true};
    struct settings settings = {0};
    for (size_t i = 0; i < scan->count; i++)
        settings_put(&reading, &settings, scan->options[i], scan->values[i],
                     (struct span){.line = &command_line});
    return component_request(&reading, &settings);
}

static void read_options(struct submit_line *line, const char *options, bool interactive)
{
    struct scan scan = {.interactive = interactive, .rest = string_copy(options, strlen(options))};
    scan_options(&scan);
    line->request = request_of(&scan);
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
    line->request = request_empty();
    line->memory_in_doubt = false;
    size_t length = strcspn(text, " ");
    bool interactive = runs(text, length, "srun") || runs(text, length, "salloc");
    line->has_no_script = interactive;
    if ((interactive || runs(text, length, "sbatch")) && strncmp(text + length, " -", 2) == 0)
        read_options(line, text + length, interactive);
    line->request.origin = interactive ? ORIGIN_INTERACTIVE : ORIGIN_BATCH;
}
