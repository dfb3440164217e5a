/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Checks where a batch job's output goes. sbatch accepts any path. The node opens it just before
 * the script starts, and if it cannot, the job fails with nowhere to say why.
 *
 * Only this host's files can be seen, so they are looked at only where it has Slurm. */
#include "cli/sbatch/parts.h"
#include "cli/slurm/release.h"
#include "cli/util/memory.h"

#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

/* slurmstepd does not make the missing folders of an output file. */
#define QUIRK_MAKES_NO_FOLDERS QUIRK_BEFORE(230200)

static bool starts_with_tilde(const struct setting *setting)
{
    return setting && setting->text && setting->text[0] == '~';
}

static void warn_of_tilde(struct reading *reading, const struct setting *setting)
{
    const char *home = getenv("HOME");
    const char *rest = setting->text + 1;
    const char *meant = home && home[0] == '/' && (!*rest || *rest == '/')
                            ? string_printf("%s%s", home, rest)
                            : NULL;
    report(reading, setting->span, LEVEL_WARNING, "tilde_in_path",
           option_spell(setting->option, meant, setting->span),
           "Slurm does not expand the ~ in --%s, but takes it as part of a folder's name. Write "
           "the full path.",
           setting->option->name);
}

/* The part of a path before its last slash. */
static const char *folder_of(const char *path)
{
    const char *slash = strrchr(path, '/');
    if (!slash)
        return ".";
    return slash == path ? "/" : string_copy(path, (size_t)(slash - path));
}

/* Why a job could not write to the path, with the fix; or NULL. Nothing is known of the part from
 * the first pattern on, such as %j, except that a folder named after the job cannot exist yet. */
static const char *fault_of(const char *path)
{
    const char *pattern = path + strcspn(path, "%\\");
    const char *known = string_copy(path, (size_t)(pattern - path));
    struct stat status;
    bool exists = !*pattern && stat(path, &status) == 0;
    if (path[strlen(path) - 1] == '/' || (exists && S_ISDIR(status.st_mode)))
        return string_printf(QUOTED " is a folder. Add a file's name, such as %%j.out.", path);
    if (exists)
        return access(path, W_OK) == 0
                   ? NULL
                   : string_printf("you may not write to " QUOTED ". Choose another file.", path);

    const char *folder = folder_of(known);
    const char *nearest = folder;
    while (stat(nearest, &status) != 0) {
        if (strcmp(nearest, folder_of(nearest)) == 0)
            return NULL;
        nearest = folder_of(nearest);
    }
    bool folder_has_pattern = strchr(pattern, '/') != NULL;
    if (!S_ISDIR(status.st_mode))
        return string_printf(QUOTED " is not a folder. Choose another path.", nearest);
    if ((nearest != folder || !folder_has_pattern) && access(nearest, W_OK | X_OK) != 0)
        return string_printf("you may not write in " QUOTED ". Choose another folder.", nearest);
    if (nearest != folder && slurm_installed_has(QUIRK_MAKES_NO_FOLDERS))
        return string_printf("the folder " QUOTED " does not exist, and Slurm before 23.02 does "
                             "not make it. Make it before you submit; a mkdir in the script comes "
                             "too late.",
                             folder);
    if (folder_has_pattern && (strstr(folder_of(path), "%j") || strstr(folder_of(path), "%A")) &&
        slurm_installed_has(QUIRK_MAKES_NO_FOLDERS))
        return "Slurm before 23.02 does not make a folder for each job. Put the job's id in the "
               "file's name instead.";
    return NULL;
}

/* `setting` is the one to blame. A path with a variable or a ~ has a warning already. */
static void check_file(struct reading *reading, const struct setting *setting, const char *file,
                       const char *work_folder)
{
    if (!file || !*file || *file == '~')
        return;
    const char *path =
        work_folder && *file != '/' ? string_printf("%s/%s", work_folder, file) : file;
    const char *fault =
        *path == '~' || strchr(path, '$') || strlen(path) >= PATH_MAX ? NULL : fault_of(path);
    if (fault && is_set(slurm_installed_release()))
        report(
            reading, setting->span, LEVEL_WARNING, "output_will_fail", NULL,
            "If the nodes see the files of this host, the job fails before its script starts: %s",
            fault);
}

void paths_check(struct reading *reading, const struct settings *settings,
                 const struct request *request)
{
    static const enum option_key keys[] = {KEY_OUTPUT, KEY_ERROR, KEY_CHDIR};
    for (size_t i = 0; i < ARRAY_LENGTH(keys); i++) {
        if (starts_with_tilde(setting_of(settings, keys[i])))
            warn_of_tilde(reading, setting_of(settings, keys[i]));
    }
    /* The rights of the user whom --uid names are not known here. */
    if (reading->of_past_job || !request_reaches_steps(request) || setting_of(settings, KEY_UID))
        return;
    const char *work_folder = setting_text(settings, KEY_CHDIR);
    const struct setting *output = setting_of(settings, KEY_OUTPUT);
    if (output)
        check_file(reading, output, output->text, work_folder);
    else if (work_folder)
        check_file(reading, setting_of(settings, KEY_CHDIR), "slurm-%j.out", work_folder);
    check_file(reading, setting_of(settings, KEY_ERROR), setting_text(settings, KEY_ERROR),
               work_folder);
}
