/* A HyperX, or flattened butterfly, "hyperx:4x4[,nodes=N]": routers in a grid, each with N nodes and a cable
 * to every other router in each of its lines. */
#include "torus/topologies/hyperx.h"

#include "torus/topologies/build.h"

static void connect_lines(struct topology *topology, const struct hyperx *hyperx)
{
    for (int32_t d = 0, stride = 1; d < hyperx->dimensions; stride *= hyperx->size[d++]) {
        for (router_id one = 0; one < topology->router_count; one++) {
            for (int32_t ahead = 1; one / stride % hyperx->size[d] + ahead < hyperx->size[d]; ahead++)
                graph_add_cable(topology, one, one + ahead * stride);
        }
    }
    graph_finish(topology);
}

static bool build(struct topology *topology, const char *shape, GError **error)
{
    struct shape_option options[] = {{"nodes", 1, 4096, 1, true}, {0}};
    struct hyperx *hyperx = topology->plan = g_new0(struct hyperx, 1);
    g_auto(GStrv) words = g_strsplit(shape, ",", 16);
    hyperx->dimensions = parse_sides(topology, *words ? *words : "", hyperx->size, error);
    if (!hyperx->dimensions || !parse_options(topology, words + 1, options, error))
        return false;
    int64_t routers = 1, ports = 0, nodes_each = (int64_t)options[0].value;
    for (int d = 0; d < hyperx->dimensions; d++) {
        routers *= hyperx->size[d];
        ports += hyperx->size[d] - 1;
        if (!check_size(topology, routers, 0, error))
            return false;
    }
    if (!check_size(topology, routers * nodes_each, 0, error))
        return false;
    topology->node_count = (int32_t)(routers * nodes_each);
    if (!graph_start(topology, routers, (int32_t)nodes_each, routers * ports, error))
        return false;
    connect_lines(topology, hyperx);
    return true;
}

TOPOLOGY_KIND(hyperx, "hyperx", "hyperx:4x4", "minimal", .build = build);
