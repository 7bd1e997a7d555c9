/* Any node, the sender included. */
#include "torus/traffic/pattern.h"

static node_id draw(const struct endpoints *endpoints, struct random *random)
{
    return endpoints->nodes[random_below(random, endpoints->count)];
}

TRAFFIC_PATTERN(uniform, "uniform", .draw = draw);
