/* Where the application pool's time goes. */
#pragma once

#include "kernel/app.h"

/* PE-seconds since the first boot. The activities, `down` and `idle` add up to the whole pool. */
struct pool_usage {
    double active[ACTIVITIES], down, idle;
    double fragmented; /* free while the head of the queue had enough PEs, but not in one run */
    double queued;     /* application-seconds */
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
