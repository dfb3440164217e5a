/* SPDX-License-Identifier: GPL-2.0-or-later */
/* A setting is an option with its value and its place. Each is checked as it is put, and a later
 * one overrides an earlier one. Once all layers are laid, the options that exclude each other
 * are resolved. */
#include "cli/sbatch/parts.h"
#include "cli/slurm/release.h"
#include "cli/util/list.h"
#include "cli/util/memory.h"
#include "core/syntax/size.h"

#include <ctype.h>
#include <string.h>

const char *option_spell(const struct sbatch_option *option, const char *value, struct span span)
{
    if (!value || span.line->layer == LAYER_FOREIGN)
        return NULL;
    struct string text = {0};
    if (span.line->layer == LAYER_VARIABLE)
        string_add(&text, "%s=", span.line->source);
    else
        string_add(&text, "--%s=", option->name);
    const char *quote = strpbrk(value, " \t\v\f\r#'\"\\") ? "\"" : "";
    string_add(&text, "%s", quote);
    for (; *value; value++)
        string_add(&text, "%s%c", strchr("\"\\", *value) ? "\\" : "", *value);
    string_add(&text, "%s", quote);
    return string_end(&text);
}

static bool has_shell_variable(const char *text, struct span span)
{
    const char *dollar = strchr(text, '$');
    return span.line->number && dollar && dollar[1] &&
           (isalnum((unsigned char)dollar[1]) || strchr("_{(", dollar[1]));
}

static void report_shell_variable(struct reading *reading, const struct sbatch_option *option,
                                  const char *text, struct span span, enum note_level level)
{
    report(reading, span, level, "shell_variable", NULL,
           "sbatch does not expand variables in a directive, so --%s gets " QUOTED " as it stands. "
           "Write the value out, or give --%s on the command line.",
           option->name, text, option->name);
}

/* A value that holds a look-alike space may be several words, so its place is typed again. */
static const char *respell_value(const struct sbatch_option *option, const char *text,
                                 const char *mended, struct span span)
{
    if (typography_find(text) && span.line->layer == LAYER_SBATCH && span.line->text &&
        (!mended || strchr(mended, ' ')))
        return typography_plain(span_text(span));
    return option_spell(option, mended, span);
}

static void report_refused(struct reading *reading, const struct sbatch_option *option,
                           const char *text, struct span span)
{
    bool sure;
    const char *mended = value_mend(option, text, &sure);
    const char *fix = respell_value(option, text, mended, span);
    const char *advice = mended ? string_printf(" Write %.80s.", mended) : "";
    const char *lookalike = typography_find(text);
    int64_t mib;
    if (has_shell_variable(text, span))
        report_shell_variable(reading, option, text, span, LEVEL_ERROR);
    else if (!*text)
        report(reading, span, LEVEL_ERROR, "missing_value", NULL, "--%s has no value. It takes %s.",
               option->name, option->kind->expects);
    else if (lookalike)
        report(reading, span, LEVEL_ERROR, "typographic_character", fix,
               "The value of --%s, " QUOTED ", holds %s, which %s cannot read.%s", option->name,
               text, lookalike, client_name(&reading->client), advice)
            ->sure = sure || !mended;
    else if (option->kind == &VALUE_SIZE && size_parse_sbatch(text, &mib) == SIZE_TOO_LARGE)
        report(reading, span, LEVEL_ERROR, "bad_value", NULL,
               "The value of --%s, " QUOTED ", is too large to count. Ask for what a node has.",
               option->name, text);
    else
        report(reading, span, LEVEL_ERROR, "bad_value", fix, "--%s takes %s, not " QUOTED ".%s",
               option->name, option->kind->expects, text, advice)
            ->sure = sure;
}

/* sbatch sends any text on, though Slurm will then know no such partition or account. */
static void warn_of_literal(struct reading *reading, const struct sbatch_option *option,
                            const char *text, struct span span)
{
    bool is_free_text = option->key == KEY_NONE || key_is_path(option->key);
    const char *lookalike = is_free_text ? NULL : typography_find(text);
    if (has_shell_variable(text, span)) {
        report_shell_variable(reading, option, text, span, LEVEL_WARNING);
    } else if (option->key != KEY_WRAP && (lookalike || *text == '=')) {
        bool sure;
        const char *mended = value_mend(option, text, &sure);
        /* "== run 3 ==" may be meant. */
        sure &= lookalike || (mended && strcmp(mended, text + 1) == 0);
        report(reading, span, LEVEL_WARNING, lookalike ? "typographic_character" : "stray_equals",
               lookalike ? respell_value(option, text, mended, span)
                         : option_spell(option, mended, span),
               "%s takes %s as part of the value, so --%s gets " QUOTED ". Remove it.",
               client_name(&reading->client), lookalike ? lookalike : "the equals sign",
               option->name, text)
            ->sure = sure;
    }
}

