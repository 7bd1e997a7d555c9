/* What Cartesian and graph topologies share. */
#pragma once

#include "ipc/mpi/collectives.h"

/* With room for the neighbours and, from `rest`, for that many more ints. */
struct comm_layout *layout_new(struct mpi_rank *mpi, int kind, int in, int out, int64_t more, int **rest);

/* Raises unless the communicator has that kind of topology. */
const struct comm_layout *layout_get(struct mpi_rank *mpi, const struct comm *comm, int kind);

/* Collective: a communicator of the parent's first `size` ranks, or NULL in the others. */
struct comm *comm_of_first(struct mpi_rank *mpi, struct comm *parent, int32_t size);

/* Gives the program as many as it has room for. */
void give_ints(struct mpi_rank *mpi, int *array, int room, const int *values, int count);
