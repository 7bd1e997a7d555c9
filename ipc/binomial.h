/* The one binomial tree, over members 0 to size - 1 with 0 as its root. A member's children are itself plus
 * each power of two below its lowest bit, so its subtree is a run of members that starts with itself. */
#pragma once

#include "pe/base.h"

static inline int32_t binomial_parent(int32_t member)
{
    return member & (member - 1);
}

/* The member after the last of its subtree. */
static inline int32_t binomial_end(int32_t member, int32_t size)
{
    return member ? MIN(size, member + (member & -member)) : size;
}

/* The greatest power of two below `count`, or 0. */
static inline int32_t power_below(int32_t count)
{
    return count > 1 ? 1 << (g_bit_storage(count - 1) - 1) : 0;
}

/* How far away its last child is, or 0 for a leaf. Halving that gives the others. */
static inline int32_t binomial_farthest(int32_t member, int32_t size)
{
    return power_below(binomial_end(member, size) - member);
}
