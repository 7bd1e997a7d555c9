/* Cancelling a transfer. A receive is withdrawn where it waits. A send is chased by a second envelope, which
 * comes back to say whether it was in time. */
#include "ipc/mpi/envelope.h"

static void cancel_answered(struct message *message, struct endpoint *to)
{
    struct envelope *envelope = OWNER(message, struct envelope, message);
    struct request *send = envelope->send;
    send->status.t3e_cancelled |= envelope->was_cancelled;
    send->pending -= envelope->send_waited;
    message_free(message);
    request_complete(send, mpi_clock(send->mpi));
    world_release(OWNER(to, struct rank, endpoint)->world);
}

static struct envelope *find_chased(struct mpi_rank *mpi, const struct envelope *chaser)
{
    for (struct arrival *at = NULL; (at = matcher_find_message(&mpi->matcher, &chaser->arrival.key, at));) {
        struct envelope *queued = OWNER(at, struct envelope, arrival);
        if (queued->sender == chaser->sender && queued->serial == chaser->serial)
            return queued;
    }
    return NULL;
}

static void cancel_arrived(struct message *message, struct endpoint *to)
{
    struct envelope *envelope = OWNER(message, struct envelope, message);
    struct mpi_rank *mpi = mpi_state(OWNER(to, struct rank, endpoint));
    struct envelope *queued = find_chased(mpi, envelope);
    envelope->was_cancelled = queued != NULL;
    envelope->send_waited = queued && queued->send && queued->protocol != PROTOCOL_EAGER;
    if (queued) {
        matcher_remove_message(&mpi->matcher, &queued->arrival);
        envelope_retire(queued);
    }
    envelope_answer(envelope, mpi->rank, cancel_answered, mpi_clock(mpi));
    world_release(mpi->rank->world);
}

void transfer_cancel(struct request *request, time_ns when)
{
    if (request->is_receive && request->posted.link.next) {
        matcher_remove_receive(&request->mpi->matcher, &request->posted);
        request->status.t3e_cancelled = true;
        request_complete(request, when);
    } else if (!request->is_receive && request->peer != MPI_PROC_NULL) {
        request->pending++;
        envelope_post(envelope_new(request, 0), request->mpi->rank, send_peer(request)->endpoint.address,
                      LANE_ENVELOPES, 0, cancel_arrived, when);
    }
}
