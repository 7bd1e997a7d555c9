/* A directory protocol for a network that keeps no order. A block's home serves one miss at a time, and holds
 * later ones until the requester says that it is done.
 *
 * - Clean: request -> home, block -> requester; invalidations -> sharers, acknowledgements -> requester.
 * - Dirty: request -> home, forward -> owner, block -> requester, and after a read -> home too.
 * - I/O: read -> device, data -> requester; or write -> device, acknowledgement -> requester.
 */
#pragma once

#include "torus/coherence/copies.h"
#include "torus/traffic/driver.h"

enum { BLOCKS_A_HOME = 64, QUEUE_PACKETS = 4, REQUEST_FLITS = 3, ACK_FLITS = 2 };

/* One of a processor's miss registers. Every packet of the miss points to it, for what a header would carry.
 */
struct miss {
    struct miss *next; /* among those that the home holds */
    node_id node;
    int32_t block; /* -1 while the register is free */
    enum access access;
    bool is_io; /* it goes to the I/O port of the block's home, and passes the caches by */
    int64_t began;
    uint32_t value;
    int32_t flits;       /* of all its packets so far */
    int8_t answers_due;  /* at the requester */
    int8_t closings_due; /* at the home */
};

struct block {
    struct copies copies;
    /* The directory. */
    node_id sharers[MOST_SHARERS];
    int8_t sharer_count;
    bool dirty, busy;
    uint32_t memory;
    struct miss *first_held, *last_held;
};

struct protocol {
    struct run *run;
    struct block *blocks;
    int64_t packets;
    struct tally miss_latency;
    struct cargo refused;
    /* The home has closed it. The register is the caller's again. */
    void (*closed)(struct protocol *protocol, struct miss *miss);
};

void protocol_begin(struct protocol *protocol, struct miss *miss, int64_t cycle);

/* As a fabric's `deliver`. A request or a forward waits while the queue for its answer is full. */
const struct cargo *protocol_deliver(struct protocol *protocol, const struct cargo *cargo, int64_t cycle);
