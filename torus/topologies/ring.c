/* A ring: a torus of one dimension. */
#include "torus/topologies/build.h"

static bool build(struct topology *topology, const char *shape, GError **error)
{
    return parse_count(topology, shape, NULL, error) &&
           grid_build(topology, (int32_t[]){topology->node_count}, 1, true, error);
}

TOPOLOGY_KIND(ring, "ring", "ring:64", "dimension", .build = build);
