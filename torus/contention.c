#include "torus/contention.h"

#include "torus/relays.h"

/* Both were fitted to the packet model: the packets that buffers take before a stalled stream blocks the
 * links behind it, and the most that it blocks one, in multiples of its own time there. */
enum { BUFFERED_PACKETS = 4, MOST_BLOCKING = 3 };

/* Up to this, the distances of all pairs stay in their cache. It covers the largest T3E. */
enum { MOST_ROUTERS_MEASURED = 2800 };

struct backlog {
    time_ns until;
    time_ns longest_ns; /* of the chunks that joined it lately */
    struct stream *last;
};

struct contention {
    struct network *network;
    struct wire wire;
    time_ns hop_ns, buffered_ns;
    bool adapts;
    bool
        has_short_cuts; /* in a grid with gaps, the adaptive channel may find a shorter way than is planned */
    struct backlog *links, *senders, *receivers, bus;
    link_id *path, *detour, *choices;
};

struct chunk {
    struct stream *stream;
    struct clock *clock;
    time_ns now, link_ns, port_ns; /* the last two are its own time on a link, and on a node's port */
};

static int32_t most_links_of_a_router(const struct topology *topology)
{
    int32_t most = 1;
    for (router_id router = 0; router < topology->router_count; router++)
        most = MAX(most, topology->first_link[router + 1] - topology->first_link[router]);
    return most;
}

static int64_t outstanding_flits(const void *carrier, link_id link)
{
    const struct contention *contention = carrier;
    time_ns wait_ns = contention->links[link].until - contention->network->clock->now;
    return (int64_t)((double)MAX(0, wait_ns) / contention->wire.cycle_ns);
}

struct contention *contention_new(struct network *network, const struct params *params)
{
    const struct topology *topology = network->topology;
    struct wire wire = wire_read(params);
    bool has_choices =
        !network->routing->minimal && (topology->dimensions || network->routing->kind->productive);
    struct contention *contention = g_new(struct contention, 1);
    *contention = (struct contention){
        .network = network,
        .wire = wire,
        .hop_ns = llround(wire.hop_cycles * wire.cycle_ns),
        .buffered_ns = llround(BUFFERED_PACKETS * (wire.data_flits + wire.header_flits) * wire.cycle_ns),
        .adapts = has_choices && !params_is(params, "network.adaptive", "off"),
        .links = g_new0(struct backlog, topology->link_count),
        .senders = g_new0(struct backlog, topology->node_count),
        .path = g_new(link_id, routing_most_hops(network->routing)),
        .detour = g_new(link_id, routing_most_hops(network->routing)),
        .choices = g_new(link_id, most_links_of_a_router(topology))};
    contention->has_short_cuts = contention->adapts && topology->dimensions && !topology->full &&
                                 topology->router_count <= MOST_ROUTERS_MEASURED;
    contention->receivers = wire_shares_port(params, topology) ? contention->senders
                                                               : g_new0(struct backlog, topology->node_count);
    network->routing->outstanding = outstanding_flits;
    network->routing->carrier = contention;
    return contention;
}

void contention_free(struct contention *contention)
{
    g_free(contention->links);
    if (contention->receivers != contention->senders)
        g_free(contention->receivers);
    g_free(contention->senders);
    g_free(contention->path);
    g_free(contention->detour);
    g_free(contention->choices);
    g_free(contention);
}

void contention_forget(struct contention *contention, link_id link)
{
    contention->links[link].until = 0;
}

static void slow_down(struct stream *stream, struct clock *clock, time_ns until)
{
    if (stream->free_at <= clock->now || stream->free_at >= until)
        return;
    stream->free_at = until;
    clock_schedule(clock, stream->gone, until + stream->flight_ns);
    if (event_scheduled(&stream->turn))
        clock_schedule(clock, &stream->turn, until);
}

/* Returns how long the chunk's work takes there. Packets take turns, so a chunk waits only for as much of a
 * longer one as it has itself. */
static inline time_ns join(struct backlog *backlog, const struct chunk *chunk, time_ns own_ns)
{
    time_ns wait_ns = backlog->until - chunk->now;
    if (wait_ns <= 0) {
        *backlog = (struct backlog){chunk->now + own_ns, own_ns, chunk->stream};
        return own_ns;
    }
    slow_down(backlog->last, chunk->clock, backlog->until + MIN(wait_ns, own_ns));
    backlog->last = chunk->stream;
    backlog->until += own_ns;
    backlog->longest_ns -= backlog->longest_ns / 16;
    if (backlog->longest_ns > own_ns)
        return own_ns + (time_ns)((double)wait_ns * (double)own_ns / (double)backlog->longest_ns);
    backlog->longest_ns = own_ns;
    return own_ns + wait_ns;
}

/* Whether a link would be slower for the chunk than its own node is. */
static bool is_congested(const struct contention *contention, const struct chunk *chunk, int32_t hops)
{
    for (int32_t i = 0; i < hops; i++) {
        if (contention->links[contention->path[i]].until > chunk->now + chunk->port_ns - chunk->link_ns)
            return true;
    }
    return false;
}

/* The choice with the least backlog; idle ones are equal. */
static link_id least_busy(const struct contention *contention, int32_t count)
{
    time_ns now = contention->network->clock->now;
    link_id best = contention->choices[random_below(&contention->network->routing->random, count)];
    for (int32_t i = 0; i < count; i++) {
        if (MAX(now, contention->links[contention->choices[i]].until) < contention->links[best].until)
            best = contention->choices[i];
    }
    return best;
}

