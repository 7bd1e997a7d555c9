#include "ipc/mpi/ft/survival.h"

#include "ipc/coll/schedule.h"
#include "ipc/mpi/envelope.h"

PARAM(failure_delay, "mpi.failure_delay", PARAM_DURATION, "1ms",
      "Under --survive, the time until the kernel tells the others that a rank is lost; an estimate",
      .least = 1, .most = HOUR);

static struct clock *clock_of(const struct survival *survival)
{
    return survival->world->transport->network->clock;
}

bool comm_is_revoked(const struct survival *survival, const struct comm *comm)
{
    return g_hash_table_contains(survival->revoked, &comm->context);
}

int32_t comm_lost_members(const struct survival *survival, const struct comm *comm, int32_t *ranks)
{
    int32_t count = 0;
    for (unsigned i = 0; i < survival->known; i++) {
        int32_t rank = g_array_index(survival->losses, int32_t, i);
        if (group_rank(comm->group, rank) == MPI_UNDEFINED && group_rank(comm->peers, rank) == MPI_UNDEFINED)
            continue;
        if (ranks)
            ranks[count] = rank;
        count++;
    }
    return count;
}

bool receive_is_stalled(const struct request *receive)
{
    if (!receive->is_receive || receive->peer != MPI_ANY_SOURCE)
        return false;
    const struct survival *survival = receive->mpi->rank->world->survival;
    return comm_lost_members(survival, receive->comm, NULL) > comm_acknowledged(receive->mpi, receive->comm);
}

int transfer_doom(const struct request *request)
{
    const struct rank *rank = request->mpi->rank;
    const struct survival *survival = rank->world->survival;
    /* A collective between two groups sends within each too. */
    const struct comm *comm = request->channel == CHANNEL_COLLECTIVE && request->owner
                                  ? ((const struct collective *)request->owner)->request.comm
                                  : request->comm;
    if (comm_is_revoked(survival, comm))
        return MPIX_ERR_REVOKED;
    bool is_doomed;
    if (request->channel != CHANNEL_PROGRAM)
        is_doomed = comm_lost_members(survival, comm, NULL);
    else if (request->peer == MPI_ANY_SOURCE)
        is_doomed = !request->call_site && receive_is_stalled(request); /* a nonblocking one stays pending */
    else
        is_doomed = request->peer >= 0 && survival->is_known[group_at(comm->peers, request->peer)];
    return is_doomed || rank->is_lost ? MPIX_ERR_PROC_FAILED : MPI_SUCCESS;
}

static void fail_transfer(struct request *request, int code, time_ns when)
{
    request->status = (MPI_Status){request->peer, request->tag, code};
    request_complete(request, when);
}

bool transfer_fail_if_doomed(struct request *request, time_ns when)
{
    int code = transfer_doom(request);
    /* What a rank sent before it was lost may still be received. */
    if (code == MPIX_ERR_PROC_FAILED && request->is_receive && request->channel == CHANNEL_PROGRAM &&
        transfer_probe(request, false))
        return false;
    if (code)
        fail_transfer(request, code, when);
    return code;
}

static struct request *waiting_send(const struct envelope *envelope)
{
    return envelope->protocol == PROTOCOL_EAGER ? NULL : envelope->send;
}

static int envelope_doom(const struct envelope *envelope, const struct rank *receiver)
{
    const struct survival *survival = receiver->world->survival;
    uint64_t context = envelope->arrival.key.context / CHANNELS * CHANNELS;
    if (g_hash_table_contains(survival->revoked, &context))
        return MPIX_ERR_REVOKED;
    if (survival->is_known[receiver->number])
        return MPIX_ERR_PROC_FAILED;
    return waiting_send(envelope) && !envelope->sender->rank->is_lost ? transfer_doom(envelope->send)
                                                                      : MPI_SUCCESS;
}

static void drop(struct envelope *envelope, int code)
{
    struct request *send = waiting_send(envelope);
    envelope_retire(envelope);
    if (send)
        fail_transfer(send, code, mpi_clock(send->mpi));
}

/* A rank runs ahead of the clock, so it may have sent a message at a time that it did not live to see. */
bool envelope_drop_if_doomed(struct envelope *envelope, const struct rank *receiver)
{
    const struct rank *sender = envelope->sender->rank;
    bool is_posthumous = sender->is_lost &&
                         envelope->message.parcel.sent_ns > sender->world->survival->lost_ns[sender->number];
    int code = is_posthumous ? MPIX_ERR_PROC_FAILED : envelope_doom(envelope, receiver);
    if (code)
        drop(envelope, code);
    return code;
}

void envelope_strand(struct envelope *envelope)
{
    const struct rank *sender = envelope->sender->rank;
    struct survival *survival = sender->world->survival;
    struct request *receive = envelope->receive;
    envelope_retire(envelope);
    receive->status.MPI_SOURCE = group_rank(receive->comm->peers, sender->number);
    if (survival->is_known[sender->number])
        fail_transfer(receive, MPIX_ERR_PROC_FAILED, clock_of(survival)->now);
    else
        g_ptr_array_add(survival->stranded, receive);
}

