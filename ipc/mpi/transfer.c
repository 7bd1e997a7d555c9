/* The protocols between two ranks, in the order in which things happen:
 *
 *   eager        envelope and data ->                       the send is complete at once
 *   synchronous  envelope and data ->, <- acknowledgement   a short MPI_Ssend
 *   rendezvous   envelope ->, <- go-ahead, data ->          both are complete when the data has come
 *
 * transfer_send and transfer_receive are called by ranks. The rest is called by the transport as a leg ends,
 * and takes no CPU. */
#include "ipc/check/check.h"
#include "ipc/mpi/envelope.h"
#include "ipc/mpi/ft/survival.h"

/* A shorter message costs the host less to copy than to track. */
enum { LEAST_LOAN_BYTES = 2048 };

static envelope_handler envelope_arrived, acknowledged, go_ahead, data_arrived;

static void begin(struct request *request, bool is_receive, time_ns when)
{
    request->pending = 1;
    request->is_receive = is_receive;
    request->time_ns = when;
    request->finish_ns = 0;
    request->serial = ++request->mpi->serial;
    request->status = empty_status;
}

static enum protocol choose_protocol(const struct request *send, int64_t bytes)
{
    const struct mpi_world *shared = send->mpi->shared;
    if (bytes >= shared->eager_bytes)
        return PROTOCOL_RENDEZVOUS;
    if (send->mode == SEND_SYNCHRONOUS)
        return PROTOCOL_SYNCHRONOUS;
    return send->mpi->eager_bytes + bytes < shared->eager_total_bytes ? PROTOCOL_EAGER : PROTOCOL_RENDEZVOUS;
}

/* `peer` is a rank of the communicator, or negative if it is not yet known. */
static void name_peer(const struct request *request, int32_t peer, int32_t tag)
{
    if (peer >= 0)
        watch_peer(request->mpi->rank, group_at(request->comm->peers, peer), tag);
}

static void watch_start(struct request *request)
{
    request->is_watched = request->channel == CHANNEL_PROGRAM;
    if (request->is_watched)
        name_peer(request, request->peer, request->tag);
}

static void watch_send(struct request *send, struct envelope *envelope)
{
    struct rank *rank = send->mpi->rank;
    watch_start(send);
    watch_data(rank, send_peer(send)->number, envelope->bytes);
    if (is_checked(rank))
        check_send(send, envelope);
}

static void watch_receive(struct request *receive)
{
    watch_start(receive);
    if (is_checked(receive->mpi->rank))
        check_receive(receive);
}

void transfer_watch_finish(struct request *request)
{
    if (request->is_receive)
        name_peer(request, request->status.MPI_SOURCE, request->status.MPI_TAG);
    else
        name_peer(request, request->peer, request->tag);
    if (request->checked)
        check_finish(request);
}

/* 1. The sender posts an envelope. The data is copied into it unless the send's buffer is sure to last. */
void transfer_send(struct request *send, time_ns when)
{
    struct mpi_rank *mpi = send->mpi;
    begin(send, false, when);
    if (send->peer == MPI_PROC_NULL) {
        request_complete(send, when);
        return;
    }
    if (G_UNLIKELY(mpi->rank->world->survival) && transfer_fail_if_doomed(send, when))
        return;
    int64_t bytes = buffer_bytes(send->buffer);
    enum protocol protocol = choose_protocol(send, bytes);
    bool is_eager = protocol == PROTOCOL_EAGER, waits = !is_eager && send->mode != SEND_BUFFERED;
    bool lends = is_eager && send->may_lend && bytes >= LEAST_LOAN_BYTES, copies = !waits && !lends;
    struct envelope *envelope = envelope_new(send, copies ? bytes : 0);
    envelope->bytes = bytes;
    envelope->protocol = protocol;
    envelope->is_buffered = !is_eager && !waits;
    if (copies) {
        envelope->send = NULL;
        envelope->data = envelope->own_data;
        envelope_pack(envelope, send);
    }
    if (lends)
        send->envelope = envelope;
    if (is_eager)
        mpi->eager_bytes += bytes + QUEUED_BYTES;
    if (envelope->is_buffered)
        mpi->extras->attached_used += bytes + MPI_BSEND_OVERHEAD;
    if (G_UNLIKELY(mpi->rank->world->watch))
        watch_send(send, envelope);
    envelope_prefetch_receiver(mpi->rank->world, send_peer(send));
    envelope_post(envelope, mpi->rank, send_peer(send)->endpoint.address, LANE_ENVELOPES,
                  protocol == PROTOCOL_RENDEZVOUS ? 0 : bytes, envelope_arrived,
                  when + send->comm->costs->latency_ns);
    if (!waits)
        request_complete(send, when);
}

/* 3. An envelope has met its receive, whichever came first. */
static void match(struct request *receive, struct envelope *envelope, time_ns when)
{
    struct rank *rank = receive->mpi->rank;
    if (G_UNLIKELY(envelope->checked))
        check_match(receive, envelope);
    if (envelope->protocol == PROTOCOL_RENDEZVOUS) {
        envelope->receive = receive;
        envelope_answer(envelope, rank, go_ahead, when);
        return;
    }
    envelope_unpack(envelope, receive);
    if (envelope->protocol == PROTOCOL_SYNCHRONOUS)
        envelope_answer(envelope, rank, acknowledged, when);
    else
        envelope_retire(envelope);
    request_complete(receive, when);
}

