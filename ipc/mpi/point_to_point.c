/* The calls that send and receive, in every mode: blocking, immediate and persistent. */
#include "ipc/mpi/pack_cost.h"
#include "ipc/mpi/transfer.h"

int32_t transfer_describe(const struct request *request, GString *text)
{
    const struct comm *comm = request->comm;
    int32_t peer = request->peer < 0 ? -1 : group_at(comm->peers, request->peer);
    g_string_append(text, request->is_receive ? "from " : "to ");
    if (peer < 0)
        g_string_append(text, "any rank");
    else
        g_string_append_printf(text, "rank %d", peer);
    if (request->channel == CHANNEL_PROGRAM && request->tag == MPI_ANY_TAG)
        g_string_append(text, ", any tag");
    else if (request->channel == CHANNEL_PROGRAM || (request->channel == CHANNEL_SETUP && request->tag >= 0))
        g_string_append_printf(text, ", tag %d", request->tag);
    if (comm != request->mpi->world) {
        g_string_append(text, ", on ");
        comm_describe(comm, text);
    }
    return peer;
}

/* A standard send that waits surprises people, so it says why. */
static int32_t describe(const struct request *request, GString *text)
{
    int32_t peer = transfer_describe(request, text);
    if (!request->is_receive && request->mode == SEND_STANDARD && request->channel == CHANNEL_PROGRAM) {
        bool is_long = buffer_bytes(request->buffer) >= request->mpi->shared->eager_bytes;
        g_string_append_printf(text, " (%" PRId64 " bytes, beyond %s)", buffer_bytes(request->buffer),
                               is_long ? "mpi.eager_limit" : "mpi.eager_memory");
    }
    return peer;
}

static int query(struct request *request)
{
    if (request->envelope)
        transfer_reclaim(request);
    return request->status.MPI_ERROR;
}

static int release(struct request *request)
{
    query(request);
    datatype_release(request->buffer.type);
    return request_recycle(request);
}

static int cancel(struct request *request)
{
    transfer_cancel(request, task_now(&request->mpi->rank->task));
    return MPI_SUCCESS;
}

const struct request_kind transfer_kind = {describe, query, release, cancel};
const struct request_kind persistent_kind = {describe, query, release, cancel, transfer_start};

void transfer_prepare(struct request *request, struct mpi_rank *mpi, bool is_receive, const void *base,
                      int count, MPI_Datatype type, int peer, int tag, MPI_Comm comm)
{
    struct comm *found = comm_get(mpi, comm);
    struct buffer buffer = buffer_get(mpi, base, count, type);
    int32_t peers = found->local ? found->peers->size : found->size;
    MPI_REQUIRE((peer >= 0 && peer < peers) || peer == MPI_PROC_NULL ||
                    (is_receive && peer == MPI_ANY_SOURCE),
                MPI_ERR_RANK, "the %s is %d, but the ranks are 0 to %d",
                is_receive ? "source" : "destination", peer, peers - 1);
    MPI_REQUIRE(tag >= 0 || (is_receive && tag == MPI_ANY_TAG), MPI_ERR_TAG, "the tag is %d", tag);
    transfer_init(request, mpi, found, CHANNEL_PROGRAM, buffer, peer, tag);
    request->is_receive = is_receive;
}

static void check_attached_room(struct mpi_rank *mpi, int64_t bytes)
{
    const struct mpi_extras *extras = mpi_extras(mpi);
    MPI_REQUIRE(extras->is_attached, MPI_ERR_BUFFER, "no buffer has been given with MPI_Buffer_attach");
    if (extras->attached_used)
        task_sync(&mpi->rank->task);
    int64_t left = extras->attached_bytes - extras->attached_used;
    MPI_REQUIRE(bytes + MPI_BSEND_OVERHEAD <= left, MPI_ERR_BUFFER,
                "the message needs %" PRId64 " bytes of the attached buffer, which has %" PRId64 " free",
                bytes + MPI_BSEND_OVERHEAD, left);
}

void transfer_start(struct request *request)
{
    struct mpi_rank *mpi = request->mpi;
    struct task *task = &mpi->rank->task;
    if (request->is_receive) {
        transfer_receive(request, task_now(task));
        return;
    }
    if (request->peer != MPI_PROC_NULL) {
        if (request->mode == SEND_BUFFERED)
            check_attached_room(mpi, buffer_bytes(request->buffer));
        if (!buffer_is_dense(request->buffer))
            task_charge(task, buffer_runs_ns(mpi, request->buffer) +
                                  (time_ns)((double)buffer_bytes(request->buffer) *
                                            mpi->shared->costs.receive_byte_ns));
        task_charge(task, mpi->shared->costs.send_ns);
    }
    transfer_send(request, task_now(task));
    task_pace(task);
}

