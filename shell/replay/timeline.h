/* The pool's use and the queue's length over a span whose end is not known beforehand. */
#pragma once

#include "kernel/sched/grm.h"

#include <jansson.h>

enum { TIMELINE_SAMPLES = 1024, TIMELINE_STEPS = 64 };

struct timeline {
    struct grm *grm;
    time_ns start_ns, gap_ns;
    int32_t count;
    struct sample {
        double busy, queued; /* running sums */
    } samples[TIMELINE_SAMPLES + 1];
    time_ns end_ns;
    struct event tick;
};

void timeline_start(struct timeline *timeline, struct grm *grm);
void timeline_stop(struct timeline *timeline);

/* Once stopped: the means over TIMELINE_STEPS equal parts. */
json_t *timeline_json(const struct timeline *timeline);
