/* The T3E's direction order: +X, +Y, +Z, -X, -Y, -Z. A route chooses one sign for each dimension. On a full
 * torus that is the short way; with partial planes it is the shortest choice whose turns all exist. To get
 * round a fault it may choose other signs, and add a first hop in a + direction and a last hop in -Z, as long
 * as it keeps to the order. In each direction a packet uses channel 0 up to the dateline, and then channel 1.
 */
#include "torus/routings/line.h"

enum {
    /* Above a route's signs: the axis of its first hop plus one, whether it has a last hop, and the direction
     * whose dateline it last crossed plus one. */
    FIRST_SHIFT = MOST_DIMENSIONS,
    FIRST_HOP = 3 << FIRST_SHIFT,
    LAST_HOP = 4 << FIRST_SHIFT,
    CROSSED_SHIFT = FIRST_SHIFT + 3,

    /* A choice is a byte: which of three signs to turn from the short way, a first hop and a last hop. */
    SIGN_CHOICES = 8,
    CHOICES = 64,
    CHOICE_NONE = 0x40,
    CHOICE_KNOWN = 0x80,
    MOST_CACHED_ROUTERS = 4096,
};

static bool prepare(struct routing *routing, GError **error)
{
    const struct topology *topology = routing->topology;
    if (!topology->dimensions)
        return fail(error, "direction order needs a torus or mesh, and %s is neither; use '%s'",
                    topology->name, topology->kind->routing);
    if ((!topology->full || topology->faults) && topology->router_count <= MOST_CACHED_ROUTERS)
        routing->data = g_malloc0_n(topology->router_count, topology->router_count);
    return true;
}

static int last_axis(const struct topology *topology)
{
    return MIN(topology->dimensions, 3) - 1;
}

/* Where the route's main part ends, or -1 if a last hop cannot come from anywhere. */
static inline router_id goal_of(const struct topology *topology, struct route route)
{
    router_id to = grid_router(topology, route.destination);
    if (!(route.state & LAST_HOP))
        return to;
    link_id above = grid_link(topology, to, last_axis(topology), false);
    return above == NO_LINK ? -1 : topology->links[above].to;
}

static struct hop take(const struct topology *topology, router_id at, int d, bool negative, uint32_t state)
{
    link_id link = grid_link(topology, at, d, negative);
    uint32_t direction = 2 * d + negative + 1;
    if (!topology->wraps || link == NO_LINK)
        return (struct hop){link, ESCAPE_0 | ESCAPE_1, .state = state};
    if (topology->links[link].wraps)
        state = state % (1U << CROSSED_SHIFT) | direction << CROSSED_SHIFT;
    return (struct hop){link, state >> CROSSED_SHIFT == direction ? ESCAPE_1 : ESCAPE_0, .state = state};
}

static struct hop next(const struct routing *routing, router_id at, struct route route)
{
    const struct topology *topology = routing->topology;
    if (route.state & FIRST_HOP)
        return take(topology, at, (int)((route.state & FIRST_HOP) >> FIRST_SHIFT) - 1, false,
                    route.state & ~FIRST_HOP);
    router_id goal = goal_of(topology, route);
    for (uint32_t negative = 0; negative < 2; negative++) {
        for (int d = 0; d < topology->dimensions; d++) {
            if ((route.state >> d & 1) == negative &&
                grid_coordinate(topology, at, d) != grid_coordinate(topology, goal, d))
                return take(topology, at, d, negative, route.state);
        }
    }
    if (route.state & LAST_HOP)
        return take(topology, at, last_axis(topology), true, route.state & ~LAST_HOP);
    return (struct hop){.link = NO_LINK};
}

/* The hops that a route takes. It is `limit` if they are no fewer, or if the route breaks the order, meets a
 * dead link that it heeds, or follows a line that lacks the wanted position. */
