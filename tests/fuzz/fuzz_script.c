/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The input is a job script. What the reader accepts is planned on each of the project's policies.
 * Run it at the top of the checkout. */
#include "fuzz.h"

#include "cli/sbatch/parts.h"
#include "cli/sbatch/submission.h"
#include "cli/util/memory.h"

#include <errno.h>
#include <string.h>

static const char *const policy_paths[] = {"etc/resplan.yaml", "etc/examples/features.yaml",
                                           "etc/examples/mixed.yaml"};
static struct policy *policies[ARRAY_LENGTH(policy_paths)];

/* The linker puts this in place of script_read_named_file(), so that a directive such as
 * --nodefile never reads a file of the machine's. The file "/=TEXT" holds TEXT; no other exists. */
char *__wrap_script_read_named_file(const char *path, struct span span)
{
    (void)span;
    if (strncmp(path, "/=", 2) == 0)
        return string_copy(path + 2, strlen(path + 2));
    errno = ENOENT;
    return NULL;
}

static void check_remarks(const struct submission *submission)
{
    bool has_error = false;
    HOLDS(submission->remarks.count <= REMARKS_MAX + 1);
    for (size_t i = 0; i < submission->remarks.count; i++) {
        const struct remark *remark = &submission->remarks.items[i];
        HOLDS(*remark->text && is_safe_line(remark->text));
        HOLDS(is_safe_line(remark->source) && is_safe_line(remark->fix));
        has_error = has_error || remark->level == LEVEL_ERROR;
    }
    HOLDS(submission->invalid == has_error);
}

static void plan_everywhere(const struct request *request)
{
    for (size_t i = 0; i < ARRAY_LENGTH(policies); i++) {
        struct policy_error error;
        if (!policies[i] && !(policies[i] = policy_load(policy_paths[i], &error)))
            fuzz_fail(__FILE__, __LINE__, error.message);
        for (size_t j = 0; j < policies[i]->cluster_count; j++)
            check_planning(&policies[i]->clusters[j], request);
    }
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    char *no_words[] = {NULL};
    struct submission *submission = submission_read_script(0, no_words, (const char *)data, size);
    check_remarks(submission);
    if (!submission->invalid) {
        HOLDS(submission->component_count > 0 && submission->component_count <= COMPONENTS_MAX);
        for (size_t i = 0; i < submission->component_count; i++)
            plan_everywhere(&submission->components[i]);
    }
    memory_release(0);
    return 0;
}
