/* Communicators: their lives, their contexts, and what a program may ask about one. */
#include "ipc/mpi/collectives.h"
#include "pe/random.h"

/* Contexts are hashes of a communicator's descent, so that all members know one without a message. */
uint64_t context_mix(uint64_t context, uint64_t salt)
{
    struct random first = {salt}, second = {context ^ random_next(&first)};
    return random_next(&second) / CHANNELS * CHANNELS;
}

uint64_t context_next(struct comm *parent)
{
    return context_mix(parent->context, ++parent->children);
}

struct comm *comm_new(struct mpi_rank *mpi, struct group *group, struct group *remote, uint64_t context)
{
    struct comm *comm = mpi_alloc(mpi, sizeof *comm);
    *comm = (struct comm){.references = 1,
                          .rank = group_rank(group, mpi->rank->number),
                          .size = group->size,
                          .group = group_hold(group),
                          .peers = group_hold(remote ? remote : group),
                          .context = context,
                          .costs = &mpi->shared->costs};
    if (remote)
        comm->local = comm_new(mpi, group, NULL, context_mix(~context, group_at(group, 0)));
    return comm;
}

struct comm *comm_world_new(struct mpi_rank *mpi)
{
    if (!mpi->shared->all)
        mpi->shared->all = group_strided(mpi, 0, 1, mpi->rank->world->size);
    struct comm *comm = comm_new(mpi, mpi->shared->all, NULL, 0);
    comm->object.handle = MPI_COMM_WORLD;
    return comm;
}

struct comm *comm_for_library(struct mpi_rank *mpi, const struct message_costs *costs, const char *library,
                              int32_t first, int32_t stride, int32_t size)
{
    uint64_t context = context_mix(context_mix(context_mix(g_str_hash(library), first), stride), size);
    struct group *group = group_strided(mpi, first, stride, size);
    struct comm *comm = comm_new(mpi, group, NULL, context);
    group_release(mpi, group);
    char name[80];
    int length = g_snprintf(name, sizeof name, "the %d PEs from %d, stride %d", size, first, stride);
    comm->object.name = mpi_copy(mpi, name, length + 1);
    comm->costs = costs;
    return comm;
}

static struct comm *self(struct mpi_rank *mpi)
{
    if (!mpi->self) {
        struct group *alone = group_strided(mpi, mpi->rank->number, 1, 1);
        mpi->self = comm_new(mpi, alone, NULL, context_mix(CHANNELS, mpi->rank->number));
        mpi->self->object.handle = MPI_COMM_SELF;
        group_release(mpi, alone);
    }
    return mpi->self;
}

struct comm *comm_get(struct mpi_rank *mpi, MPI_Comm handle)
{
    struct comm *comm = handle == MPI_COMM_WORLD  ? mpi->world
                        : handle == MPI_COMM_SELF ? self(mpi)
                                                  : handle_get(mpi, KIND_COMM, handle);
    mpi_blame(mpi, &comm->object);
    return comm;
}

struct comm *intracomm_get(struct mpi_rank *mpi, MPI_Comm handle)
{
    struct comm *comm = comm_get(mpi, handle);
    MPI_REQUIRE(!comm->local, MPI_ERR_COMM, "an intercommunicator cannot be used here");
    return comm;
}

struct comm *intercomm_get(struct mpi_rank *mpi, MPI_Comm handle)
{
    struct comm *comm = comm_get(mpi, handle);
    MPI_REQUIRE(comm->local, MPI_ERR_COMM, "the communicator is not an intercommunicator");
    return comm;
}

void layout_share(struct comm *comm, const struct comm *parent)
{
    comm->layout = parent->layout;
    if (comm->layout)
        comm->layout->references++;
}

