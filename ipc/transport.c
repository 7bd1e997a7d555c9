#include "ipc/transport.h"

#include "ipc/message_counts.h"
#include "ipc/shared_memory.h"

#include "pe/trace.h"

enum { SIZE_STEP = 128 };

struct slot {
    struct endpoint *endpoint;
    uint32_t generation, next_free;
};

/* What transport_new allocates. */
struct counted_transport {
    struct transport transport;
    int64_t program_messages[]; /* by physical PE */
};

int64_t transport_program_messages(const struct transport *transport, int32_t pe)
{
    return OWNER(transport, const struct counted_transport, transport)->program_messages[pe];
}

static struct slot *slot_at(const struct transport *transport, uint32_t index)
{
    return &g_array_index(transport->slots, struct slot, index);
}

struct transport *transport_new(struct network *network)
{
    struct transport *transport =
        g_malloc0(sizeof(struct counted_transport) + network->topology->node_count * sizeof(int64_t));
    *transport = (struct transport){.network = network,
                                    .slots = g_array_new(false, true, sizeof(struct slot)),
                                    .pairs = g_new0(struct message *, 256),
                                    .pair_mask = 255};
    g_array_set_size(transport->slots, 1);
    return transport;
}

void transport_free(struct transport *transport)
{
    for (size_t i = 0; i <= transport->pair_mask; i++) {
        while (transport->pairs[i]) {
            struct message *message = transport->pairs[i];
            transport->pairs[i] = message->next_pair;
            for (struct message *ahead; message; message = ahead) {
                ahead = message->ahead;
                clock_cancel(transport->network->clock, &message->parcel.event);
                message->drop(message);
            }
        }
    }
    for (int i = 0; i < MESSAGE_SIZE_CLASSES; i++) {
        for (struct message *next, *message = transport->spare[i]; message; message = next) {
            next = message->behind;
            g_free(message);
        }
    }
    g_array_unref(transport->slots);
    g_free(transport->pairs);
    g_free(transport);
}

void endpoint_open(struct endpoint *endpoint, struct transport *transport, struct pe *pe)
{
    uint32_t index = transport->free_slot;
    if (!index) {
        index = transport->slots->len;
        g_array_set_size(transport->slots, index + 1);
    }
    struct slot *slot = slot_at(transport, index);
    transport->free_slot = slot->next_free;
    slot->endpoint = endpoint;
    *endpoint = (struct endpoint){transport, {index, ++slot->generation}, pe};
}

void endpoint_close(struct endpoint *endpoint)
{
    if (!endpoint->address.index)
        return;
    struct slot *slot = slot_at(endpoint->transport, endpoint->address.index);
    slot->endpoint = NULL;
    slot->next_free = endpoint->transport->free_slot;
    endpoint->transport->free_slot = endpoint->address.index;
    endpoint->address = (struct address){0};
}

struct endpoint *transport_find(const struct transport *transport, struct address address)
{
    const struct slot *slot = slot_at(transport, address.index);
    return slot->generation == address.generation ? slot->endpoint : NULL;
}

/* Where the last message between the same two endpoints is, or would be. */
static struct message **find_pair(const struct transport *transport, const struct message *message)
{
    uint32_t from = message->from.index, to = message->to.index;
    uint64_t hash = ((uint64_t)from << 32 | to) * UINT64_C(0x9e3779b97f4a7c15);
    struct message **link = &transport->pairs[(hash >> 32) & transport->pair_mask];
    while (*link &&
           ((*link)->from.index != from || (*link)->to.index != to || (*link)->lane != message->lane))
        link = &(*link)->next_pair;
    return link;
}

static void grow_pairs(struct transport *transport)
{
    g_autofree struct message **old = transport->pairs;
    size_t count = transport->pair_mask + 1;
    transport->pairs = g_new0(struct message *, 2 * count);
    transport->pair_mask = 2 * count - 1;
    for (size_t i = 0; i < count; i++) {
        for (struct message *next, *message = old[i]; message; message = next) {
            next = g_steal_pointer(&message->next_pair);
            *find_pair(transport, message) = message;
        }
    }
}

static void hand_over(struct transport *transport, struct message *message)
{
    if (message->behind)
        message->behind->ahead = NULL;
    else
        *find_pair(transport, message) = message->next_pair;
    struct endpoint *to = transport_find(transport, message->to);
    transport->delivered += to != NULL;
    transport->dropped += to == NULL;
    if (to && to->account) /* only a rank has one */
        OWNER(transport, struct counted_transport, transport)->program_messages[to->pe->number]++;
    if (to && G_UNLIKELY(message->stamp))
        to->tap->deliver(to->tap, message, to);
    else if (to)
        message->deliver(message, to);
    else
        message->drop(message);
}

static void arrive(struct parcel *parcel)
{
    struct message *message = OWNER(parcel, struct message, parcel);
    struct transport *transport = message->transport;
    struct clock *clock = transport->network->clock;
    if (G_UNLIKELY(clock->tracer))
        clock->tracer->message(clock->tracer, parcel->from, parcel->to, parcel->bytes, parcel->sent_ns,
                               clock->now);
    const struct endpoint *to = transport_find(transport, message->to);
    if (to && to->pe->number != parcel->to) {
        parcel->from = parcel->to;
        parcel->to = to->pe->number;
        network_send(transport->network, parcel, clock->now);
        return;
    }
    message->arrived = true;
    for (struct message *behind; message && message->arrived && !message->ahead; message = behind) {
        behind = message->behind;
        hand_over(transport, message);
    }
}

void transport_send(const struct endpoint *from, struct address to, struct message *message, time_ns when)
{
    struct transport *transport = message->transport = from->transport;
    if ((size_t)(++transport->sent - transport->delivered - transport->dropped) > transport->pair_mask)
        grow_pairs(transport);
    message->from = from->address;
    message->to = to;
    message->arrived = false;
    message->behind = NULL;
    struct message **last = find_pair(transport, message);
    message->ahead = *last;
    message->next_pair = *last ? (*last)->next_pair : NULL;
    if (*last)
        (*last)->behind = message;
    *last = message;

    const struct endpoint *receiver = transport_find(transport, to);
    message->parcel.from = from->pe->number;
    message->parcel.to = (receiver ? receiver : from)->pe->number;
    message->parcel.account = from->account;
    message->parcel.arrive = arrive;
    message->stamp = NULL;
    if (G_UNLIKELY(from->tap) && receiver && receiver->tap == from->tap)
        when = from->tap->send(from->tap, from, message, when);
    bool stays_on_pe = message->parcel.to == message->parcel.from;
    if (stays_on_pe && from->pe->cores > 1 && from->account) /* only a rank has one */
        shared_memory_send(from->pe, message, when);
    else
        network_send(transport->network, &message->parcel, when);
}

void *message_new(struct transport *transport, size_t bytes)
{
    size_t size_class = (bytes + SIZE_STEP - 1) / SIZE_STEP;
    size_class = size_class < MESSAGE_SIZE_CLASSES ? size_class : 0;
    struct message *message = transport->spare[size_class];
    if (message)
        transport->spare[size_class] = message->behind;
    else
        message = g_malloc(size_class ? size_class * SIZE_STEP : bytes);
    *message = (struct message){.transport = transport, .size_class = (uint8_t)size_class};
    return message;
}

void message_free(struct message *message)
{
    if (!message->size_class) {
        g_free(message);
        return;
    }
    message->behind = message->transport->spare[message->size_class];
    message->transport->spare[message->size_class] = message;
}
