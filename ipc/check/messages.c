/* The checks on sends and receives: their buffers while they are under way, races, and what is never
 * received. */
#include "ipc/check/state.h"
#include "ipc/coll/schedule.h"
#include "ipc/mpi/envelope.h"

enum { MOST_COMPARED = 256, SEND_DIGEST_BYTES = 16 << 20, RECEIVE_DIGEST_BYTES = 4096 };

/* A receive or a probe from MPI_ANY_SOURCE that has found its message. */
struct wildcard {
    struct call_record call;
    struct match_key key;
    int32_t sender;
    uint32_t serial;
    int64_t tick;
};

static bool is_in_nonblocking_collective(const struct request *request)
{
    return request->channel == CHANNEL_COLLECTIVE && request->owner &&
           ((const struct collective *)request->owner)->is_nonblocking;
}

static struct checked_transfer *record(const struct request *request)
{
    const struct rank *rank = request->mpi->rank;
    struct checked_transfer *transfer = mpi_resize(request->mpi, NULL, sizeof *transfer);
    *transfer = (struct checked_transfer){
        .call = current_call(rank),
        .references = 1,
        .is_receive = request->is_receive,
        .is_wild = request->peer == MPI_ANY_SOURCE,
        .is_internal = request->channel != CHANNEL_PROGRAM,
        .peer = request->peer < 0 ? -1 : group_at(request->comm->peers, request->peer),
        .tag = request->tag,
        .buffer = request->buffer,
        .steps = steps_taken(checked_rank(rank)),
        .waiting_step = -1};
    if (is_in_nonblocking_collective(request))
        transfer->call = (struct call_record){rank->number, "collective", site_of(rank, request->call_site)};
    datatype_hold(transfer->buffer.type);
    return transfer;
}

static void release(struct checked_transfer *transfer)
{
    if (--transfer->references)
        return;
    datatype_release(transfer->buffer.type);
    mpi_free(transfer);
}

/* Sends may share a buffer, but a receive has its own. */
static void take_buffer(struct rank *rank, struct checked_transfer *transfer)
{
    struct chain *active = &checked_rank(rank)->active;
    check_bounds(rank, rank, transfer->buffer);
    if (transfer->is_receive && buffer_overlaps_itself(transfer->buffer))
        report_finding(checker_of(rank), "buffer-overlap", &transfer->call, NULL,
                       "{1} receives with a datatype whose values overlap each other");
    int left = MOST_COMPARED;
    for (struct chain *link = active->previous; link != active && left--; link = link->previous) {
        const struct checked_transfer *other = OWNER(link, struct checked_transfer, active);
        if ((transfer->is_receive || other->is_receive) && buffers_overlap(transfer->buffer, other->buffer))
            report_finding(checker_of(rank), "buffer-overlap", &transfer->call, &other->call,
                           "{1} %s memory that {2} is still %s",
                           transfer->is_receive ? "receives into" : "sends",
                           other->is_receive ? "receiving into" : "sending");
    }
    list_append(active, &transfer->active);
}

static uint64_t digest(const struct checked_transfer *transfer)
{
    return buffer_digest(transfer->buffer, transfer->is_receive ? RECEIVE_DIGEST_BYTES : SEND_DIGEST_BYTES);
}

static void compare_digest(const struct request *request, const char *when)
{
    const struct checked_transfer *transfer = request->checked;
    const struct rank *rank = request->mpi->rank;
    struct call_record now = current_call(rank);
    if (transfer->digest && transfer->digest != digest(transfer))
        report_finding(checker_of(rank), "buffer-changed", &transfer->call, when ? NULL : &now,
                       "the buffer of {1} was written to before %s", when ? when : "{2} completed it");
}

/* A request that outlives its call has a call_site. */
static void begin(struct request *request, struct checked_transfer *transfer)
{
    request->checked = transfer;
    take_buffer(request->mpi->rank, transfer);
    transfer->digest = request->call_site ? digest(transfer) : 0;
}

void check_send(struct request *send, struct envelope *envelope)
{
    struct rank *rank = send->mpi->rank;
    struct checked_transfer *transfer = envelope->checked = record(send);
    transfer->known_tick = knowledge_of(&checked_rank(rank)->knowledge, transfer->peer);
    list_append(&checker_of(rank)->unreceived, &transfer->unreceived);
    if (transfer->is_internal)
        return;
    transfer->references++;
    begin(send, transfer);
}

void check_receive(struct request *receive)
{
    if (receive->channel == CHANNEL_PROGRAM)
        begin(receive, record(receive));
}

