/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Mends a script by trial. A line's corrections are made in a copy, and the copy is read again.
 * The line is offered only if sbatch would accept it, and `resplan fix` takes it only if no
 * correction was a guess and it brings no new remark. */
#include "cli/sbatch/mend.h"

#include "cli/sbatch/parts.h"
#include "cli/util/memory.h"

#include <string.h>

/* These bound the work on a script of any size. resplan(1) states the first two. */
#define HEAD_MAX_BYTES ((size_t)64 * 1024)
#define MENDS_MAX 200
#define ROUNDS_MAX 3 /* one correction may show the next: "#SBACTH --mem=2.5G" */
#define SHOWN_MAX_BYTES 1000

/* A script's start, and what reading it alone finds. */
struct version {
    struct script script;
    struct reading reading;
};

static void read_alone(struct reading *reading, const struct script *script)
{
    struct sources *sources = allocate(1, sizeof(*sources));
    size_t count;
    reading->of_past_job = true;
    command_line_read(reading, 0, NULL, &sources->command);
    sources_read_script(reading, sources, script);
    sources_components(reading, sources, &count);
}

static struct version *version_of(const struct client *client, const char *name, const char *text)
{
    struct version *version = allocate(1, sizeof(*version));
    version->script = (struct script){name, text, strlen(text)};
    version->reading.client = *client;
    read_alone(&version->reading, &version->script);
    return version;
}

static struct version *version_of_head(const struct client *client, const struct script *script)
{
    size_t length = script->length;
    if (length > HEAD_MAX_BYTES) {
        const char *last = memrchr(script->bytes, '\n', HEAD_MAX_BYTES);
        length = last ? (size_t)(last + 1 - script->bytes) : 0;
    }
    return version_of(client, script->name, string_copy(script->bytes, length));
}

static const struct version *with_line(const struct version *version, int number, const char *text)
{
    struct line line = {0};
    while (line.number < number)
        script_next_line(&version->script, &line);
    const char *bytes = version->script.bytes;
    return version_of(
        &version->reading.client, version->script.name,
        string_printf("%.*s%s%s", (int)(line.text - bytes), bytes, text, line.text + line.length));
}

static bool has_like(const struct version *version, const struct remark *remark)
{
    const struct remarks *remarks = &version->reading.remarks;
    for (size_t i = 0; i < remarks->count; i++)
        if (remarks->items[i].line == remark->line &&
            strcmp(remarks->items[i].code, remark->code) == 0)
            return true;
    return false;
}

struct attempt {
    const char *line; /* NULL if there is none that sbatch accepts */
    const struct version *version;
    bool sure;
};

/* A line is refused if it keeps an error or makes one elsewhere. It is a guess if it brings the
 * script a warning, as when a line that was ignored comes to override another. */
static struct attempt try_line(const struct version *version, int number)
{
    struct attempt attempt = {.version = version, .sure = true};
    const char *line;
    for (int round = 0;
         round < ROUNDS_MAX &&
         (line = reading_corrected_line(&attempt.version->reading, number, &attempt.sure));
         round++) {
        attempt.line = line;
        attempt.version = with_line(attempt.version, number, line);
    }
    const struct remarks *remarks = &attempt.version->reading.remarks;
    for (size_t i = 0; i < remarks->count; i++) {
        const struct remark *remark = &remarks->items[i];
        bool is_error = remark->level == LEVEL_ERROR;
        bool is_new = !reading_is_full(&version->reading) && !has_like(version, remark);
        if (is_error && (is_new || remark->line == number))
            attempt.line = NULL;
        attempt.sure &= !is_new;
    }
    return attempt;
}

static const char *shown(const char *line)
{
    const char *safe = line ? line_shown(line, strlen(line)) : NULL;
    return safe && strlen(safe) <= SHOWN_MAX_BYTES ? safe : NULL;
}

static bool corrects_a_line(const struct correction *correction)
{
    return correction->replacement && correction->span.line->text;
}

