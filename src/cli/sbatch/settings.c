/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "cli/sbatch/settings.h"

#include "cli/sbatch/bad_value.h"
#include "cli/util/memory.h"

#include <string.h>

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
