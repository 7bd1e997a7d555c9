/* The message model. A parcel goes in bounded chunks, and a chunk reserves the sender's port, each link of
 * its route and the receiver's port, in turn and cut-through. So contention shows, and a long parcel cannot
 * shut out a short one. A chunk whose link died under it is sent again when it fails to arrive. */
#include "torus/network.h"
#include "torus/wire.h"

PARAM(chunk_size, "network.chunk", PARAM_SIZE, "8K", "The most that the message model sends at once",
      .least = 8, .most = 1 << 24);

/* A link's last death. */
struct death {
    time_ns when;
    uint32_t epoch;
    bool lasts;
};

struct message_model {
    struct wire wire;
    time_ns hop_ns;
    int32_t chunk_bytes;
    time_ns *link_free, *send_free, *receive_free, bus_free;
    link_id *path;
    uint32_t epoch;       /* counts the changes that have killed links */
    struct death *deaths; /* by link; NULL until the first */
};

/* How long a chunk holds a link, and a node's port. */
struct chunk {
    int32_t bytes;
    time_ns link_ns, port_ns;
};

static bool create(struct network *network, const struct params *params, G_GNUC_UNUSED GError **error)
{
    const struct topology *topology = network->topology;
    struct message_model *model = network->state = g_new(struct message_model, 1);
    *model = (struct message_model){.wire = wire_read(params),
                                    .chunk_bytes = (int32_t)params_integer(params, "network.chunk"),
                                    .link_free = g_new0(time_ns, topology->link_count),
                                    .send_free = g_new0(time_ns, topology->node_count),
                                    .receive_free = g_new0(time_ns, topology->node_count),
                                    .path = g_new(link_id, (size_t)2 * topology->router_count)};
    model->hop_ns = llround(model->wire.hop_cycles * model->wire.cycle_ns);
    return true;
}

static void destroy(struct network *network)
{
    struct message_model *model = network->state;
    g_free(model->link_free);
    g_free(model->send_free);
    g_free(model->receive_free);
    g_free(model->path);
    g_free(model->deaths);
    g_free(model);
}

static void links_changed(struct network *network)
{
    const struct topology *topology = network->topology;
    struct message_model *model = network->state;
    model->deaths = model->deaths ? model->deaths : g_new0(struct death, topology->link_count);
    uint32_t next_epoch = model->epoch + 1;
    for (link_id link = 0; link < topology->link_count; link++) {
        struct death *death = &model->deaths[link];
        if (topology->links[link].down && !death->lasts) {
            *death = (struct death){network->clock->now, model->epoch = next_epoch};
            model->link_free[link] = 0;
        }
        death->lasts = topology->links[link].down;
    }
}

/* Whether a link died before the chunk last sent had passed it. Past a relay its route is no longer known, so
 * there any death counts. */
static bool was_caught(const struct network *network, const struct parcel *parcel)
{
    const struct message_model *model = network->state;
    if (parcel->route.destination != parcel->to)
        return true;
    router_id entry = network->topology->entry_of[parcel->from];
    int32_t hops = routing_walk(network->routing, entry, parcel->route, model->path);
    for (int32_t i = 0; i < hops; i++) {
        const struct death *death = &model->deaths[model->path[i]];
        time_ns rest_ns = parcel->bytes_left ? 0 : (hops - i) * model->hop_ns;
        if (death->epoch > parcel->epoch && death->when <= network->clock->now - rest_ns)
            return true;
    }
    return false;
}

/* Returns when the reservation starts. */
static time_ns reserve(time_ns *free_at, time_ns earliest, time_ns length)
{
    time_ns start = MAX(earliest, *free_at);
    *free_at = start + length;
    return start;
}

/* From the sender's or a relay's port, which the chunk's head leaves at `head`, to the port at the route's
 * end. Returns when the head is through that. */
static time_ns cross(struct network *network, struct chunk chunk, int32_t hops, node_id to, time_ns head)
{
    struct message_model *model = network->state;
    time_ns *link_free = model->link_free, hop_ns = model->hop_ns;
    int64_t *link_bytes = network->link_bytes;
    if (G_UNLIKELY(network->topology->is_bus))
        head = reserve(&model->bus_free, head, chunk.link_ns);
    for (const link_id *link = model->path; link < model->path + hops; link++) {
        head = reserve(&link_free[*link], head, chunk.link_ns) + hop_ns;
        link_bytes[*link] += chunk.bytes;
    }
    return reserve(&model->receive_free[to], head, chunk.port_ns) + hop_ns;
}

static struct chunk cut_chunk(const struct message_model *model, struct parcel *parcel)
{
    struct chunk chunk = {.bytes = (int32_t)MIN(parcel->bytes_left, model->chunk_bytes)};
    parcel->bytes_left -= chunk.bytes;
    chunk.link_ns = (time_ns)((double)wire_flits(&model->wire, chunk.bytes) * model->wire.cycle_ns + 0.5);
    chunk.port_ns = MAX(chunk.link_ns, (time_ns)(chunk.bytes * model->wire.node_ns_per_byte + 0.5));
    return chunk;
}

static void arrive_anyway(struct event *event)
{
    struct parcel *parcel = OWNER(event, struct parcel, event);
    parcel->arrive(parcel);
}

static void chunk_gone(struct event *event);

static void inject(struct network *network, struct parcel *parcel)
{
    struct message_model *model = network->state;
    struct chunk chunk = cut_chunk(model, parcel);
    time_ns head = network->clock->now, unhindered_ns = 0;
    struct route route;
    node_id at = parcel->from;
    do {
        router_id entry = network->topology->entry_of[at];
        route = (struct route){.destination = parcel->to};
        if (G_UNLIKELY(!routing_begin(network->routing, entry, &route))) {
            parcel->event.fire = arrive_anyway;
            clock_schedule(network->clock, &parcel->event, head + model->hop_ns);
            return;
        }
        if (at == parcel->from)
            parcel->route = route;
        int32_t hops = routing_walk(network->routing, entry, route, model->path);
        head = cross(network, chunk, hops, route.destination,
                     reserve(&model->send_free[at], head, chunk.port_ns));
        unhindered_ns += (hops + 1) * model->hop_ns;
    } while ((at = route.destination) != parcel->to);

    /* Back-pressure: the next chunk follows only as this one moves. */
    parcel->epoch = model->epoch;
    parcel->event.fire = chunk_gone;
    clock_schedule(network->clock, &parcel->event,
                   head + chunk.port_ns - (parcel->bytes_left ? unhindered_ns : 0));
}

static void chunk_gone(struct event *event)
{
    struct parcel *parcel = OWNER(event, struct parcel, event);
    struct network *network = parcel->network;
    const struct message_model *model = network->state;
    if (G_UNLIKELY(parcel->epoch != model->epoch) && was_caught(network, parcel)) {
        parcel->bytes_left += (parcel->bytes - parcel->bytes_left - 1) % model->chunk_bytes + 1;
        network->resent++;
    } else if (!parcel->bytes_left) {
        parcel->arrive(parcel);
        return;
    }
    inject(network, parcel);
}

NETWORK_MODEL(message, "message", create, destroy, inject, links_changed);
