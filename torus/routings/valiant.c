/* Routes by way of the router of a random node, which turn any pattern into two uniform ones. Valiant's
 * routing always goes that way; UGAL only where the minimal route's first link is much the busier.
 *
 * Each half is a route of the topology's own function, on escape channels of its own. The second half's come
 * after the first's, so there is no cycle if that function has none. A route with no detour is a second half.
 */
#include "torus/routing.h"

enum { UGAL_THRESHOLD_FLITS = 30, MOST_DRAWS = 4 };

static bool prepare(struct routing *routing, GError **error)
{
    const struct topology *topology = routing->topology;
    if (topology->link_count && topology->links[0].back == NO_LINK)
        return fail(error, "%s routing needs links that go both ways, and %s has none; use '%s'",
                    routing->kind->name, topology->name, topology->kind->routing);
    routing->minimal = routing_new("auto", topology, 0, error);
    if (!routing->minimal)
        return false;
    routing->channels = 2 * routing->minimal->channels;
    return true;
}

/* The halves are planned again wherever they are needed, so their coins depend only on their ends. */
static bool plan_half(const struct routing *routing, router_id at, node_id to, struct route *half)
{
    struct routing *minimal = routing->minimal;
    minimal->random.state = (uint64_t)at << 32 | (uint32_t)to;
    *half = (struct route){.destination = to};
    return !routing->topology->router_down[at] && minimal->kind->begin(minimal, at, half);
}

static struct hop next(const struct routing *routing, router_id at, struct route route)
{
    const struct routing *minimal = routing->minimal;
    bool turns = route.via != NO_DETOUR && at == routing->topology->router_of[route.via];
    bool in_first_half = route.via != NO_DETOUR && !turns;
    struct route half = {in_first_half ? route.via : route.destination, route.state};
    if (turns && !plan_half(routing, at, route.destination, &half))
        return (struct hop){.link = NO_LINK};
    struct hop hop = minimal->kind->next(minimal, at, half);
    hop.channels = minimal->channels == 1 ? ESCAPE_0 : hop.channels;
    hop.channels <<= in_first_half ? 0 : minimal->channels;
    hop.passed_via = turns;
    return hop;
}

static bool plan_direct(struct routing *routing, router_id at, struct route *route)
{
    bool found = plan_half(routing, at, route->destination, route);
    route->via = NO_DETOUR;
    return found;
}

/* Changes the route only if both halves are live. */
static bool plan_detour(struct routing *routing, router_id at, struct route *route)
{
    const struct topology *topology = routing->topology;
    for (int draw = 0; draw < MOST_DRAWS; draw++) {
        node_id via = (node_id)random_below(&routing->random, topology->own_nodes);
        struct route first, second;
        if (plan_half(routing, at, via, &first) &&
            plan_half(routing, topology->router_of[via], route->destination, &second)) {
            *route = (struct route){route->destination, first.state, via};
            return true;
        }
    }
    return false;
}

static bool begin_valiant(struct routing *routing, router_id at, struct route *route)
{
    return plan_detour(routing, at, route) || plan_direct(routing, at, route);
}

static int64_t outstanding_ahead(const struct routing *routing, router_id at, struct route route)
{
    return routing->outstanding(routing->carrier, next(routing, at, route).link);
}

/* Outside a dragonfly each router counts as a group. */
static bool in_group_of(const struct topology *topology, router_id at, node_id node)
{
    int32_t routers = MAX(1, topology->group_routers);
    return at / routers == topology->router_of[node] / routers;
}

/* A detour is about twice as long, so its queue counts double. */
static bool begin_ugal(struct routing *routing, router_id at, struct route *route)
{
    const struct topology *topology = routing->topology;
    if (!plan_direct(routing, at, route))
        return plan_detour(routing, at, route);
    struct route detour = *route;
    if (!routing->outstanding || in_group_of(topology, at, route->destination))
        return true;
    int64_t excess = outstanding_ahead(routing, at, *route) - UGAL_THRESHOLD_FLITS;
    if (excess > 0 && plan_detour(routing, at, &detour) && !in_group_of(topology, at, detour.via) &&
        excess > 2 * outstanding_ahead(routing, at, detour))
        *route = detour;
    return true;
}

ROUTING_KIND(valiant, "valiant", prepare, begin_valiant, next);
ROUTING_KIND(ugal, "ugal", prepare, begin_ugal, next);
