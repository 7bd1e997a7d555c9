/* Just short of half-way round each dimension. */
#include "torus/traffic/pattern.h"

static int32_t steps(int32_t length)
{
    return (length + 1) / 2 - 1;
}

static node_id partner(const struct topology *topology, node_id node)
{
    return shift_along_lines(topology, node, steps);
}

TRAFFIC_PATTERN(tornado, "tornado", partner);
