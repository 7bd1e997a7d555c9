#include "torus/coherence/protocol.h"

enum message {
    REQUEST,
    FORWARD,
    INVALIDATE,
    BLOCK_FROM_MEMORY,
    BLOCK_FROM_CACHE,
    WRITE_BACK,
    ACK,
    DONE,
    IO_READ,
    IO_WRITE,
    IO_DATA,
    IO_ACK
};
enum { IO_ENTRY = 3, IO_EXIT = 2 };

static const struct {
    uint8_t class, flits;
    bool from_memory;
} messages[] = {
    [REQUEST] = {CLASS_REQUEST, REQUEST_FLITS},
    [FORWARD] = {CLASS_FORWARD, REQUEST_FLITS, true},
    [INVALIDATE] = {CLASS_FORWARD, REQUEST_FLITS, true},
    [BLOCK_FROM_MEMORY] = {CLASS_BLOCK_RESPONSE, BLOCK_FLITS, true},
    [BLOCK_FROM_CACHE] = {CLASS_BLOCK_RESPONSE, BLOCK_FLITS},
    [WRITE_BACK] = {CLASS_BLOCK_RESPONSE, BLOCK_FLITS},
    [ACK] = {CLASS_RESPONSE, ACK_FLITS},
    [DONE] = {CLASS_RESPONSE, ACK_FLITS},
    [IO_READ] = {CLASS_READ_IO, REQUEST_FLITS},
    [IO_WRITE] = {CLASS_WRITE_IO, BLOCK_FLITS},
    [IO_DATA] = {CLASS_BLOCK_RESPONSE, BLOCK_FLITS},
    [IO_ACK] = {CLASS_RESPONSE, ACK_FLITS},
};

static node_id home_of(const struct protocol *protocol, const struct miss *miss)
{
    return protocol->run->experiment->endpoints.nodes[miss->block / BLOCKS_A_HOME];
}

/* Where a router has the ports, the cache enters by the first, two memory controllers by the next, and I/O by
 * the last. */
static struct cargo wrap(enum message message, node_id from, node_id to, struct miss *miss, int64_t cycle)
{
    return (struct cargo){.from = from,
                          .to = to,
                          .flits = messages[message].flits,
                          .weight = messages[message].flits,
                          .class = messages[message].class,
                          .entry = message == IO_DATA || message == IO_ACK ? IO_ENTRY
                                   : messages[message].from_memory         ? 1 + miss->block % 2
                                                                           : 0,
                          .exit = message == IO_READ || message == IO_WRITE ? IO_EXIT : miss->block % 2,
                          .tag = message,
                          .owner = miss,
                          .born = cycle};
}

static void post(struct protocol *protocol, enum message message, node_id from, node_id to, struct miss *miss,
                 int64_t cycle)
{
    struct cargo cargo = wrap(message, from, to, miss, cycle);
    struct run *run = protocol->run;
    bool measured = cycle >= run->start && cycle < run->end;
    run->measurement->forwards += measured && message == FORWARD;
    run->measurement->invalidations += measured && message == INVALIDATE;
    run->measurement->io_reads += measured && message == IO_READ;
    run->measurement->io_writes += measured && message == IO_WRITE;
    protocol->packets++;
    miss->flits += cargo.flits;
    fabric_send(run->fabric, &cargo);
}

static void check(struct protocol *protocol, bool holds)
{
    protocol->run->measurement->checks++;
    protocol->run->measurement->violations += !holds;
}

void protocol_begin(struct protocol *protocol, struct miss *miss, int64_t cycle)
{
    miss->began = cycle;
    miss->flits = 0;
    enum message first = !miss->is_io ? REQUEST : miss->access == ACCESS_READ ? IO_READ : IO_WRITE;
    post(protocol, first, miss->node, home_of(protocol, miss), miss, cycle);
}

/* A writer displaces every sharer, and a reader the oldest if the directory has no room. */
static void invalidate_sharers(struct protocol *protocol, struct block *block, struct miss *miss,
                               int64_t cycle)
{
    int leaving = miss->access == ACCESS_WRITE ? block->sharer_count : block->sharer_count == MOST_SHARERS;
    for (int i = 0; i < leaving; i++) {
        if (block->sharers[i] == miss->node)
            continue;
        miss->answers_due++;
        post(protocol, INVALIDATE, home_of(protocol, miss), block->sharers[i], miss, cycle);
    }
    block->sharer_count -= leaving;
    memmove(block->sharers, block->sharers + leaving, block->sharer_count * sizeof(node_id));
}

