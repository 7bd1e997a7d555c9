/* Dimension order in a HyperX: one hop for each coordinate that differs, lowest dimension first. */
#include "torus/topologies/hyperx.h"
#include "torus/routing.h"

/* The link in each dimension that is still wrong, up to `most` of them. */
static int32_t correcting_links(const struct topology *topology, router_id at, node_id destination,
                                link_id *links, int32_t most)
{
    const struct hyperx *hyperx = topology->plan;
    router_id to = topology->router_of[destination];
    link_id first = topology->first_link[at];
    int32_t count = 0;
    for (const int32_t *size = hyperx->size; at != to && count < most; size++) {
        int32_t here = at % *size, there = to % *size;
        if (here != there)
            links[count++] = first + there - (there > here);
        first += *size - 1;
        at /= *size;
        to /= *size;
    }
    return count;
}

static struct hop next(const struct routing *routing, router_id at, struct route route)
{
    struct hop hop = {NO_LINK, ESCAPE_0 | ESCAPE_1};
    correcting_links(routing->topology, at, route.destination, &hop.link, 1);
    return hop;
}

static int32_t productive(struct routing *routing, router_id at, struct route route, link_id *links)
{
    int32_t count = correcting_links(routing->topology, at, route.destination, links, MOST_DIMENSIONS),
            live = 0;
    for (int32_t i = 0; i < count; i++) {
        if (!routing->topology->links[links[i]].down)
            links[live++] = links[i];
    }
    return live;
}

ROUTING_KIND(hyperx, "minimal", routing_is_own, routing_begin_fixed, next, .productive = productive,
             .topology = "hyperx");
