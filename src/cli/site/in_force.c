/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "cli/site/in_force.h"

#include "cli/slurm/stream.h"
#include "cli/util/memory.h"
#include "cli/util/phrase.h"

#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>

#define RELOAD_MS 2000
#define RETRY_MS 250

const char *moment_phrase(int64_t seconds)
{
    char text[32] = "?";
    time_t moment = seconds;
    struct tm parts;
    if (localtime_r(&moment, &parts))
        strftime(text, sizeof(text), "%FT%T", &parts);
    return string_printf("%s", text);
}

static char *names_in_mode(const struct cluster *cluster, enum mode mode)
{
    struct string names = {0};
    for (size_t i = 0; i < cluster->partition_count; i++) {
        if (cluster->partitions[i].mode == mode)
            string_join(&names, ", ", "%s", cluster->partitions[i].name);
    }
    return string_end(&names);
}

const char *mode_phrase(enum mode mode)
{
    static const char *const phrases[] = {
        [MODE_ENFORCE] = "enforces", [MODE_WARN] = "only warns", [MODE_BILL] = "only bills"};
    return phrases[mode];
}

const char *modes_phrase(const struct cluster *cluster)
{
    enum mode first = cluster->partitions->mode;
    if (strcmp(cluster_mode_word(cluster), "mixed") != 0)
        return first == MODE_ENFORCE ? NULL : mode_phrase(first);
    struct string text = {0};
    for (enum mode mode = MODE_ENFORCE; mode <= MODE_BILL; mode++) {
        const char *names = names_in_mode(cluster, mode);
        if (*names)
            string_join(&text, "; ", "%s in %s", mode_phrase(mode), names);
    }
    return string_end(&text);
}

static bool is_just_edited(const char *path)
{
    struct stat file;
    struct timespec now;
    if (stat(path, &file) != 0 || clock_gettime(CLOCK_REALTIME, &now) != 0)
        return false;
    int64_t age_ms = (int64_t)(now.tv_sec - file.st_ctim.tv_sec) * 1000 +
                     (now.tv_nsec - file.st_ctim.tv_nsec) / 1000000;
    return age_ms >= 0 && age_ms < RELOAD_MS;
}

static void hash_file(struct in_force *result, const char *path)
{
    struct policy_error error;
    size_t length;
    char *bytes = policy_read_file(path, &length, &error);
    if (!bytes) {
        remarks_add(&result->faults, LEVEL_WARNING, "policy_unreadable",
                    "This host's policy was not compared with the one in force: %s.",
                    error.message);
        remarks_remedy(&result->faults, "Make it a file that every user can read.");
        return;
    }
    char *hash = allocate(POLICY_HASH_SIZE, 1);
    policy_hash(bytes, length, hash);
    result->local_hash = hash;
    free(bytes);
}

static void report_failed_reload(struct in_force *result)
{
    const struct plugin_status *status = &result->status;
    const char *cause = status->failure ? string_printf(": %s", status->failure)
                        : status->failed_line
                            ? string_printf(", for line %s", number_phrase(status->failed_line))
                            : "";
    remarks_add(&result->faults, LEVEL_WARNING, "reload_failed",
                "The controller refused its resplan.yaml at %s%s. The last good policy stays in "
                "force.",
                moment_phrase(status->failed_at), cause);
    remarks_remedy(&result->faults, "Mend the file there%s.",
                   status->failure ? "" : "; root is told the cause, and slurmctld's log has it");
}

bool in_force_compare(struct in_force *result, const char *cluster, const char *path, bool patient,
                      struct failure *failure)
{
    *result = (struct in_force){.path = string_safe(path)};
    if (path)
        hash_file(result, path);
    for (bool again = true; again;) {
        again = patient && path && is_just_edited(path);
        if (!question_ask(cluster, NULL, SLURM_DEFAULT_SECONDS, &result->status, failure))
            return false;
        result->differs =
            result->local_hash && strcmp(result->local_hash, result->status.hash) != 0;
        again = again && (result->differs || result->status.failing);
        if (again)
            usleep(RETRY_MS * 1000);
    }
    if (result->status.failing)
        report_failed_reload(result);
    if (result->differs) {
        remarks_add(&result->faults, LEVEL_WARNING, "policy_differs",
                    "%s (hash %s) is not the policy in force (%s), so previews from it may be "
                    "wrong. Comments and line ends count too.",
                    result->path, result->local_hash, result->status.hash);
        remarks_remedy(
            &result->faults, "%s",
            result->status.failing
                ? "Mend the controller's resplan.yaml. If this file is a copy, then renew it."
                : "Copy the controller's resplan.yaml here, or this one there.");
    }
    return true;
}

bool cluster_has_mode(const struct cluster *cluster, enum mode mode)
{
    return *names_in_mode(cluster, mode) != '\0';
}
