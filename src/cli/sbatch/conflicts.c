/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "cli/sbatch/conflicts.h"

#include "cli/slurm/release.h"
#include "cli/util/list.h"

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

/* Variables go first: two of them that a typed option displaces are no conflict. */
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
