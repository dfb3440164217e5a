/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Each rank runs the probe, once it has reached all the others. */
#include <mpi.h>
#include <stdio.h>
#include <stdlib.h>

int main(int argc, char **argv)
{
    int rank, size;
    char command[64];

    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &size);
    MPI_Barrier(MPI_COMM_WORLD);
    MPI_Finalize();
    snprintf(command, sizeof(command), "probe %d-of-%d", rank, size);
    return system(command) != 0;
}
