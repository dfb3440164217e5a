/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "core/text.h"
#include "suite.h"

#include <string.h>

static const struct {
    const char *typed;
    const char *shown;
} strings[] = {
    {"plain %s", "plain %s"},
    {"Zürich €", "Zürich €"},
    {"a\nb", "a\\x0ab"},
    {"\x1b[2J", "\\x1b[2J"},
    {"\xC2\x9B", "\\xc2\\x9b"},          /* the one-character form of ESC [ */
    {"\xE2\x80\x8F", "\\xe2\\x80\\x8f"}, /* right-to-left mark */
    {"\xC0\xAF", "\\xc0\\xaf"},          /* an overlong slash */
    {"\xED\xA0\x80", "\\xed\\xa0\\x80"}, /* a surrogate */
    {"cut \xE2\x82", "cut \\xe2\\x82"},
};

START_TEST(unsafe_bytes_are_escaped)
{
    char buffer[64];
    struct text text = text_on(buffer, sizeof(buffer));
    text_add_safe(&text, strings[_i].typed, strlen(strings[_i].typed));
    ck_assert_str_eq(buffer, strings[_i].shown);
}
END_TEST

static const struct {
    int64_t mib;
    const char *shown;
} sizes[] = {{0, "0"}, {1, "1M"}, {5120, "5G"}, {5121, "5121M"}, {1048576, "1024G"}};

START_TEST(sizes_are_written_as_sbatch_reads_them)
{
    char buffer[32];
    struct text text = text_on(buffer, sizeof(buffer));
    text_add_size(&text, sizes[_i].mib);
    ck_assert_str_eq(buffer, sizes[_i].shown);
}
END_TEST

START_TEST(counts_take_a_plural_and_any_number)
{
    char buffer[64];
    struct text text = text_on(buffer, sizeof(buffer));
    text_add_count(&text, 1, "CPU");
    text_add(&text, ", ");
    text_add_count(&text, INT64_MIN, "CPU");
    ck_assert_str_eq(buffer, "1 CPU, -9223372036854775808 CPUs");
}
END_TEST

START_TEST(a_full_buffer_ends_between_characters)
{
    char buffer[5];
    struct text text = text_on(buffer, sizeof(buffer));
    if (_i)
        text_printf(&text, "ab%s", "€");
    else
        text_add(&text, "ab€");
    text_add(&text, "c");
    ck_assert_str_eq(buffer, "ab");
    ck_assert(text.truncated);
}
END_TEST

void add_tests(TCase *tests)
{
    ADD_TABLE_TEST(tests, unsafe_bytes_are_escaped, strings);
    ADD_TABLE_TEST(tests, sizes_are_written_as_sbatch_reads_them, sizes);
    tcase_add_test(tests, counts_take_a_plural_and_any_number);
    tcase_add_loop_test(tests, a_full_buffer_ends_between_characters, 0, 2);
}
