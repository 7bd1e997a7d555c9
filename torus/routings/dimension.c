/* Dimension order, lowest first. In a mesh either channel will do. In a torus a packet goes the short way, a
 * tie by a fair coin, and uses channel 1 for a whole dimension if it enters it above the destination. That
 * has no cycle only because no route goes more than half-way round, so a longer way needs a relay. */
#include "torus/routings/line.h"

/* Above a route's signs: its channel, and the dimension that this was chosen for, plus one. */
enum { HIGH_CHANNEL = 1 << MOST_DIMENSIONS, ENTERED_SHIFT = MOST_DIMENSIONS + 1 };

static bool prepare(struct routing *routing, GError **error)
{
    const struct topology *topology = routing->topology;
    if (topology->full)
        return true;
    return fail(error, "dimension order needs a whole torus or mesh, and %s %s; use '%s'", topology->name,
                topology->dimensions ? "has partial planes" : "is neither", topology->kind->routing);
}

static struct hop next(const struct routing *routing, router_id at, struct route route)
{
    const struct topology *topology = routing->topology;
    router_id to = grid_router(topology, route.destination);
    if (at == to)
        return (struct hop){.link = NO_LINK};
    const int32_t *here = grid_coordinates(topology, at), *there = grid_coordinates(topology, to);
    /* The lowest dimension that differs, found with no branch for the host to mispredict. */
    int d = topology->dimensions - 1;
    for (int lower = d - 1; lower >= 0; lower--)
        d = here[lower] != there[lower] ? lower : d;
    uint32_t state = route.state;
    if (topology->wraps && state >> ENTERED_SHIFT != (uint32_t)d + 1)
        state = state % HIGH_CHANNEL | (here[d] > there[d] ? HIGH_CHANNEL : 0) | (d + 1) << ENTERED_SHIFT;
    uint8_t channels = !topology->wraps ? ESCAPE_0 | ESCAPE_1 : state & HIGH_CHANNEL ? ESCAPE_1 : ESCAPE_0;
    return (struct hop){grid_link(topology, at, d, state >> d & 1), channels, .state = state};
}

static bool line_is_live(const struct topology *topology, router_id *at, int32_t goal, int d, bool negative)
{
    router_id on = *at;
    while (grid_coordinate(topology, on, d) != goal) {
        const struct link *link = &topology->links[grid_link(topology, on, d, negative)];
        if (link->down)
            return false;
        on = link->to;
    }
    *at = on;
    return true;
}

static bool begin(struct routing *routing, router_id at, struct route *route)
{
    const struct topology *topology = routing->topology;
    router_id to = grid_router(topology, route->destination);
    route->state = 0;
    for (int d = 0; d < topology->dimensions; d++) {
        int32_t goal = grid_coordinate(topology, to, d), ahead = goal - grid_coordinate(topology, at, d);
        int32_t beyond_half = topology->wraps ? 2 * ABS(ahead) - topology->size[d] : -1;
        bool negative = beyond_half ? (ahead < 0) != (beyond_half > 0) : random_next(&routing->random) & 1;
        if (topology->faults && !line_is_live(topology, &at, goal, d, negative)) {
            negative = !negative;
            if (beyond_half || !line_is_live(topology, &at, goal, d, negative))
                return false;
        }
        route->state |= (uint32_t)negative << d;
    }
    return true;
}

static int32_t walk(const struct routing *routing, router_id at, struct route route, link_id *links)
{
    const struct topology *topology = routing->topology;
    struct walker walker = walker_start(topology, at, grid_router(topology, route.destination), links);
    for (int d = 0; d < topology->dimensions; d++)
        walk_line(topology, &walker, d, route.state >> d & 1);
    return (int32_t)(walker.end - links);
}

ROUTING_KIND(dimension, "dimension", prepare, begin, next, .walk = walk);
