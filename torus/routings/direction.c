/* The T3E's direction order: +X, +Y, +Z, -X, -Y, -Z. A route chooses one sign for each dimension. On a full
 * torus that is the short way; with partial planes it is the shortest choice whose turns all exist.
 * In each direction a packet uses channel 0 until it has crossed the dateline, and then channel 1. */
#include "torus/routing.h"

enum {
    /* A route's state is a bit for each dimension that goes the negative way, and above those the direction
     * whose dateline it last crossed, plus one. */
    CROSSED_SHIFT = MOST_DIMENSIONS,
    SIGNS_KNOWN = 0x80,
    MOST_CACHED_NODES = 4096,
};

static bool prepare(struct routing *routing, GError **error)
{
    const struct topology *topology = routing->topology;
    if (!topology->dimensions)
        return fail(error, "direction order needs a torus, and %s is none", topology->name);
    if (!topology->full && topology->node_count <= MOST_CACHED_NODES)
        routing->data = g_malloc0_n(topology->node_count, topology->node_count);
    return true;
}

static struct hop next(const struct routing *routing, router_id at, struct route route)
{
    const struct topology *topology = routing->topology;
    for (int negative = 0; negative < 2; negative++) {
        for (int d = 0; d < topology->dimensions; d++) {
            if ((int)(route.state >> d & 1) != negative ||
                grid_coordinate(topology, at, d) == grid_coordinate(topology, route.destination, d))
                continue;
            link_id link = grid_link(topology, at, d, negative);
            uint32_t direction = 2 * d + negative + 1, state = route.state;
            if (link != NO_LINK && topology->links[link].wraps)
                state = (state & ((1U << CROSSED_SHIFT) - 1)) | direction << CROSSED_SHIFT;
            return (struct hop){link, state >> CROSSED_SHIFT == direction ? ESCAPE_1 : ESCAPE_0, state};
        }
    }
    return (struct hop){.link = NO_LINK};
}

/* The hops that those signs take, or INT32_MAX if they lead along a line that lacks the wanted position. */
static int32_t try_signs(const struct routing *routing, router_id at, struct route route)
{
    const struct topology *topology = routing->topology;
    int32_t most = topology->size[0] + topology->size[1] + topology->size[2];
    for (int32_t hops = 0; hops <= most; hops++) {
        struct hop hop = next(routing, at, route);
        if (hop.link == NO_LINK)
            return at == route.destination ? hops : INT32_MAX;
        at = topology->links[hop.link].to;
    }
    return INT32_MAX;
}

/* Half-way ties go by the parity of the start, so that both ways carry the same load. */
static uint32_t short_signs(const struct topology *topology, router_id at, node_id to)
{
    uint32_t signs = 0;
    for (int d = 0; d < topology->dimensions; d++) {
        int32_t here = grid_coordinate(topology, at, d), ahead = grid_coordinate(topology, to, d) - here;
        ahead += ahead < 0 ? topology->size[d] : 0;
        signs |= (uint32_t)(2 * ahead + here % 2 > topology->size[d]) << d;
    }
    return signs;
}

static bool begin(struct routing *routing, router_id at, struct route *route)
{
    const struct topology *topology = routing->topology;
    uint32_t preferred = route->state = short_signs(topology, at, route->destination);
    if (topology->full)
        return true;
    uint8_t uncached = 0, *cache = routing->data;
    uint8_t *known = cache ? &cache[(size_t)at * topology->node_count + route->destination] : &uncached;
    int32_t least = INT32_MAX;
    for (uint32_t change = *known ? 8 : 0; change < 8; change++) {
        int32_t hops = try_signs(routing, at, (struct route){route->destination, preferred ^ change});
        if (hops < least) {
            least = hops;
            *known = (uint8_t)(SIGNS_KNOWN | (preferred ^ change));
        }
    }
    route->state = *known & ~SIGNS_KNOWN;
    return *known != 0;
}

ROUTING_KIND(direction, "direction", prepare, begin, next);
