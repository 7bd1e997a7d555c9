/* Communicators and Cartesian topologies. */
#include "ipc/mpi/state.h"

struct comm *mpi_comm(struct mpi_rank *mpi, MPI_Comm handle)
{
    if ((unsigned)handle >= mpi->comms->len || !mpi->comms->pdata[handle])
        rank_fail(mpi->rank, 1, "%d is not a communicator", handle);
    return mpi->comms->pdata[handle];
}

int MPI_Comm_rank(MPI_Comm comm, int *rank)
{
    *rank = mpi_comm(MPI_CALL(), comm)->rank;
    return MPI_SUCCESS;
}

int MPI_Comm_size(MPI_Comm comm, int *size)
{
    *size = mpi_comm(MPI_CALL(), comm)->size;
    return MPI_SUCCESS;
}

int MPI_Comm_free(MPI_Comm *comm)
{
    struct mpi_rank *mpi = MPI_CALL();
    g_free(mpi_comm(mpi, *comm));
    mpi->comms->pdata[*comm] = NULL;
    *comm = MPI_COMM_NULL;
    return MPI_SUCCESS;
}

int MPI_Dims_create(int nodes, int count, int dims[])
{
    int open = 0;
    for (int d = 0; d < count; d++) {
        open += dims[d] == 0;
        nodes /= MAX(1, dims[d]);
    }
    for (int d = 0; d < count; d++) {
        if (dims[d])
            continue;
        dims[d] = (int)ceil(pow(nodes, 1.0 / open--) - 1e-9);
        while (nodes % dims[d])
            dims[d]++;
        nodes /= dims[d];
    }
    return MPI_SUCCESS;
}

int MPI_Cart_create(MPI_Comm comm, int count, const int dims[], const int periods[],
                    G_GNUC_UNUSED int reorder, MPI_Comm *grid)
{
    struct mpi_rank *mpi = MPI_CALL();
    const struct comm *old = mpi_comm(mpi, comm);
    struct comm made = {.rank = old->rank, .size = 1, .context = mpi->next_context, .dimensions = count};
    mpi->next_context += 2;
    for (int d = 0; d < MIN(count, MOST_CART_DIMENSIONS); d++) {
        made.size *= made.dims[d] = dims[d];
        made.periods[d] = periods[d];
    }
    if (count > MOST_CART_DIMENSIONS || made.size != old->size)
        rank_fail(mpi->rank, 1, "the grid must hold every rank, in at most %d dimensions",
                  MOST_CART_DIMENSIONS);
    *grid = (MPI_Comm)mpi->comms->len;
    g_ptr_array_add(mpi->comms, g_memdup2(&made, sizeof made));
    return MPI_SUCCESS;
}

static int shifted(const struct comm *comm, int direction, int distance)
{
    int stride = 1, size = comm->dims[direction];
    for (int d = direction + 1; d < comm->dimensions; d++)
        stride *= comm->dims[d];
    int here = comm->rank / stride % size, there = here + distance;
    if (!comm->periods[direction] && (there < 0 || there >= size))
        return MPI_PROC_NULL;
    return comm->rank + ((there % size + size) % size - here) * stride;
}

int MPI_Cart_shift(MPI_Comm comm, int direction, int distance, int *source, int *destination)
{
    struct mpi_rank *mpi = MPI_CALL();
    const struct comm *grid = mpi_comm(mpi, comm);
    if (direction < 0 || direction >= grid->dimensions)
        rank_fail(mpi->rank, 1, "the grid has no dimension %d", direction);
    *source = shifted(grid, direction, -distance);
    *destination = shifted(grid, direction, distance);
    return MPI_SUCCESS;
}
