#include "torus/contention.h"

#include "torus/relays.h"

/* How streams hinder each other, beyond sharing a link. The figures were fitted to the packet model once, for
 * all networks; tests/unit/agreement.c compares the two on other cases. */
static const struct hindrance {
    double waiting;  /* the share of a link's backlog that a chunk waits for */
    double adding;   /* how much of a wait for one rival comes on top of that for another */
    double dragging; /* how far it is slowed to the pace of a stream that is held up on the way elsewhere */
    double blocking; /* how much of its own stall idles a link behind it: alone there, and among others */
    double blocking_others;
} on_one_path = {0.77, 0.68, 0.22, 0.65, 2.12},
  on_many_paths = {0.5, 0.33, 0, 0.25, 0.68}; /* its packets would spread, and pass those that are stalled */

/* The packets that buffers take before a stalled stream blocks the links behind it, and the most of a stall
 * that counts, in multiples of its own time on the link. */
enum { BUFFERED_PACKETS = 2 };
#define MOST_STALL 1.3

/* Waits along a route mostly overlap, so together they come to at most this many times the worst. */
#define MOST_ADDED 1.16

/* Up to this, the distances of all pairs stay in their cache. It covers the largest T3E. */
enum { MOST_ROUTERS_MEASURED = 2800 };

struct backlog {
    time_ns until;
    time_ns longest_ns; /* of the chunks that joined it lately */
    struct stream *last;
    time_ns held_until; /* a link's buffers are full of a stream that is held up further on */
};

/* That stream. */
struct holder {
    const struct backlog *bottleneck;
    double slowness; /* its time over its own time on the link */
};

struct contention {
    struct network *network;
    time_ns hop_ns, buffered_ns;
    bool adapts;
    bool
        has_short_cuts; /* in a grid with gaps, the adaptive channel may find a shorter way than is planned */
    struct backlog *links, *senders, *receivers, bus;
    struct holder *holders; /* by link */
    link_id *path, *detour, *choices;
};

struct chunk {
    struct stream *stream;
    struct clock *clock;
    time_ns now, link_ns, port_ns; /* the last two are its own time on a link, and on a node's port */
    const link_id *path;
    int32_t hops;
    const struct backlog *receiver;
    bool has_choices; /* the adaptive channel offered it more than one way */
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
    return (int64_t)((double)MAX(0, wait_ns) / contention->network->wire.cycle_ns);
}

struct contention *contention_new(struct network *network, const struct params *params)
{
    const struct topology *topology = network->topology;
    const struct wire wire = network->wire;
    bool has_choices =
        !network->routing->minimal && (topology->dimensions || network->routing->kind->productive);
    struct contention *contention = g_new(struct contention, 1);
    *contention = (struct contention){
        .network = network,
        .hop_ns = llround(wire.hop_cycles * wire.cycle_ns),
        .buffered_ns = llround(BUFFERED_PACKETS * (wire.data_flits + wire.header_flits) * wire.cycle_ns),
        .adapts = has_choices && !params_is(params, "network.adaptive", "off"),
        .links = g_new0(struct backlog, topology->link_count),
        .holders = g_new(struct holder, topology->link_count),
        .senders = g_new0(struct backlog, (size_t)topology->node_count * wire.node_ports),
        .path = g_new(link_id, routing_most_hops(network->routing)),
        .detour = g_new(link_id, routing_most_hops(network->routing)),
        .choices = g_new(link_id, most_links_of_a_router(topology))};
    contention->has_short_cuts = contention->adapts && topology->dimensions && !topology->full &&
                                 topology->router_count <= MOST_ROUTERS_MEASURED;
    contention->receivers = wire_shares_port(params, topology)
                                ? contention->senders
                                : g_new0(struct backlog, (size_t)topology->node_count * wire.node_ports);
    network->routing->outstanding = outstanding_flits;
    network->routing->carrier = contention;
    return contention;
}

