/* One step up each dimension. */
#include "torus/traffic/pattern.h"

static int32_t steps(G_GNUC_UNUSED int32_t length)
{
    return 1;
}

static node_id partner(const struct topology *topology, node_id node)
{
    return shift_along_lines(topology, node, steps);
}

TRAFFIC_PATTERN(neighbor, "neighbor", partner);
