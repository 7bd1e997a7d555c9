/* Broadcast. Between two groups, the root deals with the other group's rank 0. */
#include "ipc/coll/algorithms.h"
#include "ipc/coll/choice.h"
#include "ipc/coll/nodes.h"

static enum algorithm choose(const struct team *team, int64_t bytes)
{
    enum algorithm wanted = algorithm_wanted(team->coll, COLL_BROADCAST);
    if (wanted)
        return wanted;
    if (hardware_tree_serves(team->coll))
        return ALGORITHM_HARDWARE;
    return team_should_split(team, bytes) ? ALGORITHM_SCATTER_ALLGATHER : ALGORITHM_BINOMIAL;
}

static void plan_within_group(struct collective *coll, struct buffer buffer, int root)
{
    struct team team = team_of(coll, root);
    switch (algorithm_note(coll, COLL_BROADCAST, choose(&team, buffer_bytes(buffer)))) {
    case ALGORITHM_HARDWARE:
        plan_hardware_bcast(coll, buffer, root);
        break;
    case ALGORITHM_SCATTER_ALLGATHER:
        plan_bcast_as_bytes(&team, buffer, plan_split_bcast);
        break;
    case ALGORITHM_RING:
        plan_bcast_as_bytes(&team, buffer, plan_ring_bcast);
        break;
    case ALGORITHM_LINEAR:
        plan_linear_bcast(&team, buffer);
        break;
    case ALGORITHM_NODE:
        plan_node_bcast(coll, buffer, root);
        break;
    default:
        plan_tree_bcast(&team, buffer);
    }
}

struct collective *broadcast_new(struct mpi_rank *mpi, struct comm *comm, struct buffer buffer, int root)
{
    struct collective *coll =
        collective_new(mpi, comm, (struct signature){.root = root, .bytes = buffer_bytes(buffer)});
    if (!comm->local) {
        plan_within_group(coll, buffer, root);
    } else if (root == MPI_ROOT) {
        plan_send(coll, comm, buffer, 0);
    } else if (root != MPI_PROC_NULL) {
        struct team team = team_of(coll, 0);
        if (!team.me)
            plan_receive(coll, comm, buffer, root);
        plan_bcast(&team, buffer);
    }
    return coll;
}
