/* The lives of requests, and how a rank waits and polls. */
#include "ipc/mpi/ft/survival.h"
#include "ipc/mpi/transfer.h"

/* A rank that has polled in vain for a time lets the clock catch up only once in this part of that time. */
enum { POLL_PATIENCE = 64 };

const struct request blank_transfer = {.kind = &transfer_kind};

struct request *request_take(struct mpi_rank *mpi)
{
    struct request *request = mpi->shared->spare_requests;
    if (!request)
        return mpi_alloc(mpi, sizeof *request);
    mpi->shared->spare_requests = request->owner;
    return request;
}

struct request *request_new(struct mpi_rank *mpi, const struct request_kind *kind, struct comm *comm)
{
    struct request *request = request_take(mpi);
    *request =
        (struct request){.mpi = mpi, .kind = kind, .comm = comm ? comm_hold(comm) : NULL, .pending = 1};
    return request;
}

int request_recycle(struct request *request)
{
    struct mpi_world *shared = request->mpi->shared;
    if (request->comm)
        comm_release(request->mpi, request->comm);
    request->owner = shared->spare_requests;
    shared->spare_requests = request;
    return MPI_SUCCESS;
}

void request_complete(struct request *request, time_ns when)
{
    struct mpi_rank *mpi = request->mpi;
    request->time_ns = MAX(request->time_ns, when);
    if (--request->pending)
        return;
    mpi->idle_polls = 0;
    if (request->awaited) {
        request->awaited = false;
        if (--mpi->awaited <= 0 || request->status.MPI_ERROR)
            rank_wake(mpi->rank);
    }
    if (request->done)
        request->done(request);
}

void mpi_defer(struct mpi_rank *mpi, struct deferred_work *work)
{
    list_append(&mpi->deferred, &work->link);
    rank_wake(mpi->rank);
}

static bool run_deferred(struct mpi_rank *mpi)
{
    bool any = mpi->deferred.next != &mpi->deferred;
    while (mpi->deferred.next != &mpi->deferred) {
        struct deferred_work *work = OWNER(mpi->deferred.next, struct deferred_work, link);
        list_remove(&work->link);
        work->run(work);
    }
    return any;
}

void mpi_block(struct mpi_rank *mpi, const struct wait *wait)
{
    mpi->idle_polls = 0;
    if (!run_deferred(mpi))
        rank_block(mpi->rank, wait);
}

void mpi_poll(struct mpi_rank *mpi)
{
    struct task *task = &mpi->rank->task;
    time_ns cost_ns = mpi->shared->poll_ns;
    task_charge(task, cost_ns);
    if (task_now(task) - task->pe->clock->now > mpi->idle_polls++ / POLL_PATIENCE * cost_ns)
        task_sync(task);
    else
        task_pace(task);
    run_deferred(mpi);
}

struct request_wait {
    struct wait wait;
    const struct request *request;
};

static int32_t describe(const struct wait *wait, GString *text)
{
    const struct request *request = OWNER(wait, const struct request_wait, wait)->request;
    return request->kind->describe(request, text);
}

void request_block(const struct request *request)
{
    struct request_wait wait = {{describe}, request};
    mpi_block(request->mpi, &wait.wait);
}

void request_wait(struct request *request)
{
    while (request->pending) {
        request->awaited = true;
        request->mpi->awaited = 1;
        request_block(request);
    }
    request_finish(request);
}

void request_explain(const struct request *request, int code, char *text, size_t room)
{
    if (is_failure_code(code)) {
        g_strlcpy(text, code == MPIX_ERR_REVOKED ? "the communicator has been revoked" : "a rank has failed",
                  room);
        return;
    }
    if (code != MPI_ERR_TRUNCATE || !request->is_receive) {
        g_strlcpy(text, "the request failed", room);
        return;
    }
    char tag[32] = "";
    if (request->channel == CHANNEL_PROGRAM)
        g_snprintf(tag, sizeof tag, " with tag %d", request->status.MPI_TAG);
    g_snprintf(text, room, "rank %d sent %" PRId64 " bytes%s, but the receive has room for only %" PRId64,
               group_at(request->comm->peers, request->status.MPI_SOURCE), request->sent_bytes, tag,
               buffer_bytes(request->buffer));
}

void request_check(const struct request *request)
{
    if (G_LIKELY(!request->status.MPI_ERROR))
        return;
    char text[MPI_MAX_ERROR_STRING];
    request_explain(request, request->status.MPI_ERROR, text, sizeof text);
    mpi_raise(request->mpi, request->status.MPI_ERROR, "%s", text);
}

void mpi_send_bytes(struct mpi_rank *mpi, struct comm *comm, enum channel channel, const void *data,
                    int64_t bytes, int32_t to, int32_t tag)
{
    struct request send;
    transfer_init(&send, mpi, comm, channel, buffer_of_bytes(data, bytes), to, tag);
    transfer_start(&send);
    request_wait(&send);
    request_check(&send);
}

void mpi_receive_bytes(struct mpi_rank *mpi, struct comm *comm, enum channel channel, void *data,
                       int64_t bytes, int32_t from, int32_t tag)
{
    struct request receive;
    transfer_init(&receive, mpi, comm, channel, buffer_of_bytes(data, bytes), from, tag);
    transfer_receive(&receive, task_now(&mpi->rank->task));
    request_wait(&receive);
    request_check(&receive);
}
