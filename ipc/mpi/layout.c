#include "ipc/mpi/layout.h"

struct comm_layout *layout_new(struct mpi_rank *mpi, int kind, int in, int out, int64_t more, int **rest)
{
    struct comm_layout *layout = mpi_alloc(mpi, sizeof *layout + (more + in + out) * sizeof(int));
    *layout = (struct comm_layout){1, kind, in, out, layout->data, layout->data + in};
    *rest = layout->destinations + out;
    return layout;
}

const struct comm_layout *layout_get(struct mpi_rank *mpi, const struct comm *comm, int kind)
{
    MPI_REQUIRE(comm->layout && comm->layout->kind == kind, MPI_ERR_TOPOLOGY,
                "the communicator has no %s topology",
                kind == MPI_CART    ? "Cartesian"
                : kind == MPI_GRAPH ? "graph"
                                    : "distributed graph");
    return comm->layout;
}

struct comm *comm_of_first(struct mpi_rank *mpi, struct comm *parent, int32_t size)
{
    const struct group *all = parent->group;
    uint64_t context = context_next(parent);
    coll_barrier(mpi, parent);
    if (parent->rank >= size)
        return NULL;
    struct group *group = size == all->size ? group_hold(parent->group)
                          : all->members    ? group_new(mpi, all->members, size)
                                            : group_strided(mpi, all->first, all->stride, size);
    struct comm *comm = comm_new(mpi, group, NULL, context);
    group_release(mpi, group);
    return comm;
}

void give_ints(struct mpi_rank *mpi, int *array, int room, const int *values, int count)
{
    MPI_REQUIRE(room >= 0, MPI_ERR_ARG, "an array cannot have %d items", room);
    for (int i = 0; i < MIN(room, count); i++)
        OUT(array)[i] = values[i];
}
