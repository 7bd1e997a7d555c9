/* The first block starts at time 0, and is the only one that may be empty. */
#include "kernel/sched/hole_index.h"

#include <string.h>

enum { FULL_BLOCK = 48 };

static struct hole_block *block_at(const struct hole_index *index, unsigned i)
{
    return &g_array_index(index->blocks, struct hole_block, i);
}

static void clear_block(void *block)
{
    g_free(((struct hole_block *)block)->holes.at);
}

void hole_index_init(struct hole_index *index)
{
    *index = (struct hole_index){g_array_new(false, true, sizeof(struct hole_block))};
    g_array_set_clear_func(index->blocks, clear_block);
    g_array_set_size(index->blocks, 1);
}

void hole_index_clear(struct hole_index *index)
{
    g_array_unref(index->blocks);
}

static unsigned find_block(const struct hole_index *index, time_ns from)
{
    unsigned low = 0;
    for (unsigned half, span = index->blocks->len; span > 1; span -= half) {
        half = span / 2;
        low += block_at(index, low + half)->from_ns <= from ? half : 0;
    }
    return low;
}

static inline void note(struct hole_block *block, struct hole hole)
{
    block->until_ns = MAX(block->until_ns, hole.until_ns);
    block->pe_ns = MAX(block->pe_ns, hole_pe_ns(hole));
    block->serial = hole.serial;
}

/* After it has lost some holes. */
static void review(struct hole_index *index, unsigned at)
{
    struct hole_block *block = block_at(index, at), fresh = {block->from_ns, .holes = block->holes};
    for (int32_t i = 0; i < fresh.holes.length; i++)
        note(&fresh, fresh.holes.at[i]);
    *block = fresh;
    if (at && !fresh.holes.length)
        g_array_remove_index(index->blocks, at);
}

/* Its holes that start at `from` or later, of which there are some, go to a new block. */
static void split(struct hole_index *index, unsigned at, time_ns from)
{
    struct holes *holes = &block_at(index, at)->holes;
    struct hole_block later = {from};
    int32_t kept = 0;
    for (int32_t i = 0; i < holes->length; i++) {
        if (holes->at[i].from_ns < from)
            holes->at[kept++] = holes->at[i];
        else
            holes_append(&later.holes, holes->at[i]);
    }
    holes->length = kept;
    g_array_insert_val(index->blocks, at + 1, later);
    review(index, at + 1);
    review(index, at);
}

void hole_index_add(struct hole_index *index, struct hole hole)
{
    unsigned at = find_block(index, hole.from_ns);
    struct hole_block *block = block_at(index, at);
    hole.serial = ++index->serial;
    holes_append(&block->holes, hole);
    note(block, hole);
    if (block->holes.length >= FULL_BLOCK && hole.from_ns > block->from_ns)
        split(index, at, hole.from_ns);
}

void hole_index_remove(struct hole_index *index, struct hole hole)
{
    unsigned at = find_block(index, hole.from_ns);
    struct hole_block *block = block_at(index, at);
    struct hole *last = block->holes.at + --block->holes.length, *place = last;
    while (place->serial != hole.serial)
        place--;
    memmove(place, place + 1, (last - place) * sizeof *place);
    if (hole.until_ns == block->until_ns || hole_pe_ns(hole) == block->pe_ns)
        review(index, at);
}

void hole_index_expire(struct hole_index *index, time_ns now)
{
    for (int at = (int)find_block(index, now); at >= 0; at--) {
        struct holes *holes = &block_at(index, at)->holes;
        int32_t kept = 0, length = holes->length;
        for (int32_t i = 0; i < length; i++) {
            if (holes->at[i].until_ns > now)
                holes->at[kept++] = holes->at[i];
        }
        holes->length = kept;
        if (kept < length)
            review(index, at);
    }
}

void hole_index_touching(const struct hole_index *index, struct hole area, struct holes *out)
{
    out->length = 0;
    const struct hole_block *block = block_at(index, 0), *end = block + index->blocks->len;
    for (; block < end && block->from_ns <= area.until_ns; block++) {
        if (block->until_ns < area.from_ns)
            continue;
        for (const struct hole *hole = block->holes.at, *last = hole + block->holes.length; hole < last;
             hole++) {
            if (hole_touches(*hole, area))
                holes_append(out, *hole);
        }
    }
}
