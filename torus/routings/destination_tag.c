/* The one way through an omega network: each stage's output is the next digit of the destination. */
#include "torus/routing.h"
#include "torus/topologies/omega.h"

static struct hop next(const struct routing *routing, router_id at, struct route route)
{
    const struct topology *topology = routing->topology;
    const struct omega *omega = topology->plan;
    int32_t stage = at / omega->width, tag = topology->router_of[route.destination] % omega->width;
    if (stage == omega->stages - 1)
        return (struct hop){.link = NO_LINK};
    return (struct hop){topology->first_link[at] + tag / omega->digit_value[stage] % omega->radix,
                        ESCAPE_0 | ESCAPE_1};
}

/* A switch past the first stage reaches only the outputs that begin with the digits taken so far. */
static bool begin(struct routing *routing, router_id at, struct route *route)
{
    const struct omega *omega = routing->topology->plan;
    int32_t stage = at / omega->width, tag = routing->topology->router_of[route->destination] % omega->width;
    int32_t unsettled = stage ? omega->digit_value[stage - 1] : omega->width;
    return at % (omega->width / unsettled) == tag / unsettled && routing_begin_fixed(routing, at, route);
}

ROUTING_KIND(destination_tag, "destination-tag", routing_is_own, begin, next);
