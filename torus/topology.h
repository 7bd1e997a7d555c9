/* A network's graph. Nodes are PEs; each hangs off one router, and directed links join routers. */
#pragma once

#include "pe/base.h"

typedef int32_t node_id; /* a PE's physical number */
typedef int32_t router_id;
typedef int32_t link_id;

enum { NO_LINK = -1, MOST_DIMENSIONS = 20, MOST_NODES = 1 << 20 };

struct link {
    router_id from, to;
    link_id back;     /* the same cable the other way, or NO_LINK */
    int8_t dimension; /* in a grid */
    bool negative;
    bool wraps; /* it closes its ring, and so crosses the dateline */
    bool down;
};

struct topology {
    char *name;
    const struct topology_kind *kind;
    int32_t node_count, router_count, link_count;
    router_id *router_of; /* by node */
    link_id *first_link;  /* router r's outgoing links are first_link[r] to first_link[r + 1] - 1 */
    struct link *links;

    /* Grids only: one node a router, numbered alike. */
    int dimensions;
    int32_t size[MOST_DIMENSIONS];
    bool full;            /* every position exists */
    int32_t *coordinates; /* router * dimensions + dimension */
    link_id *grid_links;  /* (router * dimensions + dimension) * 2 + negative */
};

/* One row for each KIND of "KIND:SHAPE". */
struct topology_kind {
    const char *name, *example;
    bool (*build)(struct topology *topology, const char *shape, GError **error);
};

#define TOPOLOGY_KIND(id, ...)                                                                               \
    static const struct topology_kind id = {__VA_ARGS__};                                                    \
    TABLE_ROW(topologies, struct topology_kind, id)

struct topology *topology_new(const char *name, GError **error);
void topology_free(struct topology *topology);

/* Where a node is drawn, and what X,Y,Z names: its first three coordinates, in a grid. */
void topology_position(const struct topology *topology, node_id node, int32_t position[3]);

/* The node there, or -1. */
node_id topology_node_at(const struct topology *topology, const int32_t position[3]);

static inline int32_t grid_coordinate(const struct topology *topology, router_id router, int dimension)
{
    return topology->coordinates[router * topology->dimensions + dimension];
}

static inline link_id grid_link(const struct topology *topology, router_id router, int dimension,
                                bool negative)
{
    return topology->grid_links[(router * topology->dimensions + dimension) * 2 + negative];
}

/* For builders: given node_count, dimensions and coordinates, joins the positions that exist in each line. */
bool grid_connect(struct topology *topology, bool wrap, GError **error);
