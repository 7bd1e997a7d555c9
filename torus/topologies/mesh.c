/* A mesh of any dimensions. */
#include "torus/topologies/build.h"

static bool build(struct topology *topology, const char *shape, GError **error)
{
    return grid_parse(topology, shape, false, error);
}

TOPOLOGY_KIND(mesh, "mesh", "mesh:8x8", "dimension", .build = build);
