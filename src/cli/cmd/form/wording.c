/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "cli/cmd/form/wording.h"

#include <string.h>

static const struct words {
    const char *title;
    const char *option; /* as notes write it, up to its value; or NULL */
    const char *before; /* and after: what stands around a value */
    const char *after;
    bool counted; /* `after` takes a plural */
    bool in_gb;
} words[FIELD_COUNT] = {
    [FIELD_CLUSTER] = {"Cluster", NULL, "", .after = ""},
    [FIELD_QUEUE] = {"Queue", "--partition=", "the queue ", .after = ""},
    [FIELD_NODE_TYPE] = {"Node type", NULL, "", .after = " nodes"},
    [FIELD_NODES] = {"Nodes", "--nodes=", "", " node", .counted = true},
    [FIELD_TASKS] = {"Tasks", "--ntasks=", "", " task", .counted = true},
    [FIELD_TASKS_PER_NODE] = {"Tasks per node", "--ntasks-per-node=", "",
                              .after = " tasks per node"},
    [FIELD_CORES] = {"Cores", "--cpus-per-task=", "", " core", .counted = true},
    [FIELD_MEM_PER_CORE] = {"Memory per core", "--mem-per-cpu=", "", " per core", .in_gb = true},
    [FIELD_MEMORY] = {"Memory", "--mem=", "", " of memory", .in_gb = true},
    [FIELD_GPUS] = {"GPUs", "--gres=gpu:", "", " GPU", .counted = true},
    [FIELD_HOURS] = {"Run time", "--time=", "a run time of ", .after = ""},
    [FIELD_ACCOUNT] = {"Account", "--account=", "the account ", .after = ""},
    [FIELD_QOS] = {"QOS", "--qos=", "the QOS ", .after = ""},
    [FIELD_RESERVATION] = {"Reservation", "--reservation=", "the reservation ", .after = ""},
};

const char *wording_title(enum field field)
{
    return words[field].title;
}

static void add_value(struct string *text, const struct words *field, const char *value,
                      size_t length, const char *unit)
{
    bool plural = field->counted && !(length == 1 && *value == '1');
    string_add(text, "%s%.*s%s%s%s", field->before, (int)length, value, unit, field->after,
               plural ? "s" : "");
}

/* Returns how much of `prose` it has put into other words, which may be none. */
static size_t add_option(struct string *text, const char *prose)
{
    for (const struct words *field = words; field < words + FIELD_COUNT; field++) {
        size_t name = field->option ? strcspn(field->option, "=") : 0;
        if (!name || strncmp(prose, field->option, name) != 0 || !strchr("= .,", prose[name]))
            continue;
        size_t start = strlen(field->option);
        if (strncmp(prose, field->option, start) != 0) {
            string_add(text, "'%s'", field->title);
            return name;
        }
        size_t length = strcspn(prose + start, " ,;");
        length -= length > 0 && prose[start + length - 1] == '.';
        add_value(text, field, prose + start, length, "");
        return start + length;
    }
    return 0;
}

/* A form's word for a partition. Returns how much of `prose` that stands for, which may be none. */
static size_t add_queue(struct string *text, const char *prose)
{
    static const char word[] = " partition";
    size_t length = strlen(word);
    if (strncmp(prose, word, length) != 0 ||
        !strchr(" .,'", prose[length + (prose[length] == 's')]))
        return 0;
    string_add(text, " queue");
    return length;
}

const char *wording_prose(const char *prose)
{
    struct string text = {0};
    while (*prose) {
        size_t taken = add_option(&text, prose);
        if (taken == 0)
            taken = add_queue(&text, prose);
        if (taken == 0)
            string_add_bytes(&text, prose, ++taken);
        prose += taken;
    }
    return string_end(&text);
}

const char *wording_action(const json_t *fields)
{
    struct string text = {0};
    for (enum field field = 0; field < FIELD_COUNT; field++) {
        const char *value = json_string_value(json_object_get(fields, field_name(field)));
        if (!value || !*value)
            continue;
        string_add(&text, "%s", text.length ? ", " : "Use ");
        add_value(&text, &words[field], value, strlen(value), words[field].in_gb ? "G" : "");
    }
    return string_end(&text);
}
