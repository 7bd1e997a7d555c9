/* Messages between two ranks. A message is matched when it arrives, without the receiver's CPU. */
#include "ipc/mpi/state.h"
#include "pe/crash.h"

enum { ENVELOPE_BYTES = 16 };

struct envelope {
    int32_t context, source, tag;
};

struct letter {
    struct message message;
    struct envelope envelope;
    GList link;
    size_t bytes;
    char data[];
};

struct request {
    struct wait wait;
    struct envelope envelope;
    GList link;
    void *buffer;
    size_t bytes;
    bool complete;
};

static bool matches(const struct request *request, const struct letter *letter)
{
    struct envelope want = request->envelope, have = letter->envelope;
    return want.context == have.context && (want.source == MPI_ANY_SOURCE || want.source == have.source) &&
           (want.tag == MPI_ANY_TAG || want.tag == have.tag);
}

static void complete(struct rank *rank, struct request *request, struct letter *letter)
{
    if (letter->bytes > request->bytes)
        world_fail(rank->world, 1, "rank %d has room for %zu bytes, but rank %d sent %zu", rank->number,
                   request->bytes, letter->envelope.source, letter->bytes);
    else if (!guarded_copy(request->buffer, letter->data, letter->bytes))
        world_fail(rank->world, 128 + SIGSEGV, "rank %d's receive buffer is not valid memory", rank->number);
    request->envelope = letter->envelope;
    request->complete = true;
    message_free(&letter->message);
    if (rank->wait == &request->wait)
        rank_wake(rank);
}

static void deliver(struct message *message, struct endpoint *to)
{
    struct letter *letter = OWNER(message, struct letter, message);
    struct rank *rank = OWNER(to, struct rank, endpoint);
    struct mpi_rank *mpi = mpi_state(rank);
    GList *link = mpi->posted.head;
    while (link && !matches(link->data, letter))
        link = link->next;
    if (link) {
        g_queue_unlink(&mpi->posted, link);
        complete(rank, link->data, letter);
    } else {
        g_queue_push_tail_link(&mpi->unexpected, &letter->link);
    }
    world_release(rank->world);
}

void mpi_drop_unexpected(struct mpi_rank *mpi)
{
    for (GList *link; (link = g_queue_pop_head_link(&mpi->unexpected));)
        message_free(link->data);
}

void mpi_send(struct mpi_rank *mpi, const struct comm *comm, bool collective, const void *buffer,
              size_t bytes, int to, int tag)
{
    struct rank *rank = mpi->rank;
    if (to == MPI_PROC_NULL)
        return;
    if (to < 0 || to >= comm->size)
        rank_fail(rank, 1, "there is no rank %d among %d", to, comm->size);
    struct letter *letter = message_new(rank->world->transport, sizeof *letter + bytes);
    if (!guarded_copy(letter->data, buffer, bytes)) {
        message_free(&letter->message);
        rank_fail(rank, 128 + SIGSEGV, "the send buffer is not valid memory");
    }
    letter->envelope = (struct envelope){comm->context + collective, comm->rank, tag};
    letter->link = (GList){.data = letter};
    letter->bytes = bytes;
    letter->message.parcel.bytes = (int64_t)bytes + ENVELOPE_BYTES;
    letter->message.deliver = deliver;
    letter->message.drop = message_free;
    task_charge(&rank->task, mpi->send_ns);
    world_hold(rank->world);
    transport_send(&rank->endpoint, rank->world->ranks[to].endpoint.address, &letter->message,
                   task_now(&rank->task));
    task_pace(&rank->task);
}

static int32_t describe(const struct wait *wait, GString *text)
{
    const struct request *request = OWNER(wait, const struct request, wait);
    g_string_append_printf(text, "from rank %d, tag %d", request->envelope.source, request->envelope.tag);
    return request->envelope.source;
}

static MPI_Request new_request(struct mpi_rank *mpi)
{
    GArray *spare = mpi->free_requests;
    if (spare->len)
        return g_array_index(spare, MPI_Request, --spare->len);
    g_ptr_array_add(mpi->requests, g_new0(struct request, 1));
    return (MPI_Request)mpi->requests->len - 1;
}

MPI_Request mpi_receive(struct mpi_rank *mpi, const struct comm *comm, bool collective, void *buffer,
                        size_t bytes, int from, int tag)
{
    if (from == MPI_PROC_NULL)
        return MPI_REQUEST_NULL;
    MPI_Request handle = new_request(mpi);
    struct request *request = mpi->requests->pdata[handle];
    *request = (struct request){
        {describe}, {comm->context + collective, from, tag}, {.data = request}, buffer, bytes, false};
    GList *link = mpi->unexpected.head;
    while (link && !matches(request, link->data))
        link = link->next;
    if (link) {
        g_queue_unlink(&mpi->unexpected, link);
        complete(mpi->rank, request, link->data);
    } else {
        g_queue_push_tail_link(&mpi->posted, &request->link);
    }
    return handle;
}

void mpi_wait(struct mpi_rank *mpi, MPI_Request handle, MPI_Status *status)
{
    if (handle == MPI_REQUEST_NULL)
        return;
    if ((unsigned)handle >= mpi->requests->len)
        rank_fail(mpi->rank, 1, "%d is not a request", handle);
    struct request *request = mpi->requests->pdata[handle];
    while (!request->complete)
        rank_block(mpi->rank, &request->wait);
    task_charge(&mpi->rank->task, mpi->receive_ns);
    if (status)
        *status = (MPI_Status){request->envelope.source, request->envelope.tag, MPI_SUCCESS};
    g_array_append_val(mpi->free_requests, handle);
}

int MPI_Send(const void *buffer, int count, MPI_Datatype type, int to, int tag, MPI_Comm comm)
{
    struct mpi_rank *mpi = MPI_CALL();
    mpi_send(mpi, mpi_comm(mpi, comm), false, buffer, mpi_bytes(mpi, count, type), to, tag);
    return MPI_SUCCESS;
}

int MPI_Isend(const void *buffer, int count, MPI_Datatype type, int to, int tag, MPI_Comm comm,
              MPI_Request *request)
{
    struct mpi_rank *mpi = MPI_CALL();
    mpi_send(mpi, mpi_comm(mpi, comm), false, buffer, mpi_bytes(mpi, count, type), to, tag);
    *request = MPI_REQUEST_NULL;
    return MPI_SUCCESS;
}

int MPI_Recv(void *buffer, int count, MPI_Datatype type, int from, int tag, MPI_Comm comm, MPI_Status *status)
{
    struct mpi_rank *mpi = MPI_CALL();
    mpi_wait(mpi,
             mpi_receive(mpi, mpi_comm(mpi, comm), false, buffer, mpi_bytes(mpi, count, type), from, tag),
             status);
    return MPI_SUCCESS;
}

int MPI_Irecv(void *buffer, int count, MPI_Datatype type, int from, int tag, MPI_Comm comm,
              MPI_Request *request)
{
    struct mpi_rank *mpi = MPI_CALL();
    *request = mpi_receive(mpi, mpi_comm(mpi, comm), false, buffer, mpi_bytes(mpi, count, type), from, tag);
    return MPI_SUCCESS;
}

int MPI_Waitall(int count, MPI_Request requests[], MPI_Status *statuses)
{
    struct mpi_rank *mpi = MPI_CALL();
    for (int i = 0; i < count; i++) {
        mpi_wait(mpi, requests[i], statuses ? &statuses[i] : NULL);
        requests[i] = MPI_REQUEST_NULL;
    }
    return MPI_SUCCESS;
}
