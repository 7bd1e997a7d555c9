/* A share of the packets goes to one node, and the rest to any. */
#include "torus/traffic/pattern.h"

static node_id draw(const struct endpoints *endpoints, G_GNUC_UNUSED node_id from, struct random *random)
{
    if (random_fraction(random) < endpoints->hot_fraction)
        return endpoints->hot_node;
    return endpoints->nodes[random_below(random, endpoints->count)];
}

TRAFFIC_PATTERN(hotspot, "hotspot", .draw = draw);