static int32_t try_route(const struct routing *routing, router_id at, struct route route, int32_t limit,
                         bool heed_faults)
{
    const struct topology *topology = routing->topology;
    if ((int)((route.state & FIRST_HOP) >> FIRST_SHIFT) > topology->dimensions ||
        goal_of(topology, route) < 0)
        return limit;
    for (int32_t hops = 0, rank = 0; hops < limit; hops++) {
        struct hop hop = next(routing, at, route);
        if (hop.link == NO_LINK)
            return at == grid_router(topology, route.destination) && !(route.state & (FIRST_HOP | LAST_HOP))
                       ? hops
                       : limit;
        const struct link *link = &topology->links[hop.link];
        if ((link->down && heed_faults) || link->negative * MOST_DIMENSIONS + link->dimension < rank)
            break;
        rank = link->negative * MOST_DIMENSIONS + link->dimension;
        route.state = hop.state;
        at = link->to;
    }
    return limit;
}

/* Half-way ties go by the parity of the start, so that both ways carry the same load. */
static uint32_t short_signs(const struct topology *topology, router_id at, router_id to)
{
    uint32_t signs = 0;
    for (int d = 0; d < topology->dimensions; d++) {
        int32_t here = grid_coordinate(topology, at, d), ahead = grid_coordinate(topology, to, d) - here;
        int32_t round = ahead + (ahead < 0 ? topology->size[d] : 0);
        signs |= (uint32_t)(topology->wraps ? 2 * round + (here & 1) > topology->size[d] : ahead < 0) << d;
    }
    return signs;
}

static uint32_t apply(uint32_t signs, uint32_t choice)
{
    return (signs ^ choice % SIGN_CHOICES) | choice % CHOICES / SIGN_CHOICES << FIRST_SHIFT;
}

static uint8_t shortest_choice(const struct routing *routing, router_id at, struct route route,
                               bool heed_faults)
{
    const struct topology *topology = routing->topology;
    int32_t least = 3;
    for (int d = 0; d < topology->dimensions; d++)
        least += topology->size[d];
    uint8_t best = CHOICE_NONE;
    for (int choice = 0; choice < (heed_faults ? CHOICES : SIGN_CHOICES); choice++) {
        int32_t hops = try_route(routing, at, (struct route){route.destination, apply(route.state, choice)},
                                 least, heed_faults);
        if (hops == least)
            continue;
        least = hops;
        best = (uint8_t)choice;
    }
    return best;
}

/* A route that no fault touches stays as it was. */
static uint8_t choose(const struct routing *routing, router_id at, struct route route)
{
    uint8_t choice = routing->topology->full ? 0 : shortest_choice(routing, at, route, false);
    if (choice == CHOICE_NONE ||
        !routing_is_live(routing, at, (struct route){route.destination, apply(route.state, choice)}))
        choice = routing->topology->faults ? shortest_choice(routing, at, route, true) : CHOICE_NONE;
    return choice | CHOICE_KNOWN;
}

static bool begin(struct routing *routing, router_id at, struct route *route)
{
    const struct topology *topology = routing->topology;
    router_id to = grid_router(topology, route->destination);
    route->state = short_signs(topology, at, to);
    if (topology->full && !topology->faults)
        return true;
    uint8_t uncached = 0, *cache = routing->data;
    uint8_t *choice = cache ? &cache[(size_t)at * topology->router_count + to] : &uncached;
    if (!*choice)
        *choice = choose(routing, at, *route);
    route->state = apply(route->state, *choice);
    return !(*choice & CHOICE_NONE);
}

static int32_t walk(const struct routing *routing, router_id at, struct route route, link_id *links)
{
    const struct topology *topology = routing->topology;
    bool first_hop = route.state & FIRST_HOP;
    if (first_hop) {
        *links = next(routing, at, route).link;
        at = topology->links[*links].to;
    }
    struct walker walker = walker_start(topology, at, goal_of(topology, route), links + first_hop);
    for (uint32_t negative = 0; negative < 2; negative++) {
        uint32_t axes = (negative ? route.state : ~route.state) & ((1U << topology->dimensions) - 1);
        for (; axes; axes &= axes - 1)
            walk_line(topology, &walker, __builtin_ctz(axes), negative);
    }
    if (route.state & LAST_HOP)
        *walker.end++ = grid_link(topology, walker.at, last_axis(topology), true);
    return (int32_t)(walker.end - links);
}

ROUTING_KIND(direction, "direction", prepare, begin, next, .walk = walk);
