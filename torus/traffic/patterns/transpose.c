/* Row and column of a square change places. Of an odd number of address bits, the middle one stays. */
#include "torus/traffic/pattern.h"

static int32_t side_of(const struct topology *topology)
{
    return has_power_of_two(topology) ? 1 << address_bits(topology) / 2 : (int32_t)sqrt(topology->own_nodes);
}

static bool suits(const struct topology *topology)
{
    return has_power_of_two(topology) || side_of(topology) * side_of(topology) == topology->own_nodes;
}

static node_id partner(const struct topology *topology, node_id node)
{
    int32_t side = side_of(topology), row = topology->own_nodes / side;
    return node % side * row + node % row / side * side + node / row;
}

TRAFFIC_PATTERN(transpose, "transpose", partner, .suits = suits, .needs = "a power of two or a square");
