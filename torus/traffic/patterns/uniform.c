/* Any node, the sender included. */
#include "torus/traffic/pattern.h"

static node_id draw(const struct endpoints *endpoints, G_GNUC_UNUSED node_id from, struct random *random)
{
    return endpoints->nodes[random_below(random, endpoints->count)];
}

TRAFFIC_PATTERN(uniform, "uniform", .draw = draw);
