/* The packet model: parcels are cut into packets as their node can send them, and cross the fabric. One event
 * stands at the fabric's next cycle with work, so an idle network has none. */
#include "torus/network.h"
#include "torus/packet/fabric.h"

enum { LANE_REQUEST, LANE_REPLY, LANES };

/* The parcels of one class at a port of a node. They take turns of a chunk each, and one packet at a time is
 * in the fabric's queue. */
struct lane {
    struct parcel *first, *last;
    int32_t turn_bytes;
    bool feeding;
};

struct packet_model {
    struct network *network;
    struct fabric *fabric;
    struct fabric_client client;
    struct lane *lanes;
    int32_t chunk_bytes;
    struct event tick;
    int64_t tick_cycle;
    /* Cycles are counted from the last time that the fabric was idle, so that a double holds them exactly. */
    time_ns epoch_ns;
    int64_t epoch_cycle;
};

static time_ns time_of(const struct packet_model *model, int64_t cycle)
{
    time_ns when =
        model->epoch_ns + llround((double)(cycle - model->epoch_cycle) * model->network->wire.cycle_ns);
    return MAX(when, model->network->clock->now);
}

static void catch_up(struct packet_model *model)
{
    time_ns now = model->network->clock->now;
    if (!event_scheduled(&model->tick)) {
        model->epoch_ns = now;
        model->epoch_cycle = fabric_cycle(model->fabric);
    }
    fabric_advance(model->fabric, model->epoch_cycle + llround((double)(now - model->epoch_ns) /
                                                               model->network->wire.cycle_ns));
}

static void schedule_tick(struct packet_model *model)
{
    int64_t cycle = fabric_next_cycle(model->fabric);
    if (cycle == CYCLE_NEVER || (cycle == model->tick_cycle && event_scheduled(&model->tick)))
        return;
    model->tick_cycle = cycle;
    clock_schedule(model->network->clock, &model->tick, time_of(model, cycle));
}

static void tick(struct event *event)
{
    struct packet_model *model = OWNER(event, struct packet_model, tick);
    fabric_advance(model->fabric, model->tick_cycle + 1);
    schedule_tick(model);
}

static void join_lane(struct lane *lane, struct parcel *parcel)
{
    parcel->next = NULL;
    *(lane->first ? &lane->last->next : &lane->first) = parcel;
    lane->last = parcel;
}

/* Rounded from the start of the parcel, so that the fractions of a cycle add up. */
static int64_t node_cycles(const struct wire *wire, int64_t bytes)
{
    return (int64_t)((double)bytes * wire->port_ns_per_byte / wire->cycle_ns + 0.5);
}

static struct lane *lane_at(const struct packet_model *model, node_id node, int port, int kind)
{
    return &model->lanes[(node * model->network->wire.node_ports + port) * LANES + kind];
}

static void feed(struct packet_model *model, node_id node, int port, int kind)
{
    static const uint8_t classes[LANES] = {CLASS_REQUEST, CLASS_BLOCK_RESPONSE};
    struct lane *lane = lane_at(model, node, port, kind);
    struct parcel *parcel = lane->first;
    lane->feeding = parcel != NULL;
    if (!parcel)
        return;
    const struct wire *wire = &model->network->wire;
    int32_t bytes = (int32_t)MIN(parcel->bytes_left, wire->data_flits * wire->flit_bytes);
    int64_t done = parcel->bytes - parcel->bytes_left;
    int64_t port_cycles = node_cycles(wire, done + bytes) - node_cycles(wire, done);
    fabric_send(model->fabric, &(struct cargo){.from = node,
                                               .to = parcel->to,
                                               .flits = (int32_t)wire_flits(wire, bytes),
                                               .port_cycles = (int32_t)MIN(port_cycles, INT32_MAX),
                                               .weight = bytes,
                                               .class = classes[kind],
                                               .entry = parcel->entry,
                                               .exit = parcel->exit,
                                               .tag = kind,
                                               .owner = parcel,
                                               .born = fabric_cycle(model->fabric)});
    parcel->packets_out++;
    parcel->bytes_left -= bytes;
    lane->turn_bytes += bytes;
    if (parcel->bytes_left && lane->turn_bytes < model->chunk_bytes)
        return;
    lane->turn_bytes = 0;
    lane->first = parcel->next;
    if (parcel->bytes_left)
        join_lane(lane, parcel);
}

static void sent(struct fabric_client *client, const struct cargo *cargo, G_GNUC_UNUSED int64_t cycle)
{
    feed(OWNER(client, struct packet_model, client), cargo->from, cargo->entry, cargo->tag);
}

static void arrive(struct event *event)
{
    struct parcel *parcel = OWNER(event, struct parcel, event);
    parcel->arrive(parcel);
}

/* The owner hears in an event of its own, so that it never runs in the middle of a cycle. */
static const struct cargo *deliver(struct fabric_client *client, const struct cargo *cargo,
                                   G_GNUC_UNUSED int32_t hops, int64_t cycle)
{
    struct packet_model *model = OWNER(client, struct packet_model, client);
    struct parcel *parcel = cargo->owner;
    if (--parcel->packets_out == 0 && !parcel->bytes_left) {
        parcel->event.fire = arrive;
        clock_schedule(model->network->clock, &parcel->event, time_of(model, cycle));
    }
    return NULL;
}

static void crossed(G_GNUC_UNUSED struct fabric_client *client, const struct cargo *cargo, link_id link,
                    G_GNUC_UNUSED int lane)
{
    struct link_load *load = &parcel_loads(cargo->owner)[link];
    load->bytes += cargo->weight;
    load->flits += cargo->flits;
}

static void inject(struct network *network, struct parcel *parcel)
{
    struct packet_model *model = network->state;
    int kind = parcel->is_reply ? LANE_REPLY : LANE_REQUEST;
    struct lane *lane = lane_at(model, parcel->from, parcel->entry, kind);
    catch_up(model);
    parcel->packets_out = 0;
    join_lane(lane, parcel);
    if (!lane->feeding)
        feed(model, parcel->from, parcel->entry, kind);
    schedule_tick(model);
}

static void links_changed(struct network *network)
{
    struct packet_model *model = network->state;
    if (!fabric_packets(model->fabric))
        return;
    catch_up(model);
    fabric_reroute(model->fabric);
    schedule_tick(model);
}

static bool create(struct network *network, const struct params *params, GError **error)
{
    g_autofree struct packet_model *model = g_new(struct packet_model, 1);
    struct router_design design = router_read(params, network->routing);
    design.shares_port = wire_shares_port(params, network->topology);
    design.local_inputs = MAX(design.local_inputs, network->wire.node_ports);
    design.local_outputs = MAX(design.local_outputs, network->wire.node_ports);
    *model = (struct packet_model){.network = network,
                                   .client = {sent, deliver, crossed, .resent = &network->resent},
                                   .chunk_bytes = (int32_t)params_integer(params, "network.chunk"),
                                   .tick.fire = tick};
    model->fabric = fabric_new(network->routing, &design, &model->client, error);
    if (!model->fabric)
        return params_blame(params, "network.model", error);
    model->lanes =
        g_new0(struct lane, (size_t)network->topology->node_count * network->wire.node_ports * LANES);
    network->state = g_steal_pointer(&model);
    return true;
}

static void destroy(struct network *network)
{
    struct packet_model *model = network->state;
    clock_cancel(network->clock, &model->tick);
    fabric_free(model->fabric);
    g_free(model->lanes);
    g_free(model);
}

NETWORK_MODEL(packet, "packet", create, destroy, inject, links_changed);
