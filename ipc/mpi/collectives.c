/* The simplest collectives, made of messages. */
#include "ipc/mpi/collectives.h"

#include <string.h>

void coll_comm_free(G_GNUC_UNUSED struct mpi_rank *mpi, G_GNUC_UNUSED struct comm *comm)
{
}

void coll_bcast(struct mpi_rank *mpi, struct comm *comm, void *data, int64_t bytes, int root)
{
    int me = (comm->rank - root + comm->size) % comm->size, bit = 1;
    while (bit < comm->size && !(me & bit))
        bit <<= 1;
    if (me)
        mpi_receive_bytes(mpi, comm, CHANNEL_COLLECTIVE, data, bytes, (me - bit + root) % comm->size, 0);
    while (bit >>= 1) {
        if (me + bit < comm->size)
            mpi_send_bytes(mpi, comm, CHANNEL_COLLECTIVE, data, bytes, (me + bit + root) % comm->size, 0);
    }
}

static void reduce(struct mpi_rank *mpi, struct comm *comm, const void *in, void *out, int count,
                   MPI_Datatype type, MPI_Op op, int root)
{
    int64_t bytes = buffer_bytes(buffer_get(mpi, in, count, type));
    SCRATCH char *sum = mpi_alloc(mpi, 2 * bytes);
    int me = (comm->rank - root + comm->size) % comm->size, bit = 1;
    MPI_REQUIRE(op == MPI_SUM || op == MPI_MAX, MPI_ERR_OP, "the operator is not MPI_SUM or MPI_MAX");
    memcpy(sum, in, bytes);
    for (; !(me & bit) && bit < comm->size; bit <<= 1) {
        if (me + bit >= comm->size)
            continue;
        mpi_receive_bytes(mpi, comm, CHANNEL_COLLECTIVE, sum + bytes, bytes, (me + bit + root) % comm->size,
                          0);
#define COMBINE(handle, c_type)                                                                              \
    for (int i = 0; type == (handle) && i < count; i++) {                                                    \
        c_type a = ((c_type *)sum)[i], b = ((c_type *)sum)[count + i];                                       \
        ((c_type *)sum)[i] = op == MPI_SUM ? a + b : MAX(a, b);                                              \
    }
        COMBINE(MPI_INT, int) COMBINE(MPI_LONG, long) COMBINE(MPI_DOUBLE, double)
    }
    if (me)
        mpi_send_bytes(mpi, comm, CHANNEL_COLLECTIVE, sum, bytes, (me - bit + root) % comm->size, 0);
    else
        memcpy(out, sum, bytes);
}

void coll_sum(struct mpi_rank *mpi, struct comm *comm, int *values, int count)
{
    reduce(mpi, comm, values, values, count, MPI_INT, MPI_SUM, 0);
    coll_bcast(mpi, comm, values, count * (int64_t)sizeof *values, 0);
}

void coll_barrier(struct mpi_rank *mpi, struct comm *comm)
{
    coll_sum(mpi, comm->local ? comm->local : comm, &(int){0}, 1);
}

struct request *coll_ibarrier(struct mpi_rank *mpi, G_GNUC_UNUSED struct comm *comm)
{
    mpi_raise(mpi, MPI_ERR_OTHER, "there are no nonblocking collectives");
}

int MPI_Barrier(MPI_Comm comm)
{
    MPI_ENTER();
    coll_barrier(mpi, intracomm_get(mpi, comm));
    return MPI_SUCCESS;
}

int MPI_Bcast(void *buffer, int count, MPI_Datatype type, int root, MPI_Comm comm)
{
    MPI_ENTER();
    coll_bcast(mpi, intracomm_get(mpi, comm), buffer, buffer_bytes(buffer_get(mpi, buffer, count, type)),
               root);
    return MPI_SUCCESS;
}

int MPI_Reduce(const void *in, void *out, int count, MPI_Datatype type, MPI_Op op, int root, MPI_Comm comm)
{
    MPI_ENTER();
    reduce(mpi, intracomm_get(mpi, comm), in, out, count, type, op, root);
    return MPI_SUCCESS;
}

int MPI_Allreduce(const void *in, void *out, int count, MPI_Datatype type, MPI_Op op, MPI_Comm comm)
{
    MPI_ENTER();
    reduce(mpi, intracomm_get(mpi, comm), in, out, count, type, op, 0);
    coll_bcast(mpi, comm_get(mpi, comm), out, buffer_bytes(buffer_get(mpi, out, count, type)), 0);
    return MPI_SUCCESS;
}

int MPI_Alltoall(const void *in, int in_count, MPI_Datatype in_type, void *out, int out_count,
                 MPI_Datatype out_type, MPI_Comm comm)
{
    MPI_ENTER();
    struct comm *all = intracomm_get(mpi, comm);
    int64_t sent = buffer_bytes(buffer_get(mpi, in, in_count, in_type));
    int64_t room = buffer_bytes(buffer_get(mpi, out, out_count, out_type));
    for (int step = 0; step < all->size; step++) {
        int to = (all->rank + step) % all->size, from = (all->rank - step + all->size) % all->size;
        mpi_send_bytes(mpi, all, CHANNEL_COLLECTIVE, (const char *)in + to * sent, sent, to, 0);
        mpi_receive_bytes(mpi, all, CHANNEL_COLLECTIVE, (char *)out + from * room, room, from, 0);
    }
    return MPI_SUCCESS;
}