/* Each is taken out before any is completed, since a completion may start other transfers. */
static void fail_waiting(struct mpi_rank *mpi)
{
    g_autoptr(GPtrArray) receives = g_ptr_array_new(), envelopes = g_ptr_array_new();
    const struct match_table *posted = &mpi->matcher.receives, *arrived = &mpi->matcher.messages[WILD_BOTH];
    for (uint32_t i = 0; i <= posted->mask; i++) {
        LIST_EACH (&posted->buckets[i], link) {
            if (transfer_doom(OWNER(link, struct request, posted.link)))
                g_ptr_array_add(receives, OWNER(link, struct request, posted.link));
        }
    }
    for (uint32_t i = 0; i <= arrived->mask; i++) {
        LIST_EACH (&arrived->buckets[i], link) {
            struct envelope *envelope = OWNER(link - WILD_BOTH, struct envelope, arrival.links);
            if (envelope_doom(envelope, mpi->rank))
                g_ptr_array_add(envelopes, envelope);
        }
    }
    for (unsigned i = 0; i < receives->len; i++)
        matcher_remove_receive(&mpi->matcher, &((struct request *)receives->pdata[i])->posted);
    for (unsigned i = 0; i < envelopes->len; i++)
        matcher_remove_message(&mpi->matcher, &((struct envelope *)envelopes->pdata[i])->arrival);
    while (mpi->rank->world->survival->is_known[mpi->rank->number] && mpi->claimed.next != &mpi->claimed) {
        g_ptr_array_add(envelopes, OWNER(mpi->claimed.next, struct envelope, arrival.links));
        list_remove(mpi->claimed.next);
    }
    for (unsigned i = 0; i < receives->len; i++)
        fail_transfer(receives->pdata[i], transfer_doom(receives->pdata[i]), mpi_clock(mpi));
    for (unsigned i = 0; i < envelopes->len; i++)
        drop(envelopes->pdata[i], envelope_doom(envelopes->pdata[i], mpi->rank));
}

/* Ranks are woken, since a probe or a stalled receive finds out for itself. */
static void fail_all_doomed(struct survival *survival)
{
    for (unsigned i = survival->stranded->len; i--;) {
        const struct request *receive = survival->stranded->pdata[i];
        if (survival->is_known[group_at(receive->comm->peers, receive->status.MPI_SOURCE)])
            fail_transfer(g_ptr_array_steal_index(survival->stranded, i), MPIX_ERR_PROC_FAILED,
                          clock_of(survival)->now);
    }
    for (struct rank *rank = survival->world->ranks; rank < survival->world->ranks + survival->world->size;
         rank++) {
        if (rank->mpi) {
            fail_waiting(rank->mpi);
            rank_wake(rank);
        }
    }
}

static void schedule_notice(struct survival *survival)
{
    int32_t rank = g_array_index(survival->losses, int32_t, survival->known);
    clock_schedule(clock_of(survival), &survival->notice, survival->lost_ns[rank] + survival->delay_ns);
}

static void give_notice(struct event *event)
{
    struct survival *survival = OWNER(event, struct survival, notice);
    survival->is_known[g_array_index(survival->losses, int32_t, survival->known++)] = true;
    if (survival->known < survival->losses->len)
        schedule_notice(survival);
    fail_all_doomed(survival);
    agreements_review(survival);
    world_release(survival->world);
}

bool survival_allows(const struct rank *rank)
{
    const struct world *world = rank->world;
    return may_lose_ranks(world) && !world->failure_why && !world->shmem && !(rank->mpi && rank->mpi->rma) &&
           (int32_t)world->survival->losses->len + 1 < world->size;
}

void survival_lose(struct rank *rank)
{
    struct survival *survival = rank->world->survival;
    world_hold(rank->world); /* until the notice */
    if (g_steal_pointer(&rank->wait))
        world_hold(rank->world); /* as if it were running, since rank_ended releases that */
    rank->is_lost = true;
    task_destroy(&rank->task);
    rank_ended(rank);
    survival->lost_ns[rank->number] = clock_of(survival)->now;
    g_array_append_val(survival->losses, rank->number);
    if (!event_scheduled(&survival->notice))
        schedule_notice(survival);
    if (rank->mpi)
        fail_waiting(rank->mpi);
}

void survival_revoke(struct survival *survival, const struct comm *comm)
{
    if (g_hash_table_add(survival->revoked, g_memdup2(&comm->context, sizeof comm->context)))
        fail_all_doomed(survival);
}

static void close_survival(struct cleanup *cleanup)
{
    struct survival *survival = OWNER(cleanup, struct survival, cleanup);
    clock_cancel(clock_of(survival), &survival->notice);
    g_array_unref(survival->losses);
    g_ptr_array_unref(survival->stranded);
    g_ptr_array_unref(survival->agreements);
    g_hash_table_unref(survival->revoked);
    g_hash_table_unref(survival->members);
    g_free(survival->is_known);
    g_free(survival->lost_ns);
    survival->world->survival = NULL;
    g_free(survival);
}

struct survival *survival_of(struct world *world)
{
    if (world->survival)
        return world->survival;
    struct survival *survival = world->survival = g_new(struct survival, 1);
    *survival = (struct survival){.world = world,
                                  .delay_ns = params_integer(world->params, "mpi.failure_delay"),
                                  .losses = g_array_new(false, false, sizeof(int32_t)),
                                  .is_known = g_new0(bool, world->size),
                                  .lost_ns = g_new0(time_ns, world->size),
                                  .notice.fire = give_notice,
                                  .stranded = g_ptr_array_new(),
                                  .revoked = g_hash_table_new_full(g_int64_hash, g_int64_equal, g_free, NULL),
                                  .members = g_hash_table_new_full(g_int64_hash, g_int64_equal, g_free, NULL),
                                  .agreements = g_ptr_array_new()};
    world_on_destroy(world, &survival->cleanup, close_survival);
    return survival;
}
