/* Starting and ending MPI, and what it says about itself and the machine. */
#include "ipc/check/check.h"
#include "ipc/mpi/transfer.h"
#include "ipc/rank_memory.h"
#include "pe/cost/meter.h"

static int start(struct mpi_rank *mpi, int thread_level)
{
    MPI_REQUIRE(mpi->phase == PHASE_NEW, MPI_ERR_OTHER, "MPI has been initialized before");
    mpi->phase = PHASE_RUNNING;
    return mpi->thread_level = CLAMP(thread_level, MPI_THREAD_SINGLE, MPI_THREAD_FUNNELED);
}

int MPI_Init(G_GNUC_UNUSED int *argc, G_GNUC_UNUSED char ***argv)
{
    struct mpi_rank *mpi = mpi_enter_any_time(__func__);
    start(mpi, MPI_THREAD_SINGLE);
    return MPI_SUCCESS;
}

int MPI_Init_thread(G_GNUC_UNUSED int *argc, G_GNUC_UNUSED char ***argv, int required, int *provided)
{
    struct mpi_rank *mpi = mpi_enter_any_time(__func__);
    int level = start(mpi, required);
    if (provided)
        *provided = level;
    return MPI_SUCCESS;
}

int MPI_Finalize(void)
{
    struct mpi_rank *mpi = mpi_enter_query(__func__);
    if (mpi->self)
        attributes_delete(mpi, &mpi->self->object);
    attributes_delete(mpi, &mpi->world->object);
    sends_drain(mpi);
    if (is_checked(mpi->rank))
        check_finalize(mpi);
    mpi->phase = PHASE_FINALIZED;
    return MPI_SUCCESS;
}

int MPI_Initialized(int *flag)
{
    struct mpi_rank *mpi = mpi_enter_any_time(__func__);
    *OUT(flag) = mpi->phase != PHASE_NEW;
    return MPI_SUCCESS;
}

int MPI_Finalized(int *flag)
{
    struct mpi_rank *mpi = mpi_enter_any_time(__func__);
    *OUT(flag) = mpi->phase == PHASE_FINALIZED;
    return MPI_SUCCESS;
}

int MPI_Is_thread_main(int *flag)
{
    struct mpi_rank *mpi = mpi_enter(__func__);
    *OUT(flag) = true;
    return MPI_SUCCESS;
}

int MPI_Query_thread(int *provided)
{
    struct mpi_rank *mpi = mpi_enter(__func__);
    *OUT(provided) = mpi->thread_level;
    return MPI_SUCCESS;
}

int MPI_Abort(G_GNUC_UNUSED MPI_Comm comm, int code)
{
    rank_fail(RANK_CALL(), code & 0xff ? code & 0xff : 1, "the program gave up with code %d", code);
}

int MPI_Get_version(int *version, int *subversion)
{
    struct mpi_rank *mpi = mpi_enter_any_time(__func__);
    *OUT(version) = MPI_VERSION;
    *OUT(subversion) = MPI_SUBVERSION;
    return MPI_SUCCESS;
}

int MPI_Get_library_version(char *text, int *length)
{
    struct mpi_rank *mpi = mpi_enter_any_time(__func__);
    *OUT(length) = g_snprintf(OUT(text), MPI_MAX_LIBRARY_VERSION_STRING, "t3e %s (MPI %d.%d)", T3E_VERSION,
                              MPI_VERSION, MPI_SUBVERSION);
    return MPI_SUCCESS;
}

int MPI_Get_processor_name(char *text, int *length)
{
    struct mpi_rank *mpi = mpi_enter_any_time(__func__);
    *OUT(length) = g_snprintf(OUT(text), MPI_MAX_PROCESSOR_NAME, "pe%d", mpi->rank->endpoint.pe->number);
    return MPI_SUCCESS;
}

double MPI_Wtime(void)
{
    struct mpi_rank *mpi = mpi_state(RANK_CALL());
    meter_expect_change(mpi->rank->task.meter);
    return wtime_read(&mpi->wtime, &mpi->rank->task, mpi->shared->poll_ns);
}

double MPI_Wtick(void)
{
    return 1.0 / SECOND;
}

/* The standard gives it a meaning only in a profiling library. */
int MPI_Pcontrol(G_GNUC_UNUSED int level, ...)
{
    return MPI_SUCCESS;
}

int MPI_Alloc_mem(MPI_Aint bytes, MPI_Info info, void *base)
{
    struct mpi_rank *mpi = mpi_enter(__func__);
    info_get(mpi, info);
    MPI_REQUIRE(bytes >= 0, MPI_ERR_SIZE, "the size is %ld", bytes);
    void **place = OUT(base), *memory = rank_alloc(mpi->rank, bytes, _Alignof(max_align_t));
    MPI_REQUIRE(memory, MPI_ERR_NO_MEM, "the PE does not have %ld bytes free; see pe.memory", bytes);
    *place = memory;
    return MPI_SUCCESS;
}

int MPI_Free_mem(void *base)
{
    struct mpi_rank *mpi = mpi_enter(__func__);
    MPI_REQUIRE(!base || rank_free(mpi->rank, base), MPI_ERR_BASE, "the address is not from MPI_Alloc_mem");
    return MPI_SUCCESS;
}