MPI_Request transfer_publish(const struct request *prepared, const struct request_kind *kind)
{
    struct mpi_rank *mpi = prepared->mpi;
    if (prepared->mode == SEND_BUFFERED && !kind->start && prepared->peer != MPI_PROC_NULL)
        check_attached_room(mpi, buffer_bytes(prepared->buffer));
    struct request *request = request_take(mpi);
    *request = *prepared;
    request->kind = kind;
    request->call_site = mpi->rank->call_site;
    request->inactive = kind->start != NULL;
    request->may_lend = request->mode == SEND_STANDARD;
    comm_hold(request->comm);
    datatype_hold(request->buffer.type);
    if (request->envelope)
        transfer_accept(request, task_now(&mpi->rank->task));
    else if (!request->inactive)
        transfer_start(request);
    return handle_new(mpi, KIND_REQUEST, request);
}

/* The caller's call does not end until the send's buffer may be used again. */
static int send_and_wait(struct mpi_rank *mpi, enum send_mode mode, const void *buffer, int count,
                         MPI_Datatype type, int to, int tag, MPI_Comm comm)
{
    struct request send;
    transfer_prepare(&send, mpi, false, buffer, count, type, to, tag, comm);
    send.mode = mode;
    transfer_start(&send);
    request_wait(&send);
    request_check(&send);
    return MPI_SUCCESS;
}

int MPI_Send(const void *buffer, int count, MPI_Datatype type, int to, int tag, MPI_Comm comm)
{
    return send_and_wait(mpi_enter(__func__), SEND_STANDARD, buffer, count, type, to, tag, comm);
}

int MPI_Rsend(const void *buffer, int count, MPI_Datatype type, int to, int tag, MPI_Comm comm)
{
    return send_and_wait(mpi_enter(__func__), SEND_STANDARD, buffer, count, type, to, tag, comm);
}

int MPI_Ssend(const void *buffer, int count, MPI_Datatype type, int to, int tag, MPI_Comm comm)
{
    return send_and_wait(mpi_enter(__func__), SEND_SYNCHRONOUS, buffer, count, type, to, tag, comm);
}

int MPI_Bsend(const void *buffer, int count, MPI_Datatype type, int to, int tag, MPI_Comm comm)
{
    return send_and_wait(mpi_enter(__func__), SEND_BUFFERED, buffer, count, type, to, tag, comm);
}

/* Defines a call that hands the program a request: an immediate one, or a persistent one. */
#define NONBLOCKING(name, pointer, receives, send_mode, kind)                                                \
    int name(pointer buffer, int count, MPI_Datatype type, int peer, int tag, MPI_Comm comm,                 \
             MPI_Request *request)                                                                           \
    {                                                                                                        \
        struct mpi_rank *mpi = mpi_enter(__func__);                                                          \
        struct request prepared;                                                                             \
        transfer_prepare(&prepared, mpi, receives, buffer, count, type, peer, tag, comm);                    \
        prepared.mode = send_mode;                                                                           \
        MPI_Request *place = OUT(request);                                                                   \
        *place = transfer_publish(&prepared, &(kind));                                                       \
        return MPI_SUCCESS;                                                                                  \
    }

NONBLOCKING(MPI_Isend, const void *, false, SEND_STANDARD, transfer_kind)
NONBLOCKING(MPI_Send_init, const void *, false, SEND_STANDARD, persistent_kind)
NONBLOCKING(MPI_Irsend, const void *, false, SEND_STANDARD, transfer_kind)
NONBLOCKING(MPI_Rsend_init, const void *, false, SEND_STANDARD, persistent_kind)
NONBLOCKING(MPI_Issend, const void *, false, SEND_SYNCHRONOUS, transfer_kind)
NONBLOCKING(MPI_Ssend_init, const void *, false, SEND_SYNCHRONOUS, persistent_kind)
NONBLOCKING(MPI_Ibsend, const void *, false, SEND_BUFFERED, transfer_kind)
NONBLOCKING(MPI_Bsend_init, const void *, false, SEND_BUFFERED, persistent_kind)
NONBLOCKING(MPI_Irecv, void *, true, SEND_STANDARD, transfer_kind)
NONBLOCKING(MPI_Recv_init, void *, true, SEND_STANDARD, persistent_kind)

