/* The neighbourhood collectives: one message along each edge of the communicator's topology. */
#include "ipc/mpi/coll/arguments.h"

enum sharing { SAME_FOR_ALL, ONE_FOR_EACH };

static struct collective *neighbors(struct mpi_rank *mpi, struct comm *comm, enum sharing sharing,
                                    const struct spread *in, const struct spread *out)
{
    const struct comm_layout *layout = comm->layout;
    MPI_REQUIRE(layout, MPI_ERR_TOPOLOGY, "the communicator has no topology");
    struct blocks sent = spread_blocks(mpi, in, layout->out), received = spread_blocks(mpi, out, layout->in);
    struct collective *coll = collective_new(mpi, comm, (struct signature){0});
    coll->in = sent;
    coll->out = received;
    for (int i = 0; i < layout->out; i++) {
        if (layout->destinations[i] != MPI_PROC_NULL)
            plan_send(coll, comm, block_at(&sent, sharing == ONE_FOR_EACH ? i : 0), layout->destinations[i]);
    }
    for (int turn = 0; turn < layout->in; turn++) {
        /* On a ring of one or two, both neighbours are one rank, and what it sent down comes from above. */
        int i = layout->kind == MPI_CART ? turn ^ 1 : turn;
        if (layout->sources[i] != MPI_PROC_NULL)
            plan_receive(coll, comm, block_at(&received, i), layout->sources[i]);
    }
    return coll;
}

COLLECTIVE(MPI_Neighbor_allgather, MPI_Ineighbor_allgather,
           neighbors(mpi, comm, SAME_FOR_ALL, EVEN(in), EVEN(out)), const void *in, int in_count,
           MPI_Datatype in_type, void *out, int out_count, MPI_Datatype out_type, MPI_Comm handle)

COLLECTIVE(MPI_Neighbor_allgatherv, MPI_Ineighbor_allgatherv,
           neighbors(mpi, comm, SAME_FOR_ALL, EVEN(in), VARYING(out)), const void *in, int in_count,
           MPI_Datatype in_type, void *out, const int out_counts[], const int out_places[],
           MPI_Datatype out_type, MPI_Comm handle)

COLLECTIVE(MPI_Neighbor_alltoall, MPI_Ineighbor_alltoall,
           neighbors(mpi, comm, ONE_FOR_EACH, EVEN(in), EVEN(out)), const void *in, int in_count,
           MPI_Datatype in_type, void *out, int out_count, MPI_Datatype out_type, MPI_Comm handle)

COLLECTIVE(MPI_Neighbor_alltoallv, MPI_Ineighbor_alltoallv,
           neighbors(mpi, comm, ONE_FOR_EACH, VARYING(in), VARYING(out)), const void *in,
           const int in_counts[], const int in_places[], MPI_Datatype in_type, void *out,
           const int out_counts[], const int out_places[], MPI_Datatype out_type, MPI_Comm handle)

COLLECTIVE(MPI_Neighbor_alltoallw, MPI_Ineighbor_alltoallw,
           neighbors(mpi, comm, ONE_FOR_EACH, TYPED(in, wide_places), TYPED(out, wide_places)),
           const void *in, const int in_counts[], const MPI_Aint in_places[], const MPI_Datatype in_types[],
           void *out, const int out_counts[], const MPI_Aint out_places[], const MPI_Datatype out_types[],
           MPI_Comm handle)
