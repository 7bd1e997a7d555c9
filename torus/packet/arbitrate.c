/* One cycle of every router that has work. Heads bid for the outputs that they could take. One side of the
 * crossbar keeps its best bid, then the other side its best of those, and what is left is granted. A bid's
 * key is its rank, then its distance from the arbiter's turn; the lowest wins. */
#include "torus/packet/prefetch.h"

enum {
    INJECTION_CYCLES = 3, /* two to the router, and one there before a grant */
    RANK_SHIFT = 44,
    PREFERENCE_SHIFT = 40,
    MOST_APPEAL = 7,
    RANK_ORDINARY = 1 << 19, /* ranks below are for starving packets, by age; 0 is for the special class */
};

G_STATIC_ASSERT(MOST_BOOKED_AHEAD + MOST_CREDIT_CYCLES + MOST_LINK_CYCLES < WHEEL_SLOTS);

/* A head while it looks at its outputs. */
struct bidder {
    channel_id id;
    port_id input;
    const struct packet *packet;
    uint64_t rank;
    int64_t latest;  /* the last cycle at which a grant made now may start */
    int64_t soonest; /* when a port that it passed over is free */
    bool lacks_room;
};

/* The port by which the same node sends. */
static inline port_id injection_beside(const struct fabric *fabric, port_id ejection)
{
    int32_t nth = ejection - fabric->first_ejection, outputs = fabric->design.local_outputs,
            inputs = fabric->design.local_inputs;
    return fabric->first_injection + nth / outputs * inputs + nth % outputs % inputs;
}

/* A bus carries one packet at a time, so all its outputs are one gate. So are the two ways of a shared port.
 */
static inline struct gate *output_gate(struct fabric *fabric, port_id id)
{
    if (G_UNLIKELY(fabric->is_bus) && id >= fabric->first_ejection)
        id = fabric->first_ejection;
    else if (fabric->design.shares_port && id >= fabric->first_ejection)
        id = injection_beside(fabric, id);
    return &fabric->ports[id].output;
}

static inline uint64_t channels_wanted(const struct fabric *fabric, const struct packet *packet,
                                       port_id output)
{
    return output == packet->output ? packet->allowed : fabric->plan.adaptive[packet->cargo.class];
}

static inline uint64_t ordinary_rank(const struct fabric *fabric, port_id input, int class)
{
    enum priority priority = fabric->design.priority;
    if (class == CLASS_SPECIAL)
        return 0;
    return RANK_ORDINARY +
           (priority & PRIORITY_ROTARY && kind_of(fabric, input) == PORT_INJECTION ? CLASS_COUNT : 0) +
           (priority & PRIORITY_DEPENDENCE ? CLASS_SPECIAL - class : 0);
}

static inline int32_t free_slots(const struct fabric *fabric, link_id link, int lane)
{
    return fabric->plan.slots[lane] - fabric->channels[channel_at(fabric, link, lane)].used;
}

/* Of some channels of a link. The last wins a tie, since a class's own adaptive ones come last. */
static inline int emptiest(const struct fabric *fabric, link_id link, uint64_t lanes)
{
    int best = __builtin_ctzll(lanes);
    while (lanes &= lanes - 1) {
        if (free_slots(fabric, link, __builtin_ctzll(lanes)) >= free_slots(fabric, link, best))
            best = __builtin_ctzll(lanes);
    }
    return best;
}

static inline bool seeks_room(const struct fabric *fabric)
{
    return fabric->design.seeks_room && fabric->design.adaptivity == ADAPTIVE_ON;
}

/* How little a packet likes an output, from 0 to 15. It would rather find room, or else stay adaptive, and
 * then perhaps go straight. */