static int conclude(struct request *receive, MPI_Status *status)
{
    request_wait(receive);
    status_give(status, &receive->status);
    request_check(receive);
    return MPI_SUCCESS;
}

int MPI_Recv(void *buffer, int count, MPI_Datatype type, int from, int tag, MPI_Comm comm, MPI_Status *status)
{
    struct mpi_rank *mpi = mpi_enter(__func__);
    struct request receive;
    transfer_prepare(&receive, mpi, true, buffer, count, type, from, tag, comm);
    transfer_start(&receive);
    return conclude(&receive, status);
}

static int exchange(struct request *send, struct request *receive, MPI_Status *status)
{
    send->may_lend = true;
    transfer_start(receive);
    transfer_start(send);
    request_wait(receive);
    request_wait(send);
    transfer_reclaim(send);
    conclude(receive, status);
    request_check(send);
    return MPI_SUCCESS;
}

int MPI_Sendrecv(const void *in, int in_count, MPI_Datatype in_type, int to, int send_tag, void *out,
                 int out_count, MPI_Datatype out_type, int from, int receive_tag, MPI_Comm comm,
                 MPI_Status *status)
{
    struct mpi_rank *mpi = mpi_enter(__func__);
    struct request send, receive;
    transfer_prepare(&send, mpi, false, in, in_count, in_type, to, send_tag, comm);
    transfer_prepare(&receive, mpi, true, out, out_count, out_type, from, receive_tag, comm);
    return exchange(&send, &receive, status);
}

int MPI_Sendrecv_replace(void *buffer, int count, MPI_Datatype type, int to, int send_tag, int from,
                         int receive_tag, MPI_Comm comm, MPI_Status *status)
{
    struct mpi_rank *mpi = mpi_enter(__func__);
    struct request send, receive;
    transfer_prepare(&send, mpi, false, buffer, count, type, to, send_tag, comm);
    transfer_prepare(&receive, mpi, true, buffer, count, type, from, receive_tag, comm);
    int64_t bytes = buffer_bytes(send.buffer);
    SCRATCH void *copy = mpi_resize(mpi, NULL, bytes);
    if (!buffer_pack(send.buffer, copy, bytes))
        rank_fail(mpi->rank, 128 + SIGSEGV, "the buffer of %" PRId64 " bytes is not all valid memory", bytes);
    send.buffer = buffer_of_bytes(copy, bytes);
    return exchange(&send, &receive, status);
}

static int32_t describe_drain(G_GNUC_UNUSED const struct wait *wait, GString *text)
{
    g_string_append(text, "until its buffered or freed sends are received");
    return -1;
}

static const struct wait drain = {describe_drain};

void sends_drain(struct mpi_rank *mpi)
{
    for (int32_t i = 0; i < mpi->slot_count; i++) {
        if (mpi->slots[i].handle >> HANDLE_KIND_SHIFT == KIND_REQUEST)
            transfer_reclaim(mpi->slots[i].object);
    }
    while (mpi->orphan_sends)
        mpi_block(mpi, &drain);
}

int MPI_Buffer_attach(void *buffer, int bytes)
{
    struct mpi_rank *mpi = mpi_enter(__func__);
    struct mpi_extras *extras = mpi_extras(mpi);
    MPI_REQUIRE(!extras->is_attached, MPI_ERR_BUFFER, "a buffer is attached already");
    buffer_get(mpi, buffer, bytes, MPI_BYTE);
    extras->is_attached = true;
    extras->attached = buffer;
    extras->attached_bytes = bytes;
    return MPI_SUCCESS;
}

int MPI_Buffer_detach(void *buffer, int *bytes)
{
    struct mpi_rank *mpi = mpi_enter(__func__);
    struct mpi_extras *extras = mpi_extras(mpi);
    while (extras->attached_used)
        mpi_block(mpi, &drain);
    *(void **)OUT(buffer) = extras->attached;
    *OUT(bytes) = (int)extras->attached_bytes;
    extras->is_attached = false;
    extras->attached = NULL;
    extras->attached_bytes = 0;
    return MPI_SUCCESS;
}
