/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "cli/slurm/sacct/values.h"

#include "cli/util/list.h"
#include "core/count.h"
#include "core/syntax/size.h"

#include <ctype.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

/* Slurm keeps counts and times in 32 bits, so the product of two cannot overflow unnoticed. */
#define COUNT_MAX INT64_C(0xFFFFFFFF)
#define EPOCH_DIGITS 10 /* as SLURM_TIME_FORMAT=%s prints a time */
#define TYPED_GPU "gres/gpu:"

/* Moves *text past the digits. UNSET if there are none. */
static int64_t take_digits(const char **text)
{
    return isdigit((unsigned char)**text) ? strtoll(*text, (char **)text, 10) : UNSET;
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
    if (!*rest) {
        *mib = divide_up(number, INT64_C(1) << 20);
        return true;
    }
    if (strcmp(rest, "?") == 0)
        return true;
    enum size_status status = size_parse(text, mib);
    return status == SIZE_OK || status == SIZE_INEXACT;
}

bool sacct_read_asked_memory(const char *text, struct asked_memory *memory)
{
    char size[32];
    size_t length = strlen(text);
    if (length >= sizeof(size))
        return false;
    memcpy(size, text, length + 1);
    if (strchr("cn", size[length - 1])) {
        memory->each = size[length - 1];
        size[length - 1] = '\0';
    }
    return sacct_read_memory(size, &memory->mib);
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

bool sacct_read_limit(const char *text, bool raw, int64_t *minutes)
{
    if (list_has("UNLIMITED,Partition_Limit,INVALID", text))
        return true;
    if (raw)
        return sacct_read_count(text, minutes);
    int64_t seconds;
    if (!sacct_read_duration(text, &seconds))
        return false;
    *minutes = divide_up(seconds, 60);
    return *minutes <= COUNT_MAX;
}

bool sacct_read_moment(const char *text, int64_t *moment)
{
    if (!isdigit((unsigned char)*text))
        return strcmp(text, "Unknown") == 0 || strcmp(text, "None") == 0;
    if (strlen(text) == EPOCH_DIGITS)
        return sacct_read_count(text, moment);
    struct tm parts = {0};
    const char *day_end = strptime(text, "%Y-%m-%d", &parts);
    if (!day_end || (*day_end != 'T' && *day_end != ' '))
        return false;
    const char *rest = strptime(day_end + 1, "%H:%M:%S", &parts);
    /* strptime() passes over white space, which here is the sign of a piece of free text. */
    if (!rest || *rest || strpbrk(text, "\t\r\n") || strchr(day_end + 1, ' '))
        return false;
    *moment = timegm(&parts);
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
    if (usage && is_key(key, length, "gres/gpumem"))
        return sacct_read_memory(value, &totals->gpu_mib);
    if (usage)
        return !is_key(key, length, "gres/gpuutil") ||
               sacct_read_count(value, &totals->gpu_percent);
    if (is_key(key, length, "cpu"))
        return sacct_read_count(value, &totals->cpus);
    if (is_key(key, length, "node"))
        return sacct_read_count(value, &totals->nodes);
    if (is_key(key, length, "gres/gpu"))
        return sacct_read_count(value, &totals->gpus);
    size_t prefix = strlen(TYPED_GPU);
    if (length <= prefix || memcmp(key, TYPED_GPU, prefix) != 0)
        return true;
    snprintf(totals->gpu_model, sizeof(totals->gpu_model), "%.*s", (int)(length - prefix),
             key + prefix);
    /* The count of all models comes first, where the site records it. */
    return is_set(totals->gpus) || sacct_read_count(value, &totals->gpus);
}

bool sacct_read_tres(const char *text, bool usage, struct totals *totals)
{
    do {
        const char *key = text;
        size_t key_length = strcspn(key, "=, \n");
        text += key_length;
        if (key_length == 0 || !take(&text, '='))
            return false;
        char value[32] = "";
        size_t length = strcspn(text, ",");
        if (length >= sizeof(value))
            return false;
        memcpy(value, text, length);
        text += length;
        if (!read_entry(key, key_length, value, usage, totals))
            return false;
    } while (take(&text, ','));
    return !*text;
}
