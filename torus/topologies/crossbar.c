/* A crossbar: one router, with a port for every node. */
#include "torus/topologies/build.h"

static bool build(struct topology *topology, const char *shape, GError **error)
{
    if (!parse_count(topology, shape, NULL, error) ||
        !graph_start(topology, 1, topology->node_count, 0, error))
        return false;
    topology->least_bisection = topology->node_count / 2;
    graph_finish(topology);
    return true;
}

TOPOLOGY_KIND(crossbar, "crossbar", "crossbar:64", "direct", .build = build, .is_crossbar = true);
