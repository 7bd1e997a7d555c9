/* The event queue: a binary heap from slot 1, with the keys kept in the heap so that sifting stays in cache.
 */
#include "pe/clock.h"

struct clock_entry {
    time_ns when;
    uint64_t order;
    struct event *event;
};

void clock_init(struct clock *clock)
{
    *clock = (struct clock){.capacity = 1024};
    clock->heap = g_new(struct clock_entry, clock->capacity);
}

void clock_destroy(struct clock *clock)
{
    g_free(clock->heap);
}

static inline bool before(const struct clock_entry *a, const struct clock_entry *b)
{
    return (a->when < b->when) | ((a->when == b->when) & (a->order < b->order));
}

static inline void put(struct clock *clock, int32_t slot, struct clock_entry entry)
{
    clock->heap[slot] = entry;
    entry.event->slot = slot;
}

static inline void sift_up(struct clock *clock, int32_t slot, struct clock_entry entry)
{
    for (; slot > 1 && before(&entry, &clock->heap[slot / 2]); slot /= 2)
        put(clock, slot, clock->heap[slot / 2]);
    put(clock, slot, entry);
}

void clock_cancel(struct clock *clock, struct event *event)
{
    int32_t hole = event->slot;
    if (!hole)
        return;
    event->slot = 0;
    clock->background_count -= event->background;
    struct clock_entry last = clock->heap[clock->count--];
    if (last.event == event)
        return;
    /* Sink the hole to a leaf, then let the last entry rise from there: it seldom rises far. */
    for (int32_t child; (child = 2 * hole) <= clock->count; hole = child) {
        child += child < clock->count && before(&clock->heap[child + 1], &clock->heap[child]);
        put(clock, hole, clock->heap[child]);
    }
    sift_up(clock, hole, last);
}

void clock_schedule(struct clock *clock, struct event *event, time_ns when)
{
    g_assert(when >= clock->now);
    if (event->slot)
        clock_cancel(clock, event);
    if (clock->count + 1 == clock->capacity) {
        clock->capacity *= 2;
        clock->heap = g_renew(struct clock_entry, clock->heap, clock->capacity);
    }
    clock->background_count += event->background;
    sift_up(clock, ++clock->count, (struct clock_entry){when, clock->scheduled++, event});
}

void clock_run(struct clock *clock, int64_t most)
{
    for (; most > 0 && !clock->stop && !clock_idle(clock); most--) {
        struct event *event = clock->heap[1].event;
        clock->now = clock->heap[1].when;
        clock_cancel(clock, event);
        event->fire(event);
    }
}
