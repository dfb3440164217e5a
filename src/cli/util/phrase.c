/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "cli/util/phrase.h"

#include "cli/util/format.h"
#include "cli/util/memory.h"
#include "core/count.h"
#include "core/note.h"

#include <inttypes.h>

/* More than a size or a node type's name takes. */
#define PHRASE_MAX 128

static const char *decimal_phrase(int64_t whole, int64_t hundredths)
{
    if (hundredths % 10)
        return string_printf("%" PRId64 ".%02" PRId64, whole, hundredths);
    return hundredths ? string_printf("%" PRId64 ".%" PRId64, whole, hundredths / 10)
                      : number_phrase(whole);
}

const char *number_phrase(int64_t number)
{
    return is_set(number) ? string_printf("%" PRId64, number) : "-";
}

const char *count_phrase(int64_t count, const char *noun)
{
    return string_printf("%" PRId64 " %s%s", count, noun, count == 1 ? "" : "s");
}

const char *option_size_phrase(int64_t mib)
{
    struct text text = text_on(allocate(PHRASE_MAX, 1), PHRASE_MAX);
    text_add_size(&text, mib);
    return text.buffer;
}

const char *size_phrase(int64_t mib)
{
    if (mib > 1024 && mib % 256 == 0)
        return string_printf("%sG", decimal_phrase(mib / 1024, mib % 1024 * 100 / 1024));
    return is_set(mib) ? option_size_phrase(mib) : "-";
}

const char *hours_phrase(int64_t minutes)
{
    return decimal_phrase(minutes / 60, (minutes % 60 * 100 + 30) / 60);
}

const char *cost_phrase(int64_t cpu_minutes)
{
    return string_printf("%s CPU-hour%s", hours_phrase(cpu_minutes), cpu_minutes == 60 ? "" : "s");
}

const char *type_phrase(const struct node_type *type)
{
    return type->name;
}

const char *node_phrase(const char *name)
{
    return name ? name : "several";
}

const char *nodes_phrase(int64_t count, const char *name)
{
    return count_phrase(count, name ? string_printf("%s node", name) : "node");
}

const char *bar_phrase(int64_t part, int64_t whole, int cells)
{
    int64_t filled = count_min(divide_up(count_times(part, cells), whole), cells);
    if (part < whole && filled == cells)
        filled--;
    struct string bar = {0};
    for (int i = 0; i < cells; i++)
        string_add(&bar, "%c", i < filled ? '#' : '.');
    return string_printf("[%s]", string_end(&bar));
}

void short_list_add(struct short_list *list, const char *name)
{
    if (list->count < SHORT_LIST_MAX)
        list->names[list->count] = name;
    list->count++;
}

const char *short_list_phrase(const struct short_list *list, const char *noun)
{
    struct string names = {0};
    for (int64_t i = 0; i < list->count && i < SHORT_LIST_MAX; i++)
        string_join(&names, i == list->count - 1 ? " and " : ", ", "%.64s", list->names[i]);
    if (list->count > SHORT_LIST_MAX)
        string_add(&names, " and %" PRId64 " more", list->count - SHORT_LIST_MAX);
    return string_printf("%s%s %s", noun, list->count == 1 ? "" : "s", string_end(&names));
}
