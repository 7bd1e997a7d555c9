/* Shortest routes through any graph, free of deadlock by the up/down rule.
 *
 * Routers are ranked by a search from router 0, so each link leads up or down. A cycle of channels would have
 * to turn from a link down to a link up somewhere. A route may make that turn once, and moves from channel 0
 * to channel 1 as it does; in a graph where no shortest route has the turn, it is never made and either
 * channel will do. The ranks ignore faults, so old and new routes may share the network.
 *
 * The way on is in a table for each destination, made when it is first needed. A second table leaves out the
 * dead links, and serves only the routes that would cross one. */
#include "torus/routing.h"

/* A route's state is its phase, and whether it goes by the second table. */
enum { FIRST_UP, FIRST_DOWN, SECOND_UP, SECOND_DOWN, PHASES, AVOIDS_FAULTS = PHASES };
enum { UNREACHED = UINT16_MAX };

struct tables {
    int32_t routers;
    int32_t *rank;      /* by router; lower is further up */
    uint16_t **hops[2]; /* by AVOIDS_FAULTS and destination: the hops left from each router and phase */
};

static void free_tables(void *data)
{
    struct tables *tables = data;
    for (int avoids = 0; avoids < 2; avoids++) {
        for (router_id to = 0; to < tables->routers; to++)
            g_free(tables->hops[avoids][to]);
        g_free(tables->hops[avoids]);
    }
    g_free(tables->rank);
    g_free(tables);
}

static int32_t *rank_routers(const struct topology *topology)
{
    int32_t *rank = g_new0(int32_t, topology->router_count), count = 1;
    g_autofree router_id *order = g_new0(router_id, topology->router_count);
    for (int32_t done = 0; done < count; done++) {
        for (link_id id = topology->first_link[order[done]]; id < topology->first_link[order[done] + 1];
             id++) {
            router_id to = topology->links[id].to;
            if (to && !rank[to])
                order[rank[to] = count++] = to;
        }
    }
    return rank;
}

/* Whether some router has two neighbours above it that are not joined to each other. It is enough to compare
 * each with the lowest of them, whose own neighbours are looked at in their turn. */
static bool has_valley(const struct topology *topology, const int32_t *rank)
{
    g_autofree router_id *joined_to = g_new0(router_id, topology->router_count);
    const struct link *links = topology->links;
    for (router_id at = 1; at < topology->router_count; at++) {
        router_id lowest = 0;
        for (link_id id = topology->first_link[at]; id < topology->first_link[at + 1]; id++) {
            if (rank[links[id].to] < rank[at] && rank[links[id].to] > rank[lowest])
                lowest = links[id].to;
        }
        joined_to[lowest] = at;
        for (link_id id = topology->first_link[lowest]; id < topology->first_link[lowest + 1]; id++)
            joined_to[links[id].to] = at;
        for (link_id id = topology->first_link[at]; id < topology->first_link[at + 1]; id++) {
            if (rank[links[id].to] < rank[at] && joined_to[links[id].to] != at)
                return true;
        }
    }
    return false;
}

static bool prepare(struct routing *routing, G_GNUC_UNUSED GError **error)
{
    int32_t routers = routing->topology->router_count;
    struct tables *tables = routing->data = g_new(struct tables, 1);
    *tables = (struct tables){
        routers, rank_routers(routing->topology), {g_new0(uint16_t *, routers), g_new0(uint16_t *, routers)}};
    routing->channels = has_valley(routing->topology, tables->rank) ? 2 : 1;
    return true;
}

/* PHASES if the rule forbids the link. */
static uint32_t phase_after(const struct routing *routing, uint32_t phase, const struct link *link)
{
    const struct tables *tables = routing->data;
    bool descends = tables->rank[link->to] > tables->rank[link->from];
    uint32_t after = phase + (descends != (phase == FIRST_DOWN || phase == SECOND_DOWN));
    return after >= SECOND_UP && routing->channels == 1 ? PHASES : after;
}

/* A search backwards from the destination, over routers in each of their phases. */
static uint16_t *count_hops(const struct routing *routing, router_id to, bool avoids_faults)
{
    const struct topology *topology = routing->topology;
    size_t places = (size_t)topology->router_count * PHASES, count = 0;
    uint16_t *hops = memset(g_new(uint16_t, places), 0xff, places * sizeof *hops);
    g_autofree uint32_t *order = g_new(uint32_t, places);
    for (uint32_t phase = 0; phase < PHASES; phase++)
        hops[order[count++] = to * PHASES + phase] = 0;
    for (size_t done = 0; done < count; done++) {
        router_id at = (router_id)(order[done] / PHASES);
        for (link_id id = topology->first_link[at]; id < topology->first_link[at + 1]; id++) {
            const struct link *in = &topology->links[topology->links[id].back];
            for (uint32_t phase = 0; phase < PHASES && !(avoids_faults && in->down); phase++) {
                uint32_t place = in->from * PHASES + phase;
                if (hops[place] == UNREACHED && phase_after(routing, phase, in) == order[done] % PHASES)
                    hops[order[count++] = place] = hops[order[done]] + 1;
            }
        }
    }
    return hops;
}

static const uint16_t *table_for(const struct routing *routing, struct route route)
{
    const struct tables *tables = routing->data;
    bool avoids_faults = route.state & AVOIDS_FAULTS;
    router_id to = routing->topology->router_of[route.destination];
    uint16_t **table = &tables->hops[avoids_faults][to];
    return *table = *table ? *table : count_hops(routing, to, avoids_faults);
}

/* Among links that are as good, each pair of a router and a destination has its own favourite. */
static struct hop next(const struct routing *routing, router_id at, struct route route)
{
    const struct topology *topology = routing->topology;
    const uint16_t *hops = table_for(routing, route);
    uint32_t phase = route.state % PHASES, avoids_faults = route.state & AVOIDS_FAULTS, equals = 0;
    struct random coins = {(uint64_t)at << 32 | (uint32_t)route.destination};
    struct hop hop = {.link = NO_LINK};
    for (link_id id = topology->first_link[at]; id < topology->first_link[at + 1]; id++) {
        const struct link *link = &topology->links[id];
        uint32_t after = phase_after(routing, phase, link);
        if (after == PHASES || (avoids_faults && link->down) ||
            hops[link->to * PHASES + after] + 1 != hops[at * PHASES + phase] ||
            random_below(&coins, ++equals))
            continue;
        uint8_t channels = routing->channels == 1 ? ESCAPE_0 | ESCAPE_1
                           : after < SECOND_UP    ? ESCAPE_0
                                                  : ESCAPE_1;
        hop = (struct hop){id, channels, .state = after | avoids_faults};
    }
    return hop;
}

static bool begin(struct routing *routing, router_id at, struct route *route)
{
    if (routing_begin_fixed(routing, at, route))
        return true;
    route->state = FIRST_UP | AVOIDS_FAULTS;
    return table_for(routing, *route)[at * PHASES + FIRST_UP] != UNREACHED;
}

ROUTING_KIND(graph, "minimal", prepare, begin, next, .productive = routing_nearer_links, .topology = "file",
             .free_data = free_tables);
