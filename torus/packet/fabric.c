/* Builds a fabric, takes packets in, and turns the timing wheel. */
#include "torus/packet/state.h"

#include "pe/pages.h"

enum { BLOCK_ITEMS = 256, MOST_BLOCK_ITEMS = 1 << 17, CACHED_PORTS = 1 << 12, MOST_BUFFERS = 1 << 27 };

/* Zeroed, and freed with the fabric. With small pages, translating addresses would take most of a large
 * fabric's time. */
static void *new_table(struct fabric *fabric, size_t count, size_t size)
{
    char *block = g_malloc0(count * size + CACHE_LINE_BYTES);
    g_ptr_array_add(fabric->blocks, block);
    pages_prefer_huge(block, count * size);
    return block + -(uintptr_t)block % CACHE_LINE_BYTES;
}

static void set_port(struct fabric *fabric, port_id id, int32_t upstream, router_id router,
                     int32_t extra_cycles)
{
    struct gate gate = {.best = UINT64_MAX, .extra_cycles = (int16_t)extra_cycles};
    fabric->ports[id] = (struct port){gate, gate, .room = UINT64_MAX, .router = router, .seat = id};
    fabric->upstream[id] = upstream;
}

static void wire_ports(struct fabric *fabric)
{
    const struct topology *topology = fabric->topology;
    int32_t injections = fabric->first_ejection - fabric->first_injection;
    for (link_id link = 0; link < topology->link_count; link++) {
        const struct link *wire = &topology->links[link];
        set_port(fabric, link, wire->from, wire->to, link_extra_cycles(topology, link));
        if (topology->dimensions)
            fabric->ports[link].seat = wire->back - topology->first_link[wire->to];
    }
    for (int32_t i = 0; i < injections; i++) {
        node_id node = i / fabric->design.local_inputs;
        set_port(fabric, fabric->first_injection + i, topology->router_count + i, topology->entry_of[node],
                 port_extra_cycles(topology, node));
        set_port(fabric, fabric->first_source + i, -1, -1, 0);
    }
    for (int32_t i = 0; i < fabric->first_source - fabric->first_ejection; i++) {
        node_id node = i / fabric->design.local_outputs;
        set_port(fabric, fabric->first_ejection + i, topology->router_of[node], -1,
                 port_extra_cycles(topology, node));
    }
    fabric->parked = g_new(channel_id, topology->router_count + injections);
    for (int32_t i = 0; i < topology->router_count + injections; i++)
        fabric->parked[i] = -1;
}

static int64_t outstanding_flits(const void *carrier, link_id link)
{
    const struct fabric *fabric = carrier;
    int64_t packets = 0;
    for (int lane = 0; lane < fabric->plan.count; lane++)
        packets += fabric->channels[channel_at(fabric, link, lane)].used;
    return packets * fabric->longest_flits;
}

struct fabric *fabric_new(struct routing *routing, const struct router_design *design,
                          struct fabric_client *client, GError **error)
{
    const struct topology *topology = routing->topology;
    g_autofree struct fabric *fabric = g_new(struct fabric, 1);
    *fabric = (struct fabric){.routing = routing,
                              .topology = topology,
                              .is_bus = topology->is_bus,
                              .random = random_stream(routing->random.state, "router"),
                              .client = client,
                              .design = *design,
                              .first_injection = topology->link_count};
    if (!router_plan(design, &fabric->plan, error))
        return NULL;
    fabric->channel_bits = (int)g_bit_storage(fabric->plan.count - 1);
    fabric->first_ejection = fabric->first_injection + topology->node_count * design->local_inputs;
    fabric->first_source = fabric->first_ejection + topology->node_count * design->local_outputs;
    fabric->port_count = fabric->first_source + topology->node_count * design->local_inputs;
    if (fabric->port_count > MOST_BUFFERS >> fabric->channel_bits) {
        (void)fail(error, "%s is too large to simulate with %d virtual channels", topology->name,
                   fabric->plan.count);
        return NULL;
    }
    fabric->is_large = fabric->port_count > CACHED_PORTS;
    fabric->blocks = g_ptr_array_new_with_free_func(g_free);
    fabric->ports = new_table(fabric, fabric->port_count, sizeof(struct port));
    fabric->channels = new_table(fabric, channel_at(fabric, fabric->port_count, 0), sizeof(struct channel));
    fabric->upstream = g_new(int32_t, fabric->port_count);
    fabric->next_parked = g_new(channel_id, channel_at(fabric, fabric->port_count, 0));
    fabric->productive = g_new(link_id, topology->link_count + 1);
    wire_ports(fabric);
    routing->outstanding = outstanding_flits;
    routing->carrier = fabric;
    return g_steal_pointer(&fabric);
}

