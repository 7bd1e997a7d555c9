#pragma once

#include "torus/topology.h"

/* A HyperX's `plan`. Routers are numbered with the first dimension fastest. A router's links are in the order
 * of their dimensions, and within one in the order of their far ends. */
struct hyperx {
    int dimensions;
    int32_t size[MOST_DIMENSIONS];
};
