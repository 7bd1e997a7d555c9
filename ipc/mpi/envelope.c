/* The bookkeeping behind transfer.c's protocols: envelopes' memory, the copying of data, and the host's
 * cache.
 *
 * The network is charged for the data, but the host copies it straight from buffer to buffer wherever the
 * sender's is sure to be unchanged. */
#include "ipc/mpi/envelope.h"

#include "ipc/check/check.h"
#include "ipc/mpi/pack_cost.h"
#include "pe/prefetch.h"

enum { STACK_PREFETCH_BYTES = 768, FEW_UNDER_WAY = 32 };

struct envelope *envelope_new(struct request *send, int64_t data_bytes)
{
    struct envelope *envelope =
        message_new(send->mpi->rank->endpoint.transport, sizeof *envelope + data_bytes);
    envelope->arrival.key =
        (struct match_key){send->comm->context + send->channel, send->comm->rank, send->tag};
    envelope->sender = send->mpi;
    envelope->send = send;
    envelope->serial = send->serial;
    envelope->source = send->buffer.base;
    envelope->data = NULL;
    envelope->checked = NULL;
    return envelope;
}

void envelope_post(struct envelope *envelope, struct rank *from, struct address to, enum envelope_lane lane,
                   int64_t bytes, envelope_handler *on_arrival, time_ns when)
{
    envelope->message.parcel.bytes = bytes + ENVELOPE_BYTES;
    envelope->message.parcel.is_reply = lane == LANE_ANSWERS;
    envelope->message.lane = lane;
    envelope->message.deliver = on_arrival;
    envelope->message.drop = message_free;
    world_hold(from->world);
    transport_send(&from->endpoint, to, &envelope->message, when);
}

void envelope_answer(struct envelope *envelope, struct rank *from, envelope_handler *on_arrival, time_ns when)
{
    envelope_post(envelope, from, envelope->message.from, LANE_ANSWERS, 0, on_arrival, when);
}

void envelope_retire(struct envelope *envelope)
{
    struct mpi_rank *sender = envelope->sender;
    if (envelope->protocol == PROTOCOL_EAGER) {
        sender->eager_bytes -= envelope->bytes + QUEUED_BYTES;
        if (envelope->send)
            envelope->send->envelope = NULL;
    }
    if (G_UNLIKELY(envelope->is_buffered)) {
        sender->extras->attached_used -= envelope->bytes + MPI_BSEND_OVERHEAD;
        if (!sender->extras->attached_used)
            rank_wake(sender->rank);
    }
    if (G_UNLIKELY(envelope->checked))
        check_retire(envelope);
    if (envelope->data && envelope->data != envelope->own_data)
        mpi_free(envelope->data);
    message_free(&envelope->message);
}

static const char not_valid[] = "is not all valid memory";

static void blame_buffer(const struct request *request, const char *fault)
{
    struct rank *rank = request->mpi->rank;
    g_autoptr(GString) message = g_string_new(NULL);
    transfer_describe(request, message);
    world_blame(rank, request->call_site ? request->call_site : rank->call_site);
    world_fail(rank->world, 128 + SIGSEGV, "rank %d's %s buffer of %" PRId64 " bytes %s (%s)", rank->number,
               request->is_receive ? "receive" : "send", buffer_bytes(request->buffer), fault, message->str);
}

void envelope_pack(struct envelope *envelope, const struct request *send)
{
    task_settle(&send->mpi->rank->task);
    if (!buffer_pack(send->buffer, envelope->data, envelope->bytes))
        blame_buffer(send, not_valid);
}

void envelope_read(const struct envelope *envelope, struct request *receive)
{
    const struct match_key *key = &envelope->arrival.key;
    receive->status = (MPI_Status){key->source, key->tag, MPI_SUCCESS, false, envelope->bytes};
    receive->sent_bytes = envelope->bytes;
}

/* Whether it lies on the program's stack, below the frames that are in use. */
static bool is_in_dead_frame(const struct request *receive)
{
    const struct rank *rank = receive->mpi->rank;
    const char *start = buffer_start(receive->buffer);
    if (G_LIKELY((uintptr_t)start - (uintptr_t)rank->image.stack >= rank->image.stack_bytes) ||
        !rank->task.gate.call)
        return false;
    const char *live = (const char *)rank->task.gate.call->program_frame;
    return start < live && live < rank->task.gate.stack_top;
}

void envelope_unpack(const struct envelope *envelope, struct request *receive)
{
    const struct message_costs *costs = receive->comm->costs;
    int64_t bytes = MIN(envelope->bytes, buffer_bytes(receive->buffer));
    g_assert(envelope->data || envelope->send);
    task_settle(&receive->mpi->rank->task);
    if (!envelope->data)
        task_settle(&envelope->sender->rank->task);
    envelope_read(envelope, receive);
    if (G_UNLIKELY(bytes < envelope->bytes)) {
        receive->status.MPI_ERROR = MPI_ERR_TRUNCATE;
        receive->status.t3e_bytes = bytes;
    }
    receive->finish_ns = costs->receive_ns + (time_ns)((double)bytes * costs->receive_byte_ns);
    if (G_UNLIKELY(bytes && !buffer_is_dense(receive->buffer))) {
        struct buffer filled = receive->buffer;
        filled.count = (bytes + filled.type->size - 1) / filled.type->size;
        receive->finish_ns += buffer_runs_ns(receive->mpi, filled);
    }
    if (G_UNLIKELY(receive->checked))
        check_before_unpack(receive);
    if (bytes && is_in_dead_frame(receive))
        blame_buffer(receive, "was a local variable of a function that has returned");
    else if (envelope->data ? !buffer_unpack(receive->buffer, envelope->data, bytes)
                            : !buffer_copy(receive->buffer, envelope->send->buffer, bytes))
        blame_buffer(envelope->data || buffer_is_readable(envelope->send->buffer) ? receive : envelope->send,
                     not_valid);
    if (G_UNLIKELY(receive->checked))
        check_after_unpack(receive);
}

/* With few messages under way, the receiver is the next rank to run. */
void envelope_prefetch_receiver(const struct world *world, const struct rank *receiver)
{
    if (world->active >= FEW_UNDER_WAY)
        return;
    prefetch(receiver, offsetof(struct rank, image));
    if (!receiver->wait)
        return;
    prefetch((const char *)receiver->wait - STACK_PREFETCH_BYTES / 4, STACK_PREFETCH_BYTES);
    __builtin_prefetch(receiver->task.blocks_left);
    __builtin_prefetch(receiver->call_site);
    prefetch(receiver->task.gate.stack_top - 4 * CACHE_LINE_BYTES, 4 * CACHE_LINE_BYTES);
    prefetch(receiver->task.pe, sizeof(struct pe));
    prefetch(receiver->mpi, sizeof(struct mpi_rank) + sizeof(struct comm));
}

void envelope_prefetch_sender(const struct envelope *envelope)
{
    if (envelope->send) {
        prefetch(envelope->send, sizeof *envelope->send);
        prefetch(envelope->source, 4 * CACHE_LINE_BYTES);
    }
    __builtin_prefetch(&envelope->sender->eager_bytes);
}

static void discard(struct arrival *arrival)
{
    message_free(&OWNER(arrival, struct envelope, arrival)->message);
}

void envelopes_discard(struct mpi_rank *mpi)
{
    matcher_destroy(&mpi->matcher, discard);
    for (struct chain *next, *link = mpi->claimed.next; link != &mpi->claimed; link = next) {
        next = link->next;
        discard(OWNER(link, struct arrival, links));
    }
}
