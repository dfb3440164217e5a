/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "cli/slurm/sacct/values.h"

#include "core/syntax/size.h"
#include "core/text.h"

#include <string.h>

/* Slurm keeps counts and times in 32 bits, so the product of two cannot overflow unnoticed. */
#define COUNT_MAX INT64_C(0xFFFFFFFF)
#define EPOCH_DIGITS 10 /* as SLURM_TIME_FORMAT=%s prints a time */
#define TYPED_GPU "gres/gpu:"

static bool is_digit(char letter)
{
    return letter >= '0' && letter <= '9';
}

/* Moves *text past the digits. UNSET if there are none. */
static int64_t take_digits(const char **text)
{
    int64_t number = is_digit(**text) ? 0 : UNSET;
    for (; is_digit(**text); ++*text)
        number = count_plus(count_times(number, 10), **text - '0');
    return number;
}

static bool take(const char **text, char letter)
{
    bool found = **text == letter;
    *text += found;
    return found;
}

bool sacct_is_id(const char *text)
{
    if (!is_set(take_digits(&text)))
        return false;
    if (text[0] == '_' && text[1] == '[')
        return true;
    if ((take(&text, '_') || take(&text, '+')) && !is_set(take_digits(&text)))
        return false;
    return !*text || (*text == '.' && text[1]);
}

bool sacct_read_count(const char *text, int64_t *count)
{
    *count = take_digits(&text);
    if (is_set(*count) && *text) {
        int64_t hundredths = take(&text, '.') ? take_digits(&text) : 0;
        if (!take(&text, 'K') || hundredths < 0 || hundredths > 99)
            return false;
        *count = count_plus(count_times(*count, 1024), hundredths * 1024 / 100);
    }
    return is_set(*count) && *count <= COUNT_MAX && !*text;
}

bool sacct_read_memory(const char *text, int64_t *mib)
{
    const char *rest = text;
    int64_t number = take_digits(&rest);
    if (!is_set(number) || number == INT64_MAX)
        return false;
    /* The usual forms, of which a replay reads millions. */
    if (!*rest || ((*rest == 'M' || *rest == 'G') && !rest[1])) {
        *mib = *rest ? count_times(number, *rest == 'G' ? 1024 : 1)
                     : divide_up(number, INT64_C(1) << 20);
        return *mib < INT64_MAX;
    }
    if (strcmp(rest, "?") == 0)
        return true;
    enum size_status status = size_parse(text, mib);
    return status == SIZE_OK || status == SIZE_INEXACT;
}

bool sacct_read_duration(const char *text, int64_t *seconds)
{
    int64_t days = 0;
    int64_t clock = take_digits(&text);
    if (is_set(clock) && take(&text, '-')) {
        days = clock;
        clock = take_digits(&text);
    }
    int colons = 0;
    for (; is_set(clock) && take(&text, ':'); colons++) {
        int64_t part = take_digits(&text);
        clock = is_set(part) ? count_plus(count_times(clock, 60), part) : UNSET;
    }
    int64_t thousandths = take(&text, '.') ? take_digits(&text) : 0;
    if (*text || !is_set(clock) || colons < 1 || colons > 2 || !is_set(thousandths))
        return false;
    *seconds = count_plus(count_times(days, 86400), count_plus(clock, thousandths >= 500));
    return *seconds < INT64_MAX;
}

/* Not strptime and timegm, which took an eighth of a replay's time. Only the order matters. */
bool sacct_read_moment(const char *text, int64_t *moment)
{
    static const struct {
        int64_t limit;
        char after;
    } parts[] = {{10000, '-'}, {13, '-'}, {32, 'T'}, {24, ':'}, {60, ':'}, {61, '\0'}};
    if (!is_digit(*text))
        return strcmp(text, "Unknown") == 0 || strcmp(text, "None") == 0;
    if (strlen(text) == EPOCH_DIGITS)
        return sacct_read_count(text, moment);
    *moment = 0;
    for (size_t i = 0; i < ARRAY_LENGTH(parts); i++) {
        int64_t part = take_digits(&text);
        if (!is_set(part) || part >= parts[i].limit || !take(&text, parts[i].after))
            return false;
        *moment = *moment * parts[i].limit + part;
    }
    return true;
}

static bool is_key(const char *key, size_t length, const char *name)
{
    return length == strlen(name) && memcmp(key, name, length) == 0;
}

static bool read_entry(const char *key, size_t length, const char *value, bool usage,
                       struct totals *totals)
{
    if (is_key(key, length, "mem"))
        return sacct_read_memory(value, &totals->memory_mib);
    if (usage)
        return true;
    if (is_key(key, length, "cpu"))
        return sacct_read_count(value, &totals->cpus);
    if (is_key(key, length, "node"))
        return sacct_read_count(value, &totals->nodes);
    if (is_key(key, length, "gres/gpu"))
        return sacct_read_count(value, &totals->gpus);
    size_t prefix = strlen(TYPED_GPU);
    if (length <= prefix || memcmp(key, TYPED_GPU, prefix) != 0)
        return true;
    struct text model = text_on(totals->gpu_model, sizeof(totals->gpu_model));
    text_add_bytes(&model, key + prefix, length - prefix);
    /* The count of all models comes first, where the site records it. */
    return is_set(totals->gpus) || sacct_read_count(value, &totals->gpus);
}

bool sacct_read_tres(const char *text, bool usage, struct totals *totals)
{
    do {
        const char *key = text;
        while (*text && *text != '=' && *text != ',' && *text != ' ' && *text != '\n')
            text++;
        size_t key_length = (size_t)(text - key);
        if (key_length == 0 || !take(&text, '='))
            return false;
        char value[32];
        size_t length = 0;
        while (*text && *text != ',' && length + 1 < sizeof(value))
            value[length++] = *text++;
        value[length] = '\0';
        if (!read_entry(key, key_length, value, usage, totals))
            return false;
    } while (take(&text, ','));
    return !*text;
}
