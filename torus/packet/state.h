/* The fabric's insides. There is no structure for a router: the unit of work is the packet at the head of a
 * virtual channel, which sleeps in a timing wheel until its ports are free, or is parked until a credit
 * comes. So a cycle costs what moves in it, whatever the size of the network or the radix of its routers.
 *
 * A port is a wire with the output that feeds it and the buffers that it fills. Ports are numbered: the
 * links, then nodes' injection ports, their ejection ports, and their source queues, which no wire fills. A
 * packet joins its next channel when it is granted, and may leave that when it is `ready`. */
#pragma once

#include "pe/prefetch.h"
#include "torus/packet/fabric.h"

typedef int32_t port_id;
typedef int32_t channel_id; /* port << channel_bits | virtual channel */

/* The wheel reaches as far as a credit over the longest link, for a grant that is booked ahead. */
enum { MOST_BOOKED_AHEAD = 191, WHEEL_SLOTS = 2048, BATCH_CHANNELS = 61 };

struct packet {
    struct packet *next;
    int64_t ready;

    /* Where it may go from the head of its channel, once `steered`. */
    uint64_t allowed; /* the channels of `output` */
    uint64_t choices; /* more outputs, for their adaptive channels: a bit for each from first_choice */
    port_id output, first_choice;
    uint32_t escape_state; /* the route's, if it takes an escape channel */
    bool passes_via;       /* likewise */
    bool steered, detours; /* `output` is no step nearer */

    bool escaped, stays_escaped, resent;
    struct route route;
    int32_t hops;
    channel_id awaits; /* in an inbox: the source queue that is too full for its answer */
    uint32_t serial;
    struct cargo cargo;
};

struct channel {
    struct packet *head, *tail;
    int64_t ready;  /* when the head may be granted */
    int32_t used;   /* slots, as the sender sees them */
    uint16_t alarm; /* its slot of the wheel plus one, or 0 */
    bool parked;
};

/* One side of a router's crossbar, with its round-robin arbiter. */
struct gate {
    int64_t free_at;
    uint64_t best; /* the lowest key among this cycle's bids */
    port_id turn;
    uint8_t channel_turn;
    bool awaited; /* an output, by a parked channel */
    /* What a long wire adds: at an output to the way there, at an input to its credits. */
    int16_t extra_cycles;
};

struct port {
    struct gate output, input;
    uint64_t room;    /* the channels that have a free slot */
    router_id router; /* that it leads into */
    int32_t seat;     /* its place in the turns of that router's outputs */
};

/* A hop is quicker for each line of the host's cache that it does not touch. */
G_STATIC_ASSERT(sizeof(struct port) == CACHE_LINE_BYTES && sizeof(struct channel) == CACHE_LINE_BYTES / 2);

struct batch {
    struct batch *next;
    int32_t count;
    channel_id channels[BATCH_CHANNELS];
};

/* A head's request for one output. */
struct bid {
    struct gate *gate[2]; /* in the order in which they choose */
    uint64_t key[2];
    channel_id channel;
    port_id output;
};

struct fabric {
    int64_t cycle, packets;
    struct port *ports;
    struct channel *channels;
    int channel_bits;
    port_id first_injection, first_ejection, first_source, port_count;
    channel_id *parked;      /* by router, then by injection port; lists end in -1 */
    channel_id *next_parked; /* by channel */
    int32_t *upstream;       /* by port: its list in `parked` */

    struct batch *alarms[WHEEL_SLOTS], *credits[WHEEL_SLOTS], *spare_batches;
    int64_t batches_due;
    struct bid *bids;
    int32_t bid_count, bid_capacity;
    struct packet *spare_packets;
    GPtrArray *blocks; /* of the ports, channels, packets and batches */
    uint32_t serial;
    int32_t longest_flits; /* of the packets so far: what a slot stands for */

    struct routing *routing;
    const struct topology *topology;
    bool is_bus;
    bool is_large;       /* for the host's caches */
    link_id *productive; /* room for the links of any router */
    struct random random;
    struct fabric_client *client;
    struct router_design design;
    struct channel_plan plan;
};

/* Fills in where a head may go. False if there is no way on. */
bool fabric_steer(struct fabric *fabric, port_id at, struct packet *packet);

/* One cycle's bids, grants and deliveries, for the channels whose alarms are in the list. */
void fabric_arbitrate(struct fabric *fabric, const struct batch *due, int64_t now);

/* For a packet that has no way on from a port. It is sent again, or delivered if its source has no way
 * either. */
