/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "core/request.h"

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