static void note_wildcard(const struct request *receive, const struct call_record *call, int32_t sender,
                          uint32_t serial)
{
    struct checked_rank *own = checked_rank(receive->mpi->rank);
    *(struct wildcard *)ring_add(&own->wildcards, sizeof(struct wildcard)) =
        (struct wildcard){*call, receive->posted.key, sender, serial, ++own->knowledge.tick};
}

void check_probe(const struct request *probe, const struct envelope *envelope)
{
    struct call_record call = current_call(probe->mpi->rank);
    if (probe->peer == MPI_ANY_SOURCE)
        note_wildcard(probe, &call, envelope->sender->rank->number, probe->mpi->serial);
}

/* An earlier wildcard could have taken this message, unless its sender had heard of that one's match. */
static void find_race(const struct request *receive, const struct envelope *envelope)
{
    const struct rank *rank = receive->mpi->rank;
    const struct checked_transfer *send = envelope->checked;
    const struct wildcard *wild;
    for (uint32_t age = 0; (wild = ring_at(&checked_rank(rank)->wildcards, sizeof *wild, age)); age++) {
        if (wild->tick <= send->known_tick)
            return;
        if (wild->sender != send->call.rank && (int32_t)(receive->serial - wild->serial) > 0 &&
            match_fits(&wild->key, &envelope->arrival.key)) {
            report_finding(checker_of(rank), "race", &wild->call, &send->call,
                           "{1} matched a message from rank %d, but could as well have matched {2}",
                           wild->sender);
            return;
        }
    }
}

static void introduce(struct checked_transfer *transfer, const struct checked_transfer *partner)
{
    transfer->is_matched = true;
    transfer->partner = partner->call.rank;
    transfer->partner_steps = partner->steps;
    transfer->partner_call = partner->call;
}

void check_match(struct request *receive, struct envelope *envelope)
{
    struct rank *rank = receive->mpi->rank;
    struct checker *checker = checker_of(rank);
    struct checked_transfer *send = envelope->checked, *own = receive->checked;
    list_remove(&send->unreceived);
    if (!own) {
        struct checked_transfer part = {current_call(rank), .is_receive = true};
        introduce(&part, send);
        if (!is_in_nonblocking_collective(receive))
            step_add(checker, &part);
        return;
    }
    /* MPI_Sendrecv_replace sends a packed copy. */
    if (image_holds(&envelope->sender->rank->image, buffer_start(send->buffer), 1))
        check_types(checker, &send->call, send->buffer, &own->call, own->buffer);
    find_race(receive, envelope);
    if (own->is_wild)
        note_wildcard(receive, &own->call, send->call.rank, receive->serial);
    introduce(own, send);
    introduce(send, own);
    send->is_wild = own->is_wild;
    if (send->waiting_step >= 0)
        step_resolve(checker, send);
}

void check_before_unpack(struct request *receive)
{
    compare_digest(receive, "its message came");
}

void check_after_unpack(struct request *receive)
{
    receive->checked->digest = receive->call_site ? digest(receive->checked) : 0;
}

void check_retire(struct envelope *envelope)
{
    struct checked_transfer *send = envelope->checked;
    if (send->unreceived.next)
        list_remove(&send->unreceived);
    release(send);
}

void check_forget(struct request *request)
{
    struct checked_transfer *transfer = g_steal_pointer(&request->checked);
    list_remove(&transfer->active);
    release(transfer);
}

/* A rank that tests, or waits for any one of several, might have gone on without this one. */
static bool must_complete(const char *call)
{
    return !g_str_has_prefix(call, "MPI_Test") && !g_str_has_suffix(call, "any") &&
           !g_str_has_suffix(call, "some") && !g_str_has_suffix(call, "status");
}

void check_finish(struct request *request)
{
    const struct rank *rank = request->mpi->rank;
    compare_digest(request, NULL);
    if (request->mode != SEND_BUFFERED && !request->status.t3e_cancelled && must_complete(rank->call) &&
        (request->checked->is_matched || !request->is_receive))
        step_add(checker_of(rank), request->checked);
    check_forget(request);
}

void find_lost_messages(struct checker *checker)
{
    LIST_EACH (&checker->unreceived, link) {
        const struct checked_transfer *send = OWNER(link, struct checked_transfer, unreceived);
        if (send->is_internal)
            report_finding(checker, "lost-message", &send->call, NULL,
                           "{1} sent rank %d data, which no collective of that rank received", send->peer);
        else
            report_finding(checker, "lost-message", &send->call, NULL,
                           "{1} sent rank %d a message of %" PRId64
                           " bytes with tag %d, which was never received",
                           send->peer, buffer_bytes(send->buffer), send->tag);
    }
}