void contention_free(struct contention *contention)
{
    g_free(contention->links);
    g_free(contention->holders);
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
    contention->links[link].until = contention->links[link].held_until = 0;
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
        *backlog = (struct backlog){chunk->now + own_ns, own_ns, chunk->stream, backlog->held_until};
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
                     bool cuts_short, bool *had_choices)
{
    const struct topology *topology = contention->network->topology;
    int32_t hops = 0;
    while (at != topology->router_of[route.destination]) {
        int32_t count = hops < most ? find_choices(contention, at, route, cuts_short) : 0;
        if (!count)
            return -1;
        *had_choices |= count > 1;
        link_id link = count == 1 ? contention->choices[0] : least_busy(contention, count);
        contention->detour[hops++] = link;
        at = topology->links[link].to;
    }
    return hops;
}

/* The planned route, unless the adaptive channel has a reason and a way to leave it. */
static const link_id *choose_path(struct contention *contention, struct chunk *chunk, router_id entry,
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
    int32_t detour_hops = adapt(contention, entry, route, *hops, cuts_short, &chunk->has_choices);
    if (detour_hops < 0)
        return contention->path;
    *hops = detour_hops;
    return contention->detour;
}

static const struct stream *rival_at(const struct backlog *backlog, const struct chunk *chunk)
{
    return backlog->until > chunk->now && backlog->last != chunk->stream ? backlog->last : NULL;
}

/* A chunk's time so far, as it is worked out from its receiver back to its sender. */
struct passage {
    time_ns total_ns, worst_ns;
    const struct backlog *bottleneck; /* where it takes worst_ns */
    const struct stream *met;         /* the latest rival */
};

static bool lies_ahead(const struct contention *contention, const struct chunk *chunk, int32_t hop,
                       const struct backlog *place)
{
    while (++hop < chunk->hops) {
        if (place == &contention->links[chunk->path[hop]])
            return true;
    }
    return place == chunk->receiver;
}

/* A stream that stands in a link's buffers hinders only those bound elsewhere. One that shares its bottleneck
 * has waited for it there already. */
static void pass_busy_link(struct contention *contention, const struct chunk *chunk, int32_t hop,
                           struct passage *passage)
{
    const struct hindrance *hindrance = chunk->has_choices ? &on_many_paths : &on_one_path;
    struct backlog *link = &contention->links[chunk->path[hop]];
    struct holder *holder = &contention->holders[chunk->path[hop]];
    const struct stream *rival = rival_at(link, chunk);
    double own_ns =
        (double)chunk->link_ns * link_flit_cycles(contention->network->topology, chunk->path[hop]);
    double wait_ns = (double)(join(link, chunk, (time_ns)own_ns) - (time_ns)own_ns);
    double here_ns = MAX(own_ns + hindrance->waiting * wait_ns, (double)chunk->port_ns);
    double held_ns = (double)(link->held_until - chunk->now), total_ns = (double)passage->total_ns;
    bool is_dragged = held_ns > 0 && !lies_ahead(contention, chunk, hop, holder->bottleneck);
    bool is_new_rival = rival && rival != passage->met;
    if (is_dragged)
        here_ns += hindrance->dragging * MAX(0, MIN(held_ns, holder->slowness * own_ns) - here_ns);

