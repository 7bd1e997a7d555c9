/* The protocols between two ranks. One letter makes every leg of a transfer:
 *
 *   eager        envelope and data ->                       the send is complete at once
 *   synchronous  envelope and data ->, <- acknowledgement   a short MPI_Ssend
 *   rendezvous   envelope ->, <- go-ahead, data ->          both are complete when the data has come
 *
 * The network is charged for the data, but the host copies it straight from buffer to buffer wherever the
 * sender's is sure to be unchanged. */
#include "ipc/mpi/transfer.h"

#include "pe/prefetch.h"

enum {
    STACK_PREFETCH_BYTES = 768,
    FEW_UNDER_WAY = 32,
    CACHED_BYTES = 2 << 20, /* with more under way, a message is out of the cache before its receiver runs */
    QUEUED_BYTES = 64,      /* what a message counts against mpi.eager_memory, beyond its data */
    LEAST_LOAN_BYTES = 2048 /* a shorter message costs the host less to copy than to track */
};

/* Envelopes stay in order, but neither they nor answers wait behind a long message's data. */
enum lane { LANE_ENVELOPES, LANE_ANSWERS, LANE_DATA };

enum protocol { PROTOCOL_EAGER, PROTOCOL_SYNCHRONOUS, PROTOCOL_RENDEZVOUS };

struct letter {
    struct message message;
    uint64_t context;
    int64_t bytes;
    struct mpi_rank *sender;
    struct request *send; /* if it lends its buffer or waits for this letter */
    char *data;           /* NULL while the data is in the send's buffer */
    const char *source;   /* the start of that buffer, only to prefetch */
    int32_t tag;
    uint32_t serial;
    enum protocol protocol;
    bool is_buffered;                /* it takes room in the sender's attached buffer */
    bool was_cancelled, send_waited; /* the answer to a cancellation */
    struct pile_item item;
    union {
        struct chain arrival;    /* until it is matched */
        struct request *receive; /* from then on */
    };
    char own_data[];
};

static time_ns now(const struct mpi_rank *mpi)
{
    return mpi->rank->task.pe->clock->now;
}

PREFETCHER void prefetch_sleeper(const struct rank *rank)
{
    if (!rank->wait)
        return;
    prefetch((const char *)rank->wait - STACK_PREFETCH_BYTES / 4, STACK_PREFETCH_BYTES);
    __builtin_prefetch(rank->task.blocks_left);
    __builtin_prefetch(rank->call_site);
    prefetch(rank->task.pe, sizeof(struct pe));
    prefetch(rank->mpi, sizeof(struct mpi_rank) + sizeof(struct comm));
}

static void post(struct letter *letter, struct rank *from, struct address to, enum lane lane, int64_t bytes,
                 void (*deliver)(struct message *, struct endpoint *), time_ns when)
{
    letter->message.parcel.bytes = bytes + ENVELOPE_BYTES;
    letter->message.parcel.is_reply = lane == LANE_ANSWERS;
    letter->message.lane = lane;
    letter->message.deliver = deliver;
    letter->message.drop = message_free;
    world_hold(from->world);
    transport_send(&from->endpoint, to, &letter->message, when);
}

static void answer(struct letter *letter, struct rank *from,
                   void (*deliver)(struct message *, struct endpoint *), time_ns when)
{
    post(letter, from, letter->message.from, LANE_ANSWERS, 0, deliver, when);
}

/* Gives back all that the letter holds at its sender, and frees it. */
static void retire(struct letter *letter)
{
    struct mpi_rank *sender = letter->sender;
    if (letter->protocol == PROTOCOL_EAGER) {
        sender->eager_bytes -= letter->bytes + QUEUED_BYTES;
        if (letter->send)
            letter->send->letter = NULL;
    }
    if (G_UNLIKELY(letter->is_buffered)) {
        sender->extras->attached_used -= letter->bytes + MPI_BSEND_OVERHEAD;
        if (!sender->extras->attached_used)
            rank_wake(sender->rank);
    }
    if (letter->data && letter->data != letter->own_data)
        mpi_free(letter->data);
    message_free(&letter->message);
}

