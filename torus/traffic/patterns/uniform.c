/* Any node, the sender included. */
#include "torus/traffic/pattern.h"

static node_id draw(const struct crowd *crowd, struct random *random)
{
    return crowd->nodes[random_below(random, crowd->count)];
}

TRAFFIC_PATTERN(uniform, "uniform", .draw = draw);
