/* The message model. A parcel goes in bounded chunks, and a chunk reserves the sender's port, each link of
 * its route and the receiver's port, in turn and cut-through. So contention shows, and a long parcel cannot
 * shut out a short one. */
#include "torus/network.h"
#include "torus/wire.h"

PARAM(chunk, "network.chunk", PARAM_SIZE, "8K", "The most that the message model sends at once", .least = 8,
      .most = 1 << 24);

struct message_model {
    struct wire wire;
    time_ns hop_ns;
    int32_t chunk_bytes;
    time_ns *link_free, *send_free, *receive_free;
    link_id *path;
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
    g_free(model);
}

/* Returns when the reservation starts. */
static time_ns reserve(time_ns *free_at, time_ns earliest, time_ns length)
{
    time_ns start = MAX(earliest, *free_at);
    *free_at = start + length;
    return start;
}

static void arrive(struct event *event)
{
    struct parcel *parcel = OWNER(event, struct parcel, event);
    parcel->arrive(parcel);
}

static void inject(struct network *network, struct parcel *parcel)
{
    struct message_model *model = network->state;
    int32_t bytes = (int32_t)MIN(parcel->bytes_left, model->chunk_bytes);
    time_ns link_ns = (time_ns)((double)wire_flits(&model->wire, bytes) * model->wire.cycle_ns + 0.5);
    time_ns port_ns = MAX(link_ns, (time_ns)(bytes * model->wire.node_ns_per_byte + 0.5));
    int32_t hops = routing_path(network->routing, parcel->from, parcel->to, model->path);
    g_assert(hops >= 0);

    time_ns head = reserve(&model->send_free[parcel->from], network->clock->now, port_ns), waited = -head;
    for (int32_t i = 0; i < hops; i++) {
        head = reserve(&model->link_free[model->path[i]], head, link_ns) + model->hop_ns;
        network->link_bytes[model->path[i]] += bytes;
    }
    head = reserve(&model->receive_free[parcel->to], head, port_ns);
    waited += head - hops * model->hop_ns;

    parcel->bytes_left -= bytes;
    if (parcel->bytes_left) {
        /* Back-pressure: the next chunk follows only as this one moves. */
        clock_schedule(network->clock, &parcel->event, model->send_free[parcel->from] + waited);
        return;
    }
    parcel->event.fire = arrive;
    clock_schedule(network->clock, &parcel->event, head + model->hop_ns + port_ns);
}

NETWORK_MODEL(message, "message", create, destroy, inject);
