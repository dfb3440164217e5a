/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Reads a form's KEY=VALUE words. People type counts, sizes and times into a form more freely
 * than sbatch allows, so each has a reader of its own here. A reader takes text whose decimals
 * have a point, rounds up, saturates, and returns UNSET for what it cannot read. */
#include "cli/cmd/form/form.h"
#include "cli/util/format.h"
#include "cli/util/memory.h"
#include "cli/util/phrase.h"
#include "core/count.h"
#include "core/spelling.h"
#include "core/syntax/size.h"

#include <ctype.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

#define DIGITS "0123456789"
#define MILLION 1000000
#define BLANKS " \t\r\n"

#define NAME_BYTES "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ" DIGITS "_.-+@:/,"
#define FIELD_VALUE_MAX 255
#define MIB_PER_GB 1024
/* Slurm keeps CPUs per task in 16 bits, less two special values. */
#define COUNT_LIMIT 65533
#define MIB_LIMIT (INT64_C(1000000) * MIB_PER_GB)
#define MINUTES_LIMIT (INT64_C(100000) * 60)

enum unit {
    DAYS,
    HOURS,
    MINUTES,
    SECONDS,
    UNIT_COUNT
};

static const struct {
    int64_t seconds;
    const char *names[3]; /* all but the letter also take a plural */
} units[UNIT_COUNT] = {
    [DAYS] = {86400, {"day", "day", "d"}},
    [HOURS] = {3600, {"hour", "hr", "h"}},
    [MINUTES] = {60, {"minute", "min", "m"}},
    [SECONDS] = {1, {"second", "sec", "s"}},
};

/* Takes a decimal number from *text, rounded up to a millionth. UNSET if none is there. */
static int64_t take_millionths(const char **text)
{
    size_t whole_digits = strspn(*text, DIGITS);
    const char *fraction = *text + whole_digits + ((*text)[whole_digits] == '.');
    const char *end = fraction + strspn(fraction, DIGITS);
    if (whole_digits == 0 && end == fraction)
        return UNSET;
    int64_t total = count_times(strtoll(*text, NULL, 10), MILLION);
    for (int64_t place = MILLION / 10; place > 0 && fraction < end; place /= 10)
        total = count_plus(total, (*fraction++ - '0') * place);
    *text = end;
    return count_plus(total, fraction + strspn(fraction, "0") < end);
}

static int64_t millionths(const char *text)
{
    int64_t parts = take_millionths(&text);
    return *text ? UNSET : parts;
}

/* "4", "4.0". */
static int64_t typed_count(const char *text)
{
    int64_t parts = millionths(text);
    if (parts == INT64_MAX)
        return parts;
    return is_set(parts) && parts % MILLION == 0 ? parts / MILLION : UNSET;
}

/* A size is in GB unless it has a unit: "1.5", "500M", "1 TB". */
static int64_t typed_mib(const char *text)
{
    const char *with_unit = is_set(millionths(text)) ? string_printf("%sG", text) : text;
    int64_t mib;
    enum size_status status = size_parse(with_unit, &mib);
    if (status == SIZE_TOO_LARGE)
        return INT64_MAX;
    return status == SIZE_OK || status == SIZE_INEXACT ? mib : UNSET;
}

/* Takes a unit's name from *text, with the spaces around it. UNIT_COUNT if none is there. */
static enum unit take_unit(const char **text)
{
    const char *word = *text + strspn(*text, " ");
    size_t length = 0;
    while (isalpha((unsigned char)word[length]))
        length++;
    *text = word + length + strspn(word + length, " ");
    if (length > 2 && tolower((unsigned char)word[length - 1]) == 's')
        length--;
    for (enum unit unit = DAYS; unit < UNIT_COUNT; unit++) {
        for (size_t i = 0; i < ARRAY_LENGTH(units[unit].names); i++) {
            const char *name = units[unit].names[i];
            if (strlen(name) == length && strncasecmp(word, name, length) == 0)
                return unit;
        }
    }
    return UNIT_COUNT;
}

