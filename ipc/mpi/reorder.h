/* MPI_Cart_create's `reorder`: numbers the ranks so that neighbours in the grid are near in the machine. */
#pragma once

#include "ipc/mpi/collectives.h"

struct grid_shape {
    int dimensions;
    const int *sizes, *periods;
};

/* Collective: a communicator of the same ranks, which are as many as the grid has nodes. Their order changes
 * only if that shortens the ways between neighbours. */
struct comm *comm_reordered(struct mpi_rank *mpi, struct comm *parent, struct grid_shape grid);