void mend_suggest(struct reading *reading, const struct script *script)
{
    const struct version *version = NULL;
    for (size_t i = 0; i < reading->remarks.count; i++) {
        struct remark *remark = &reading->remarks.items[i];
        if (!corrects_a_line(&reading->corrections[i]))
            continue;
        version = version ? version : version_of_head(&reading->client, script);
        remark->fix = shown(try_line(version, remark->line).line);
    }
}

/* The version with one more line mended, or NULL. It tries the lines from *next on, then the rest:
 * "--mem-per-gpu" can be mended only once "--gpus" is. */
static const struct version *mend_a_line(const struct version *version, size_t *next,
                                         struct remarks *mended)
{
    const struct remarks *remarks = &version->reading.remarks;
    for (size_t tried = 0; tried < remarks->count; tried++) {
        size_t at = (*next + tried) % remarks->count;
        const struct correction *correction = &version->reading.corrections[at];
        if (!corrects_a_line(correction) || !correction->sure)
            continue;
        int number = remarks->items[at].line;
        struct attempt attempt = try_line(version, number);
        if (!attempt.line || !attempt.sure)
            continue;
        for (size_t i = 0; i < remarks->count; i++)
            if (remarks->items[i].line == number &&
                corrects_a_line(&version->reading.corrections[i]))
                remarks_push(mended, remarks->items[i])->fix = shown(attempt.line);
        *next = at;
        return attempt.version;
    }
    return NULL;
}

static const char *mend_lines(const struct client *client, const struct script *script,
                              struct remarks *mended)
{
    const struct version *version = version_of_head(client, script);
    const char *rest = script->bytes + version->script.length;
    size_t next = 0;
    const struct version *better;
    for (int i = 0; i < MENDS_MAX && (better = mend_a_line(version, &next, mended)); i++)
        version = better;
    return string_printf("%s%s", version->script.bytes, rest);
}

/* This is the only mend that reaches below the header, since sbatch refuses a CRLF on any line. A
 * lone CR ends a line only in a file that has no other line end. */
static const char *with_unix_line_ends(const char *text)
{
    char *unix_text = allocate(strlen(text) + 1, 1);
    bool is_mac = !strchr(text, '\n');
    bool is_dos = strstr(text, "\r\n") != NULL;
    for (char *end = unix_text; *text;) {
        size_t returns = strspn(text, "\r");
        size_t length = returns ? returns : strcspn(text, "\r");
        if (returns && is_mac)
            memset(end, '\n', length);
        else
            memcpy(end, text, length);
        text += length;
        if (!returns || !is_dos || (*text && *text != '\n'))
            end += length;
        *end = '\0';
    }
    return unix_text;
}

/* Adds the faults of the file as a whole that `after` no longer has. */
static void add_mended(const struct reading *before, const struct reading *after,
                       struct remarks *mended)
{
    for (size_t i = 0; i < before->remarks.count; i++) {
        bool left = false;
        for (size_t j = 0; j < after->remarks.count; j++)
            left |= strcmp(before->remarks.items[i].code, after->remarks.items[j].code) == 0;
        if (!left)
            remarks_push(mended, before->remarks.items[i]);
    }
}

struct mending mend_script(const char *path, const struct own_options *own)
{
    struct reading before = {0};
    struct script script;
    if (!script_load_file(&before, path, &script))
        return (struct mending){.left = before.remarks, .invalid = true};
    struct mending mending = {.before = before.loaded.bytes};

    struct reading after = {0};
    script.bytes = with_unix_line_ends(script.bytes);
    script.length = strlen(script.bytes);
    if (version_of_head(&after.client, &script)->reading.met_unknown_option)
        site_options_add(&after.client, own);
    mending.after = mend_lines(&after.client, &script, &mending.mended);
    const char *first = mending.after + strspn(mending.after, " \t\n");
    if (strncmp(first, "#!", 2) == 0)
        mending.after = first;

    if (script_accept(&after, path, mending.after, strlen(mending.after), &script)) {
        add_mended(&before, &after, &mending.mended);
        read_alone(&after, &script);
        mend_suggest(&after, &script);
    }
    reading_finish(&after);
    mending.left = after.remarks;
    mending.invalid = after.invalid;
    return mending;
}
