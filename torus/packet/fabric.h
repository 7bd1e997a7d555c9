/* A network of virtual cut-through routers, simulated by packet and counted in router cycles. It knows
 * nothing of the machine's clock: a client queues packets, advances it and is called back. */
#pragma once

#include "torus/packet/router.h"
#include "torus/routing.h"

#define CYCLE_NEVER INT64_MAX

/* What a client says of a packet. */
struct cargo {
    node_id from, to;
    int32_t flits;
    int32_t port_cycles; /* a node takes this long to feed or drain it, if that is longer than its flits */
    int32_t weight;      /* the client's own: its payload */
    uint8_t class;
    uint8_t entry, exit; /* local ports; the router's last stands in for any that it lacks */
    uint8_t tag;         /* the client's own, like `owner` */
    void *owner;
    int64_t born; /* it leaves no earlier */
};

struct fabric_client {
    /* Its head has left the node, for the first time. May be NULL. */
    void (*sent)(struct fabric_client *client, const struct cargo *cargo, int64_t cycle);
    /* Its tail is at the node. Returns NULL to take it. A node that must first have room to send an answer
     * returns that answer, and is asked again each cycle. */
    const struct cargo *(*deliver)(struct fabric_client *client, const struct cargo *cargo, int32_t hops,
                                   int64_t cycle);
    /* It has been granted that virtual channel of a link. */
    void (*crossed)(struct fabric_client *client, const struct cargo *cargo, link_id link, int lane);
    int32_t inbox_slots; /* packets of a class that a node holds before it takes them; 0 for any number */
    int64_t *resent;     /* counts the packets that faults send back; may be NULL */
};

struct fabric;

/* The routing and the client must outlive it. Fails if the design has too many channels for the network. */
struct fabric *fabric_new(struct routing *routing, const struct router_design *design,
                          struct fabric_client *client, GError **error);

/* Packets under way vanish. */
void fabric_free(struct fabric *fabric);

/* Puts a packet in its node's queue, which has no bound. The callbacks may call this. */
void fabric_send(struct fabric *fabric, const struct cargo *cargo);

/* How many packets are in the queue that this one would join. */
int32_t fabric_queued(const struct fabric *fabric, const struct cargo *cargo);

/* Simulates every cycle before `end`. Cycles in which nothing happens cost nothing. */
void fabric_advance(struct fabric *fabric, int64_t end);

/* The first cycle not yet simulated. */
int64_t fabric_cycle(const struct fabric *fabric);

/* The first cycle that may have work, or CYCLE_NEVER. */
int64_t fabric_next_cycle(const struct fabric *fabric);

/* Packets queued or under way. */
int64_t fabric_packets(const struct fabric *fabric);

/* After a change of links and routes. Packets on dead links are sent again, and so is one whose route later
 * meets such a link. One that has no way from its source is delivered all the same, for the client to account
 * for. */
void fabric_reroute(struct fabric *fabric);

enum port_kind { PORT_LINK, PORT_INJECTION, PORT_EJECTION, PORT_SOURCE };

/* A buffer whose first packet waits. */
struct blocked_channel {
    enum port_kind kind;
    int32_t place;                 /* a link, or else a node */
    char name[CHANNEL_NAME_BYTES]; /* of the virtual channel */
    enum packet_class class;
};

/* If some packets can never move again: a cycle of struct blocked_channel, each waiting for the next. Else
 * NULL. Exact, so a network that is only slow is never accused. Looks at every channel. */
GArray *fabric_deadlock(const struct fabric *fabric);
