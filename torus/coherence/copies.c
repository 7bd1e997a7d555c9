#include "torus/coherence/copies.h"

static int place_of(const struct copies *copies, node_id node)
{
    for (int i = 0; i < copies->count; i++) {
        if (copies->holders[i] == node)
            return i;
    }
    return -1;
}

enum access copies_access(const struct copies *copies, node_id node)
{
    return place_of(copies, node) < 0 ? ACCESS_NONE : copies->writable ? ACCESS_WRITE : ACCESS_READ;
}

bool copies_take(struct copies *copies, node_id node, enum access access, uint32_t value)
{
    copies_yield(copies, node, ACCESS_NONE);
    if (value != copies->value || copies->writable ||
        copies->count >= (access == ACCESS_WRITE ? 1 : MOST_SHARERS))
        return false;
    copies->holders[copies->count++] = node;
    copies->writable = access == ACCESS_WRITE;
    copies->value += copies->writable;
    return true;
}

bool copies_yield(struct copies *copies, node_id node, enum access keeps)
{
    int place = place_of(copies, node);
    if (place < 0)
        return false;
    copies->writable = false;
    if (keeps == ACCESS_NONE)
        copies->holders[place] = copies->holders[--copies->count];
    return true;
}
