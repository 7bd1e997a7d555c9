/* Travel along the lines of a grid. Every message does this, with cold caches, so in a whole grid it goes by
 * arithmetic and reads no table by router. */
#pragma once

#include "torus/routing.h"

/* It takes each dimension at most once. */
struct walker {
    const int32_t *start, *goal; /* coordinates */
    router_id at;
    link_id *end; /* of the links written so far */
};

static inline router_id grid_router(const struct topology *topology, node_id node)
{
    return G_LIKELY(node < topology->own_nodes) ? node : topology->router_of[node];
}

static inline struct walker walker_start(const struct topology *topology, router_id at, router_id goal,
                                         link_id *links)
{
    return (struct walker){grid_coordinates(topology, at), grid_coordinates(topology, goal), at, links};
}

/* Goes to the goal's coordinate in one dimension. */
static inline void walk_line(const struct topology *topology, struct walker *walker, int dimension,
                             bool negative)
{
    const int32_t *terms = topology->terms[dimension];
    int32_t here = walker->start[dimension], goal = walker->goal[dimension];
    if (!terms) {
        for (; here != goal; here = grid_coordinate(topology, walker->at, dimension)) {
            *walker->end = grid_link(topology, walker->at, dimension, negative);
            walker->at = topology->links[*walker->end++].to;
        }
        return;
    }
    int32_t size = topology->size[dimension], ports = 2 * topology->dimensions,
            step = negative ? size - 1 : 1;
    router_id others = walker->at - terms[here];
    for (; here != goal; here += here + step < size ? step : step - size) {
        int32_t port = (others + terms[here]) * ports + 2 * dimension + negative;
        *walker->end++ = topology->all_ports ? port : topology->grid_links[port];
    }
    walker->at = others + terms[goal];
}
