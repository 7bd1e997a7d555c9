/* The allreduce of a few words and the barrier in messages, which programs call far more than any other
 * collective. They send what plan_tree_reduce and plan_tree_bcast would, at the same cost, but match their
 * own messages, which spares the host a request for each. No rank can run ahead of these, so they need no
 * flow control. */
#include "ipc/mpi/coll/patterns.h"
#include "pe/prefetch.h"

#include <string.h>

enum { WAKING_STACK_BYTES = 768 };

struct note {
    struct note *next; /* while it waits for its receiver */
    uint32_t number;   /* of the collective */
    int32_t from;
    alignas(16) char data[SHORT_SUM_BYTES];
};

struct flying_note {
    struct message message;
    struct coll_world *world;
    struct mailbox *to;
    struct note note;
};

static void proceed(struct collective *coll);

/* Whom it waits for: each child in turn, and then its parent. */
static int32_t awaited(const struct collective *coll)
{
    return coll->sum.gap < coll->sum.reach ? coll->sum.me + coll->sum.gap : coll->sum.me & (coll->sum.me - 1);
}

static void read_note(struct collective *coll, const struct note *note)
{
    struct short_sum *sum = &coll->sum;
    const struct coll_world *world = coll->world;
    collective_spend(coll, world->receive_ns + (time_ns)(sum->bytes * world->receive_byte_ns));
    if (sum->gap >= sum->reach) {
        memcpy(sum->value, note->data, SHORT_SUM_BYTES);
        sum->is_total = true;
        return;
    }
    sum->gap *= 2;
    if (!sum->count)
        return;
    struct note higher = *note;
    coll->reducer.kernel(coll->reducer.op, sum->value, higher.data, sum->count);
    memcpy(sum->value, higher.data, SHORT_SUM_BYTES);
    collective_spend(coll, (time_ns)(sum->bytes * world->combine_byte_ns));
}

static void keep(struct coll_world *world, struct mailbox *mailbox, const struct note *note,
                 struct rank *rank)
{
    struct note *kept = world->spare_notes;
    if (kept)
        world->spare_notes = kept->next;
    else
        kept = mpi_alloc(mpi_state(rank), sizeof *kept);
    *kept = *note;
    kept->next = mailbox->early;
    mailbox->early = kept;
}

static void deliver(struct message *message, struct endpoint *to)
{
    struct flying_note *flying = OWNER(message, struct flying_note, message);
    struct rank *rank = OWNER(to, struct rank, endpoint);
    struct coll_world *world = flying->world;
    struct collective **link = &flying->to->waiting;
    prefetch(*link, offsetof(struct collective, in));
    while (*link && (*link)->number != flying->note.number)
        link = &(*link)->sum.next;
    struct collective *coll = *link;
    if (coll && awaited(coll) == flying->note.from) {
        *link = coll->sum.next;
        if (coll->sum.gap >= coll->sum.reach) {
            prefetch(rank, offsetof(struct rank, image));
            prefetch((const char *)rank->wait - 2 * CACHE_LINE_BYTES, WAKING_STACK_BYTES);
            prefetch(coll->request.mpi, 2 * CACHE_LINE_BYTES);
            prefetch(coll->request.comm, sizeof(struct comm));
        }
        coll->time_ns = MAX(coll->time_ns, world->clock->now);
        read_note(coll, &flying->note);
        message_free(message);
        proceed(coll);
    } else {
        keep(world, flying->to, &flying->note, rank);
        message_free(message);
    }
    world_release(world->application);
}

static void send_note(struct collective *coll, int32_t to)
{
    const struct short_sum *sum = &coll->sum;
    struct world *application = coll->world->application;
    struct flying_note *flying = message_new(application->transport, sizeof *flying);
    flying->message.parcel.bytes = ENVELOPE_BYTES + sum->bytes;
    flying->message.deliver = deliver;
    flying->message.drop = message_free;
    flying->world = coll->world;
    flying->to = &sum->mailboxes[to];
    flying->note.number = coll->number;
    flying->note.from = sum->me;
    memcpy(flying->note.data, sum->value, SHORT_SUM_BYTES);
    collective_spend(coll, coll->world->send_ns);
    world_hold(application);
    transport_send(sum->endpoint, application->ranks[group_at(sum->group, to)].endpoint.address,
                   &flying->message, coll->time_ns);
}

/* Reads the awaited note if it has come, and otherwise waits for it. */
static bool take_note(struct collective *coll)
{
    struct mailbox *mailbox = &coll->sum.mailboxes[coll->sum.me];
    struct note **link = &mailbox->early;
    while (*link && ((*link)->number != coll->number || (*link)->from != awaited(coll)))
        link = &(*link)->next;
    struct note *note = *link;
    if (!note) {
        coll->sum.next = mailbox->waiting;
        mailbox->waiting = coll;
        return false;
    }
    *link = note->next;
    read_note(coll, note);
    note->next = coll->world->spare_notes;
    coll->world->spare_notes = note;
    return true;
}

static void proceed(struct collective *coll)
{
    struct short_sum *sum = &coll->sum;
    while (sum->gap < sum->reach) {
        if (!take_note(coll))
            return;
    }
    if (sum->me && !sum->is_total) {
        send_note(coll, awaited(coll));
        take_note(coll);
        return;
    }
    for (int32_t gap = sum->gap / 2; gap; gap /= 2)
        send_note(coll, sum->me + gap);
    request_complete(&coll->request, coll->time_ns);
}

void plan_short_sum(struct collective *coll, struct buffer in, struct buffer out)
{
    const struct comm *comm = coll->request.comm;
    struct team team = team_of(coll, 0);
    coll->sum = (struct short_sum){.mailboxes = ledger_mailboxes(comm),
                                   .endpoint = &coll->request.mpi->rank->endpoint,
                                   .group = comm->group,
                                   .me = team.me,
                                   .gap = 1,
                                   .reach = subtree_end(&team) - team.me,
                                   .count = in.count ? (int32_t)reducer_count(&coll->reducer, in) : 0,
                                   .bytes = (int32_t)buffer_bytes(in),
                                   .result = out};
    if (!buffer_pack(in, coll->sum.value, coll->sum.bytes))
        collective_blame_buffer(coll);
    coll->start = proceed;
}