static void serve(struct protocol *protocol, struct block *block, struct miss *miss, int64_t cycle)
{
    node_id home = home_of(protocol, miss);
    miss->answers_due = miss->closings_due = 1;
    if (block->dirty) {
        post(protocol, FORWARD, home, block->sharers[0], miss, cycle);
        block->sharer_count = miss->access == ACCESS_READ;
        miss->closings_due += miss->access == ACCESS_READ;
    } else {
        invalidate_sharers(protocol, block, miss, cycle);
        miss->value = block->memory;
        post(protocol, BLOCK_FROM_MEMORY, home, miss->node, miss, cycle);
    }
    block->sharers[block->sharer_count++] = miss->node;
    block->dirty = miss->access == ACCESS_WRITE;
    block->busy = true;
}

static void hold(struct block *block, struct miss *miss)
{
    miss->next = NULL;
    *(block->first_held ? &block->last_held->next : &block->first_held) = miss;
    block->last_held = miss;
}

static void give_up_block(struct protocol *protocol, struct block *block, struct miss *miss, node_id owner,
                          int64_t cycle)
{
    check(protocol, copies_access(&block->copies, owner) == ACCESS_WRITE);
    copies_yield(&block->copies, owner, miss->access == ACCESS_READ ? ACCESS_READ : ACCESS_NONE);
    miss->value = block->copies.value;
    post(protocol, BLOCK_FROM_CACHE, owner, miss->node, miss, cycle);
    if (miss->access == ACCESS_READ)
        post(protocol, WRITE_BACK, owner, home_of(protocol, miss), miss, cycle);
}

static void take_answer(struct protocol *protocol, struct block *block, struct miss *miss, int64_t cycle)
{
    if (--miss->answers_due)
        return;
    check(protocol, copies_take(&block->copies, miss->node, miss->access, miss->value));
    if (cycle >= protocol->run->start && cycle < protocol->run->end)
        tally_add(&protocol->miss_latency, cycle - miss->began);
    post(protocol, DONE, miss->node, home_of(protocol, miss), miss, cycle);
}

static void take_closing(struct protocol *protocol, struct block *block, struct miss *miss, int64_t cycle)
{
    if (--miss->closings_due)
        return;
    protocol->closed(protocol, miss);
    struct miss *next = block->first_held;
    block->busy = false;
    if (next) {
        block->first_held = next->next;
        serve(protocol, block, next, cycle);
    }
}

static bool lacks_room(struct protocol *protocol, enum message answer, const struct cargo *cargo)
{
    protocol->refused = wrap(answer, cargo->to, cargo->to, cargo->owner, 0);
    return fabric_queued(protocol->run->fabric, &protocol->refused) >= QUEUE_PACKETS;
}

/* Responses are always taken: the miss register is their room. */
static bool must_wait(struct protocol *protocol, const struct block *block, const struct cargo *cargo)
{
    switch (cargo->tag) {
    case REQUEST:
        return !block->busy &&
               (lacks_room(protocol, FORWARD, cargo) || lacks_room(protocol, BLOCK_FROM_MEMORY, cargo));
    case FORWARD:
        return lacks_room(protocol, BLOCK_FROM_CACHE, cargo);
    case INVALIDATE:
        return lacks_room(protocol, ACK, cargo);
    case IO_READ:
        return lacks_room(protocol, IO_DATA, cargo);
    case IO_WRITE:
        return lacks_room(protocol, IO_ACK, cargo);
    default:
        return false;
    }
}

const struct cargo *protocol_deliver(struct protocol *protocol, const struct cargo *cargo, int64_t cycle)
{
    struct miss *miss = cargo->owner;
    struct block *block = &protocol->blocks[miss->block];
    if (must_wait(protocol, block, cargo))
        return &protocol->refused;
    switch ((enum message)cargo->tag) {
    case REQUEST:
        if (block->busy)
            hold(block, miss);
        else
            serve(protocol, block, miss, cycle);
        break;
    case FORWARD:
        give_up_block(protocol, block, miss, cargo->to, cycle);
        break;
    case INVALIDATE:
        check(protocol, copies_yield(&block->copies, cargo->to, ACCESS_NONE));
        post(protocol, ACK, cargo->to, miss->node, miss, cycle);
        break;
    case BLOCK_FROM_MEMORY:
    case BLOCK_FROM_CACHE:
    case ACK:
        take_answer(protocol, block, miss, cycle);
        break;
    case WRITE_BACK:
        block->memory = miss->value;
        take_closing(protocol, block, miss, cycle);
        break;
    case IO_READ:
    case IO_WRITE:
        post(protocol, cargo->tag == IO_READ ? IO_DATA : IO_ACK, cargo->to, miss->node, miss, cycle);
        break;
    case IO_DATA:
    case IO_ACK:
        protocol->closed(protocol, miss);
        break;
    case DONE:
        take_closing(protocol, block, miss, cycle);
    }
    return NULL;
}
