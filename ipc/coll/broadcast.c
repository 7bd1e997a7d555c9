/* Broadcast. Between two groups, the root deals with the other group's rank 0. */
#include "ipc/coll/algorithms.h"

struct collective *broadcast_new(struct mpi_rank *mpi, struct comm *comm, struct buffer buffer, int root)
{
    struct collective *coll =
        collective_new(mpi, comm, (struct signature){.root = root, .bytes = buffer_bytes(buffer)});
    if (hardware_tree_serves(coll)) {
        plan_hardware_bcast(coll, buffer, root);
    } else if (root == MPI_ROOT) {
        plan_send(coll, comm, buffer, 0);
    } else if (root != MPI_PROC_NULL) {
        struct team team = team_of(coll, comm->local ? 0 : root);
        if (comm->local && !team.me)
            plan_receive(coll, comm, buffer, root);
        plan_bcast(&team, buffer);
    }
    return coll;
}