/* In a grid with no short cut these are the route's own directions, which needs no table of distances. */
static int32_t find_choices(struct contention *contention, router_id at, struct route route, bool cuts_short)
{
    const struct topology *topology = contention->network->topology;
    if (cuts_short || !topology->dimensions)
        return routing_productive(contention->network->routing, at, route, contention->choices);
    router_id goal = topology->router_of[route.destination];
    int32_t count = 0;
    for (int d = 0; d < topology->dimensions; d++) {
        if (grid_coordinate(topology, at, d) == grid_coordinate(topology, goal, d))
            continue;
        link_id link = grid_link(topology, at, d, route.state >> d & 1);
        if (link != NO_LINK && !topology->links[link].down)
            contention->choices[count++] = link;
    }
    return count;
}

/* Writes into `detour` the way that the adaptive channel would take. -1 if a fault or a gap in the grid makes
 * that longer than `most` hops. */
static int32_t adapt(struct contention *contention, router_id at, struct route route, int32_t most,
                     bool cuts_short)
{
    const struct topology *topology = contention->network->topology;
    int32_t hops = 0;
    while (at != topology->router_of[route.destination]) {
        int32_t count = hops < most ? find_choices(contention, at, route, cuts_short) : 0;
        if (!count)
            return -1;
        link_id link = count == 1 ? contention->choices[0] : least_busy(contention, count);
        contention->detour[hops++] = link;
        at = topology->links[link].to;
    }
    return hops;
}

/* The planned route, unless the adaptive channel has a reason and a way to leave it. */
static const link_id *choose_path(struct contention *contention, const struct chunk *chunk, router_id entry,
                                  struct route route, int32_t *hops)
{
    struct routing *routing = contention->network->routing;
    *hops = routing_walk(routing, entry, route, contention->path);
    if (!contention->adapts || *hops < 2)
        return contention->path;
    bool cuts_short =
        contention->has_short_cuts && *hops > 2 &&
        routing_distances(routing, routing->topology->router_of[route.destination])[entry] < *hops;
    if (!cuts_short && !is_congested(contention, chunk, *hops))
        return contention->path;
    int32_t detour_hops = adapt(contention, entry, route, *hops, cuts_short);
    if (detour_hops < 0)
        return contention->path;
    *hops = detour_hops;
    return contention->detour;
}

static const struct stream *rival_at(const struct backlog *backlog, const struct chunk *chunk)
{
    return backlog->until > chunk->now && backlog->last != chunk->stream ? backlog->last : NULL;
}

/* From the receiver back to the sender, as back-pressure goes. */
static time_ns pass(struct contention *contention, const struct chunk *chunk, const link_id *path,
                    int32_t hops, node_id to)
{
    const struct stream *met = rival_at(&contention->receivers[to], chunk);
    time_ns total_ns = join(&contention->receivers[to], chunk, chunk->port_ns);
    for (int32_t i = hops - 1; i >= 0; i--) {
        struct backlog *link = &contention->links[path[i]];
        const struct stream *rival = rival_at(link, chunk);
        time_ns here_ns = join(
            link, chunk,
            (time_ns)((double)chunk->link_ns * link_flit_cycles(contention->network->topology, path[i])));
        here_ns = MAX(here_ns, chunk->port_ns);
        /* While it is held up further on, its packets stand in this link's buffers. */
        link->until += CLAMP(total_ns - here_ns - contention->buffered_ns, 0, MOST_BLOCKING * chunk->link_ns);
        /* Waits for different streams add up; one that shares several links is waited for once. */
        total_ns = rival && rival != met ? total_ns + here_ns - chunk->port_ns : MAX(total_ns, here_ns);
        met = rival ? rival : met;
    }
    return total_ns;
}

static time_ns long_cables_ns(const struct contention *contention, const link_id *path, int32_t hops,
                              node_id from, node_id to)
{
    const struct topology *topology = contention->network->topology;
    int64_t cycles = port_extra_cycles(topology, from) + port_extra_cycles(topology, to);
    for (int32_t i = 0; i < hops; i++)
        cycles += link_extra_cycles(topology, path[i]);
    return llround((double)cycles * contention->wire.cycle_ns);
}

time_ns contention_cross(struct contention *contention, struct stream *stream, struct link_load *loads,
                         node_id from, struct route route, int32_t bytes, time_ns *flight_ns)
{
    struct network *network = contention->network;
    const struct wire *wire = &contention->wire;
    struct chunk chunk = {stream, network->clock, network->clock->now};
    int64_t flits = wire_flits(wire, bytes);
    chunk.link_ns = (time_ns)((double)flits * wire->cycle_ns + 0.5);
    chunk.port_ns = MAX(chunk.link_ns, (time_ns)(bytes * wire->node_ns_per_byte + 0.5));

    int32_t hops;
    const link_id *path = choose_path(contention, &chunk, network->topology->entry_of[from], route, &hops);
    for (int32_t i = 0; i < hops; i++) {
        loads[path[i]].bytes += bytes;
        loads[path[i]].flits += flits;
    }
    *flight_ns += (hops + 1) * contention->hop_ns;
    if (G_UNLIKELY(network->topology->speeds || network->topology->port_extra_cycles))
        *flight_ns += long_cables_ns(contention, path, hops, from, route.destination);

    time_ns feed_ns = join(&contention->senders[from], &chunk, chunk.port_ns);
    time_ns pass_ns = pass(contention, &chunk, path, hops, route.destination);
    time_ns bus_ns =
        G_UNLIKELY(network->topology->is_bus) ? join(&contention->bus, &chunk, chunk.link_ns) : 0;
    return MAX(feed_ns, MAX(pass_ns, bus_ns));
}
