/* Fully connected: a cable between every two routers. A router's links are in the order of their far ends. */
#include "torus/topologies/build.h"

static bool build(struct topology *topology, const char *shape, GError **error)
{
    if (!parse_count(topology, shape, NULL, error))
        return false;
    int64_t nodes = topology->node_count;
    if (!graph_start(topology, nodes, 1, nodes * (nodes - 1), error))
        return false;
    for (router_id one = 0; one < nodes; one++) {
        for (router_id other = one + 1; other < nodes; other++)
            graph_add_cable(topology, one, other);
    }
    topology->least_bisection = nodes * nodes / 4;
    graph_finish(topology);
    return true;
}

TOPOLOGY_KIND(full, "full", "full:64", "direct", .build = build);
