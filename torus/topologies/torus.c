/* A torus of any dimensions. A side of 2 has two cables between its routers. */
#include "torus/topologies/build.h"

static bool build(struct topology *topology, const char *shape, GError **error)
{
    return grid_parse(topology, shape, true, error);
}

TOPOLOGY_KIND(torus, "torus", "torus:8x8x8", "dimension", .build = build);
