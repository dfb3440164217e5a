/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "cli/slurm/conf.h"

#include "cli/util/format.h"
#include "core/count.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>
#include <sys/stat.h>
#include <unistd.h>

#define BLANKS " \t\r\n"
/* Ends a loop of Include lines. */
#define FILES_MAX 256

struct key_search {
    const char *main_path;
    const char *key;
    char *value;
    int files_read;
};

const char *slurm_conf_path(void)
{
    /* The last is where a configless node keeps its copy. */
    static const char *const places[] = {"/etc/slurm/slurm.conf", "/etc/slurm-llnl/slurm.conf",
                                         "/usr/local/etc/slurm.conf", "/run/slurm/conf/slurm.conf"};
    const char *path = getenv("SLURM_CONF");
    if (path && *path)
        return path;
    for (size_t i = 0; i < ARRAY_LENGTH(places); i++) {
        if (access(places[i], F_OK) == 0)
            return places[i];
    }
    return NULL;
}

bool slurm_is_configured(void)
{
    const char *conf = slurm_conf_path();
    const char *server = getenv("SLURM_CONF_SERVER");
    return conf ? access(conf, R_OK) == 0 : server && *server;
}

char *path_beside(const char *file, const char *name)
{
    const char *slash = strrchr(file, '/');
    int folder_length = slash && name[0] != '/' ? (int)(slash + 1 - file) : 0;
    return string_printf("%.*s%s", folder_length, file, name);
}

/* A line may hold several settings, with blanks around the equals sign. */
static void search_settings(struct key_search *search, char *line)
{
    char *rest;
    for (char *key = strtok_r(line, BLANKS "=", &rest); key;
         key = strtok_r(NULL, BLANKS "=", &rest)) {
        if (strcasecmp(key, search->key) != 0)
            continue;
        rest += strspn(rest, BLANKS "=");
        char *value = strtok_r(NULL, BLANKS "\"", &rest);
        search->value = value ? string_printf("%s", value) : NULL;
    }
}

/* The file that an Include line names, or NULL for another line. */
static char *included_path(const struct key_search *search, char *line)
{
    size_t length = strcspn(line, BLANKS);
    if (length != strlen("include") || strncasecmp(line, "include", length) != 0)
        return NULL;
    char *rest;
    const char *name = strtok_r(line + length, BLANKS, &rest);
    return name ? path_beside(search->main_path, name) : NULL;
}

/* NOLINTNEXTLINE(misc-no-recursion): FILES_MAX bounds it. */
static void search_file(struct key_search *search, const char *path)
{
    struct stat status;
    if (++search->files_read > FILES_MAX || stat(path, &status) != 0 || !S_ISREG(status.st_mode))
        return;
    FILE *file = fopen(path, "re");
    if (!file)
        return;
    char *line = NULL;
    size_t capacity = 0;
    while (getline(&line, &capacity, file) >= 0) {
        *strchrnul(line, '#') = '\0';
        char *included = included_path(search, line + strspn(line, BLANKS));
        if (included)
            search_file(search, included);
        else
            search_settings(search, line);
    }
    free(line);
    fclose(file);
}

char *slurm_conf_value(const char *key)
{
    struct key_search search = {.main_path = slurm_conf_path(), .key = key};
    if (search.main_path)
        search_file(&search, search.main_path);
    return search.value;
}

bool slurm_is_local(const char *cluster)
{
    const char *local = slurm_conf_value("ClusterName");
    return local && strcasecmp(local, cluster) == 0;
}
