/* Barriers: the application's barrier tree where all its ranks wait, and otherwise messages. */
#include "ipc/mpi/coll/arguments.h"
#include "ipc/mpi/coll/patterns.h"
#include "ipc/mpi/collectives.h"
#include "ipc/trees.h"

/* For barriers inside other calls, which need not have the same name in all ranks. */
static const char inner[] = "barrier";

static struct collective *plan_barrier(struct mpi_rank *mpi, struct comm *comm, const char *family)
{
    struct team team = team_of(collective_new(mpi, comm, (struct signature){family}), 0);
    if (!comm->local) {
        plan_short_sum(team.coll, no_buffer(), no_buffer());
        return team.coll;
    }
    plan_tree_gather(&team, &(struct parts){no_buffer(), team.size});
    if (!team.me) {
        plan_send(team.coll, comm, no_buffer(), 0);
        plan_receive(team.coll, comm, no_buffer(), 0);
    }
    plan_tree_bcast(&team, no_buffer());
    return team.coll;
}

struct barrier_wait {
    struct wait wait;
    const struct comm *comm;
    uint32_t number;
};

static int32_t describe(const struct wait *wait, GString *text)
{
    const struct barrier_wait *waiting = OWNER(wait, struct barrier_wait, wait);
    return ledger_describe(waiting->comm, waiting->number, text);
}

/* The tree knows nothing of communicators, and would let barriers on two different ones pass. */
static void check_context(struct mpi_rank *mpi, const struct comm *comm)
{
    struct coll_world *world = coll_world(mpi);
    if (!world->barrier_arrivals) {
        world->barrier_context = comm->context;
        world->barrier_first = mpi->rank->number;
    }
    MPI_REQUIRE(world->barrier_context == comm->context, MPI_ERR_COMM,
                "mismatched collectives: rank %d waits for all ranks on another communicator or window",
                world->barrier_first);
    world->barrier_arrivals = (world->barrier_arrivals + 1) % comm->size;
}

static void barrier(struct mpi_rank *mpi, struct comm *comm, const char *family)
{
    if (comm->local || comm->size < mpi->rank->world->size) {
        collective_run(plan_barrier(mpi, comm, family));
        return;
    }
    struct barrier_wait waiting = {{describe}, comm, ledger_enter(mpi, comm, (struct signature){family})};
    check_context(mpi, comm);
    barrier_arrive(mpi->rank);
    while (!barrier_passed(mpi->rank))
        mpi_block(mpi, &waiting.wait);
}

void coll_barrier(struct mpi_rank *mpi, struct comm *comm)
{
    barrier(mpi, comm, inner);
}

struct request *coll_ibarrier(struct mpi_rank *mpi, struct comm *comm)
{
    return collective_start(plan_barrier(mpi, comm, NULL));
}

int MPI_Barrier(MPI_Comm comm)
{
    MPI_ENTER();
    barrier(mpi, comm_get(mpi, comm), NULL);
    return MPI_SUCCESS;
}

int MPI_Ibarrier(MPI_Comm handle, MPI_Request *request)
{
    MPI_ENTER();
    struct comm *comm = comm_get(mpi, handle);
    *OUT(request) = MPI_REQUEST_NULL;
    *request = collective_handle(plan_barrier(mpi, comm, NULL));
    return MPI_SUCCESS;
}
