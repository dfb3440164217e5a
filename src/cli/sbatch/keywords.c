/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The values that are made of fixed words, such as --mail-type=END,FAIL. Each is accepted
 * exactly as sbatch accepts it. */
#include "cli/sbatch/options.h"
#include "core/count.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

#define NOT_FOUND (-1)

/* Moves *text to the next of the separators or to the end, and says which keyword it passed. */
static int take_keyword(const char **text, const char *separators, const char *const *keywords)
{
    const char *start = *text;
    size_t length = strcspn(start, separators);
    *text += length;
    for (int i = 0; keywords[i]; i++)
        if (strlen(keywords[i]) == length && strncasecmp(start, keywords[i], length) == 0)
            return i;
    return NOT_FOUND;
}

static bool take_any_prefix(const char **text, const char *const *prefixes)
{
    for (; *prefixes; prefixes++)
        if (take_prefix(text, *prefixes))
            return true;
    return false;
}

/* One bit for each keyword in a comma list. *unknown says whether there were other words. */
static int64_t read_set(const char *text, const char *const *keywords, bool *unknown)
{
    int64_t set = 0;
    *unknown = false;
    while (*(text += strspn(text, ","))) {
        int index = take_keyword(&text, ",", keywords);
        if (index == NOT_FOUND)
            *unknown = true;
        else
            set |= INT64_C(1) << index;
    }
    return set;
}

static const char *const sharing[] = {"exclusive", "oversubscribe", "user", "mcs", "topo", NULL};

static bool read_exclusive(const char *text, struct option_value *value)
{
    int index = take_keyword(&text, "", sharing);
    value->part[0] = index == 0;
    value->part[1] = index == 2 || index == 3; /* user or mcs */
    return index != NOT_FOUND;
}

static const char *const methods[] = {"block", "cyclic", "*", "fcyclic", NULL};
static const char *const node_orders[] = {"arbitrary", "hostfile", NULL};
static const char *const packings[] = {"pack", "nopack", NULL};

static bool read_plane(const char *text, struct option_value *value)
{
    const char *equals = strchr(text, '=');
    const char *size = equals ? equals + 1 : getenv("SLURM_DIST_PLANESIZE");
    if (!size || !VALUE_POSITIVE.read(size, value))
        return false;
    *value = (struct option_value){{DISTRIBUTION_PLANE, value->part[0]}};
    return true;
}

static bool read_distribution(const char *text, struct option_value *value)
{
    if (take_prefix(&text, "plane"))
        return read_plane(text, value);
    const char *after_order = text;
    const char *after_packing = text;
    value->part[0] = DISTRIBUTION_OTHER;
    if (take_keyword(&after_order, ",", node_orders) != NOT_FOUND) {
        value->part[0] = DISTRIBUTION_ARBITRARY;
        text = after_order;
    } else if (take_keyword(&after_packing, ",", packings) != NOT_FOUND) {
        text = after_packing;
    } else {
        for (int level = 0; level == 0 || (*text && *text != ','); level++) {
            int index = take_keyword(&text, ":,", methods);
            if (index == NOT_FOUND || level > 2 || (level == 0 && *methods[index] == 'f'))
                return false;
            text += strspn(text, ":");
        }
    }
    return !take_prefix(&text, ",") || !*text || take_keyword(&text, "", packings) != NOT_FOUND;
}

static const char *const hints[] = {"compute_bound", "memory_bound", "multithread", "nomultithread",
                                    NULL};

static bool read_hint(const char *text, struct option_value *value)
{
    static const struct {
        int64_t sets, clears;
    } effects[] = {{HINT_ONE_THREAD | HINT_ANY_LAYOUT, HINT_ONE_CORE},
                   {HINT_ONE_THREAD | HINT_ONE_CORE, 0},
                   {HINT_SHARED_CORES, HINT_ONE_THREAD},
                   {HINT_ONE_THREAD, 0}};
    value->part[0] = 0;
    do {
        int index = take_keyword(&text, ",;", hints);
        if (index == NOT_FOUND)
            return false;
        value->part[0] = (value->part[0] & ~effects[index].clears) | effects[index].sets;
    } while (*text++);
    return true;
}

