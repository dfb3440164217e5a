/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "core/syntax/size.h"
#include "suite.h"

static const struct size_case {
    const char *text;
    enum size_status status;
    int64_t mib;
} policy_sizes[] =
    {
        {"5G", SIZE_OK, 5120},
        {"5 GB", SIZE_OK, 5120},
        {"5gb", SIZE_OK, 5120},
        {"5GiB", SIZE_OK, 5120},
        {"5\xC2\xA0G", SIZE_OK, 5120},
        {"3.75G", SIZE_OK, 3840},
        {"3840M", SIZE_OK, 3840},
        {".5G", SIZE_OK, 512},
        {"1.5T", SIZE_OK, 1572864},
        {"2048K", SIZE_OK, 2},
        {"0G", SIZE_OK, 0},
        {"0.0009765625G", SIZE_OK, 1},
        {"3.9G", SIZE_INEXACT, 3994},
        {"1025K", SIZE_INEXACT, 2},
        {"1.000000000000000000000000001G", SIZE_INEXACT, 1025},
        {"5", SIZE_NO_UNIT, UNSET},
        {"3.75", SIZE_NO_UNIT, UNSET},
        {"", SIZE_MALFORMED, UNSET},
        {"G", SIZE_MALFORMED, UNSET},
        {".G", SIZE_MALFORMED, UNSET},
        {"-5G", SIZE_MALFORMED, UNSET},
        {"3,840M", SIZE_MALFORMED, UNSET},
        {"5Gx", SIZE_MALFORMED, UNSET},
        {"1e3M", SIZE_MALFORMED, UNSET},
        {"9007199254740992G", SIZE_TOO_LARGE, UNSET},
        {"99999999999999999999K", SIZE_TOO_LARGE, UNSET},
},
  sbatch_sizes[] = {
      {"16", SIZE_OK, 16},
      {"0", SIZE_OK, 0},
      {"50G", SIZE_OK, 51200},
      {"50gb", SIZE_OK, 51200},
      {"1T", SIZE_OK, 1048576},
      {"1K", SIZE_OK, 1},
      {"1025kB", SIZE_OK, 2},
      {" +010M", SIZE_OK, 10},
      {"-0", SIZE_OK, 0},
      {"-1", SIZE_MALFORMED, UNSET},
      {"", SIZE_MALFORMED, UNSET},
      {"1.5G", SIZE_MALFORMED, UNSET},
      {"4GiB", SIZE_MALFORMED, UNSET},
      {"4 G", SIZE_MALFORMED, UNSET},
      {"4B", SIZE_MALFORMED, UNSET},
      {"1P", SIZE_MALFORMED, UNSET},
      {"17592186044416T", SIZE_TOO_LARGE, UNSET},
      {"99999999999999999999", SIZE_TOO_LARGE, UNSET},
};

static void check_size(enum size_status (*parse)(const char *, int64_t *),
                       const struct size_case *row)
{
    int64_t mib = UNSET;
    ck_assert_int_eq(parse(row->text, &mib), row->status);
    ck_assert_int_eq(mib, row->mib);
}

START_TEST(sizes_read_as_people_write_them)
{
    check_size(size_parse, &policy_sizes[_i]);
}
END_TEST

START_TEST(sizes_read_as_sbatch_reads_them)
{
    check_size(size_parse_sbatch, &sbatch_sizes[_i]);
}
END_TEST

void add_tests(TCase *tests)
{
    ADD_TABLE_TEST(tests, sizes_read_as_people_write_them, policy_sizes);
    ADD_TABLE_TEST(tests, sizes_read_as_sbatch_reads_them, sbatch_sizes);
}
