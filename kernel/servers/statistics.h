/* The statistics server's samples. Counts are totals since the first boot, so subtract two samples to get
 * what happened between them.
 *
 * A series starts at time 0 with a sample every statistics.interval. When it is full, every second sample is
 * dropped and the interval doubles, so its size and cost are bounded however long the machine runs. Sampling
 * alone keeps no 'wait' waiting. */
#pragma once

#include "kernel/machine.h"

struct usage {
    time_ns user_ns, system_ns;
    int64_t messages; /* received, replies too; a burst counts as its calls */
};

struct os_usage {
    struct usage usage;
    int32_t depths[QUEUE_KINDS]; /* at that moment, with what is held back at the senders */
};

/* Sample i was taken at i * interval_ns. One more, number `count`, stands for now; it may coincide with the
 * one before it. */
struct series {
    time_ns interval_ns, now_ns;
    int32_t count, most;
    int32_t width; /* cells in a sample */
    size_t cell_bytes;
    char *cells;
};

static inline time_ns series_time(const struct series *series, int32_t sample)
{
    return sample < series->count ? sample * series->interval_ns : series->now_ns;
}

static inline const void *series_cell(const struct series *series, int32_t sample, int32_t column)
{
    return series->cells + ((size_t)sample * series->width + column) * series->cell_bytes;
}

/* For a caller that knows the clock will reach that time: saves taking the samples that would be dropped. */
void statistics_expect(struct machine *machine, time_ns until);

/* Both are valid until the clock moves. */

/* Of struct os_usage, with at most 1,024 samples. Column i is statistics_os_node(machine, i). */
const struct series *statistics_os(struct machine *machine);

/* Of struct usage, by physical PE. On a large machine it keeps fewer samples, down to 4. */
const struct series *statistics_all(struct machine *machine);

/* The PE that does the work of the i-th OS PE now. */
static inline struct node *statistics_os_node(const struct machine *machine, int32_t column)
{
    return machine->nodes[machine_first_os(machine) + column].stand_in;
}
