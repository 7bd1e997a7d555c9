/* As on the 21164, stores go through the first cache, and the last one allocates and writes back. */
#include "pe/cost/hooks/cache.h"

/* An entry is a line's number, then these. */
enum { DIRTY = 1, VALID = 2, FLAG_BITS = 2 };

/* Its lines, the most recent first. */
static inline uint32_t *set_of(struct line_store *store, uint32_t *groups, const struct cache_shape *shape,
                               uint64_t line)
{
    uint32_t set = line & shape->set_mask, group = set >> shape->group_shift;
    if (G_UNLIKELY(!groups[group]))
        groups[group] = atomic_fetch_add(&store->used, group_steps(shape));
    return store->lines + (size_t)groups[group] * STORE_STEP +
           (set - (group << shape->group_shift)) * shape->ways;
}

/* Makes the line the most recent of its set. Returns its old entry, or else the one that it pushed out. */
static inline uint32_t touch(struct line_store *store, uint32_t *groups, const struct cache_shape *shape,
                             uint64_t address, bool dirties, bool *is_hit)
{
    uint64_t line = address >> shape->line_shift;
    uint32_t *set = set_of(store, groups, shape, line);
    uint32_t wanted = (uint32_t)line << FLAG_BITS | VALID, moved = set[0];
    for (uint32_t way = 1; (moved & ~DIRTY) != wanted && way < shape->ways; way++) {
        uint32_t next = set[way];
        set[way] = moved;
        moved = next;
    }
    *is_hit = (moved & ~DIRTY) == wanted;
    set[0] = (*is_hit ? moved : wanted) | dirties;
    return moved;
}

/* Whether the line is next to the last of some stream. If not, it starts one in the place of the oldest. */
static bool continues_stream(struct caches *caches, uint32_t streams, uint32_t line)
{
    uint32_t moved = line;
    for (uint32_t i = 0; i < streams; i++) {
        uint32_t last = caches->stream_lines[i];
        caches->stream_lines[i] = moved;
        if (line == last + 1 || line == last - 1)
            return true;
        moved = last;
    }
    return false;
}

int64_t caches_stall_ps(struct caches *caches, const struct cost_model *model, uint64_t address,
                        bool is_store, int64_t now_ps)
{
    bool is_hit = false;
    if (!is_store)
        touch(caches->store, caches->first, &model->first, address, false, &is_hit);
    if (is_hit)
        return 0;
    uint32_t old = touch(caches->store, caches->last, &model->last, address, is_store, &is_hit);
    int64_t from_last_ps = is_store ? 0 : model->last.latency_ps - model->first.latency_ps;
    if (is_hit)
        return from_last_ps;

    /* A stream's line was fetched while the processor worked, so it waits only if memory has fallen behind.
     */
    int64_t queued_ps = MAX(0, caches->memory_free_ps - now_ps);
    caches->memory_free_ps = now_ps + queued_ps + model->line_ps * (old & DIRTY ? 2 : 1);
    if (continues_stream(caches, model->streams, (uint32_t)(address >> model->last.line_shift)))
        return MAX(queued_ps, from_last_ps);
    return queued_ps + model->memory_latency_ps;
}
