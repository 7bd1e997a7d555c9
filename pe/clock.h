/* Virtual time, and the one event queue that orders everything by (time, order of scheduling). */
#pragma once

#include "pe/base.h"

#include <signal.h>

typedef int64_t time_ns;

#define MICROSECOND INT64_C(1000)
#define MILLISECOND (1000 * MICROSECOND)
#define SECOND (1000 * MILLISECOND)
#define MINUTE (60 * SECOND)
#define HOUR (60 * MINUTE)
#define DAY (24 * HOUR)
/* No input may name a time beyond 100 years, so that the sum of two cannot overflow. */
#define TIME_LIMIT (36500 * DAY)
#define TIME_NEVER INT64_MAX

/* Embedded in its owner, which must cancel it before freeing it. Zero is "not scheduled". */
struct event {
    void (*fire)(struct event *event); /* may free or reschedule the event */
    int32_t slot;                      /* the queue's own */
    bool background;                   /* a periodic tick, which alone is no reason to keep waiting */
};

struct clock {
    time_ns now;
    volatile sig_atomic_t stop; /* set to make clock_run return after the current event */
    volatile sig_atomic_t is_running;
    struct tracer *tracer; /* NULL unless a trace is being written */
    uint64_t scheduled;
    int64_t fired;
    struct clock_entry *heap;
    struct wheel *wheel;
    int32_t count, background_count, heap_count, capacity;
};

void clock_init(struct clock *clock);
void clock_destroy(struct clock *clock);

/* Schedules the event, or moves it if it is scheduled already. `when` may not be in the past. */
void clock_schedule(struct clock *clock, struct event *event, time_ns when);

/* Does nothing to an event that is not scheduled. */
void clock_cancel(struct clock *clock, struct event *event);

/* Fires at most `most` events, and fewer if `stop` is set or the clock falls idle. */
void clock_run(struct clock *clock, int64_t most);

/* Only background events are left, so nothing more will happen unless someone intervenes. */
static inline bool clock_idle(const struct clock *clock)
{
    return clock->count == clock->background_count;
}

static inline bool event_scheduled(const struct event *event)
{
    return event->slot != 0;
}
