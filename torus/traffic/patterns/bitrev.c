/* The address bits in reverse order. */
#include "torus/traffic/pattern.h"

static node_id partner(const struct topology *topology, node_id node)
{
    node_id reversed = 0;
    for (int bit = 0; bit < address_bits(topology); bit++)
        reversed = reversed << 1 | (node >> bit & 1);
    return reversed;
}

TRAFFIC_PATTERN(bitrev, "bitrev", partner, .suits = has_power_of_two, .needs = "a power of two");