static const char *const mail_types[] = {"NONE",
                                         "BEGIN",
                                         "END",
                                         "FAIL",
                                         "ALL",
                                         "REQUEUE",
                                         "ARRAY_TASKS",
                                         "STAGE_OUT",
                                         "INVALID_DEPEND",
                                         "TIME_LIMIT",
                                         "TIME_LIMIT_90",
                                         "TIME_LIMIT_80",
                                         "TIME_LIMIT_50",
                                         NULL};

/* One known word is enough for sbatch, which drops the others. */
static bool read_mail_type(const char *text, struct option_value *value)
{
    bool unknown;
    value->part[0] = read_set(text, mail_types, &unknown);
    return value->part[0] != 0;
}

static const char *const yes_no[] = {"no", "yes", NULL};

static bool read_yes_no(const char *text, struct option_value *value)
{
    value->part[0] = take_keyword(&text, "", yes_no);
    return value->part[0] != NOT_FOUND;
}

static const char *const no_kill[] = {"off", "no", "set", NULL};

static bool read_no_kill(const char *text, struct option_value *value)
{
    value->part[0] = take_keyword(&text, "", no_kill);
    return value->part[0] != NOT_FOUND;
}

static bool read_open_mode(const char *text, struct option_value *value)
{
    value->part[0] = tolower((unsigned char)*text);
    return value->part[0] == 'a' || value->part[0] == 't';
}

/* In pairs that exclude each other. */
static const char *const gres_flags[] = {"disable-binding", "enforce-binding",
                                         "multiple-tasks-per-sharing", "one-task-per-sharing",
                                         NULL};

static bool read_gres_flags(const char *text, struct option_value *value)
{
    bool unknown;
    int64_t set = value->part[0] = read_set(text, gres_flags, &unknown);
    return !unknown && (set & 3) != 3 && (set >> 2) != 3;
}

static bool read_signal(const char *text, struct option_value *value)
{
    static const char *const names[] = {"HUP",  "INT",  "QUIT", "ABRT", "KILL", "ALRM", "TERM",
                                        "CHLD", "USR1", "USR2", "PIPE", "URG",  "CONT", "STOP",
                                        "TSTP", "TTIN", "TTOU", "XCPU", NULL};
    static const char *const flags[] = {"R", "B", "R", ":"};
    for (size_t i = 0; i < ARRAY_LENGTH(flags); i++)
        value->part[1] |= take_prefix(&text, flags[i]) && *flags[i] == 'B';
    if (isdigit((unsigned char)*text)) {
        if (take_number(&text) % (UINT16_MAX + 1) == 0)
            return false;
    } else {
        take_prefix(&text, "SIG");
        if (take_keyword(&text, "@", names) == NOT_FOUND)
            return false;
    }
    value->part[0] = take_prefix(&text, "@") ? take_number(&text) : 0;
    return !*text && value->part[0] >= 0 && value->part[0] <= UINT16_MAX;
}

static const char *const profiles[] = {"none", "all", "energy", "task", "lustre", "network", NULL};

static bool read_profile(const char *text, struct option_value *value)
{
    for (value->part[0] = 0; profiles[value->part[0]]; value->part[0]++)
        if (strcasestr(text, profiles[value->part[0]]))
            return true;
    return false;
}

/* A comma list of keywords and of items such as map_mem:0,1, whose numbers have commas too. */
static bool is_binding(const char *text, const char *const *keywords, const char *const *lists)
{
    do {
        if (take_any_prefix(&text, lists)) {
            text += strspn(text, ":=");
            size_t length = strspn(text, "0123456789abcdefABCDEFxX*,");
            while (length > 0 && text[length] && text[length] != ',')
                length--;
            if (length == 0)
                return false;
            text += length;
        } else if (take_keyword(&text, ",;", keywords) == NOT_FOUND) {
            return false;
        }
    } while (*text++);
    return true;
}

