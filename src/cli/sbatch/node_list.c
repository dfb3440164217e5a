/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "cli/sbatch/node_list.h"

#include "cli/sbatch/script.h"
#include "core/syntax/hostlist.h"

#include <ctype.h>
#include <errno.h>
#include <stdlib.h>
#include <string.h>

/* Rewrites a file's lines as one list, in place. "name*4" repeats a name, which adds no node. */
static void join_lines(char *text)
{
    char *list = text;
    char *end = list;
    while (*text) {
        if (*text == '#')
            text = strchrnul(text, '\n');
        else if (*text == '*')
            text += 1 + strspn(text + 1, "0123456789");
        else if (*text != ',' && !isspace((unsigned char)*text))
            *end++ = *text++;
        else if (text++, end > list && end[-1] != ',')
            *end++ = ',';
    }
    end[end > list && end[-1] == ',' ? -1 : 0] = '\0';
}

static const char *read_file(struct reading *reading, const char *path, struct span span)
{
    char *list = script_read_named_file(path, span);
    if (!list) {
        report(reading, span, LEVEL_ERROR, "bad_node_file", NULL,
               "The file of nodes " QUOTED " cannot be read: %s. Check its path.", path,
               strerror(errno));
        return NULL;
    }
    join_lines(list);
    if (isalnum((unsigned char)*list) && hostlist_count(list) > 0)
        return list;
    report(reading, span, LEVEL_ERROR, "bad_node_file", NULL,
           "The file " QUOTED " is no list of nodes. Write one name on each line.", path);
    return NULL;
}

/* A value with a slash in it is a file's path. */
static const char *read_list(struct reading *reading, const struct setting *setting)
{
    if (strchr(setting->text, '/'))
        return read_file(reading, setting->text, setting->span);
    if (is_set(hostlist_count(setting->text)))
        return *setting->text ? setting->text : NULL;
    if (*setting->text)
        report(reading, setting->span, LEVEL_ERROR, "bad_value", NULL,
               "--%s takes a list of nodes such as n1,n[4-7], not " QUOTED ".",
               setting->option->name, setting->text);
    return NULL;
}

const char *node_list_read(struct reading *reading, const struct settings *settings)
{
    const struct setting *file = setting_of(settings, KEY_NODEFILE);
    const struct setting *list = setting_of(settings, KEY_NODELIST);
    const char *host_file = reading->of_past_job ? NULL : getenv("SLURM_HOSTFILE");
    if (setting_of(settings, KEY_EXCLUDE))
        read_list(reading, setting_of(settings, KEY_EXCLUDE));
    if (setting_is_later(file, list))
        return read_file(reading, file->text, file->span);
    if (list)
        return read_list(reading, list);
    struct line variable = {.layer = LAYER_VARIABLE, .source = "SLURM_HOSTFILE"};
    return host_file ? read_file(reading, host_file, span_of_line(variable)) : NULL;
}
