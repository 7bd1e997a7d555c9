/* Rectangles of time and PEs, filed in blocks by their start. Each block knows enough of its holes for most
 * searches to pass it by. */
#pragma once

#include "kernel/sched/policy.h"

struct hole {
    time_ns from_ns, until_ns;
    logical_pe first, end;
    int64_t serial; /* in an index, from 1 in the order of adding */
};

struct holes {
    struct hole *at;
    int32_t length, capacity;
};

struct hole_block {
    time_ns from_ns;    /* its holes start from then until before the next block's */
    time_ns until_ns;   /* the latest end among them */
    double pe_ns;       /* the largest hole_pe_ns */
    int64_t serial;     /* none is newer */
    struct holes holes; /* the newest last */
};

struct hole_index {
    GArray *blocks;
    int64_t serial; /* of the newest */
};

static inline void holes_append(struct holes *holes, struct hole hole)
{
    if (holes->length == holes->capacity) {
        holes->capacity = MAX(16, 2 * holes->capacity);
        holes->at = g_renew(struct hole, holes->at, holes->capacity);
    }
    holes->at[holes->length++] = hole;
}

/* They overlap, or meet at an edge or a corner. */
static inline bool hole_touches(struct hole a, struct hole b)
{
    return (a.from_ns <= b.until_ns) & (b.from_ns <= a.until_ns) & (a.first <= b.end) & (b.first <= a.end);
}

/* No application fits in it whose size times its estimate is more. */
static inline double hole_pe_ns(struct hole hole)
{
    return hole.until_ns < FOREVER ? (double)(hole.end - hole.first) * (double)(hole.until_ns - hole.from_ns)
                                   : INFINITY;
}

void hole_index_init(struct hole_index *index);
void hole_index_clear(struct hole_index *index);
void hole_index_add(struct hole_index *index, struct hole hole);
void hole_index_remove(struct hole_index *index, struct hole hole);

/* Removes those that have ended. */
void hole_index_expire(struct hole_index *index, time_ns now);

/* Replaces `out` with those that touch the area. */
void hole_index_touching(const struct hole_index *index, struct hole area, struct holes *out);
