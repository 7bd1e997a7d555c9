/* What becomes of packets that faults catch or divert. A packet is only ever moved from one queue to another,
 * so none is lost or doubled. */
#include "torus/packet/state.h"

static void queue_at(struct fabric *fabric, node_id node, struct packet *packet, int64_t cycle)
{
    packet->ready = cycle;
    packet->resent = true;
    packet->escaped = false;
    channel_push(fabric, source_queue(fabric, node, &packet->cargo), packet);
}

static void send_again(struct fabric *fabric, struct packet *packet)
{
    if (fabric->client->resent)
        ++*fabric->client->resent;
    packet->stays_escaped = false;
    queue_at(fabric, packet->cargo.from, packet, fabric->cycle + fabric->design.resend_cycles);
}

void fabric_relay(struct fabric *fabric, struct packet *packet)
{
    queue_at(fabric, packet->route.destination, packet, fabric->cycle);
}

void fabric_turn_back(struct fabric *fabric, port_id at, struct packet *packet)
{
    const struct port *port = &fabric->ports[at];
    if (kind_of(fabric, at) == PORT_LINK || port->router != fabric->topology->entry_of[packet->cargo.from]) {
        send_again(fabric, packet);
        return;
    }
    packet->ready = fabric->cycle;
    packet->route.destination = packet->cargo.to;
    channel_push(fabric, inbox(fabric, packet->cargo.to, &packet->cargo), packet);
}

void fabric_reroute(struct fabric *fabric)
{
    for (channel_id id = 0; id < channel_at(fabric, fabric->first_ejection, 0); id++) {
        struct channel *channel = &fabric->channels[id];
        port_id port = port_of(fabric, id);
        if (!channel->head)
            continue;
        if (port < fabric->first_injection && fabric->topology->links[port].down) {
            while (channel->head)
                send_again(fabric, channel_pop(fabric, id, fabric->cycle, fabric->cycle));
        } else {
            channel->head->steered = false;
            channel_wake(fabric, id, channel->ready);
        }
    }
}