static void blame_buffer(const struct request *request)
{
    const struct rank *rank = request->mpi->rank;
    g_autoptr(GString) message = g_string_new(NULL);
    transfer_describe(request, message);
    world_fail(rank->world, 128 + SIGSEGV,
               "rank %d's %s buffer of %" PRId64 " bytes is not all valid memory (%s)", rank->number,
               request->is_receive ? "receive" : "send", buffer_bytes(request->buffer), message->str);
}

static void read_envelope(struct request *receive, const struct letter *letter)
{
    receive->status = (MPI_Status){letter->item.source, letter->tag, MPI_SUCCESS, false, letter->bytes};
    receive->sent_bytes = letter->bytes;
}

static bool copy_from_sender(const struct request *receive, const struct request *send, int64_t bytes)
{
    bool is_crowded = receive->mpi->rank->world->active > CACHED_BYTES / MAX(1, bytes) + FEW_UNDER_WAY;
    if (is_crowded && receive->mpi != send->mpi && buffer_is_dense(receive->buffer) &&
        buffer_is_dense(send->buffer))
        return guarded_stream(buffer_start(receive->buffer), buffer_start(send->buffer), bytes);
    return buffer_copy(receive->buffer, send->buffer, bytes);
}

static void read_data(struct request *receive, const struct letter *letter)
{
    const struct mpi_world *shared = receive->mpi->shared;
    int64_t bytes = MIN(letter->bytes, buffer_bytes(receive->buffer));
    g_assert(letter->data || letter->send);
    read_envelope(receive, letter);
    if (G_UNLIKELY(bytes < letter->bytes)) {
        receive->status.MPI_ERROR = MPI_ERR_TRUNCATE;
        receive->status.t3e_bytes = bytes;
    }
    receive->finish_ns = shared->receive_ns + (time_ns)((double)bytes * shared->byte_ns);
    if (letter->data ? !buffer_unpack(receive->buffer, letter->data, bytes)
                     : !copy_from_sender(receive, letter->send, bytes))
        blame_buffer(letter->data || buffer_is_readable(letter->send->buffer) ? receive : letter->send);
}

static void acknowledged(struct message *message, struct endpoint *to)
{
    struct letter *letter = OWNER(message, struct letter, message);
    struct request *send = letter->send;
    retire(letter);
    request_complete(send, now(send->mpi));
    world_release(OWNER(to, struct rank, endpoint)->world);
}

static void data_arrived(struct message *message, struct endpoint *to)
{
    struct letter *letter = OWNER(message, struct letter, message);
    struct request *send = letter->send, *receive = letter->receive;
    time_ns when = now(receive->mpi);
    read_data(receive, letter);
    retire(letter);
    if (send)
        request_complete(send, when);
    request_complete(receive, when);
    world_release(OWNER(to, struct rank, endpoint)->world);
}

static void go_ahead(struct message *message, struct endpoint *to)
{
    struct letter *letter = OWNER(message, struct letter, message);
    struct rank *rank = OWNER(to, struct rank, endpoint);
    post(letter, rank, message->from, LANE_DATA, letter->bytes, data_arrived, now(letter->sender));
    world_release(rank->world);
}

static void match(struct request *receive, struct letter *letter, time_ns when)
{
    struct rank *rank = receive->mpi->rank;
    if (letter->protocol == PROTOCOL_RENDEZVOUS) {
        letter->receive = receive;
        answer(letter, rank, go_ahead, when);
        return;
    }
    read_data(receive, letter);
    if (letter->protocol == PROTOCOL_SYNCHRONOUS)
        answer(letter, rank, acknowledged, when);
    else
        retire(letter);
    request_complete(receive, when);
}

static inline bool matches(const struct request *receive, const struct letter *letter)
{
    return (receive->peer == letter->item.source || receive->peer == MPI_ANY_SOURCE) &&
           (receive->tag == letter->tag || receive->tag == MPI_ANY_TAG) &&
           receive->context == letter->context;
}

static inline struct request *first_receive(struct chain *list, const struct letter *letter)
{
    LIST_EACH(list, link)
    {
        struct request *receive = OWNER(link, struct request, item.link);
        prefetch(receive, sizeof *receive);
        if (matches(receive, letter))
            return receive;
    }
    return NULL;
}

static void unpost(struct request *receive)
{
    if (receive->peer == MPI_ANY_SOURCE)
        list_remove(&receive->item.link);
    else
        pile_remove(&receive->mpi->posted, &receive->item);
}

