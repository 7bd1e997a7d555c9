#pragma once

#include "torus/topology.h"

/* An omega network's `plan`. Router stage * width + i is switch i of that stage, and its links are its
 * outputs in order. */
struct omega {
    int32_t radix, stages, width;
    int32_t
        digit_value[MOST_DIMENSIONS]; /* by stage: the digit of the last switch's number that it settles */
};