static inline uint64_t reluctance(const struct fabric *fabric, const struct bidder *bidder, port_id output)
{
    if (fabric->design.adaptivity != ADAPTIVE_ON || !bidder->packet->choices)
        return 0;
    const struct link *links = fabric->topology->links;
    uint64_t lanes = fabric->ports[output].room & channels_wanted(fabric, bidder->packet, output);
    int32_t appeal = !!(lanes & fabric->plan.adaptive[bidder->packet->cargo.class]);
    if (seeks_room(fabric))
        appeal = MIN(MOST_APPEAL, free_slots(fabric, output, emptiest(fabric, output, lanes)));
    bool turns = fabric->design.prefers_straight && bidder->input < fabric->first_injection &&
                 links[bidder->input].dimension != links[output].dimension;
    return 2 * (MOST_APPEAL - appeal) + turns;
}

static inline void place_bid(struct fabric *fabric, const struct bidder *bidder, port_id output,
                             struct gate *in, struct gate *out)
{
    if (G_UNLIKELY(fabric->bid_count == fabric->bid_capacity)) {
        fabric->bid_capacity = 2 * fabric->bid_capacity + 256;
        fabric->bids = g_renew(struct bid, fabric->bids, fabric->bid_capacity);
    }
    bool nominates = fabric->design.nominates;
    uint64_t rank = bidder->rank << RANK_SHIFT,
             lane = (uint8_t)(lane_of(fabric, bidder->id) - in->channel_turn);
    uint64_t to_input = (uint32_t)(fabric->ports[bidder->input].seat - out->turn),
             to_output = (uint32_t)(output - in->turn);
    uint64_t dislike = reluctance(fabric, bidder, output);
    struct bid *bid = &fabric->bids[fabric->bid_count++];
    bid->channel = bidder->id;
    bid->output = output;
    bid->gate[nominates] = out;
    bid->key[nominates] = rank | to_input << 8 | lane;
    bid->gate[!nominates] = in;
    bid->key[!nominates] = nominates ? rank | lane << 36 | dislike << 32 | to_output
                                     : rank | dislike << PREFERENCE_SHIFT | to_output << 8 | lane;
    bid->gate[0]->best = MIN(bid->gate[0]->best, bid->key[0]);
}

static inline void consider(struct fabric *fabric, struct bidder *bidder, port_id output, uint64_t wanted)
{
    struct port *port = &fabric->ports[output];
    if (!(port->room & wanted)) {
        port->output.awaited = bidder->lacks_room = true;
        return;
    }
    struct gate *in = &fabric->ports[bidder->input].input, *out = output_gate(fabric, output);
    int64_t start = MAX(in->free_at, out->free_at);
    if (start > bidder->latest)
        bidder->soonest = MIN(bidder->soonest, start);
    else
        place_bid(fabric, bidder, output, in, out);
}

static bool follows_write(const struct fabric *fabric, port_id input, const struct packet *read)
{
    const struct channel_plan *plan = &fabric->plan;
    uint64_t lanes = input >= fabric->first_source ? UINT64_C(1) << plan->group[CLASS_WRITE_IO]
                                                   : plan->escape[CLASS_WRITE_IO][ESCAPE_ANY];
    for (; lanes && fabric->design.split == CLASSES_COHERENCE; lanes &= lanes - 1) {
        const struct packet *write = fabric->channels[channel_at(fabric, input, __builtin_ctzll(lanes))].head;
        for (; write; write = write->next) {
            if (write->cargo.from == read->cargo.from && (int32_t)(write->serial - read->serial) < 0)
                return true;
        }
    }
    return false;
}

