/* The message model. A node's parcels take turns to send a bounded chunk, so a long parcel cannot shut out a
 * short one, and a chunk that is held up keeps the others waiting. contention.c times each chunk. One whose
 * link died under it is sent again when it fails to arrive. */
#include "torus/contention.h"

PARAM(chunk_size, "network.chunk", PARAM_SIZE, "8K", "The most that the message model sends at once",
      .least = 8, .most = 1 << 24);

/* A link's last death. */
struct death {
    time_ns when;
    uint32_t epoch;
    bool lasts;
};

/* Each port of a node has one for requests and one for replies. The stream's turn is scheduled while parcels
 * wait. */
struct lane {
    struct stream stream;
    struct parcel *first, *last;
};

enum { LANES = 2 };

struct message_model {
    struct contention *contention;
    struct lane *lanes;
    time_ns hop_ns;
    int32_t chunk_bytes;
    link_id *path;
    uint32_t epoch;       /* counts the changes that have killed links */
    struct death *deaths; /* by link; NULL until the first */
};

static bool create(struct network *network, const struct params *params, G_GNUC_UNUSED GError **error)
{
    const struct topology *topology = network->topology;
    struct message_model *model = network->state = g_new(struct message_model, 1);
    *model = (struct message_model){
        .contention = contention_new(network, params),
        .lanes = g_new0(struct lane, (size_t)LANES * network->wire.node_ports * topology->node_count),
        .hop_ns = llround(network->wire.hop_cycles * network->wire.cycle_ns),
        .chunk_bytes = (int32_t)params_integer(params, "network.chunk"),
        .path = g_new(link_id, routing_most_hops(network->routing))};
    return true;
}

static void destroy(struct network *network)
{
    struct message_model *model = network->state;
    for (int32_t i = 0; i < LANES * network->wire.node_ports * network->topology->node_count; i++)
        clock_cancel(network->clock, &model->lanes[i].stream.turn);
    contention_free(model->contention);
    g_free(model->lanes);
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
            contention_forget(model->contention, link);
        }
        death->lasts = topology->links[link].down;
    }
}

/* Whether a link died before the chunk last sent had passed it. Past a relay its route is no longer known, so
 * there any death counts; nor is an adaptive one, for which the planned route stands in. */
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

static void arrive_anyway(struct event *event)
{
    struct parcel *parcel = OWNER(event, struct parcel, event);
    parcel->arrive(parcel);
}

static void chunk_gone(struct event *event);

/* A route that ends at a relay goes on from there. */
static void send_chunk(struct network *network, struct stream *stream, struct parcel *parcel)
{
    struct message_model *model = network->state;
    int32_t bytes = (int32_t)MIN(parcel->bytes_left, model->chunk_bytes);
    time_ns now = network->clock->now, slowest_ns = 0, flight_ns = 0;
    struct route route;
    node_id at = parcel->from;
    do {
        route = (struct route){.destination = parcel->to};
        if (G_UNLIKELY(!routing_begin(network->routing, network->topology->entry_of[at], &route))) {
            parcel->event.fire = arrive_anyway;
            clock_schedule(network->clock, &parcel->event, now + model->hop_ns);
            return;
        }
        if (at == parcel->from)
            parcel->route = route;
        time_ns leg_ns = contention_cross(model->contention, stream, parcel, at, route, bytes, &flight_ns);
        slowest_ns = MAX(slowest_ns, leg_ns);
    } while ((at = route.destination) != parcel->to);

    parcel->bytes_left -= bytes;
    parcel->epoch = model->epoch;
    parcel->event.fire = chunk_gone;
    stream->free_at = now + slowest_ns;
    stream->gone = &parcel->event;
    stream->flight_ns = parcel->bytes_left ? 0 : flight_ns;
    clock_schedule(network->clock, stream->gone, stream->free_at + stream->flight_ns);
}

static void take_turn(struct event *event)
{
    struct lane *lane = OWNER(event, struct lane, stream.turn);
    struct parcel *parcel = lane->first;
    struct network *network = parcel->network;
    lane->first = parcel->next;
    send_chunk(network, &lane->stream, parcel);
    if (lane->first)
        clock_schedule(network->clock, event, MAX(network->clock->now, lane->stream.free_at));
}

static void inject(struct network *network, struct parcel *parcel)
{
    struct message_model *model = network->state;
    struct lane *lane =
        &model->lanes[LANES * (parcel->from * network->wire.node_ports + parcel->entry) + parcel->is_reply];
    if (!lane->first && lane->stream.free_at <= network->clock->now) {
        send_chunk(network, &lane->stream, parcel);
        return;
    }
    if (!lane->first) {
        lane->stream.turn.fire = take_turn;
        clock_schedule(network->clock, &lane->stream.turn, lane->stream.free_at);
    }
    parcel->next = NULL;
    *(lane->first ? &lane->last->next : &lane->first) = parcel;
    lane->last = parcel;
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
