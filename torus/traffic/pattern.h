/* Synthetic traffic patterns: where each node's packets go. */
#pragma once

#include "pe/random.h"
#include "torus/topology.h"

/* The nodes that take part: a network's own, less those that faults have cut off. */
struct endpoints {
    const struct topology *topology;
    node_id *nodes;
    int32_t count;
    node_id *shuffled; /* by node: its partner in a seeded permutation of them */
    node_id hot_node;
    double hot_fraction;
};

/* It has one of `partner` and `draw`. */
struct pattern {
    const char *name;
    node_id (*partner)(const struct topology *topology, node_id node);
    node_id (*draw)(const struct endpoints *endpoints, node_id from, struct random *random);
    bool (*suits)(const struct topology *topology); /* may be NULL */
    const char *needs;                              /* where it does not suit: what the node count must be */
};

#define TRAFFIC_PATTERN(id, ...)                                                                             \
    static const struct pattern id = {__VA_ARGS__};                                                          \
    TABLE_ROW(patterns, struct pattern, id)

/* In any letter case. NULL if there is none of that name. */
const struct pattern *pattern_find(const char *name);

/* Sorted and ended by NULL. Free only the array. */
const char **pattern_names(void);

/* For patterns. */
bool has_power_of_two(const struct topology *topology);
int address_bits(const struct topology *topology);

/* Moves up each dimension by `steps` of the length of the node's line. Off a grid, all nodes are one line. */
node_id shift_along_lines(const struct topology *topology, node_id node, int32_t (*steps)(int32_t length));
