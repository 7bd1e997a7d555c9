/* Every address bit is complemented. */
#include "torus/traffic/pattern.h"

static node_id partner(const struct topology *topology, node_id node)
{
    return topology->own_nodes - 1 - node;
}

TRAFFIC_PATTERN(bitcomp, "bitcomp", partner);
