/* The event queue. What is due within WHEEL_NS, as most messages are, goes on a wheel with a list for each
 * nanosecond. The rest goes in a binary heap from slot 1. An event on the heap was scheduled before any on
 * the wheel for the same time, so it fires first. An event's `slot` is its place in the heap, or minus its
 * node. */
#include "pe/clock.h"

#include "pe/prefetch.h"

enum { WHEEL_NS = 1 << 16, WHEEL_WORDS = WHEEL_NS / 64, WHEEL_SUMMARIES = WHEEL_WORDS / 64 };

struct clock_entry {
    time_ns when;
    uint64_t order;
    struct event *event;
};

struct wheel_node {
    struct event *event; /* NULL once cancelled; the node goes when its turn comes */
    int32_t next;
};

struct wheel {
    struct wheel_node *nodes; /* from 1 */
    int32_t used, highest, capacity, spare;
    uint64_t summary[WHEEL_SUMMARIES]; /* a bit for each word of `occupied` that is not 0 */
    uint64_t occupied[WHEEL_WORDS];
    int32_t last[WHEEL_NS]; /* of a circular list, or 0 */
};

void clock_init(struct clock *clock)
{
    *clock = (struct clock){.capacity = 1024, .wheel = g_new0(struct wheel, 1)};
    clock->heap = g_new(struct clock_entry, clock->capacity);
}

void clock_destroy(struct clock *clock)
{
    g_free(clock->wheel->nodes);
    g_free(clock->wheel);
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

static void heap_add(struct clock *clock, struct event *event, time_ns when)
{
    if (clock->heap_count + 1 == clock->capacity) {
        clock->capacity *= 2;
        clock->heap = g_renew(struct clock_entry, clock->heap, clock->capacity);
    }
    sift_up(clock, ++clock->heap_count, (struct clock_entry){when, clock->scheduled++, event});
}

static void heap_remove(struct clock *clock, int32_t hole)
{
    struct clock_entry last = clock->heap[clock->heap_count--];
    if (hole > clock->heap_count)
        return;
    /* Sink the hole to a leaf, then let the last entry rise from there: it seldom rises far. */
    for (int32_t child; (child = 2 * hole) <= clock->heap_count; hole = child) {
        child += child < clock->heap_count && before(&clock->heap[child + 1], &clock->heap[child]);
        put(clock, hole, clock->heap[child]);
    }
    sift_up(clock, hole, last);
}

static int32_t node_new(struct wheel *wheel)
{
    int32_t node = wheel->spare;
    if (node) {
        wheel->spare = wheel->nodes[node].next;
        return node;
    }
    if (++wheel->highest >= wheel->capacity) {
        wheel->capacity = MAX(1024, 2 * wheel->capacity);
        wheel->nodes = g_renew(struct wheel_node, wheel->nodes, wheel->capacity);
    }
    return wheel->highest;
}

static inline void wheel_add(struct wheel *wheel, struct event *event, uint32_t tick)
{
    /* The bit is likelier than the list to be in the host's cache. */
    int32_t node = node_new(wheel),
            last = wheel->occupied[tick / 64] >> tick % 64 & 1 ? wheel->last[tick] : 0;
    wheel->nodes[node] = (struct wheel_node){event, last ? wheel->nodes[last].next : node};
    if (last)
        wheel->nodes[last].next = node;
    wheel->last[tick] = node;
    wheel->occupied[tick / 64] |= UINT64_C(1) << tick % 64;
    wheel->summary[tick / 64 / 64] |= UINT64_C(1) << tick / 64 % 64;
    wheel->used++;
    event->slot = -node;
}

static inline struct event *wheel_take(struct wheel *wheel, uint32_t tick)
{
    int32_t last = wheel->last[tick], first = wheel->nodes[last].next;
    wheel->nodes[last].next = wheel->nodes[first].next;
    if (first == last) {
        wheel->last[tick] = 0;
        if (!(wheel->occupied[tick / 64] &= ~(UINT64_C(1) << tick % 64)))
            wheel->summary[tick / 64 / 64] &= ~(UINT64_C(1) << tick / 64 % 64);
    }
    wheel->nodes[first].next = wheel->spare;
    wheel->spare = first;
    wheel->used--;
    return wheel->nodes[first].event;
}

/* The first tick with a list, going round from that one. The wheel must not be empty. */
static inline uint32_t wheel_next(const struct wheel *wheel, uint32_t tick)
{
    uint64_t bits = wheel->occupied[tick / 64] >> tick % 64;
    if (bits)
        return tick + __builtin_ctzll(bits);
    uint32_t word = (tick / 64 + 1) % WHEEL_WORDS;
    while (!(bits = wheel->summary[word / 64] >> word % 64))
        word = (word / 64 + 1) % WHEEL_SUMMARIES * 64;
    word += __builtin_ctzll(bits);
    return word * 64 + __builtin_ctzll(wheel->occupied[word]);
}

/* With thousands of ranks, the message or task round an event has left the cache by the time that it fires.
 */
PREFETCHER void prefetch_next(const struct wheel *wheel, uint32_t tick)
{
    int32_t last = wheel->last[wheel_next(wheel, tick)];
    uintptr_t event = (uintptr_t)wheel->nodes[wheel->nodes[last].next].event;
    for (int line = -1; line < 5; line++)
        __builtin_prefetch((const void *)(event + line * CACHE_LINE_BYTES));
}

static inline void count_out(struct clock *clock, struct event *event)
{
    event->slot = 0;
    clock->count--;
    clock->background_count -= event->background;
}

void clock_cancel(struct clock *clock, struct event *event)
{
    if (!event->slot)
        return;
    if (event->slot > 0)
        heap_remove(clock, event->slot);
    else
        clock->wheel->nodes[-event->slot].event = NULL;
    count_out(clock, event);
}

void clock_schedule(struct clock *clock, struct event *event, time_ns when)
{
    g_assert(when >= clock->now);
    clock_cancel(clock, event);
    clock->count++;
    clock->background_count += event->background;
    if (when - clock->now < WHEEL_NS)
        wheel_add(clock->wheel, event, (uint64_t)when % WHEEL_NS);
    else
        heap_add(clock, event, when);
}

/* Takes out the earliest event, and moves time to it. */
static inline struct event *take_next(struct clock *clock)
{
    struct wheel *wheel = clock->wheel;
    while (wheel->used) {
        uint32_t now = (uint64_t)clock->now % WHEEL_NS, tick = wheel_next(wheel, now);
        time_ns when = clock->now + (tick - now) % WHEEL_NS;
        if (clock->heap_count && clock->heap[1].when <= when)
            break;
        struct event *event = wheel_take(wheel, tick);
        if (!event)
            continue;
        if (wheel->used)
            prefetch_next(wheel, tick);
        clock->now = when;
        return event;
    }
    struct event *event = clock->heap[1].event;
    clock->now = clock->heap[1].when;
    heap_remove(clock, 1);
    return event;
}

void clock_run(struct clock *clock, int64_t most)
{
    clock->is_running = true;
    for (; most > 0 && !clock->stop && !clock_idle(clock); most--) {
        struct event *event = take_next(clock);
        count_out(clock, event);
        clock->fired++;
        event->fire(event);
    }
    clock->is_running = false;
}
