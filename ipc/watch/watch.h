/* What watches a running program: its profile, its checker, and --shuffle. A world without any of them has no
 * `watch`, and pays one test at each of the places that call these.
 *
 * Each message between two ranks carries a stamp, which tells its receiver what led up to it. Only shuffling
 * changes a result. */
#pragma once

#include "ipc/chain.h"
#include "ipc/world.h"

struct watch {
    struct tap tap;
    struct cleanup cleanup;
    struct world *world;
    struct profile *profile; /* either may be NULL; both outlive the world */
    struct checker *checker;
    bool shuffles;
    struct random random;
    time_ns most_delay_ns;
    struct chain stamps; /* of the messages under way */
    GHashTable *places;
};

/* Before the ranks start. The world frees it. `seed` is NULL unless it is to shuffle. */
void watch_open(struct world *world, struct profile *profile, struct checker *checker, const uint64_t *seed);

/* Where a call returns to, as an offset that is the same in every rank, with the number of its program above
 * that; 0 for NULL. */
typedef uintptr_t site_offset;

enum { SITE_OFFSET_BITS = 44 };
#define SITE_OFFSET_MASK (((site_offset)1 << SITE_OFFSET_BITS) - 1)

static inline site_offset site_of(const struct rank *rank, const void *address)
{
    site_offset offset = ((uintptr_t)address - (uintptr_t)rank->image.base) & SITE_OFFSET_MASK;
    return address ? (site_offset)rank->program_number << SITE_OFFSET_BITS | offset : 0;
}

/* That of a rank which runs the site's program. */
const struct image *site_image(const struct world *world, site_offset site);

/* "FUNCTION at FILE:LINE", or as much as is known. Interned. Slow the first time. */
const char *watch_place(const struct world *world, site_offset site);

/* The running rank begins a call, blocks, or has used up its slice; any rank is woken, or has ended. */
void watch_enter(struct rank *rank, const char *call, bool system);
void watch_block(struct rank *rank);
void watch_overrun(struct task *task);
void watch_wake(struct rank *rank);
void watch_end(struct rank *rank);

/* The last of all the ranks has reached a barrier or a reduction in hardware, which sends no messages. */
void watch_meeting(struct world *world, bool is_barrier);

/* A rank sends that much data to another. */
void watch_data(struct rank *from, int32_t to, int64_t bytes);

/* The rank's call starts or completes a transfer with that peer. `tag` is negative if it has none. */
void watch_peer(struct rank *rank, int32_t peer, int32_t tag);