/* Reads numbers with ever smaller units. The last may leave its unit out, as in "1h30". */
static int64_t microseconds_by_units(const char *text)
{
    int64_t total = 0;
    enum unit next = DAYS;
    do {
        int64_t parts = take_millionths(&text);
        enum unit unit = next == DAYS ? HOURS : next;
        if (*text)
            unit = take_unit(&text);
        if (!is_set(parts) || unit < next || unit == UNIT_COUNT)
            return UNSET;
        total = count_plus(total, count_times(parts, units[unit].seconds));
        next = unit + 1;
    } while (*text);
    return total;
}

/* [DAYS-]HOURS:MM[:SS]. Unlike sbatch, which has "1:30" as 90 seconds, this starts with hours. */
static int64_t seconds_by_clock(const char *text)
{
    int64_t total = 0;
    for (enum unit unit = strchr(text, '-') ? DAYS : HOURS; unit < UNIT_COUNT; unit++) {
        size_t digits = strspn(text, DIGITS);
        int64_t number = strtoll(text, NULL, 10);
        if (digits == 0 || (unit > HOURS && (digits != 2 || number >= 60)))
            return UNSET;
        total = count_plus(total, count_times(number, units[unit].seconds));
        text += digits;
        if (!*text)
            return total;
        if (*text++ != (unit == DAYS ? '-' : ':'))
            return UNSET;
    }
    return UNSET;
}

/* A time is in hours unless it has units: "1.5", "30m", "2 days", "1h30", "1:30", "2-12:00". */
static int64_t typed_minutes(const char *text)
{
    bool clock = strchr(text, ':') != NULL;
    int64_t time = clock ? seconds_by_clock(text) : microseconds_by_units(text);
    return is_set(time) ? divide_up(time, clock ? 60 : INT64_C(60) * MILLION) : UNSET;
}

/* "500 MB", "1.5 GB". */
static const char *typed_size_phrase(int64_t mib)
{
    const char *size = size_phrase(mib);
    int digits = (int)strlen(size) - 1;
    return string_printf("%.*s %sB", digits, size, size + digits);
}

/* "1 day 2 hours 30 minutes". */
static const char *typed_time_phrase(int64_t minutes)
{
    struct string phrase = {0};
    for (enum unit unit = DAYS; unit <= MINUTES; unit++) {
        int64_t each = units[unit].seconds / 60;
        if (minutes >= each)
            string_join(&phrase, " ", "%s", count_phrase(minutes / each, units[unit].names[0]));
        minutes %= each;
    }
    return string_end(&phrase);
}

const char *const field_names[FIELD_COUNT] = {
    [FIELD_CLUSTER] = "cluster",
    [FIELD_QUEUE] = "queue",
    [FIELD_NODE_TYPE] = "node_type",
    [FIELD_NODES] = "nodes",
    [FIELD_CORES] = "cores",
    [FIELD_MEM_PER_CORE] = "mem_per_core",
    [FIELD_MEMORY] = "memory",
    [FIELD_GPUS] = "gpus",
    [FIELD_HOURS] = "hours",
    [FIELD_TASKS] = "tasks",
    [FIELD_TASKS_PER_NODE] = "tasks_per_node",
    [FIELD_ACCOUNT] = "account",
    [FIELD_QOS] = "qos",
    [FIELD_RESERVATION] = "reservation",
};

const char *field_name(enum field field)
{
    return field < FIELD_COUNT ? field_names[field] : NULL;
}

bool form_reject(struct form_fault *fault, enum field field, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    char *cause = string_vprintf(format, arguments);
    va_end(arguments);
    fault->field = field;
    fault->too_large = false;
    return fail(&fault->failure, OUTCOME_INVALID, "bad_field", "%s: %s", field_names[field], cause);
}

struct number_kind {
    int64_t (*read)(const char *text);
    const char *(*phrase)(int64_t number); /* NULL where there is only one way to read it */
    int64_t least;
    int64_t most;
    const char *expects;
};

/* No size or time is 0, which Slurm would take for a whole node or for no limit. */
static const struct number_kind positive = {typed_count, NULL, 1, COUNT_LIMIT,
                                            "a whole number, such as 4"};