bool value_check(struct reading *reading, const struct sbatch_option *option, const char *text,
                 struct span span, struct option_value *value)
{
    if (option->kind && !option->kind->read(text, value)) {
        report_refused(reading, option, text, span);
        return false;
    }
    if (!reading_is_full(reading))
        warn_of_literal(reading, option, text, span);
    return true;
}

struct settings *components_add(struct reading *reading, struct components *components,
                                struct span span)
{
    if (components->count < COMPONENTS_MAX)
        components->at[components->count++] = allocate(1, sizeof(struct settings));
    else
        report(reading, span, LEVEL_ERROR, "too_many_components", NULL,
               "A heterogeneous job has at most %d components. Split it into several jobs.",
               COMPONENTS_MAX);
    return components->at[components->count - 1];
}

const struct setting *setting_of(const struct settings *settings, enum option_key key)
{
    return settings->of[key].option && !settings->of[key].off ? &settings->of[key] : NULL;
}

const char *setting_text(const struct settings *settings, enum option_key key)
{
    return setting_of(settings, key) ? settings->of[key].text : NULL;
}

int64_t setting_number(const struct settings *settings, enum option_key key)
{
    const struct setting *setting = setting_of(settings, key);
    return setting && !setting->faulty ? setting->value.part[0] : UNSET;
}

bool setting_is_later(const struct setting *a, const struct setting *b)
{
    if (!a || !b)
        return a != NULL;
    if (a->span.line->layer != b->span.line->layer)
        return a->span.line->layer > b->span.line->layer;
    return a->order > b->order;
}

bool setting_is_typed(const struct settings *settings, enum option_key key)
{
    return setting_of(settings, key) && !settings->of[key].provisional &&
           settings->of[key].span.line->layer != LAYER_VARIABLE;
}

/* Overriding a script on the command line is what the command line is for, so that goes unsaid. */
static void report_override(struct reading *reading, const struct setting *old,
                            const struct setting *new)
{
    if (!old->option || !old->text || !new->text || old->faulty || new->faulty || new->extends ||
        !old->span.line->number || new->span.line->layer == LAYER_COMMAND_LINE ||
        reading_is_full(reading))
        return;
    bool same = old->option->kind ? memcmp(&old->value, &new->value, sizeof(old->value)) == 0
                                  : strcmp(old->text, new->text) == 0;
    if (!same)
        report(reading, old->span, LEVEL_WARNING, "overridden", NULL,
               "sbatch ignores this --%s, since %s sets it to " QUOTED ". Keep one of the two.",
               old->option->name, span_describe(new->span), new->text);
}

void settings_put(struct reading *reading, struct settings *settings,
                  const struct sbatch_option *option, const char *text, struct span span)
{
    if (text && !*text && option->arity == ARITY_OPTIONAL)
        text = NULL;
    if (text && option->key != KEY_NONE && strlen(text) > (size_t)VALUE_MAX_KIB * 1024) {
        report(reading, span, LEVEL_ERROR, "value_too_long", NULL,
               "The value of --%s is longer than %d KiB, the most that resplan reads. Shorten it.",
               option->name, VALUE_MAX_KIB);
        return;
    }
    struct setting setting = {
        .option = option, .text = text, .span = span, .order = reading->settings_made++};
    if (text)
        setting.faulty = !value_check(reading, option, text, span, &setting.value);

    if ((option->traits & COMMAND_LINE_ONLY) && span.line->layer != LAYER_COMMAND_LINE) {
        if (option->key == KEY_WRAP)
            report(reading, span, LEVEL_WARNING, "ignored_option", NULL,
                   "sbatch ignores --wrap in a script. Write the command below the directives.");
    } else if (option->key != KEY_NONE) {
        report_override(reading, &settings->of[option->key], &setting);
        settings->of[option->key] = setting;
    }
}

void settings_overlay(struct reading *reading, struct settings *settings,
                      const struct settings *higher)
{
    for (size_t key = 0; key < KEY_COUNT; key++) {
        const struct setting *new = &higher->of[key];
        if (!new->option)
            continue;
        if (setting_is_later(new, setting_of(settings, key)) &&
            new->span.line->layer != LAYER_SBATCH)
            report_override(reading, &settings->of[key], new);
        settings->of[key] = *new;
    }
}

enum exclusion {
    ALWAYS,
    TYPED_WINS, /* a typed option displaces a variable; two of a kind are refused */
    BOTH_TYPED,
};

