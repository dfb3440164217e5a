/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "core/request.h"

/* Whether the word from `start` to `end` names this program, in any folder. */
static bool is_program(const char *start, const char *end, const char *program)
{
    const char *slash = memrchr(start, '/', (size_t)(end - start));
    const char *name = slash ? slash + 1 : start;
    return (size_t)(end - name) == strlen(program) && strncmp(name, program, strlen(program)) == 0;
}

enum launch launch_of(const char *command_line)
{
    static const char *const shells[] = {"bash", "sh", "zsh", "tcsh", "csh", "ksh", "fish", "dash"};
    if (!command_line || !is_program(command_line, strchrnul(command_line, ' '), "srun"))
        return LAUNCH_NOTHING;
    /* A bare shell is followed by nothing but flags, such as -l. */
    const char *last = command_line;
    for (const char *at = command_line; (at = strchr(at, ' '));) {
        at++;
        last = *at && *at != '-' ? at : last;
    }
    for (size_t i = 0; i < ARRAY_LENGTH(shells); i++) {
        if (is_program(last, strchrnul(last, ' '), shells[i]) && strstr(command_line, " --pty"))
            return LAUNCH_SHELL;
    }
    return LAUNCH_COMMAND;
}

struct request request_empty(void)
{
    return (struct request){
        .ntasks = UNSET,
        .min_nodes = UNSET,
        .max_nodes = UNSET,
        .cpus_per_task = UNSET,
        .ntasks_per_node = UNSET,
        .ntasks_per_socket = UNSET,
        .ntasks_per_core = UNSET,
        .ntasks_per_gpu = UNSET,
        .min_cpus_per_node = UNSET,
        .sockets_per_node = UNSET,
        .cores_per_socket = UNSET,
        .threads_per_core = UNSET,
        .cpus_per_gpu = UNSET,
        .plane_size = UNSET,
        .spare_cores = UNSET,
        .mem_mib = UNSET,
        .mem_per_cpu_mib = UNSET,
        .mem_per_gpu_mib = UNSET,
        .time_minutes = UNSET,
        .array_size = UNSET,
        .origin = ORIGIN_BATCH,
        .release = UNSET,
    };
}