void fabric_free(struct fabric *fabric)
{
    fabric->routing->outstanding = NULL;
    g_ptr_array_unref(fabric->blocks);
    g_free(fabric->upstream);
    g_free(fabric->next_parked);
    g_free(fabric->parked);
    g_free(fabric->bids);
    g_free(fabric->productive);
    g_free(fabric);
}

/* Chains a new block of items whose first field is `next`. */
static void *new_spares(struct fabric *fabric, int64_t count, size_t size)
{
    char *block = new_table(fabric, count, size);
    for (int64_t i = 0; i < count; i++) {
        void *next = i + 1 < count ? block + (i + 1) * size : NULL;
        memcpy(block + i * size, &next, sizeof next);
    }
    return block;
}

struct batch *fabric_new_batch(struct fabric *fabric, struct batch *next)
{
    struct batch *batch =
        fabric->spare_batches ? fabric->spare_batches : new_spares(fabric, BLOCK_ITEMS, sizeof *batch);
    fabric->spare_batches = batch->next;
    fabric->batches_due++;
    batch->next = next;
    batch->count = 0;
    return batch;
}

static void free_batches(struct fabric *fabric, struct batch *batch)
{
    for (struct batch *next; batch; batch = next) {
        next = batch->next;
        batch->next = fabric->spare_batches;
        fabric->spare_batches = batch;
        fabric->batches_due--;
    }
}

void fabric_send(struct fabric *fabric, const struct cargo *cargo)
{
    struct packet *packet =
        fabric->spare_packets
            ? fabric->spare_packets
            : new_spares(fabric, BLOCK_ITEMS + MIN(fabric->packets, MOST_BLOCK_ITEMS), sizeof *packet);
    fabric->spare_packets = packet->next;
    fabric->packets++;
    fabric->longest_flits = MAX(fabric->longest_flits, cargo->flits);
    *packet = (struct packet){
        .ready = cargo->born, .route.destination = cargo->to, .serial = fabric->serial++, .cargo = *cargo};
    packet->cargo.port_cycles = MAX(cargo->port_cycles, cargo->flits);
    channel_push(fabric, source_queue(fabric, cargo->from, cargo), packet);
}

int32_t fabric_queued(const struct fabric *fabric, const struct cargo *cargo)
{
    return fabric->channels[source_queue(fabric, cargo->from, cargo)].used;
}

static void unpark(struct fabric *fabric, port_id output)
{
    fabric->ports[output].output.awaited = false;
    for (channel_id *link = &fabric->parked[fabric->upstream[output]]; *link >= 0;) {
        channel_id id = *link;
        struct channel *channel = &fabric->channels[id];
        bool waits = channel->head && channel->head->steered;
        if (waits && !packet_wants(channel->head, output)) {
            link = &fabric->next_parked[id];
            continue;
        }
        *link = fabric->next_parked[id];
        channel->parked = false;
        if (waits)
            channel_wake(fabric, id, fabric->cycle);
    }
}

static void return_credit(struct fabric *fabric, channel_id id)
{
    struct port *port = &fabric->ports[port_of(fabric, id)];
    int lane = lane_of(fabric, id);
    /* It lacked room exactly if it was full. */
    if (fabric->channels[id].used-- != channel_slots(fabric, port_of(fabric, id), lane))
        return;
    port->room |= UINT64_C(1) << lane;
    if (port->output.awaited)
        unpark(fabric, port_of(fabric, id));
}

static void run_cycle(struct fabric *fabric)
{
    int slot = fabric->cycle & (WHEEL_SLOTS - 1);
    struct batch *credits = g_steal_pointer(&fabric->credits[slot]);
    for (const struct batch *batch = credits; batch; batch = batch->next) {
        for (int32_t i = 0; i < batch->count; i++)
            return_credit(fabric, batch->channels[i]);
    }
    free_batches(fabric, credits);
    struct batch *due = g_steal_pointer(&fabric->alarms[slot]);
    fabric_arbitrate(fabric, due, fabric->cycle++);
    free_batches(fabric, due);
}

int64_t fabric_next_cycle(const struct fabric *fabric)
{
    if (!fabric->batches_due)
        return CYCLE_NEVER;
    int64_t cycle = fabric->cycle;
    while (!fabric->alarms[cycle & (WHEEL_SLOTS - 1)] && !fabric->credits[cycle & (WHEEL_SLOTS - 1)])
        cycle++;
    return cycle;
}

void fabric_advance(struct fabric *fabric, int64_t end)
{
    for (int64_t cycle; (cycle = fabric_next_cycle(fabric)) < end;) {
        fabric->cycle = cycle;
        run_cycle(fabric);
    }
    fabric->cycle = MAX(fabric->cycle, end);
}

int64_t fabric_cycle(const struct fabric *fabric)
{
    return fabric->cycle;
}

int64_t fabric_packets(const struct fabric *fabric)
{
    return fabric->packets;
}
