/* All-to-all. Left to itself it takes Bruck's algorithm for short blocks of one size, and otherwise a message
 * for each pair. */
#include "ipc/coll/algorithms.h"
#include "ipc/coll/choice.h"
#include "ipc/coll/nodes.h"

#include <string.h>

enum { BRUCK_BYTES = 256, BRUCK_RANKS = 8, PAIRS_AT_ONCE = 4 };

/* In shift s, each rank sends to the one s above it. */
static bool exchange(struct collective *coll, int32_t round)
{
    int32_t at_once = *(int32_t *)action_state(coll);
    struct comm *comm = coll->request.comm;
    int32_t peers = comm->peers->size, ring = MAX(comm->size, peers);
    int32_t end = MIN(ring, (round + 1) * at_once);
    for (int32_t shift = round * at_once; shift < end; shift++) {
        int32_t to = (comm->rank + shift) % ring, from = (comm->rank - shift + ring) % ring;
        if (!shift && !comm->local) {
            collective_copy(coll, block_at(&coll->out, from), block_at(&coll->in, to));
            continue;
        }
        if (from < peers)
            collective_receive(coll, comm, block_at(&coll->out, from), from);
        if (to < peers)
            collective_send(coll, comm, block_at(&coll->in, to), to);
    }
    return end < ring;
}

/* Bruck's staging is a slot for each distance, then half as many to send and as many to receive. A block
 * covers its distance one bit at a time. This moves the slots that have the bit to or from a message. */
static int64_t shuffle(struct collective *coll, int32_t bit, char *message, bool is_sending)
{
    int64_t bytes = buffer_bytes(coll->out.first), done = 0;
    for (int32_t slot = bit; slot < coll->out.count; slot += 2 * bit) {
        int64_t run = MIN(bit, coll->out.count - slot) * bytes;
        char *place = coll->staging + slot * bytes;
        memcpy(is_sending ? message + done : place, is_sending ? place : message + done, run);
        done += run;
    }
    collective_spend(coll, (time_ns)((double)done * coll->world->copy_byte_ns));
    return done;
}

static bool bruck_round(struct collective *coll, int32_t round)
{
    struct comm *comm = coll->request.comm;
    int32_t size = comm->size, bit = 1 << round;
    int64_t bytes = buffer_bytes(coll->out.first);
    char *sent = coll->staging + size * bytes, *received = sent + size / 2 * bytes;
    if (round)
        shuffle(coll, bit / 2, received, false);
    if (bit < size) {
        int64_t length = shuffle(coll, bit, sent, true);
        collective_receive(coll, comm, buffer_of_bytes(received, length), (comm->rank - bit + size) % size);
        collective_send(coll, comm, buffer_of_bytes(sent, length), (comm->rank + bit) % size);
        return true;
    }
    for (int32_t from = 0; from < size; from++)
        memcpy(sent + from * bytes, coll->staging + (comm->rank - from + size) % size * bytes, bytes);
    collective_copy(coll, buffer_part(coll->out.first, 0, size * coll->out.first.count),
                    buffer_of_bytes(sent, size * bytes));
    return false;
}

static void plan_bruck(struct collective *coll, int32_t me, int32_t size)
{
    struct buffer in = coll->in.first;
    int64_t bytes = buffer_bytes(in);
    struct buffer slots = plan_bytes(coll, 2 * bytes * size);
    coll->staging = slots.base;
    plan_copy(coll, buffer_part(slots, 0, (size - me) * bytes),
              buffer_part(in, me * in.count, (size - me) * in.count));
    plan_copy(coll, buffer_part(slots, (size - me) * bytes, me * bytes), buffer_part(in, 0, me * in.count));
    plan_action(coll, bruck_round, 0);
}

static bool set_aside(struct collective *coll, G_GNUC_UNUSED int32_t argument)
{
    for (int32_t i = 0; i < coll->out.count; i++)
        collective_copy(coll, block_at(&coll->in, i), block_at(&coll->out, i));
    return false;
}

/* In place, what is sent is a packed copy of the buffer. */
static void plan_in_place(struct collective *coll)
{
    const struct blocks *out = &coll->out;
    int64_t total = 0;
    for (int32_t i = 0; i < out->count; i++)
        total += buffer_bytes(block_at(out, i));
    char *packed = plan_memory(coll, total);
    coll->in = (struct blocks){buffer_of_bytes(packed, buffer_bytes(out->first)), NULL, out->count};
    if (out->each)
        coll->in.each = mpi_alloc(coll->request.mpi, out->count * sizeof(struct buffer));
    for (int32_t i = 0; out->each && i < out->count; i++) {
        coll->in.each[i] = buffer_of_bytes(packed, buffer_bytes(out->each[i]));
        packed += coll->in.each[i].count;
    }
    plan_action(coll, set_aside, 0);
}

static enum algorithm choose(struct collective *coll, int64_t bytes)
{
    const struct comm *comm = coll->request.comm;
    enum algorithm wanted = algorithm_wanted(coll, COLL_ALLTOALL);
    if (comm->local)
        return ALGORITHM_PAIRWISE;
    if (bytes == ANY_BYTES && wanted != ALGORITHM_RING && wanted != ALGORITHM_LINEAR)
        return algorithm_instead(coll, COLL_ALLTOALL, ALGORITHM_PAIRWISE, "its blocks may differ in size");
    if (!wanted)
        wanted = bytes <= BRUCK_BYTES && comm->size >= BRUCK_RANKS ? ALGORITHM_BRUCK : ALGORITHM_PAIRWISE;
    return algorithm_note(coll, COLL_ALLTOALL, wanted);
}

struct collective *alltoall_new(struct mpi_rank *mpi, struct comm *comm, const struct blocks *sent,
                                struct blocks received, bool varies)
{
    int32_t peers = comm->peers->size;
    int64_t bytes = varies ? ANY_BYTES : buffer_bytes(received.first);
    struct collective *coll = collective_new(mpi, comm, (struct signature){.bytes = bytes});
    coll->out = received;
    if (sent)
        coll->in = *sent;
    else
        plan_in_place(coll);
    enum algorithm algorithm = choose(coll, bytes);
    if (algorithm == ALGORITHM_BRUCK) {
        plan_bruck(coll, comm->rank, peers);
    } else if (algorithm == ALGORITHM_NODE) {
        plan_node_alltoall(coll);
    } else {
        int32_t *at_once = plan_memory(coll, sizeof *at_once);
        *at_once = algorithm == ALGORITHM_RING ? 1 : algorithm == ALGORITHM_LINEAR ? peers : PAIRS_AT_ONCE;
        plan_action_with(coll, exchange, at_once);
    }
    return coll;
}
