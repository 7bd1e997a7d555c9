/* What one rank did, from its start, as spans that follow each other without a gap.
 *
 * Its size is bounded. When it is full, short neighbours are merged, and keep only their time in each state.
 */
#pragma once

#include "ipc/watch/path.h"

enum rank_state { RANK_COMPUTES, RANK_WAITS, RANK_TRANSFERS, RANK_IN_SYSTEM, RANK_STATES };

struct span {
    time_ns spent_ns[RANK_STATES];
    const struct site_account *call; /* NULL for computing, and for a merged span */
    int32_t peer, tag;               /* or -1 */
    int64_t calls;                   /* that it holds */
};

/* All zeros is an empty one. */
struct timeline {
    GArray *spans;
    time_ns grain_ns; /* neighbours that together are no longer are merged */
};

/* How many timelines of a world are drawn. */
enum { TIMELINES_SHOWN = 128 };

/* The ranks of a world, `size` of them, share a fixed number of spans. */
void timeline_add(struct timeline *timeline, struct span span, int32_t size);
void timeline_clear(struct timeline *timeline);
