/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "cli/sbatch/guess.h"

#include "cli/util/memory.h"
#include "core/count.h"
#include "core/spelling.h"

#include <ctype.h>
#include <string.h>

/* Names from other schedulers and from sites' guides, too far from Slurm's for spelling to find. */
static const struct synonym {
    const char *typed;
    const char *meant;
    bool sure;
} synonyms[] = {
    {"memory", "mem", true},
    {"mem-per-node", "mem", true},
    {"memory-per-cpu", "mem-per-cpu", true},
    {"mem-per-core", "mem-per-cpu", true},
    {"cpus", "cpus-per-task", false},
    {"ncpus", "cpus-per-task", false},
    {"cores-per-task", "cpus-per-task", true},
    {"cpus-per-node", "mincpus", false},
    {"ppn", "ntasks-per-node", true},
    {"walltime", "time", true},
    {"time-limit", "time", true},
    {"queue", "partition", true},
    {"name", "job-name", false},
    {"workdir", "chdir", true},
    {"email", "mail-user", true},
    {"project", "account", false},
    {"share", "oversubscribe", false},
};

static bool alike(char a, char b)
{
    return tolower((unsigned char)(a == '_' ? '-' : a)) ==
           tolower((unsigned char)(b == '_' ? '-' : b));
}

/* 0 for the name in any case, 1 for a letter added, lost, changed or swapped, else 2. */
static int count_slips(const char *word, size_t length, const char *name)
{
    size_t rest = strlen(name);
    for (; length && rest && alike(*word, *name); length--, rest--) {
        word++;
        name++;
    }
    for (; length && rest && alike(word[length - 1], name[rest - 1]); length--)
        rest--;
    if (length <= 1 && rest <= 1)
        return length || rest;
    return length == 2 && rest == 2 && alike(word[0], name[1]) && alike(word[1], name[0]) ? 1 : 2;
}

const char *guess_name(const char *word, size_t length, const char *const *names, size_t count,
                       bool *sure)
{
    const char *nearest = spelling_nearest(word, length, names, count);
    int slips = nearest ? count_slips(word, length, nearest) : 2;
    *sure = slips < 2;
    for (size_t i = 0; slips == 1 && i < count; i++)
        *sure &= names[i] == nearest || count_slips(word, length, names[i]) > 1;
    return nearest;
}

const struct sbatch_option *guess_option(const struct client *client, const char *name,
                                         size_t length, bool *sure)
{
    size_t count = 0;
    for (size_t at = 0; client_next_option(client, &at);)
        count++;
    const char **names = allocate(count + ARRAY_LENGTH(synonyms), sizeof(*names));
    for (size_t i = 0, at = 0; i < count; i++)
        names[i] = client_next_option(client, &at)->name;
    for (size_t i = 0; i < ARRAY_LENGTH(synonyms); i++)
        names[count++] = synonyms[i].typed;

    const char *nearest = guess_name(name, length, names, count, sure);
    for (size_t i = 0; i < ARRAY_LENGTH(synonyms); i++)
        if (nearest == synonyms[i].typed) {
            nearest = synonyms[i].meant;
            *sure &= synonyms[i].sure;
        }
    return nearest ? client_by_name(client, nearest, strlen(nearest)) : NULL;
}
