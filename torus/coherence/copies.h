/* What the caches really hold of one block. The directory never reads this: it is the check on the protocol.
 */
#pragma once

#include "torus/topology.h"

enum { MOST_SHARERS = 6 };
enum access { ACCESS_NONE, ACCESS_READ, ACCESS_WRITE };

struct copies {
    node_id holders[MOST_SHARERS];
    int8_t count;
    bool writable;  /* by its one holder */
    uint32_t value; /* the number of writes so far, which stands for the data */
};

enum access copies_access(const struct copies *copies, node_id node);

/* A cache takes a copy with that value, and writes to it if it may. False if that makes a writer one of
 * several holders, or if the value is stale. */
bool copies_take(struct copies *copies, node_id node, enum access access, uint32_t value);

/* A cache keeps at most that access. False if it had none. */
bool copies_yield(struct copies *copies, node_id node, enum access keeps);