static const struct number_kind natural = {typed_count, NULL, 0, COUNT_LIMIT,
                                           "a whole number, such as 1"};
static const struct number_kind size = {typed_mib, typed_size_phrase, 1, MIB_LIMIT,
                                        "a size in GB or with a unit, such as 2.5, 500M or 1T"};
static const struct number_kind duration = {
    typed_minutes, typed_time_phrase, 1, MINUTES_LIMIT,
    "a number of hours or a time, such as 1.5, 1:30, 30m or 2d"};

static const struct number_kind *const number_kinds[FIELD_COUNT] = {
    [FIELD_NODES] = &positive, [FIELD_TASKS] = &positive,    [FIELD_TASKS_PER_NODE] = &positive,
    [FIELD_CORES] = &positive, [FIELD_MEM_PER_CORE] = &size, [FIELD_MEMORY] = &size,
    [FIELD_GPUS] = &natural,   [FIELD_HOURS] = &duration,
};

static bool read_number(struct field_value *value, enum field field, struct form_fault *fault)
{
    char *text = string_printf("%s", value->text);
    char *comma = text + strspn(text, DIGITS);
    if (*comma == ',') {
        if (comma > text && *text != '0' && strspn(comma + 1, DIGITS) == 3)
            return form_reject(fault, field,
                               "the comma in '%s' could mark thousands or decimals. Leave it out, "
                               "or use a point.",
                               text);
        *comma = '.';
    }
    const struct number_kind *kind = number_kinds[field];
    int64_t number = kind->read(text);
    if (!is_set(number))
        return form_reject(fault, field, "'%s' is not %s.", value->text, kind->expects);
    if (number < kind->least)
        return form_reject(fault, field, "it must be more than 0.");
    if (number > kind->most) {
        form_reject(fault, field, "'%s' is too much.", value->text);
        fault->too_large = true;
        return false;
    }
    value->number = number;
    return true;
}

static bool read_value(struct field_value *value, enum field field, struct form_fault *fault)
{
    if (number_kinds[field])
        return read_number(value, field, fault);
    /* These two are only looked up in the policy. The others are passed on to sbatch. */
    if (field == FIELD_CLUSTER || field == FIELD_NODE_TYPE)
        return true;
    if (*value->text == '-' || value->text[strspn(value->text, NAME_BYTES)])
        return form_reject(fault, field,
                           "'%s' is not a name. Use letters, digits and _ . - + @ : / with no dash "
                           "in front.",
                           value->text);
    return true;
}

/* What pasted text brings unseen, in UTF-8: `lead`, and then a byte from `first` to `last`. */
static const struct {
    const char *lead;
    unsigned char first, last;
    const char *instead;
} unseen[] = {
    {"\xc2", 0xa0, 0xa0, " "},     /* no-break space */
    {"\xc2", 0xad, 0xad, ""},      /* soft hyphen */
    {"\xe2\x80", 0x80, 0x8a, " "}, /* spaces of other widths */
    {"\xe2\x80", 0x8b, 0x8f, ""},  /* zero-width spaces, joiners and marks */
    {"\xe2\x80", 0xaa, 0xae, ""},  /* changes of direction */
    {"\xe2\x80", 0xaf, 0xaf, " "}, /* narrow no-break space */
    {"\xe2\x81", 0xa0, 0xa9, ""},  /* word joiner, isolates */
    {"\xe3\x80", 0x80, 0x80, " "}, /* ideographic space */
    {"\xef\xbb", 0xbf, 0xbf, ""},  /* byte order mark */
};

static const char *as_seen(const char *text)
{
    struct string seen = {0};
    while (*text) {
        size_t taken = 0;
        for (size_t i = 0; i < ARRAY_LENGTH(unseen) && taken == 0; i++) {
            size_t length = strlen(unseen[i].lead);
            unsigned char byte = strncmp(text, unseen[i].lead, length) == 0 ? text[length] : 0;
            if (byte >= unseen[i].first && byte <= unseen[i].last) {
                string_add(&seen, "%s", unseen[i].instead);
                taken = length + 1;
            }
        }
        if (taken == 0)
            string_add_bytes(&seen, text, ++taken);
        text += taken;
    }
    return string_end(&seen);
}

