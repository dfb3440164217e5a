/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "cli/util/phrase.h"

#include "core/count.h"
#include "core/note.h"

#include <inttypes.h>

static struct text text_of(struct phrase *phrase)
{
    return text_on(phrase->text, sizeof(phrase->text));
}

static void add_decimal(struct text *text, int64_t whole, int64_t hundredths)
{
    text_add_number(text, whole);
    if (hundredths % 10)
        text_printf(text, ".%02" PRId64, hundredths);
    else if (hundredths)
        text_printf(text, ".%" PRId64, hundredths / 10);
}

struct phrase number_phrase(int64_t number)
{
    struct phrase phrase;
    struct text text = text_of(&phrase);
    if (is_set(number))
        text_add_number(&text, number);
    else
        text_add(&text, "-");
    return phrase;
}

struct phrase count_phrase(int64_t count, const char *noun)
{
    struct phrase phrase;
    struct text text = text_of(&phrase);
    text_add_count(&text, count, noun);
    return phrase;
}

struct phrase size_phrase(int64_t mib)
{
    struct phrase phrase;
    struct text text = text_of(&phrase);
    if (!is_set(mib)) {
        text_add(&text, "-");
    } else if (mib > 1024 && mib % 256 == 0) {
        add_decimal(&text, mib / 1024, mib % 1024 * 100 / 1024);
        text_add(&text, "G");
    } else {
        text_add_size(&text, mib);
    }
    return phrase;
}

struct phrase hours_phrase(int64_t minutes)
{
    struct phrase phrase;
    struct text text = text_of(&phrase);
    add_decimal(&text, minutes / 60, (minutes % 60 * 100 + 30) / 60);
    return phrase;
}

struct phrase cost_phrase(int64_t cpu_minutes)
{
    struct phrase phrase;
    struct text text = text_of(&phrase);
    text_printf(&text, "%s CPU-hour%s", hours_phrase(cpu_minutes).text,
                cpu_minutes == 60 ? "" : "s");
    return phrase;
}

struct phrase type_phrase(const struct node_type *type)
{
    struct phrase phrase;
    struct text text = text_of(&phrase);
    node_type_describe(type, &text);
    return phrase;
}

struct phrase bar_phrase(int64_t part, int64_t whole, int cells)
{
    int64_t filled = count_min(divide_up(count_times(part, cells), whole), cells);
    if (part < whole && filled == cells)
        filled--;
    struct phrase phrase;
    struct text text = text_of(&phrase);
    text_add(&text, "[");
    for (int i = 0; i < cells; i++)
        text_add(&text, i < filled ? "#" : ".");
    text_add(&text, "]");
    return phrase;
}