    /* While it is held up further on, its own packets stand in this link's buffers. */
    double standing_ns = total_ns - (double)contention->buffered_ns;
    if (standing_ns > here_ns) {
        /* No path leads round a busy receiver. */
        const struct hindrance *among = passage->bottleneck == chunk->receiver ? &on_one_path : hindrance;
        double blocking = is_dragged || is_new_rival ? among->blocking_others : hindrance->blocking;
        link->until += (time_ns)(blocking * MIN(standing_ns - here_ns, MOST_STALL * own_ns));
        if (standing_ns > held_ns) {
            link->held_until = chunk->now + (time_ns)standing_ns;
            *holder = (struct holder){passage->bottleneck, total_ns / MAX(1, own_ns)};
        }
    }
    /* Waits for different streams partly add up; one that shares several links is waited for once. */
    double added_ns =
        is_new_rival ? hindrance->adding * (MIN(total_ns, here_ns) - (double)chunk->port_ns) : 0;
    passage->total_ns = (time_ns)(MAX(total_ns, here_ns) + added_ns);
    if ((time_ns)here_ns > passage->worst_ns) {
        passage->worst_ns = (time_ns)here_ns;
        passage->bottleneck = link;
    }
    passage->total_ns = MIN(passage->total_ns, (time_ns)(MOST_ADDED * (double)passage->worst_ns));
    passage->met = rival ? rival : passage->met;
}

/* From the receiver back to the sender, as back-pressure goes. Most links are idle, and only take the chunk's
 * work. */
static time_ns pass(struct contention *contention, const struct chunk *chunk, struct backlog *receiver)
{
    struct passage passage = {.bottleneck = receiver, .met = rival_at(receiver, chunk)};
    passage.total_ns = passage.worst_ns = join(receiver, chunk, chunk->port_ns);
    time_ns stalls_from_ns =
        contention->network->topology->speeds ? -1 : chunk->port_ns + contention->buffered_ns;
    for (int32_t hop = chunk->hops - 1; hop >= 0; hop--) {
        struct backlog *link = &contention->links[chunk->path[hop]];
        if (MAX(link->until, link->held_until) <= chunk->now && passage.total_ns <= stalls_from_ns)
            join(link, chunk, chunk->link_ns);
        else
            pass_busy_link(contention, chunk, hop, &passage);
    }
    return passage.total_ns;
}

static time_ns long_cables_ns(const struct contention *contention, const link_id *path, int32_t hops,
                              node_id from, node_id to)
{
    const struct topology *topology = contention->network->topology;
    int64_t cycles = port_extra_cycles(topology, from) + port_extra_cycles(topology, to);
    for (int32_t i = 0; i < hops; i++)
        cycles += link_extra_cycles(topology, path[i]);
    return llround((double)cycles * contention->network->wire.cycle_ns);
}

time_ns contention_cross(struct contention *contention, struct stream *stream, const struct parcel *parcel,
                         node_id from, struct route route, int32_t bytes, time_ns *flight_ns)
{
    struct network *network = contention->network;
    const struct wire *wire = &network->wire;
    struct link_load *loads = parcel_loads(parcel);
    struct chunk chunk = {stream, network->clock, network->clock->now};
    int64_t flits = wire_flits(wire, bytes);
    chunk.link_ns = (time_ns)((double)flits * wire->cycle_ns + 0.5);
    chunk.port_ns = MAX(chunk.link_ns, (time_ns)(bytes * wire->port_ns_per_byte + 0.5));

    int32_t hops;
    const link_id *path = choose_path(contention, &chunk, network->topology->entry_of[from], route, &hops);
    for (int32_t i = 0; i < hops; i++) {
        loads[path[i]].bytes += bytes;
        loads[path[i]].flits += flits;
    }
    *flight_ns += (hops + 1) * contention->hop_ns;
    if (G_UNLIKELY(network->topology->speeds || network->topology->port_extra_cycles))
        *flight_ns += long_cables_ns(contention, path, hops, from, route.destination);

    time_ns feed_ns =
        join(&contention->senders[from * wire->node_ports + parcel->entry], &chunk, chunk.port_ns);
    chunk.path = path;
    chunk.hops = hops;
    struct backlog *receiver = &contention->receivers[route.destination * wire->node_ports + parcel->exit];
    chunk.receiver = receiver;
    time_ns pass_ns = pass(contention, &chunk, receiver);
    time_ns bus_ns =
        G_UNLIKELY(network->topology->is_bus) ? join(&contention->bus, &chunk, chunk.link_ns) : 0;
    return MAX(feed_ns, MAX(pass_ns, bus_ns));
}