static const char *const memory_bindings[] = {"local",  "none",    "rank",  "prefer", "sort",
                                              "nosort", "verbose", "quiet", "no",     "p",
                                              "q",      "v",       NULL};

static bool read_mem_bind(const char *text, struct option_value *value)
{
    static const char *const lists[] = {"map_mem", "mapmem", "mask_mem", "maskmem", NULL};
    (void)value;
    return is_binding(text, memory_bindings, lists);
}

static const char *const gpu_bindings[] = {"closest", "none", "verbose", NULL};

static bool read_gpu_bind(const char *text, struct option_value *value)
{
    static const char *const lists[] = {"map_gpu", "mask_gpu", "single", "per_task", NULL};
    (void)value;
    return is_binding(text, gpu_bindings, lists);
}

static bool read_accounting(const char *text, struct option_value *value)
{
    static const char *const types[] = {"task=", "energy=", "network=", "filesystem=", NULL};
    while (*(text += strspn(text, ","))) {
        take_any_prefix(&text, types);
        if (!isdigit((unsigned char)*text))
            return false;
        value->part[0] = take_number(&text);
        text += strcspn(text, ",");
    }
    return true;
}

/* Which governors and ranges are allowed depends on slurm.conf, so only the words are checked. */
static bool read_cpu_frequency(const char *text, struct option_value *value)
{
    static const char *const starts[] = {"lo",  "hi",   "med",  "co",   "perf",
                                         "pow", "user", "onde", "sche", NULL};
    do {
        if (take_any_prefix(&text, starts))
            text += strcspn(text, "-:");
        else if ((value->part[0] = take_number(&text)) <= 0)
            return false;
    } while (take_prefix(&text, "-") || take_prefix(&text, ":"));
    return !*text;
}

const struct value_kind VALUE_EXCLUSIVE = {read_exclusive, "no value, or user, mcs or topo",
                                           sharing};
const struct value_kind VALUE_DISTRIBUTION = {
    read_distribution, "block, cyclic, arbitrary, plane=SIZE, or a form such as block:cyclic",
    methods};
const struct value_kind VALUE_HINT = {
    read_hint, "compute_bound, memory_bound, multithread or nomultithread", hints};
const struct value_kind VALUE_MAIL_TYPE = {
    read_mail_type, "a list of events such as BEGIN,END,FAIL, or ALL or NONE", mail_types};
const struct value_kind VALUE_YES_NO = {read_yes_no, "yes or no", yes_no};
const struct value_kind VALUE_NO_KILL = {read_no_kill, "no value, or off", no_kill};
const struct value_kind VALUE_OPEN_MODE = {read_open_mode, "append or truncate", NULL};
const struct value_kind VALUE_GRES_FLAGS = {
    read_gres_flags, "flags such as enforce-binding or disable-binding", gres_flags};
const struct value_kind VALUE_SIGNAL = {read_signal, "[B:]SIGNAL[@SECONDS], such as B:USR1@60",
                                        NULL};
const struct value_kind VALUE_PROFILE = {
    read_profile, "all, none, or a list of energy, task, lustre and network", profiles};
const struct value_kind VALUE_MEM_BIND = {
    read_mem_bind, "local, none, rank, map_mem:LIST or mask_mem:LIST", memory_bindings};
const struct value_kind VALUE_GPU_BIND = {
    read_gpu_bind, "closest, none, single:N, per_task:N, map_gpu:LIST or mask_gpu:LIST",
    gpu_bindings};
const struct value_kind VALUE_ACCOUNTING = {read_accounting, "TYPE=SECONDS, such as task=30", NULL};
const struct value_kind VALUE_CPU_FREQUENCY = {
    read_cpu_frequency, "kilohertz, low, medium, high, or a governor such as Performance", NULL};
