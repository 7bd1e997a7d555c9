/* Probes. A probe is a receive that is never posted; a matched one is kept, with its message, for MPI_Mrecv.
 */
#include "ipc/mpi/ft/survival.h"
#include "ipc/mpi/transfer.h"

static MPI_Message keep(struct mpi_rank *mpi, const struct request *probe)
{
    if (probe->peer == MPI_PROC_NULL)
        return MPI_MESSAGE_NO_PROC;
    comm_hold(probe->comm);
    return handle_new(mpi, KIND_MESSAGE, mpi_copy(mpi, probe, sizeof *probe));
}

/* It blocks unless there is a `flag`, and takes the message if there is a place for that. */
static int look(struct mpi_rank *mpi, int from, int tag, MPI_Comm comm, int *flag, MPI_Message *message,
                MPI_Status *status)
{
    struct request probe;
    transfer_prepare(&probe, mpi, true, NULL, 0, MPI_BYTE, from, tag, comm);
    if (flag)
        mpi_poll(mpi);
    bool found;
    while (!(found = transfer_probe(&probe, message != NULL))) {
        probe.status.MPI_ERROR = mpi->rank->world->survival ? transfer_doom(&probe) : MPI_SUCCESS;
        request_check(&probe);
        if (flag)
            break;
        mpi->probe = &probe;
        request_block(&probe);
        mpi->probe = NULL;
    }
    if (flag)
        *flag = found;
    else
        task_charge(&mpi->rank->task, mpi->shared->poll_ns);
    if (message)
        *message = found ? keep(mpi, &probe) : MPI_MESSAGE_NULL;
    if (found)
        status_give(status, &probe.status);
    return MPI_SUCCESS;
}

int MPI_Probe(int from, int tag, MPI_Comm comm, MPI_Status *status)
{
    struct mpi_rank *mpi = mpi_enter(__func__);
    return look(mpi, from, tag, comm, NULL, NULL, status);
}

int MPI_Iprobe(int from, int tag, MPI_Comm comm, int *flag, MPI_Status *status)
{
    struct mpi_rank *mpi = mpi_enter(__func__);
    return look(mpi, from, tag, comm, OUT(flag), NULL, status);
}

int MPI_Mprobe(int from, int tag, MPI_Comm comm, MPI_Message *message, MPI_Status *status)
{
    struct mpi_rank *mpi = mpi_enter(__func__);
    return look(mpi, from, tag, comm, NULL, OUT(message), status);
}

int MPI_Improbe(int from, int tag, MPI_Comm comm, int *flag, MPI_Message *message, MPI_Status *status)
{
    struct mpi_rank *mpi = mpi_enter(__func__);
    return look(mpi, from, tag, comm, OUT(flag), OUT(message), status);
}

/* Starts the receive of a message that a probe took. */
static MPI_Request accept_message(struct mpi_rank *mpi, void *buffer, int count, MPI_Datatype type,
                                  MPI_Message *message)
{
    if (*OUT(message) == MPI_MESSAGE_NO_PROC) {
        struct request nothing;
        transfer_prepare(&nothing, mpi, true, buffer, count, type, MPI_PROC_NULL, MPI_ANY_TAG,
                         MPI_COMM_WORLD);
        *message = MPI_MESSAGE_NULL;
        return transfer_publish(&nothing, &transfer_kind);
    }
    struct request *probe = handle_get(mpi, KIND_MESSAGE, *message);
    mpi_blame(mpi, &probe->comm->object);
    probe->buffer = buffer_get(mpi, buffer, count, type);
    handle_free(mpi, *message);
    *message = MPI_MESSAGE_NULL;
    MPI_Request handle = transfer_publish(probe, &transfer_kind);
    comm_release(mpi, probe->comm);
    mpi_free(probe);
    return handle;
}

int MPI_Imrecv(void *buffer, int count, MPI_Datatype type, MPI_Message *message, MPI_Request *request)
{
    struct mpi_rank *mpi = mpi_enter(__func__);
    MPI_Request *place = OUT(request);
    *place = accept_message(mpi, buffer, count, type, message);
    return MPI_SUCCESS;
}

int MPI_Mrecv(void *buffer, int count, MPI_Datatype type, MPI_Message *message, MPI_Status *status)
{
    struct mpi_rank *mpi = mpi_enter(__func__);
    MPI_Request request = accept_message(mpi, buffer, count, type, message);
    return requests_wait_one(mpi, &request, status);
}
