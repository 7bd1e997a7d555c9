/* Barrier/eureka trees, and the reduction tree that some machines have beside their torus.
 *
 * A barrier tree is laid over the ordinary links, unless the machine has wires for it, and takes the same one
 * of its barrier units on each of its PEs. Its signals outrank other traffic, so their time depends on depth
 * alone. */
#pragma once

#include "torus/network.h"

enum { NO_UNIT = -1 };

struct barrier_tree {
    struct network *network;
    int32_t size;
    node_id *nodes;     /* by member */
    int unit;           /* NO_UNIT if the hardware cannot serve these PEs */
    time_ns *climb_ns;  /* by member: between it and the root, either way */
    time_ns latency_ns; /* of the units themselves, once for a signal that goes up and down */

    int unit_count;
    bool has_own_wires; /* which no fault of the torus can cut */
    time_ns hop_ns;
    GArray *links;
};

/* It has no unit until it is placed. */
void barrier_tree_init(struct barrier_tree *tree, struct network *network, const struct params *params,
                       int32_t size);
void barrier_tree_destroy(struct barrier_tree *tree);

/* Gives back its unit, after which `nodes` may change. */
void barrier_tree_release(struct barrier_tree *tree);

/* Takes a unit that is free on all of `nodes`, if there is one, and joins them by links that are up. */
void barrier_tree_place(struct barrier_tree *tree);

/* It has a unit, and none of its links has gone down. */
bool barrier_tree_works(const struct barrier_tree *tree);

/* A binary tree of links of its own, whose routers combine or copy the data that stream through them. */
struct reduction_tree {
    double ns_per_byte; /* 0 if the machine has none */
    time_ns hop_ns;
};

struct reduction_tree reduction_tree_read(const struct params *params);

/* From the first byte's entering at a leaf to the last byte's leaving at another. */
time_ns reduction_tree_ns(const struct reduction_tree *tree, int32_t members, int64_t bytes);
