#pragma once

#include "torus/topology.h"

enum { MOST_LEVELS = 21 };

/* A level's switches come in groups, each above `span` edge switches. Switch i of group g is router
 * first + g * width + i. Its first `up` links lead up, link u to parent u % parents. */
struct tree_level {
    router_id first;
    int32_t span, groups, width, up, parents;
    int32_t lanes; /* the ways up to this level from an edge switch */
};

/* A fat tree's `plan`. Level 0 holds the edge switches, and the top level is one group. */
struct fat_tree {
    int top;
    struct tree_level level[MOST_LEVELS];
};
