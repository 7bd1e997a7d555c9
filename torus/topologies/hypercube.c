/* A hypercube: a mesh whose sides are all 2. */
#include "torus/topologies/build.h"

static bool build(struct topology *topology, const char *shape, GError **error)
{
    if (!parse_count(topology, shape, NULL, error))
        return false;
    int32_t nodes = topology->node_count, size[MOST_DIMENSIONS];
    if (nodes < 2 || (nodes & (nodes - 1)))
        return fail(error, "%s needs a node count that is a power of two, such as %d", topology->name,
                    1 << g_bit_storage(nodes));
    for (int d = 0; d < MOST_DIMENSIONS; d++)
        size[d] = 2;
    return grid_build(topology, size, __builtin_ctz(nodes), false, error);
}

TOPOLOGY_KIND(hypercube, "hypercube", "hypercube:64", "dimension", .build = build);
