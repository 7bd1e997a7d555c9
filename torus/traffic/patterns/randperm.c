/* A permutation of the nodes, which the seed picks. */
#include "torus/traffic/pattern.h"

static node_id draw(const struct endpoints *endpoints, node_id from, G_GNUC_UNUSED struct random *random)
{
    return endpoints->shuffled[from];
}

TRAFFIC_PATTERN(randperm, "randperm", .draw = draw);
