/* What a network's graph is worth: its size, distances and bisection. Only live links count, and service
 * nodes do not. A cable is one link, and so is a one-way link. */
#pragma once

#include "torus/topology.h"

struct measures {
    int64_t switches, links, dead_links;
    int32_t links_per_switch;  /* the most, without the ports of nodes */
    int64_t network_bandwidth; /* in links */
    int32_t diameter;
    double mean_hops;  /* by shortest paths, between different nodes that are joined */
    bool hops_sampled; /* the graph is too large to search from every node */
};

struct measures measures_take(const struct topology *topology);

struct bisection {
    int64_t links;
    bool exact; /* otherwise it is the best cut found */
};

/* The fewest links whose loss parts half of the nodes from the rest. Where nodes hang off switches, a node's
 * port counts as a link. */
struct bisection bisection_find(const struct topology *topology);