static void envelope_arrived(struct message *message, struct endpoint *to)
{
    struct letter *letter = OWNER(message, struct letter, message);
    struct rank *rank = OWNER(to, struct rank, endpoint);
    struct mpi_rank *mpi = G_LIKELY(rank->mpi) ? rank->mpi : mpi_state(rank);
    if (letter->send) {
        prefetch(letter->send, sizeof *letter->send);
        prefetch(letter->source, CACHE_LINE_BYTES);
    }
    __builtin_prefetch(&letter->sender->eager_bytes);
    struct request *receive = first_receive(pile_bucket(&mpi->posted, letter->item.source), letter);
    struct request *wild = first_receive(&mpi->posted_any, letter);
    if (wild && (!receive || (int32_t)(wild->serial - receive->serial) < 0))
        receive = wild;
    if (receive) {
        unpost(receive);
        match(receive, letter, MAX(now(mpi), receive->time_ns));
    } else {
        pile_add(mpi, &mpi->unexpected, &letter->item);
        list_append(&mpi->arrivals, &letter->arrival);
        if (mpi->probe && matches(mpi->probe, letter))
            rank_wake(rank);
    }
    world_release(rank->world);
}

static struct letter *letter_new(struct request *send, int64_t data_bytes)
{
    struct letter *letter = message_new(send->mpi->rank->endpoint.transport, sizeof *letter + data_bytes);
    letter->context = send->comm->context + send->channel;
    letter->sender = send->mpi;
    letter->send = send;
    letter->serial = send->serial;
    letter->item.source = send->comm->rank;
    return letter;
}

static struct rank *peer_of(const struct request *send)
{
    return &send->mpi->rank->world->ranks[group_at(send->comm->peers, send->peer)];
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

static void begin(struct request *request, bool is_receive, time_ns when)
{
    request->pending = 1;
    request->is_receive = is_receive;
    request->time_ns = when;
    request->finish_ns = 0;
    request->serial = ++request->mpi->serial;
    request->status = empty_status;
}

void transfer_send(struct request *send, time_ns when)
{
    struct mpi_rank *mpi = send->mpi;
    begin(send, false, when);
    if (send->peer == MPI_PROC_NULL) {
        request_complete(send, when);
        return;
    }
    struct rank *peer = peer_of(send);
    bool is_next = mpi->rank->world->active < FEW_UNDER_WAY;
    if (is_next)
        prefetch(peer, offsetof(struct rank, image));
    else
        __builtin_prefetch(&peer->endpoint);
    int64_t bytes = buffer_bytes(send->buffer);
    enum protocol protocol = choose_protocol(send, bytes);
    bool is_eager = protocol == PROTOCOL_EAGER, waits = !is_eager && send->mode != SEND_BUFFERED;
    bool lends = is_eager && send->may_lend && bytes >= LEAST_LOAN_BYTES, copies = !waits && !lends;
    struct letter *letter = letter_new(send, copies ? bytes : 0);
    letter->bytes = bytes;
    letter->source = send->buffer.base;
    letter->tag = send->tag;
    letter->protocol = protocol;
    letter->is_buffered = !is_eager && !waits;
    letter->send = copies ? NULL : send;
    letter->data = copies ? letter->own_data : NULL;
    if (copies && !buffer_pack(send->buffer, letter->data, bytes))
        blame_buffer(send);
    if (lends)
        send->letter = letter;
    if (is_eager)
        mpi->eager_bytes += bytes + QUEUED_BYTES;
    if (letter->is_buffered)
        mpi->extras->attached_used += bytes + MPI_BSEND_OVERHEAD;
    if (is_next)
        prefetch_sleeper(peer);
    post(letter, mpi->rank, peer->endpoint.address, LANE_ENVELOPES,
         protocol == PROTOCOL_RENDEZVOUS ? 0 : bytes, envelope_arrived, when);
    if (!waits)
        request_complete(send, when);
}

void transfer_reclaim(struct request *send)
{
    struct letter *letter = g_steal_pointer(&send->letter);
    if (!letter)
        return;
    letter->data = mpi_resize(send->mpi, NULL, letter->bytes);
    letter->send = NULL;
    if (!buffer_pack(send->buffer, letter->data, letter->bytes))
        blame_buffer(send);
}

static inline struct letter *first_letter(struct request *receive)
{
    struct mpi_rank *mpi = receive->mpi;
    receive->context = receive->comm->context + receive->channel;
    if (!mpi->unexpected.count)
        return NULL;
    bool is_wild = receive->peer == MPI_ANY_SOURCE;
    struct chain *list = is_wild ? &mpi->arrivals : pile_bucket(&mpi->unexpected, receive->peer);
    LIST_EACH(list, link)
    {
        struct letter *letter =
            is_wild ? OWNER(link, struct letter, arrival) : OWNER(link, struct letter, item.link);
        if (matches(receive, letter))
            return letter;
    }
    return NULL;
}

static void unqueue(struct mpi_rank *mpi, struct letter *letter)
{
    pile_remove(&mpi->unexpected, &letter->item);
    list_remove(&letter->arrival);
}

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
    struct letter *letter = first_letter(receive);
    receive->item.source = receive->peer;
    if (letter) {
        unqueue(mpi, letter);
        match(receive, letter, when);
    } else if (receive->peer == MPI_ANY_SOURCE) {
        list_append(&mpi->posted_any, &receive->item.link);
    } else {
        pile_add(mpi, &mpi->posted, &receive->item);
    }
}

