/* A network's graph. Nodes are PEs; each hangs off one router by a port that is not a link. Directed links
 * join routers, and several may join the same two. A router may have any number of nodes, or none. */
#pragma once

#include "pe/units.h"

typedef int32_t node_id; /* a PE's physical number */
typedef int32_t router_id;
typedef int32_t link_id;

enum { NO_LINK = -1, MOST_DIMENSIONS = 20, MOST_NODES = 1 << 20, MOST_LINKS = 1 << 23 };
enum { MOST_LINK_CYCLES = 1000, MOST_SLOWDOWN = 10000 };

struct link {
    router_id from, to;
    link_id back;     /* the same cable the other way, or NO_LINK */
    int8_t dimension; /* in a grid */
    bool negative : 1;
    bool wraps : 1; /* it closes its ring, and so crosses the dateline */
    bool cut;       /* its own fault */
    bool down;      /* it is cut, or a router at either end is dead */
};

/* How a link differs from the network's ordinary one. */
struct link_speed {
    int32_t extra_cycles; /* in each hop, and in each credit */
    float width;          /* the flits that it carries in a cycle when it is sound: at most 1 */
    float slowdown;       /* by a fault; 1 without one */
};

struct topology {
    char *name;
    const struct topology_kind *kind;
    int32_t node_count, router_count, link_count;
    int32_t own_nodes;    /* those that the name gives; any above them are service nodes */
    router_id *router_of; /* by node: where it receives */
    router_id *entry_of;  /* by node: where it sends, which differs only in a one-way network (omega) */
    link_id *first_link;  /* router r's outgoing links are first_link[r] to first_link[r + 1] - 1 */
    struct link *links;
    struct link_speed *speeds;  /* by link; NULL while all are ordinary */
    int32_t *port_extra_cycles; /* by node: the delay of a long cable to its router. May be NULL */
    char **router_names;        /* where a file gave them; else NULL */
    int32_t group_routers;      /* in each group of a dragonfly; else 0 */
    bool is_bus;                /* its one router carries one transfer at a time */
    bool *router_down;          /* by router */
    int32_t faults;             /* cut cables and dead routers */
    int32_t (*positions)[3], extent[3];
    int64_t least_bisection; /* no halving of the whole network cuts fewer links; 0 if that is unknown */
    void *plan;              /* the kind's own; freed with g_free */

    /* Grids only: each router has the node of the same number. */
    int dimensions;
    int32_t size[MOST_DIMENSIONS];
    bool wraps;           /* a torus, not a mesh */
    bool full;            /* every position exists */
    int32_t *coordinates; /* router * dimensions + dimension */
    link_id *grid_links;  /* (router * dimensions + dimension) * 2 + negative */
    /* By dimension and coordinate, where a router's number is the sum of one for each dimension; else NULL.
     */
    int32_t *terms[MOST_DIMENSIONS];
    bool all_ports; /* no router lacks a link, so grid_links[i] is i */
};

/* One row for each KIND of "KIND:SHAPE". */
struct topology_kind {
    const char *name, *example;
    const char *routing; /* what "auto" means on it */
    bool (*build)(struct topology *topology, const char *shape, GError **error);
    bool is_crossbar; /* its one router stands for a square of crosspoints */
};

#define TOPOLOGY_KIND(id, ...)                                                                               \
    static const struct topology_kind id = {__VA_ARGS__};                                                    \
    TABLE_ROW(topologies, struct topology_kind, id)

struct topology *topology_new(const char *name, GError **error);
void topology_free(struct topology *topology);

/* Hangs that many more nodes off the routers, evenly spread. Call it before anything is built on the graph.
 */
void topology_add_service_nodes(struct topology *topology, int32_t count);

/* Where a node is drawn, and what X,Y,Z names: its coordinates, in a grid of two or three dimensions. Every
 * node has a position of its own, below `extent`. */
void topology_position(const struct topology *topology, node_id node, int32_t position[3]);

/* The node there, or -1. */
node_id topology_node_at(const struct topology *topology, const int32_t position[3]);

/* As users see and type them: a router is "1,2,3" in a grid and otherwise "switch 7"; a link, at the router
 * that it leaves, is "+x", or "+d4" beyond three dimensions, and otherwise its port's number. */
struct short_text topology_router_name(const struct topology *topology, router_id router);
struct short_text topology_port_name(const struct topology *topology, link_id link);

/* These keep `down` and `faults` true. A cable is cut both ways. Follow them with routing_rebuild. */
void topology_set_cut(struct topology *topology, link_id link, bool cut);
void topology_set_router_down(struct topology *topology, router_id router, bool down);

/* Makes a cable that many times slower, both ways. 1 mends it. Routes stay as they are. */
void topology_set_slowdown(struct topology *topology, link_id link, double slowdown);

static inline double link_slowdown(const struct topology *topology, link_id link)
{
    return topology->speeds ? topology->speeds[link].slowdown : 1;
}

/* The cycles that a link takes for each flit. */
static inline double link_flit_cycles(const struct topology *topology, link_id link)
{
    return topology->speeds ? topology->speeds[link].slowdown / topology->speeds[link].width : 1;
}

static inline int32_t link_extra_cycles(const struct topology *topology, link_id link)
{
    return topology->speeds ? topology->speeds[link].extra_cycles : 0;
}

static inline int32_t port_extra_cycles(const struct topology *topology, node_id node)
{
    return topology->port_extra_cycles && node < topology->own_nodes ? topology->port_extra_cycles[node] : 0;
}

static inline const int32_t *grid_coordinates(const struct topology *topology, router_id router)
{
    return &topology->coordinates[(size_t)router * topology->dimensions];
}

static inline int32_t grid_coordinate(const struct topology *topology, router_id router, int dimension)
{
    return grid_coordinates(topology, router)[dimension];
}

static inline link_id grid_link(const struct topology *topology, router_id router, int dimension,
                                bool negative)
{
    return topology->grid_links[(router * topology->dimensions + dimension) * 2 + negative];
}