static const struct conflict {
    enum option_key a;
    enum option_key b;
    enum exclusion exclusion;
} conflicts[] = {
    {KEY_MEM, KEY_MEM_PER_CPU, TYPED_WINS},
    {KEY_MEM, KEY_MEM_PER_GPU, TYPED_WINS},
    {KEY_MEM_PER_CPU, KEY_MEM_PER_GPU, TYPED_WINS},
    {KEY_CPUS_PER_TASK, KEY_CPUS_PER_GPU, TYPED_WINS},
    {KEY_CORE_SPEC, KEY_THREAD_SPEC, TYPED_WINS},
    {KEY_NTASKS_PER_GPU, KEY_GPUS_PER_TASK, ALWAYS},
    {KEY_NTASKS_PER_GPU, KEY_GPUS_PER_SOCKET, ALWAYS},
    {KEY_NTASKS_PER_GPU, KEY_NTASKS_PER_NODE, ALWAYS},
    {KEY_NTASKS_PER_GPU, KEY_TRES_PER_TASK, ALWAYS},
    {KEY_QUIET, KEY_VERBOSE, ALWAYS},
    {KEY_BB, KEY_BBF, ALWAYS},
    {KEY_EXACT, KEY_WHOLE, ALWAYS},
    {KEY_PTY, KEY_STEP_FILE, ALWAYS},
    {KEY_EXCLUSIVE, KEY_OVERLAP, BOTH_TYPED},
};

void conflict_report(struct reading *reading, const struct setting *a, const struct setting *b)
{
    const struct setting *later = setting_is_later(a, b) ? a : b;
    const struct setting *earlier = later == a ? b : a;
    report(reading, later->span, LEVEL_ERROR, "conflicting_options", NULL,
           "%s refuses --%s together with --%s (from %s). Keep one of the two.",
           client_name(&reading->client), later->option->name, earlier->option->name,
           span_describe(earlier->span));
}

static void drop(struct settings *settings, enum option_key key)
{
    settings->of[key] = (struct setting){0};
}

/* This comes before the search for conflicts, since two variables that a typed option displaces
 * do not conflict. */
static void drop_displaced_variables(struct settings *settings)
{
    for (size_t i = 0; i < ARRAY_LENGTH(conflicts); i++) {
        struct conflict pair = conflicts[i];
        bool a_typed = setting_is_typed(settings, pair.a);
        if (pair.exclusion == TYPED_WINS && a_typed != setting_is_typed(settings, pair.b))
            drop(settings, a_typed ? pair.b : pair.a);
    }
}

/* A typed option that sets threads or tasks a core, or binds tasks, displaces --hint, and a typed
 * --hint displaces a variable that does. */
static void resolve_hint(struct reading *reading, struct settings *settings)
{
    static const enum option_key rivals[] = {KEY_NTASKS_PER_CORE,  KEY_EXTRA_NODE_INFO,
                                             KEY_THREADS_PER_CORE, KEY_CPU_BIND,
                                             KEY_CORES_PER_SOCKET, KEY_SOCKETS_PER_NODE};
    const struct setting *hint = setting_of(settings, KEY_HINT);
    bool typed = setting_is_typed(settings, KEY_HINT);
    for (size_t i = 0; hint && i < ARRAY_LENGTH(rivals); i++) {
        const struct setting *rival = setting_of(settings, rivals[i]);
        if (!rival || list_within(rival->text, "v,verbose,q,quiet"))
            continue;
        if ((rivals[i] == KEY_CORES_PER_SOCKET || rivals[i] == KEY_SOCKETS_PER_NODE) &&
            !slurm_installed_has(QUIRK_LAYOUT_DISPLACES_HINT))
            continue;
        if (typed && !setting_is_typed(settings, rivals[i])) {
            drop(settings, rivals[i]);
            continue;
        }
        if (typed)
            report(reading, hint->span, LEVEL_WARNING, "ignored_option", NULL,
                   "%s ignores --hint, since %s gives --%s. Keep one of the two.",
                   client_name(&reading->client), span_describe(rival->span), rival->option->name);
        drop(settings, KEY_HINT);
        return;
    }
}

void conflicts_resolve(struct reading *reading, struct settings *settings)
{
    drop_displaced_variables(settings);
    for (size_t i = 0; i < ARRAY_LENGTH(conflicts); i++) {
        struct conflict pair = conflicts[i];
        bool typed = setting_is_typed(settings, pair.a) && setting_is_typed(settings, pair.b);
        if (setting_of(settings, pair.a) && setting_of(settings, pair.b) &&
            (typed || pair.exclusion != BOTH_TYPED))
            conflict_report(reading, &settings->of[pair.a], &settings->of[pair.b]);
    }
    resolve_hint(reading, settings);
}
