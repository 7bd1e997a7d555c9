/* MPI's calls for all-to-all. */
#include "ipc/mpi/coll/arguments.h"

static struct collective *alltoall(struct mpi_rank *mpi, struct comm *comm, const struct spread *in,
                                   const struct spread *out)
{
    int32_t peers = comm->peers->size;
    bool in_place = in->base == MPI_IN_PLACE && !comm->local;
    struct blocks sent = in_place ? (struct blocks){no_buffer()} : spread_blocks(mpi, in, peers);
    struct blocks received = spread_blocks(mpi, out, peers);
    int64_t bytes = out->varies ? ANY_BYTES : buffer_bytes(received.first);
    MPI_REQUIRE(in_place || out->varies || comm->local || buffer_bytes(sent.first) == bytes, MPI_ERR_COUNT,
                "it sends %" PRId64 " bytes to each rank, but receives %" PRId64 " from each",
                buffer_bytes(sent.first), bytes);
    return alltoall_new(mpi, comm, in_place ? NULL : &sent, received, out->varies);
}

COLLECTIVE(MPI_Alltoall, MPI_Ialltoall, alltoall(mpi, comm, EVEN(in), EVEN(out)), const void *in,
           int in_count, MPI_Datatype in_type, void *out, int out_count, MPI_Datatype out_type,
           MPI_Comm handle)

COLLECTIVE(MPI_Alltoallv, MPI_Ialltoallv, alltoall(mpi, comm, VARYING(in), VARYING(out)), const void *in,
           const int in_counts[], const int in_places[], MPI_Datatype in_type, void *out,
           const int out_counts[], const int out_places[], MPI_Datatype out_type, MPI_Comm handle)

COLLECTIVE(MPI_Alltoallw, MPI_Ialltoallw, alltoall(mpi, comm, TYPED(in, places), TYPED(out, places)),
           const void *in, const int in_counts[], const int in_places[], const MPI_Datatype in_types[],
           void *out, const int out_counts[], const int out_places[], const MPI_Datatype out_types[],
           MPI_Comm handle)