bool transfer_probe(struct request *receive, bool claim)
{
    if (receive->peer == MPI_PROC_NULL) {
        receive->status = (MPI_Status){MPI_PROC_NULL, MPI_ANY_TAG};
        return true;
    }
    struct letter *letter = first_letter(receive);
    if (!letter)
        return false;
    read_envelope(receive, letter);
    if (claim) {
        unqueue(receive->mpi, letter);
        list_append(&receive->mpi->claimed, &letter->arrival);
        receive->letter = letter;
    }
    return true;
}

void transfer_accept(struct request *receive, time_ns when)
{
    struct letter *letter = g_steal_pointer(&receive->letter);
    begin(receive, true, when);
    list_remove(&letter->arrival);
    match(receive, letter, when);
}

static void cancel_answered(struct message *message, struct endpoint *to)
{
    struct letter *letter = OWNER(message, struct letter, message);
    struct request *send = letter->send;
    send->status.t3e_cancelled |= letter->was_cancelled;
    send->pending -= letter->send_waited;
    message_free(message);
    request_complete(send, now(send->mpi));
    world_release(OWNER(to, struct rank, endpoint)->world);
}

/* It came behind the envelope that it is after. */
static void cancel_arrived(struct message *message, struct endpoint *to)
{
    struct letter *letter = OWNER(message, struct letter, message);
    struct mpi_rank *mpi = mpi_state(OWNER(to, struct rank, endpoint));
    letter->was_cancelled = letter->send_waited = false;
    struct chain *list = pile_bucket(&mpi->unexpected, letter->item.source);
    LIST_EACH(list, link)
    {
        struct letter *queued = OWNER(link, struct letter, item.link);
        if (queued->sender != letter->sender || queued->serial != letter->serial)
            continue;
        letter->was_cancelled = true;
        letter->send_waited = queued->send && queued->protocol != PROTOCOL_EAGER;
        unqueue(mpi, queued);
        retire(queued);
        break;
    }
    answer(letter, mpi->rank, cancel_answered, now(mpi));
    world_release(mpi->rank->world);
}

void transfer_cancel(struct request *request, time_ns when)
{
    if (request->is_receive && request->item.link.next) {
        unpost(request);
        request->status.t3e_cancelled = true;
        request_complete(request, when);
    } else if (!request->is_receive && request->peer != MPI_PROC_NULL) {
        request->pending++;
        post(letter_new(request, 0), request->mpi->rank, peer_of(request)->endpoint.address, LANE_ENVELOPES,
             0, cancel_arrived, when);
    }
}

static void discard(struct chain *list)
{
    for (struct chain *next, *link = list->next; link != list; link = next) {
        next = link->next;
        message_free(&OWNER(link, struct letter, arrival)->message);
    }
}

void letters_discard(struct mpi_rank *mpi)
{
    discard(&mpi->arrivals);
    discard(&mpi->claimed);
}