static bool read_field(struct form *form, enum field field, const char *text,
                       struct form_fault *fault)
{
    struct field_value *value = &form->of[field];
    if (value->given)
        return form_reject(fault, field, "it is given twice. Keep one.");
    value->given = true;
    text = as_seen(text);
    text += strspn(text, BLANKS);
    size_t length = strlen(text);
    while (length > 0 && strchr(BLANKS, text[length - 1]))
        length--;
    if (length > FIELD_VALUE_MAX)
        return form_reject(fault, field, "the value is longer than %d bytes. Shorten it.",
                           FIELD_VALUE_MAX);
    value->text = string_copy(text, length);
    if (length == 0 || read_value(value, field, fault))
        return true;
    value->text = "";
    return false;
}

static bool read_word(struct form *form, const char *word, struct form_fault *fault)
{
    size_t length = strcspn(word, "=");
    fault->field = FIELD_NONE;
    if (!word[length])
        return fail(&fault->failure, OUTCOME_INVALID, "usage",
                    "'%.200s' is not KEY=VALUE, as in cores=4. See: resplan form --help", word);
    for (enum field field = 0; field < FIELD_COUNT; field++) {
        if (strlen(field_names[field]) == length && memcmp(word, field_names[field], length) == 0)
            return read_field(form, field, word + length + 1, fault);
    }
    const char *near = spelling_nearest(word, length, field_names, FIELD_COUNT);
    return fail(&fault->failure, OUTCOME_INVALID, "unknown_field", "'%.*s' is not a field. %s%s%s",
                (int)count_min((int64_t)length, 200), word,
                near ? "Did you mean " : "See: resplan form --help", near ? near : "",
                near ? "?" : "");
}

void form_add_fault(struct form_fault **faults, const struct form_fault *fault)
{
    while (*faults)
        faults = &(*faults)->next;
    *faults = allocate(1, sizeof(**faults));
    **faults = *fault;
}

struct form_fault *form_read(struct form *form, int count, char **words)
{
    for (size_t i = 0; i < FIELD_COUNT; i++)
        form->of[i] = (struct field_value){.text = "", .number = UNSET};
    struct form_fault *faults = NULL;
    struct form_fault fault = {0};
    for (int i = 0; i < count; i++) {
        if (!read_word(form, words[i], &fault))
            form_add_fault(&faults, &fault);
    }
    if (form_text(form, FIELD_MEMORY) && form_text(form, FIELD_MEM_PER_CORE)) {
        form_reject(&fault, FIELD_MEMORY, "memory per core is given too. Leave one of them blank.");
        form_add_fault(&faults, &fault);
    }
    return faults;
}

const char *form_text(const struct form *form, enum field field)
{
    return *form->of[field].text ? form->of[field].text : NULL;
}

const char *form_reading(const struct form *form, enum field field)
{
    const struct number_kind *kind = number_kinds[field];
    int64_t number = form->of[field].number;
    return kind && kind->phrase && is_set(number) ? kind->phrase(number) : NULL;
}

void form_set_text(struct form *form, enum field field, const char *text)
{
    form->of[field].text = text ? text : "";
}

/* Writes a size in GB, with the fewest decimals that read back as the same MiB. Four always do. */
static void write_gb(struct field_value *value)
{
    int decimals = 0;
    int64_t scale = 1;
    int64_t rest = value->number % MIB_PER_GB;
    for (; divide_up(rest * scale / MIB_PER_GB * MIB_PER_GB, scale) != rest; scale *= 10)
        decimals++;
    /* At a precision of 0, printf writes nothing for 0. */
    value->text = string_printf("%" PRId64 "%s%.*" PRId64, value->number / MIB_PER_GB,
                                decimals ? "." : "", decimals, rest * scale / MIB_PER_GB);
}

void form_set_number(struct form *form, enum field field, int64_t number)
{
    struct field_value *value = &form->of[field];
    value->number = number;
    if (!is_set(number))
        value->text = "";
    else if (number_kinds[field] == &size)
        write_gb(value);
    else
        value->text = string_printf("%" PRId64, number);
}
