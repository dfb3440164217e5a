/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "cli/answer/history/submit_line.h"

#include "cli/sbatch/component.h"
#include "cli/util/memory.h"
#include "core/arena.h"

#include <stdlib.h>
#include <string.h>

/* srun's short options that sbatch lacks and that take a value. */
#define SRUN_LETTERS_WITH_VALUE "rT"

/* Users submit the same few requests over and over, under different names. */
#define KNOWN_MAX 1024
#define KNOWN_KEY_MAX 512

struct known_request {
    char *key;
    struct request request;
    struct arena *arena;
};

/* Finding an option goes through the whole table. */
struct known_name {
    char name[24]; /* "-c" or "--mem" */
    const struct sbatch_option *option;
};

struct known {
    struct known_request requests[KNOWN_MAX];
    struct known_name names[KNOWN_MAX];
};

/* The options that shape the request, each once. */
struct scan {
    const struct sbatch_option *options[KEY_COUNT];
    const char *values[KEY_COUNT];
    size_t count;
    struct known *known;
    char *rest; /* of the words */
    bool interactive;
    bool wrapped;
    bool memory_in_doubt;
};

static size_t place_of(const char *bytes, size_t length)
{
    size_t hash = 0;
    for (size_t i = 0; i < length; i++)
        hash = hash * 131 + (unsigned char)bytes[i];
    return (hash ^ hash >> 17) % KNOWN_MAX;
}

/* The name has its dashes, and need not end in NUL. */
static const struct sbatch_option *find_option(struct scan *scan, const char *name, size_t length)
{
    struct known_name *known = &scan->known->names[place_of(name, length)];
    if (length >= sizeof(known->name))
        return NULL; /* no option of such a name shapes a request */
    if (known->name[length] || memcmp(known->name, name, length) != 0) {
        bool everywhere;
        *known = (struct known_name){
            .option = length > 2 ? option_by_prefix(name + 2, length - 2, &everywhere)
                                 : option_by_letter(name[1])};
        memcpy(known->name, name, length);
    }
    return known->option;
}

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
    const struct sbatch_option *option = find_option(scan, name, length);
    if (option)
        take_option(scan, option, name[length] ? name + length + 1 : NULL);
}

static void take_short(struct scan *scan, const char *letters)
{
    for (; *letters; letters++) {
        const struct sbatch_option *option = find_option(scan, (char[]){'-', *letters}, 2);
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
            take_long(scan, word);
        else if (is_option)
            take_short(scan, word + 1);
        else if (!scan->wrapped)
            return;
    }
}

static void forget(struct known_request *known)
{
    arena_destroy(known->arena);
    *known = (struct known_request){0};
}

static void learn(struct known_request *known, const struct scan *scan, const struct text *key)
{
    forget(known);
    struct reading reading;
    reading_start(&reading);
    known->arena = reading.arena;
    known->key = key->truncated ? NULL : reading_copy(&reading, key->buffer, key->length);
    struct span span = reading_span(
        &reading, (struct line){.layer = LAYER_COMMAND_LINE, .source = "command line"});
    struct settings settings = {0};
    for (size_t i = 0; i < scan->count; i++) {
        const char *value = scan->values[i];
        settings_put(&reading, &settings, scan->options[i],
                     value ? reading_copy(&reading, value, strlen(value)) : NULL, span);
    }
    known->request = component_request(&reading, &settings);
    if (!setting_of(&settings, KEY_NODELIST))
        known->request.nodelist = NULL; /* $SLURM_HOSTFILE is ours, and not the job's */
}

static struct request request_of(const struct scan *scan)
{
    char buffer[KNOWN_KEY_MAX];
    struct text key = text_on(buffer, sizeof(buffer));
    for (size_t i = 0; i < scan->count; i++) {
        const char head[] = {' ', (char)('!' + scan->options[i]->key), '='};
        text_add_bytes(&key, head, scan->values[i] ? 3 : 2);
        text_add(&key, scan->values[i] ? scan->values[i] : "");
    }
    struct known_request *known = &scan->known->requests[place_of(buffer, key.length)];
    if (key.truncated || !known->key || strcmp(known->key, buffer) != 0)
        learn(known, scan, &key);
    return known->request;
}

static void read_options(struct submit_line *line, const char *options, bool interactive)
{
    char *words = allocated(strdup(options));
    if (!line->known)
        line->known = allocated(calloc(1, sizeof(*line->known)));
    struct scan scan = {.known = line->known, .interactive = interactive, .rest = words};
    scan_options(&scan);
    line->request = request_of(&scan);
    line->has_no_script |= scan.wrapped;
    line->memory_in_doubt = scan.memory_in_doubt;
    free(words);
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

void submit_line_clear(struct submit_line *line)
{
    for (size_t i = 0; line->known && i < KNOWN_MAX; i++)
        forget(&line->known->requests[i]);
    free(line->known);
    *line = (struct submit_line){0};
}
