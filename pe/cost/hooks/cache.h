/* One rank's two caches, its stream buffers and its path to memory. */
#pragma once

#include "pe/cost/model.h"

struct caches {
    int64_t memory_free_ps;              /* when the lines that were asked for will all have moved */
    uint32_t stream_lines[MOST_STREAMS]; /* the last line of each, the most recent first */
    uint32_t *first, *last;              /* each set's lines, the most recent first */
};

static inline size_t cache_lines(const struct cache_shape *shape)
{
    return ((size_t)shape->set_mask + 1) * shape->ways;
}

/* How long the processor waits for an access at `now_ps`, beyond a hit in the first cache. */
int64_t caches_stall_ps(struct caches *caches, const struct cost_model *model, uint64_t address,
                        bool is_store, int64_t now_ps);