static inline void bid_for_outputs(struct fabric *fabric, channel_id id, int64_t now)
{
    struct channel *channel = &fabric->channels[id];
    const struct packet *packet = channel->head;
    struct bidder bidder = {id, port_of(fabric, id), packet, .latest = now, .soonest = CYCLE_NEVER};
    bidder.rank = ordinary_rank(fabric, bidder.input, packet->cargo.class);
    int64_t waited = now - channel->ready;
    if (fabric->design.starvation_cycles && waited >= fabric->design.starvation_cycles) {
        /* Its two ports might never be free together, so it may book them ahead. */
        bidder.rank = MIN(bidder.rank, (uint64_t)MAX(1, RANK_ORDINARY - 1 - waited));
        bidder.latest += MOST_BOOKED_AHEAD;
    }
    consider(fabric, &bidder, packet->output, packet->allowed);
    for (uint64_t rest = packet->choices; rest; rest &= rest - 1)
        consider(fabric, &bidder, packet->first_choice + __builtin_ctzll(rest),
                 fabric->plan.adaptive[packet->cargo.class]);
    if (bidder.soonest != CYCLE_NEVER)
        channel_wake(fabric, id, bidder.soonest);
    if (bidder.lacks_room && !channel->parked) {
        channel_id *list = &fabric->parked[fabric->upstream[packet->output]];
        channel->parked = true;
        fabric->next_parked[id] = *list;
        *list = id;
    }
}

static void deliver(struct fabric *fabric, channel_id id, int64_t now)
{
    struct packet *packet = fabric->channels[id].head;
    if (G_UNLIKELY(packet->route.destination != packet->cargo.to)) {
        fabric_relay(fabric, channel_pop(fabric, id, now, now + 1));
        return;
    }
    const struct cargo *answer = fabric->client->deliver(fabric->client, &packet->cargo, packet->hops, now);
    if (answer) {
        packet->steered = true;
        packet->awaits = source_queue(fabric, answer->from, answer);
        channel_wake(fabric, id, now + 1);
        return;
    }
    channel_pop(fabric, id, now, now + 1);
    packet->next = fabric->spare_packets;
    fabric->spare_packets = packet;
    fabric->packets--;
}

/* Returns whether the head is ready to bid. */
static inline bool serve(struct fabric *fabric, channel_id id, int64_t now)
{
    struct channel *channel = &fabric->channels[id];
    if (channel->alarm != (now & (WHEEL_SLOTS - 1)) + 1)
        return false;
    channel->alarm = 0;
    struct packet *packet = channel->head;
    port_id input = port_of(fabric, id);
    if (!packet)
        return false;
    if (channel->ready > now)
        channel_wake(fabric, id, channel->ready);
    else if (input >= fabric->first_ejection && input < fabric->first_source)
        deliver(fabric, id, now);
    else if (!packet->steered && !fabric_steer(fabric, input, packet))
        fabric_turn_back(fabric, input, channel_pop(fabric, id, now, now + 1));
    else if (G_UNLIKELY(packet->cargo.class == CLASS_READ_IO) && follows_write(fabric, input, packet))
        channel_wake(fabric, id, now + 1);
    else
        return true;
    return false;
}

static inline void serve_batch(struct fabric *fabric, const struct batch *batch, int64_t now)
{
    channel_id bidders[BATCH_CHANNELS];
    int32_t count = 0;
    if (fabric->is_large)
        prefetch_heads(fabric, batch);
    for (int32_t i = 0; i < batch->count; i++) {
        if (!serve(fabric, batch->channels[i], now))
            continue;
        bidders[count++] = batch->channels[i];
        if (fabric->is_large)
            prefetch_outputs(fabric, fabric->channels[batch->channels[i]].head);
    }
    for (int32_t i = 0; i < count; i++)
        bid_for_outputs(fabric, bidders[i], now);
}

/* The next in turn of the free channels; on a link, an adaptive one if there is one. */
static inline int pick_lane(const struct fabric *fabric, struct port *port, port_id id,
                            const struct packet *packet)
{
    uint64_t lanes = port->room & channels_wanted(fabric, packet, id);
    uint64_t adaptive = lanes & fabric->plan.adaptive[packet->cargo.class];
    if (adaptive && kind_of(fabric, id) == PORT_LINK) {
        if (seeks_room(fabric))
            return emptiest(fabric, id, lanes);
        lanes = adaptive;
    }
    uint64_t later = lanes & UINT64_MAX << port->output.channel_turn;
    int lane = __builtin_ctzll(later ? later : lanes);
    port->output.channel_turn = (lane + 1) % MOST_CHANNELS;
    return lane;
}

