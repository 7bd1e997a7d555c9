/* Where the application pool's time goes. */
#pragma once

#include "kernel/proc/app.h"

/* Nanoseconds times PEs. */
typedef __int128 pe_time;

static inline double pe_seconds(pe_time time)
{
    pe_time whole = time / SECOND;
    return (double)whole + (double)(time % SECOND) / SECOND;
}

/* Since the first boot. The activities, `down` and `idle` add up to the whole pool. */
struct pool_usage {
    pe_time active[ACTIVITIES], down, idle;
    pe_time fragmented; /* free while the head of the queue had enough PEs, but not in one run */
    pe_time queued;     /* by applications, not PEs */
};

struct meter {
    struct pool_usage usage;
    time_ns read_ns;
    int32_t active[ACTIVITIES], up, fragmented;
};

struct grm;

/* Brings the sums up to now. Call it before changing anything that they count. */
const struct pool_usage *meter_read(struct grm *grm);

/* What the application does may have changed. */
void meter_note(struct app *app);
