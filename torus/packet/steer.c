/* Where the packet at the head of a channel may go. In an escape channel it follows the route that it is on,
 * so those channels depend on each other only as the routing function says. From anywhere else it plans
 * afresh. */
#include "torus/packet/state.h"

static inline uint64_t lowest(uint64_t lanes)
{
    return lanes & -lanes;
}

static void go_to(struct packet *packet, port_id output, uint64_t lanes)
{
    packet->output = output;
    packet->allowed = class_is_ordered(packet->cargo.class) ? lowest(lanes) : lanes;
    packet->choices = 0;
    packet->steered = true;
}

static bool plan_route(struct routing *routing, router_id at, struct packet *packet)
{
    packet->route.destination = packet->cargo.to;
    if (!class_is_ordered(packet->cargo.class))
        return routing_begin(routing, at, &packet->route);
    /* The same pair of nodes must always get the same coins. */
    struct random coins = routing->random;
    routing->random.state = (uint64_t)packet->cargo.from << 32 | (uint32_t)packet->cargo.to;
    bool found = routing_begin(routing, at, &packet->route);
    routing->random = coins;
    return found;
}

static bool may_adapt(const struct fabric *fabric, const struct packet *packet)
{
    return fabric->plan.adaptive[packet->cargo.class] && !class_is_ordered(packet->cargo.class) &&
           !packet->stays_escaped && !(packet->escaped && fabric->design.adaptivity == ADAPTIVE_STICKY);
}

/* A switch with more links than a mask has bits offers the 64 around the planned one. */
static void add_choices(struct fabric *fabric, router_id at, struct packet *packet)
{
    link_id first = fabric->topology->first_link[at];
    struct route route = packet->route;
    /* The reference router tosses other coins for its adaptive ports than for its escape. */
    if (fabric->design.adaptivity == ADAPTIVE_STICKY && fabric->topology->full)
        route.state = (uint32_t)random_next(&fabric->random);
    int32_t count = routing_productive(fabric->routing, at, route, fabric->productive);
    packet->first_choice = first + (packet->output - first) / 64 * 64;
    packet->detours = true;
    for (int32_t i = 0; i < count; i++) {
        uint32_t choice = (uint32_t)(fabric->productive[i] - packet->first_choice);
        if (fabric->productive[i] == packet->output) {
            packet->allowed |= fabric->plan.adaptive[packet->cargo.class];
            packet->detours = false;
        } else if (choice < 64) {
            packet->choices |= UINT64_C(1) << choice;
        }
    }
}

bool fabric_steer(struct fabric *fabric, port_id at, struct packet *packet)
{
    const struct channel_plan *plan = &fabric->plan;
    const uint64_t *escape = plan->escape[packet->cargo.class];
    if (at >= fabric->first_source) {
        go_to(packet, at - fabric->first_source + fabric->first_injection,
              escape[ESCAPE_ANY] | plan->adaptive[packet->cargo.class]);
        return true;
    }
    router_id router = fabric->ports[at].router;
    if (!packet->escaped && !plan_route(fabric->routing, router, packet))
        return false;
    packet->stays_escaped |= packet->route.destination != packet->cargo.to;
    struct hop hop = fabric->routing->kind->next(fabric->routing, router, packet->route);
    if (hop.link == NO_LINK) {
        if (G_UNLIKELY(router != fabric->topology->router_of[packet->route.destination]))
            return false;
        channel_id box = inbox(fabric, packet->route.destination, &packet->cargo);
        go_to(packet, port_of(fabric, box), UINT64_C(1) << lane_of(fabric, box));
        return true;
    }
    if (fabric->topology->faults && fabric->topology->links[hop.link].down)
        return false;
    go_to(packet, hop.link, escape[hop.channels]);
    packet->escape_state = hop.state;
    packet->passes_via = hop.passed_via;
    if (may_adapt(fabric, packet))
        add_choices(fabric, router, packet);
    return true;
}
