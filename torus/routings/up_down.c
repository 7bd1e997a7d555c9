/* Up a fat tree as far as needed, then down. A route's state is its lane, whose digits are the links up that
 * it takes at each level, and mirrors on the way down. The lane is the destination's number, so that the
 * nodes of one switch are reached by different links; a fault moves it to the next lane that is live. */
#include "torus/routing.h"
#include "torus/topologies/fattree.h"

static const struct tree_level *level_of(const struct fat_tree *tree, router_id router)
{
    const struct tree_level *level = tree->level + tree->top;
    while (router < level->first)
        level--;
    return level;
}

/* Found from its other end: the link up that the lane takes from the child above the destination. */
static link_id link_down(const struct topology *topology, const struct tree_level *below, int32_t place,
                         router_id edge, int32_t lane)
{
    router_id child = below->first + edge / below->span * below->width + place % below->width;
    int32_t parent = place / below->width, digit = lane / below->lanes % below->up;
    int32_t up = digit - digit % below->parents + parent;
    return topology->links[topology->first_link[child] + (up < below->up ? up : parent)].back;
}

static struct hop next(const struct routing *routing, router_id at, struct route route)
{
    const struct topology *topology = routing->topology;
    router_id edge = topology->router_of[route.destination];
    if (at == edge)
        return (struct hop){.link = NO_LINK};
    const struct tree_level *level = level_of(topology->plan, at);
    int32_t index = at - level->first, lane = (int32_t)route.state;
    link_id link = index / level->width == edge / level->span
                       ? link_down(topology, level - 1, index % level->width, edge, lane)
                       : topology->first_link[at] + lane / level->lanes % level->up;
    return (struct hop){link, ESCAPE_0 | ESCAPE_1, .state = route.state};
}

static bool has_live_link(const struct topology *topology, router_id router)
{
    for (link_id link = topology->first_link[router]; link < topology->first_link[router + 1]; link++) {
        if (!topology->links[link].down)
            return true;
    }
    return false;
}

static bool begin(struct routing *routing, router_id at, struct route *route)
{
    const struct topology *topology = routing->topology;
    const struct fat_tree *tree = topology->plan;
    for (int32_t tried = 0; tried < tree->level[tree->top].lanes; tried++) {
        route->state = route->destination + tried;
        if (routing_is_live(routing, at, *route))
            return true;
        if (!tried && !(has_live_link(topology, at) &&
                        has_live_link(topology, topology->router_of[route->destination])))
            break;
    }
    return false;
}

/* Any link up will do if the route is live from its far end; on the way down, any of the route's bundle. */
static int32_t productive(struct routing *routing, router_id at, struct route route, link_id *links)
{
    const struct topology *topology = routing->topology;
    link_id planned = next(routing, at, route).link;
    if (planned == NO_LINK)
        return 0;
    router_id to = topology->links[planned].to;
    int32_t count = 0;
    for (link_id id = topology->first_link[at]; id < topology->first_link[at + 1]; id++) {
        const struct link *link = &topology->links[id];
        bool leads_on = link->to == to || (to > at && link->to > at &&
                                           (!topology->faults || routing_is_live(routing, link->to, route)));
        if (leads_on && !link->down)
            links[count++] = id;
    }
    return count;
}

ROUTING_KIND(up_down, "up-down", routing_is_own, begin, next, .productive = productive);