void fabric_turn_back(struct fabric *fabric, port_id at, struct packet *packet);

/* Sends a packet on from the relay that it has reached. */
void fabric_relay(struct fabric *fabric, struct packet *packet);

struct batch *fabric_new_batch(struct fabric *fabric, struct batch *next);

static inline channel_id channel_at(const struct fabric *fabric, port_id port, int channel)
{
    return port << fabric->channel_bits | channel;
}

static inline port_id port_of(const struct fabric *fabric, channel_id id)
{
    return id >> fabric->channel_bits;
}

static inline int lane_of(const struct fabric *fabric, channel_id id)
{
    return id & ((1 << fabric->channel_bits) - 1);
}

static inline enum port_kind kind_of(const struct fabric *fabric, port_id port)
{
    return port < fabric->first_injection  ? PORT_LINK
           : port < fabric->first_ejection ? PORT_INJECTION
           : port < fabric->first_source   ? PORT_EJECTION
                                           : PORT_SOURCE;
}

static inline channel_id source_queue(const struct fabric *fabric, node_id node, const struct cargo *cargo)
{
    int32_t inputs = fabric->design.local_inputs;
    return channel_at(fabric, fabric->first_source + node * inputs + MIN(cargo->entry, inputs - 1),
                      fabric->plan.group[cargo->class]);
}

static inline channel_id inbox(const struct fabric *fabric, node_id node, const struct cargo *cargo)
{
    int32_t outputs = fabric->design.local_outputs;
    return channel_at(fabric, fabric->first_ejection + node * outputs + MIN(cargo->exit, outputs - 1),
                      __builtin_ctzll(fabric->plan.escape[cargo->class][ESCAPE_0]));
}

static inline int32_t channel_slots(const struct fabric *fabric, port_id port, int lane)
{
    if (kind_of(fabric, port) != PORT_EJECTION)
        return fabric->plan.slots[lane];
    return fabric->client->inbox_slots ? fabric->client->inbox_slots : UNBOUNDED;
}

static inline void wheel_add(struct fabric *fabric, struct batch **slot, channel_id id)
{
    if (!*slot || (*slot)->count == BATCH_CHANNELS)
        *slot = fabric_new_batch(fabric, *slot);
    (*slot)->channels[(*slot)->count++] = id;
}

/* Has the head looked at by that cycle. Waking early is harmless, which is how a far cycle is reached. */
static inline void channel_wake(struct fabric *fabric, channel_id id, int64_t cycle)
{
    struct channel *channel = &fabric->channels[id];
    int64_t last = fabric->cycle - 1, ahead = CLAMP(cycle - last, 1, WHEEL_SLOTS - 1);
    if (channel->alarm && ((channel->alarm - 1 - last) & (WHEEL_SLOTS - 1)) <= ahead)
        return;
    channel->alarm = ((last + ahead) & (WHEEL_SLOTS - 1)) + 1;
    wheel_add(fabric, &fabric->alarms[channel->alarm - 1], id);
}

static inline void channel_push(struct fabric *fabric, channel_id id, struct packet *packet)
{
    struct channel *channel = &fabric->channels[id];
    packet->next = NULL;
    packet->steered = false;
    channel->used++;
    if (channel->head) {
        channel->tail = channel->tail->next = packet;
        return;
    }
    channel->head = channel->tail = packet;
    channel->ready = MAX(channel->ready, packet->ready);
    channel_wake(fabric, id, channel->ready);
}

/* The head leaves at `cycle`, and the next may follow from `then`. */
static inline struct packet *channel_pop(struct fabric *fabric, channel_id id, int64_t cycle, int64_t then)
{
    struct channel *channel = &fabric->channels[id];
    struct packet *packet = channel->head;
    channel->head = packet->next;
    channel->ready = then;
    if (channel->head) {
        channel->ready = MAX(then, channel->head->ready);
        channel_wake(fabric, id, channel->ready);
    }
    if (port_of(fabric, id) >= fabric->first_source) {
        channel->used--;
        return packet;
    }
    int64_t credited =
        cycle + fabric->design.credit_cycles + fabric->ports[port_of(fabric, id)].input.extra_cycles;
    wheel_add(fabric, &fabric->credits[credited & (WHEEL_SLOTS - 1)], id);
    return packet;
}

static inline bool packet_wants(const struct packet *packet, port_id port)
{
    uint32_t choice = (uint32_t)(port - packet->first_choice);
    return packet->output == port || (choice < 64 && packet->choices >> choice & 1);
}