void comm_release(struct mpi_rank *mpi, struct comm *comm)
{
    if (--comm->references)
        return;
    if (comm->coll)
        coll_comm_free(mpi, comm);
    if (comm->local)
        comm_release(mpi, comm->local);
    if (comm->layout && !--comm->layout->references)
        mpi_free(comm->layout);
    group_release(mpi, comm->group);
    group_release(mpi, comm->peers);
    info_free(comm->info);
    object_clear(&comm->object);
    mpi_free(comm);
}

MPI_Comm comm_publish(struct mpi_rank *mpi, struct comm *comm, const struct comm *parent)
{
    if (!comm)
        return MPI_COMM_NULL;
    errhandler_assign(&comm->object.errhandler, parent->object.errhandler);
    return comm->object.handle = handle_new(mpi, KIND_COMM, comm);
}

void comm_withdraw(struct mpi_rank *mpi, struct comm *comm)
{
    attributes_delete(mpi, &comm->object);
    handle_free(mpi, comm->object.handle);
    comm->object.handle = MPI_COMM_NULL;
    comm_release(mpi, comm);
}

void comm_describe(const struct comm *comm, GString *text)
{
    const char *name = object_name(&comm->object);
    if (*name)
        g_string_append(text, name);
    else if (comm->local)
        g_string_append_printf(text, "an intercommunicator of %d and %d", comm->size, comm->peers->size);
    else
        g_string_append_printf(text, "a communicator of %d", comm->size);
}

static int give_up(struct mpi_rank *mpi, MPI_Comm *comm, bool waits)
{
    struct comm *found = comm_get(mpi, *OUT(comm));
    MPI_REQUIRE(found != mpi->world && found != mpi->self, MPI_ERR_COMM, "%s cannot be freed",
                object_name(&found->object));
    if (waits)
        coll_barrier(mpi, found);
    comm_withdraw(mpi, found);
    *comm = MPI_COMM_NULL;
    return MPI_SUCCESS;
}

int MPI_Comm_free(MPI_Comm *comm)
{
    return give_up(mpi_enter(__func__), comm, false);
}

/* The program must have completed its requests, so once all members are here nothing is under way. */
int MPI_Comm_disconnect(MPI_Comm *comm)
{
    return give_up(mpi_enter(__func__), comm, true);
}

#define QUERY(name, lookup, answer)                                                                          \
    int name(MPI_Comm handle, int *result)                                                                   \
    {                                                                                                        \
        struct mpi_rank *mpi = mpi_enter_query(__func__);                                                    \
        const struct comm *comm = lookup(mpi, handle);                                                       \
        *OUT(result) = answer;                                                                               \
        return MPI_SUCCESS;                                                                                  \
    }

QUERY(MPI_Comm_rank, comm_get, comm->rank)
QUERY(MPI_Comm_size, comm_get, comm->size)
QUERY(MPI_Comm_group, comm_get, group_handle(mpi, comm->group))
QUERY(MPI_Comm_test_inter, comm_get, comm->local != NULL)
QUERY(MPI_Comm_remote_size, intercomm_get, comm->peers->size)
QUERY(MPI_Comm_remote_group, intercomm_get, group_handle(mpi, comm->peers))
QUERY(MPI_Topo_test, comm_get, comm->layout ? comm->layout->kind : MPI_UNDEFINED)

int MPI_Comm_compare(MPI_Comm a, MPI_Comm b, int *result)
{
    struct mpi_rank *mpi = mpi_enter(__func__);
    const struct comm *first = comm_get(mpi, a), *second = comm_get(mpi, b);
    int local = group_compare(first->group, second->group),
        remote = group_compare(first->peers, second->peers);
    *OUT(result) = first == second ? MPI_IDENT : MAX(MPI_CONGRUENT, MAX(local, remote));
    return MPI_SUCCESS;
}

/* No application is spawned by another. */
int MPI_Comm_get_parent(MPI_Comm *parent)
{
    struct mpi_rank *mpi = mpi_enter(__func__);
    *OUT(parent) = MPI_COMM_NULL;
    return MPI_SUCCESS;
}
