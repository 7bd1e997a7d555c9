/* A share of the packets goes to one node, and the rest to any. */
#include "torus/traffic/pattern.h"

static node_id draw(const struct crowd *crowd, struct random *random)
{
    if (random_fraction(random) < crowd->hot_fraction)
        return crowd->hot_node;
    return crowd->nodes[random_below(random, crowd->count)];
}

TRAFFIC_PATTERN(hotspot, "hotspot", .draw = draw);
