/* The address bits rotated left by one. */
#include "torus/traffic/pattern.h"

static node_id partner(const struct topology *topology, node_id node)
{
    return 2 * node % topology->own_nodes + 2 * node / topology->own_nodes;
}

TRAFFIC_PATTERN(shuffle, "shuffle", partner, .suits = has_power_of_two, .needs = "a power of two");
