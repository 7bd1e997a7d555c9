/* One rank's two caches, its stream buffers and its path to memory. */
#pragma once

#include "pe/cost/model.h"

#include <stdatomic.h>

/* Zeroed room for all the lines of an application's caches. A group of sets takes its share when it is first
 * used, so that ranks which touch little memory cost the host little. */
struct line_store {
    uint32_t *lines;
    _Atomic uint32_t used; /* in steps of STORE_STEP lines, from 1 */
};

enum { STORE_STEP = 16 };

struct caches {
    int64_t memory_free_ps;              /* when the lines that were asked for will all have moved */
    uint32_t stream_lines[MOST_STREAMS]; /* the last line of each, the most recent first */
    struct line_store *store;
    uint32_t first[FIRST_GROUPS], last[LAST_GROUPS]; /* each group's step in the store, or 0 */
};

static inline uint32_t group_steps(const struct cache_shape *shape)
{
    return ((shape->ways << shape->group_shift) + STORE_STEP - 1) / STORE_STEP;
}

/* How long the processor waits for an access at `now_ps`, beyond a hit in the first cache. */
int64_t caches_stall_ps(struct caches *caches, const struct cost_model *model, uint64_t address,
                        bool is_store, int64_t now_ps);
