/* A bus: one router, which carries one transfer at a time. */
#include "torus/topologies/build.h"

static bool build(struct topology *topology, const char *shape, GError **error)
{
    topology->is_bus = true;
    if (!parse_count(topology, shape, NULL, error) ||
        !graph_start(topology, 1, topology->node_count, 0, error))
        return false;
    topology->least_bisection = topology->node_count > 1;
    graph_finish(topology);
    return true;
}

TOPOLOGY_KIND(bus, "bus", "bus:64", "direct", .build = build);
