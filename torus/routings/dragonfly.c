/* The minimal route through a dragonfly: to the router that has the link to the destination's group, across
 * that, and on within the group. A packet uses channel 0 until the global link and channel 1 from there on,
 * so that a local link after a global one never waits for a local link before one. */
#include "torus/topologies/dragonfly.h"
#include "torus/routing.h"

static bool prepare(struct routing *routing, G_GNUC_UNUSED GError **error)
{
    routing->channels = 2;
    return true;
}

static link_id local_link(const struct topology *topology, router_id at, router_id to)
{
    return topology->first_link[at] + to % topology->group_routers - (to > at);
}

static struct hop next(const struct routing *routing, router_id at, struct route route)
{
    const struct topology *topology = routing->topology;
    const struct dragonfly *dragonfly = topology->plan;
    router_id to = topology->router_of[route.destination];
    int32_t group = at / topology->group_routers, goal = to / topology->group_routers;
    if (group == goal)
        return (struct hop){at == to ? NO_LINK : local_link(topology, at, to), ESCAPE_1};
    router_id gateway = dragonfly_gateway(topology, group, goal);
    if (at != gateway)
        return (struct hop){local_link(topology, at, gateway), ESCAPE_0};
    link_id first_global = topology->first_link[at] + topology->group_routers - 1;
    return (struct hop){first_global + dragonfly_port(group, goal) % dragonfly->globals, ESCAPE_1};
}

ROUTING_KIND(dragonfly, "minimal", prepare, routing_begin_fixed, next, .topology = "dragonfly");
