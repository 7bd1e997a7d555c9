/* Travel along one line of a grid. */
#pragma once

#include "torus/routing.h"

/* Writes the links from *at to the coordinate that `to` has in one dimension, moves *at there, and returns
 * the end of what it wrote. */
static inline link_id *line_walk(const struct topology *topology, router_id *at, router_id to, int dimension,
                                 bool negative, link_id *links)
{
    const link_id *ports = topology->grid_links + 2 * dimension + negative;
    const int32_t *coordinates = topology->coordinates + dimension;
    const struct link *all = topology->links;
    size_t dimensions = topology->dimensions;
    router_id on = *at;
    for (int32_t goal = coordinates[to * dimensions]; coordinates[on * dimensions] != goal; links++) {
        *links = ports[on * dimensions * 2];
        on = all[*links].to;
    }
    *at = on;
    return links;
}
