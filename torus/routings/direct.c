/* At most one link: for a fully connected network, a crossbar and a bus. */
#include "torus/routing.h"

static struct hop next(const struct routing *routing, router_id at, struct route route)
{
    const struct topology *topology = routing->topology;
    router_id to = topology->router_of[route.destination];
    return (struct hop){at == to ? NO_LINK : topology->first_link[at] + to - (to > at), ESCAPE_0 | ESCAPE_1};
}

ROUTING_KIND(direct, "direct", routing_is_own, routing_begin_fixed, next);
