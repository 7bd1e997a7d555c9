/* Collectives, made of messages. */
#include "ipc/mpi/state.h"

#include <string.h>

static void receive(struct mpi_rank *mpi, const struct comm *comm, void *buffer, size_t bytes, int from)
{
    mpi_wait(mpi, mpi_receive(mpi, comm, true, buffer, bytes, from % comm->size, 0), NULL);
}

static void broadcast(struct mpi_rank *mpi, const struct comm *comm, void *buffer, size_t bytes, int root)
{
    int me = (comm->rank - root + comm->size) % comm->size, bit = 1;
    while (bit < comm->size && !(me & bit))
        bit <<= 1;
    if (me)
        receive(mpi, comm, buffer, bytes, me - bit + root);
    while (bit >>= 1) {
        if (me + bit < comm->size)
            mpi_send(mpi, comm, true, buffer, bytes, (me + bit + root) % comm->size, 0);
    }
}

static void reduce(struct mpi_rank *mpi, const struct comm *comm, const void *in, void *out, int count,
                   MPI_Datatype type, MPI_Op op, int root)
{
    size_t bytes = mpi_bytes(mpi, count, type);
    uint8_t *sum = g_byte_array_set_size(mpi->scratch, 2 * bytes + 1)->data;
    int me = (comm->rank - root + comm->size) % comm->size, bit = 1;
    memcpy(sum, in, bytes);
    for (; !(me & bit) && bit < comm->size; bit <<= 1) {
        if (me + bit >= comm->size)
            continue;
        receive(mpi, comm, sum + bytes, bytes, me + bit + root);
        mpi_combine(mpi, sum + bytes, sum, count, type, op);
    }
    if (me)
        mpi_send(mpi, comm, true, sum, bytes, (me - bit + root) % comm->size, 0);
    else
        memcpy(out, sum, bytes);
}

int MPI_Bcast(void *buffer, int count, MPI_Datatype type, int root, MPI_Comm comm)
{
    struct mpi_rank *mpi = MPI_CALL();
    broadcast(mpi, mpi_comm(mpi, comm), buffer, mpi_bytes(mpi, count, type), root);
    return MPI_SUCCESS;
}

int MPI_Reduce(const void *in, void *out, int count, MPI_Datatype type, MPI_Op op, int root, MPI_Comm comm)
{
    struct mpi_rank *mpi = MPI_CALL();
    reduce(mpi, mpi_comm(mpi, comm), in, out, count, type, op, root);
    return MPI_SUCCESS;
}

int MPI_Allreduce(const void *in, void *out, int count, MPI_Datatype type, MPI_Op op, MPI_Comm comm)
{
    struct mpi_rank *mpi = MPI_CALL();
    reduce(mpi, mpi_comm(mpi, comm), in, out, count, type, op, 0);
    broadcast(mpi, mpi_comm(mpi, comm), out, mpi_bytes(mpi, count, type), 0);
    return MPI_SUCCESS;
}

int MPI_Alltoall(const void *in, int in_count, MPI_Datatype in_type, void *out, int out_count,
                 MPI_Datatype out_type, MPI_Comm comm)
{
    struct mpi_rank *mpi = MPI_CALL();
    const struct comm *all = mpi_comm(mpi, comm);
    size_t in_bytes = mpi_bytes(mpi, in_count, in_type), out_bytes = mpi_bytes(mpi, out_count, out_type);
    for (int step = 0; step < all->size; step++) {
        int to = (all->rank + step) % all->size, from = (all->rank - step + all->size) % all->size;
        mpi_send(mpi, all, true, (const char *)in + to * in_bytes, in_bytes, to, 0);
        receive(mpi, all, (char *)out + from * out_bytes, out_bytes, from);
    }
    return MPI_SUCCESS;
}