static inline void cross_link(struct fabric *fabric, struct packet *packet, link_id link, int lane)
{
    packet->hops++;
    packet->escaped = !(fabric->plan.adaptive[packet->cargo.class] >> lane & 1);
    packet->route.state = packet->escape_state;
    packet->route.via = packet->passes_via ? NO_DETOUR : packet->route.via;
    packet->stays_escaped |= packet->escaped && packet->detours;
    if (G_UNLIKELY(fabric->topology->speeds)) {
        /* Over a narrow or slow link the tail is late, and a router sends on only what it can finish. */
        int64_t late = llround(packet->cargo.flits * (link_flit_cycles(fabric->topology, link) - 1));
        fabric->ports[link].output.free_at += late;
        packet->ready += late;
    }
    fabric->client->crossed(fabric->client, &packet->cargo, link, lane);
}

static inline void grant(struct fabric *fabric, const struct bid *bid, int64_t now)
{
    struct port *port = &fabric->ports[bid->output];
    enum port_kind kind = kind_of(fabric, bid->output);
    struct gate *out = bid->gate[fabric->design.nominates], *in = bid->gate[!fabric->design.nominates];
    const struct cargo *cargo = &fabric->channels[bid->channel].head->cargo;
    int64_t start = MAX(now, MAX(in->free_at, out->free_at));
    in->free_at = start + cargo->flits;
    out->free_at = start + (kind == PORT_LINK ? cargo->flits : cargo->port_cycles);
    in->turn = bid->output + 1;
    in->channel_turn = lane_of(fabric, bid->channel) + 1;
    out->turn = fabric->ports[port_of(fabric, bid->channel)].seat + 1;

    /* A router takes a cycle to route the next head; a node does not. */
    struct packet *packet = channel_pop(fabric, bid->channel, start, in->free_at + (kind != PORT_INJECTION));
    int lane = pick_lane(fabric, port, bid->output, packet);
    packet->ready = start + (kind == PORT_INJECTION ? INJECTION_CYCLES : fabric->design.hop_cycles) +
                    port->output.extra_cycles;
    if (kind == PORT_LINK)
        cross_link(fabric, packet, bid->output, lane);
    else if (kind == PORT_EJECTION)
        packet->ready += cargo->port_cycles - 2;
    channel_id next = channel_at(fabric, bid->output, lane);
    channel_push(fabric, next, packet);
    if (fabric->channels[next].used >= channel_slots(fabric, bid->output, lane))
        port->room &= ~(UINT64_C(1) << lane);
    if (kind == PORT_INJECTION && !packet->resent && fabric->client->sent)
        fabric->client->sent(fabric->client, cargo, start);
}

/* Keys are unique at a gate, so the winner can clear it for the next cycle. */
static inline bool wins(const struct bid *bid, int round)
{
    if (bid->gate[round]->best != bid->key[round])
        return false;
    bid->gate[round]->best = UINT64_MAX;
    return true;
}

__attribute__((flatten)) void fabric_arbitrate(struct fabric *fabric, const struct batch *due, int64_t now)
{
    fabric->bid_count = 0;
    for (; due; due = due->next)
        serve_batch(fabric, due, now);
    struct bid *bids = fabric->bids;
    for (int32_t i = 0; i < fabric->bid_count; i++) {
        if (wins(&bids[i], 0))
            bids[i].gate[1]->best = MIN(bids[i].gate[1]->best, bids[i].key[1]);
        else
            bids[i].gate[0] = NULL;
    }
    for (int32_t i = 0; i < fabric->bid_count; i++) {
        if (fabric->is_large)
            prefetch_grants(fabric, i);
        if (bids[i].gate[0] && wins(&bids[i], 1))
            grant(fabric, &bids[i], now);
    }
    for (int32_t i = 0; i < fabric->bid_count; i++) {
        if (fabric->channels[bids[i].channel].ready <= now)
            channel_wake(fabric, bids[i].channel, now + 1);
    }
}
