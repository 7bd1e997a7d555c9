/* MPI's calls for allgather. */
#include "ipc/mpi/coll/arguments.h"

static struct collective *checked(struct mpi_rank *mpi, struct comm *comm, const struct spread *in,
                                  const struct spread *out)
{
    bool in_place = in->base == MPI_IN_PLACE && !comm->local;
    struct buffer mine = in_place ? no_buffer() : spread_single(mpi, in);
    struct blocks all = spread_blocks(mpi, out, comm->peers->size);
    return allgather_new(mpi, comm, in_place ? block_at(&all, comm->rank) : mine, all);
}

COLLECTIVE(MPI_Allgather, MPI_Iallgather, checked(mpi, comm, EVEN(in), EVEN(out)), const void *in,
           int in_count, MPI_Datatype in_type, void *out, int out_count, MPI_Datatype out_type,
           MPI_Comm handle)

COLLECTIVE(MPI_Allgatherv, MPI_Iallgatherv, checked(mpi, comm, EVEN(in), VARYING(out)), const void *in,
           int in_count, MPI_Datatype in_type, void *out, const int out_counts[], const int out_places[],
           MPI_Datatype out_type, MPI_Comm handle)
