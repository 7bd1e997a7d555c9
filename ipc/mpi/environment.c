/* Starting and ending MPI. */
#include "ipc/mpi/state.h"

PARAM(send_cost, "mpi.send_cost", PARAM_DURATION, "2400ns", "CPU time to send an MPI message");
PARAM(receive_cost, "mpi.receive_cost", PARAM_DURATION, "2400ns", "CPU time to receive an MPI message");

static void destroy(struct cleanup *cleanup)
{
    struct mpi_rank *mpi = OWNER(cleanup, struct mpi_rank, cleanup);
    mpi_drop_unexpected(mpi);
    g_ptr_array_unref(mpi->comms);
    g_ptr_array_unref(mpi->requests);
    g_array_unref(mpi->free_requests);
    g_byte_array_unref(mpi->scratch);
    g_free(mpi);
}

struct mpi_rank *mpi_state(struct rank *rank)
{
    if (rank->mpi)
        return rank->mpi;
    struct world *world = rank->world;
    struct mpi_rank *mpi = rank->mpi = g_new(struct mpi_rank, 1);
    *mpi = (struct mpi_rank){.rank = rank,
                             .comms = g_ptr_array_new_with_free_func(g_free),
                             .requests = g_ptr_array_new_with_free_func(g_free),
                             .free_requests = g_array_new(false, false, sizeof(MPI_Request)),
                             .scratch = g_byte_array_new(),
                             .next_context = 2,
                             .send_ns = params_integer(world->params, "mpi.send_cost"),
                             .receive_ns = params_integer(world->params, "mpi.receive_cost")};
    struct comm all = {.rank = rank->number, .size = world->size};
    g_ptr_array_add(mpi->requests, NULL);
    g_ptr_array_add(mpi->comms, NULL);
    g_ptr_array_add(mpi->comms, g_memdup2(&all, sizeof all));
    world_on_destroy(world, &mpi->cleanup, destroy);
    return mpi;
}

int MPI_Init(G_GNUC_UNUSED int *argc, G_GNUC_UNUSED char ***argv)
{
    MPI_CALL();
    return MPI_SUCCESS;
}

int MPI_Finalize(void)
{
    task_sync(&RANK_CALL()->task);
    return MPI_SUCCESS;
}

int MPI_Abort(G_GNUC_UNUSED MPI_Comm comm, int code)
{
    rank_fail(RANK_CALL(), code & 0xff ? code & 0xff : 1, "the program gave up with code %d", code);
}

int MPI_Get_processor_name(char *name, int *length)
{
    *length = g_snprintf(name, MPI_MAX_PROCESSOR_NAME, "pe%d", RANK_CALL()->task.pe->number);
    return MPI_SUCCESS;
}

double MPI_Wtime(void)
{
    return (double)task_now(&RANK_CALL()->task) / SECOND;
}