/* 2a. It arrives, and finds a receive or else waits for one. */
static void envelope_arrived(struct message *message, struct endpoint *to)
{
    struct envelope *envelope = OWNER(message, struct envelope, message);
    struct mpi_rank *mpi = mpi_state(OWNER(to, struct rank, endpoint));
    if (G_UNLIKELY(mpi->rank->world->survival) && envelope_drop_if_doomed(envelope, mpi->rank)) {
        world_release(mpi->rank->world);
        return;
    }
    envelope_prefetch_sender(envelope);
    struct posted *posted = matcher_take_receive(&mpi->matcher, &envelope->arrival.key);
    if (posted) {
        struct request *receive = OWNER(posted, struct request, posted);
        match(receive, envelope, MAX(mpi_clock(mpi), receive->time_ns));
    } else {
        matcher_add_message(&mpi->matcher, &envelope->arrival);
        if (mpi->probe && match_fits(&mpi->probe->posted.key, &envelope->arrival.key))
            rank_wake(mpi->rank);
    }
    world_release(mpi->rank->world);
}

static struct envelope *first_envelope(struct request *receive)
{
    receive->posted.key = (struct match_key){receive->comm->context + receive->channel,
                                             receive->peer == MPI_ANY_SOURCE ? MATCH_ANY : receive->peer,
                                             receive->tag == MPI_ANY_TAG ? MATCH_ANY : receive->tag};
    struct arrival *arrival = matcher_find_message(&receive->mpi->matcher, &receive->posted.key, NULL);
    return arrival ? OWNER(arrival, struct envelope, arrival) : NULL;
}

/* 2b. A receive starts, and finds an envelope or else waits for one. */
void transfer_receive(struct request *receive, time_ns when)
{
    struct mpi_rank *mpi = receive->mpi;
    begin(receive, true, when);
    if (receive->peer == MPI_PROC_NULL) {
        receive->status.MPI_SOURCE = MPI_PROC_NULL;
        receive->sent_bytes = 0;
        request_complete(receive, when);
        return;
    }
    if (G_UNLIKELY(mpi->rank->world->survival) && transfer_fail_if_doomed(receive, when))
        return;
    if (G_UNLIKELY(mpi->rank->world->watch))
        watch_receive(receive);
    struct envelope *envelope = first_envelope(receive);
    if (envelope) {
        matcher_remove_message(&mpi->matcher, &envelope->arrival);
        match(receive, envelope, when);
    } else {
        matcher_add_receive(&mpi->matcher, &receive->posted);
    }
}

/* 4. A synchronous send hears that it was received. */
static void acknowledged(struct message *message, struct endpoint *to)
{
    struct envelope *envelope = OWNER(message, struct envelope, message);
    struct request *send = envelope->send;
    envelope_retire(envelope);
    request_complete(send, mpi_clock(send->mpi));
    world_release(OWNER(to, struct rank, endpoint)->world);
}

/* 4. Or, in a rendezvous, the sender hears that there is room for the data. */
static void go_ahead(struct message *message, struct endpoint *to)
{
    struct envelope *envelope = OWNER(message, struct envelope, message);
    struct rank *rank = OWNER(to, struct rank, endpoint);
    if (G_UNLIKELY(rank->is_lost))
        envelope_strand(envelope);
    else
        envelope_post(envelope, rank, message->from, LANE_DATA, envelope->bytes, data_arrived,
                      mpi_clock(envelope->sender));
    world_release(rank->world);
}

/* 5. The data of a rendezvous has come. */
static void data_arrived(struct message *message, struct endpoint *to)
{
    struct envelope *envelope = OWNER(message, struct envelope, message);
    struct request *send = envelope->send, *receive = envelope->receive;
    time_ns when = mpi_clock(receive->mpi);
    envelope_unpack(envelope, receive);
    envelope_retire(envelope);
    if (send)
        request_complete(send, when);
    request_complete(receive, when);
    world_release(OWNER(to, struct rank, endpoint)->world);
}

void transfer_reclaim(struct request *send)
{
    struct envelope *envelope = g_steal_pointer(&send->envelope);
    if (!envelope)
        return;
    envelope->data = mpi_resize(send->mpi, NULL, envelope->bytes);
    envelope->send = NULL;
    envelope_pack(envelope, send);
}

bool transfer_probe(struct request *receive, bool claim)
{
    if (receive->peer == MPI_PROC_NULL) {
        receive->status = (MPI_Status){MPI_PROC_NULL, MPI_ANY_TAG};
        return true;
    }
    struct envelope *envelope = first_envelope(receive);
    if (!envelope)
        return false;
    envelope_read(envelope, receive);
    if (envelope->checked)
        check_probe(receive, envelope);
    if (claim) {
        matcher_remove_message(&receive->mpi->matcher, &envelope->arrival);
        list_append(&receive->mpi->claimed, envelope->arrival.links);
        receive->envelope = envelope;
    }
    return true;
}

void transfer_accept(struct request *receive, time_ns when)
{
    struct envelope *envelope = g_steal_pointer(&receive->envelope);
    begin(receive, true, when);
    list_remove(envelope->arrival.links);
    if (receive->mpi->rank->world->watch) {
        receive->peer = envelope->arrival.key.source;
        watch_receive(receive);
    }
    match(receive, envelope, when);
}
