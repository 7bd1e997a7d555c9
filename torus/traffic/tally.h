/* The mean and the 99th percentile of many latencies, in fixed memory. The percentile is exact below 4,096,
 * and within one part in 2,048 above. */
#pragma once

#include "torus/traffic/experiment.h"

struct tally {
    int64_t count;
    double sum;
    int64_t *bins;
};

struct tally tally_new(void);
void tally_add(struct tally *tally, int64_t value);

/* Frees the bins. */
struct summary tally_finish(struct tally *tally);
