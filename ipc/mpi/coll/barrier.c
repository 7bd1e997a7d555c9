/* MPI's barriers: the application's barrier tree where all its ranks wait, and otherwise messages. */
#include "ipc/mpi/coll/arguments.h"
#include "ipc/mpi/collectives.h"
#include "ipc/mpi/ft/survival.h"

/* For barriers inside other calls, which need not have the same name in all ranks. */
static const char inner[] = "barrier";

struct ledger_wait {
    struct wait wait;
    const struct comm *comm;
    uint32_t number;
};

static int32_t describe(const struct wait *wait, GString *text)
{
    const struct ledger_wait *waiting = OWNER(wait, struct ledger_wait, wait);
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
    /* The tree would wait for ever for a rank that is lost. */
    if (comm->local || comm->size < mpi->rank->world->size || may_lose_ranks(mpi->rank->world)) {
        collective_run(barrier_new(mpi, comm, family));
        return;
    }
    struct ledger_wait waiting = {{describe}, comm, ledger_enter(mpi, comm, (struct signature){family})};
    check_context(mpi, comm);
    barrier_of_all(mpi->rank, &waiting.wait);
}

void coll_barrier(struct mpi_rank *mpi, struct comm *comm)
{
    barrier(mpi, comm, inner);
}

struct request *coll_ibarrier(struct mpi_rank *mpi, struct comm *comm)
{
    return collective_start(barrier_new(mpi, comm, NULL));
}

int MPI_Barrier(MPI_Comm comm)
{
    struct mpi_rank *mpi = mpi_enter(__func__);
    barrier(mpi, comm_get(mpi, comm), NULL);
    return MPI_SUCCESS;
}

int MPI_Ibarrier(MPI_Comm handle, MPI_Request *request)
{
    struct mpi_rank *mpi = mpi_enter(__func__);
    struct comm *comm = comm_get(mpi, handle);
    *OUT(request) = MPI_REQUEST_NULL;
    *request = collective_handle(barrier_new(mpi, comm, NULL));
    return MPI_SUCCESS;
}

int MPI_Barrier_init(MPI_Comm handle, MPI_Info info, MPI_Request *request)
{
    struct mpi_rank *mpi = mpi_enter(__func__);
    struct comm *comm = comm_get(mpi, handle);
    info_get(mpi, info);
    *OUT(request) = MPI_REQUEST_NULL;
    *request = collective_persist(barrier_new(mpi, comm, NULL));
    return MPI_SUCCESS;
}
