/* Routing functions: the deadlock-free way from node to node, hop by hop. The message model follows it; in
 * the packet model it is the way of the escape channels, beside which a router may route adaptively.
 *
 * Faults never change the order in which a function takes channels, so old and new routes may share the
 * network. Where that order leaves no way, a route ends early at a relay: a node whose port takes the packet
 * out of the network and sends it on, without the CPU. Ejection never blocks, so no cycle passes a relay. */
#pragma once

#include "pe/random.h"
#include "torus/topology.h"

/* What a packet carries. */
struct route {
    node_id destination;
    uint32_t state; /* the routing function's own; in a grid, bit d is set to go the negative way in d */
    node_id via;    /* under valiant and ugal: a node whose router it has still to pass, or NO_DETOUR */
};

/* A shortest route uses the first two escape channels; one by way of another router may use four. */
enum { ESCAPE_0 = 1, ESCAPE_1 = 2, MOST_ESCAPES = 4, ESCAPE_ANY = (1 << MOST_ESCAPES) - 1 };
enum { NO_DETOUR = -1 };

/* Four whole words, since gcc returns those in registers and builds anything else in memory. */
struct hop {
    link_id link;        /* NO_LINK at the destination's router, or where a later fault left no way on */
    uint32_t channels;   /* the escape channels that it may use there */
    uint32_t passed_via; /* whether the route's `via` is behind it */
    uint32_t state;      /* the route's state once the hop is taken */
};

struct routing {
    const struct routing_kind *kind;
    const struct topology *topology;
    struct random random;
    int channels; /* the escape channels that it needs; 1 if it always allows the first two */
    void *data;   /* the kind's own; freed when links change */
    struct distances *distances;
    struct relays *relays;
    struct routing *minimal; /* where this one takes detours: the topology's own, for each half of a route */
    /* Set by whatever carries the traffic: the flits that are bound for a link or in its buffers. */
    int64_t (*outstanding)(const void *carrier, link_id link);
    const void *carrier;
};

struct routing_kind {
    const char *name;
    /* Fails if the function does not suit the topology. Called again when links change. */
    bool (*prepare)(struct routing *routing, GError **error);
    /* Plans from `at` over live links. False if there is no way without a relay. Call routing_begin. */
    bool (*begin)(struct routing *routing, router_id at, struct route *route);
    /* Changes nothing, so a waiting packet may ask again. */
    struct hop (*next)(const struct routing *routing, router_id at, struct route route);
    /* Optional: all that `next` would give, faster. */
    int32_t (*walk)(const struct routing *routing, router_id at, struct route route, link_id *links);
    /* Optional: routing_productive, off a grid. */
    int32_t (*productive)(struct routing *routing, router_id at, struct route route, link_id *links);
    const char *topology;          /* the one kind that it is for, where several share its name */
    void (*free_data)(void *data); /* NULL for g_free */
};

#define ROUTING_KIND(id, ...)                                                                                \
    static const struct routing_kind id = {__VA_ARGS__};                                                     \
    TABLE_ROW(routings, struct routing_kind, id)

static inline void route_advance(struct route *route, struct hop hop)
{
    route->state = hop.state;
    if (hop.passed_via)
        route->via = NO_DETOUR;
}

/* The name "auto", or "minimal", is the topology's own function. */
struct routing *routing_new(const char *name, const struct topology *topology, uint64_t seed, GError **error);
void routing_free(struct routing *routing);

/* After links or routers have died or been mended. Routes begun earlier can still be followed by `next`, up
 * to a link that is down. */
void routing_rebuild(struct routing *routing);

/* Plans from `at`, where the packet enters the escape channels, and tosses the coins for ties. It may replace
 * route->destination by a relay, from whose entry the packet begins again. False if there is no way. */
bool routing_begin(struct routing *routing, router_id at, struct route *route);

/* Writes the live links from `at` that bring a packet nearer, for which `links` has room for all of that
 * router's, and returns how many there are. `route` is from routing_begin, whose coins settle ties. So that
 * it cannot circle, a packet must keep to the escape channels once it has taken a link that is not among
 * these, or has been given a relay. */
int32_t routing_productive(struct routing *routing, router_id at, struct route route, link_id *links);

/* For kinds: a `productive` that goes by the distances over live links. */
int32_t routing_nearer_links(struct routing *routing, router_id at, struct route route, link_id *links);

/* The links of a route from routing_begin, whether or not they are still up, for which `links` has room for
 * routing_most_hops. Returns how many there are; with `links` NULL it only counts. */
int32_t routing_walk(const struct routing *routing, router_id at, struct route route, link_id *links);

static inline int32_t routing_most_hops(const struct routing *routing)
{
    return (routing->minimal ? 4 : 2) * routing->topology->router_count;
}

/* Marks, by node, those outside the largest set of nodes that can all reach each other. */
void routing_find_cut_off(struct routing *routing, bool *cut_off);

/* Writes the links from one node to another, through any relays, for which `links` has room for
 * routing_most_hops, and returns how many there are, or -1 if there is no way. */
int32_t routing_path(struct routing *routing, node_id from, node_id to, link_id *links);

/* Whether the rest of a route crosses no link that is down. */
bool routing_is_live(const struct routing *routing, router_id at, struct route route);

/* For kinds: a `prepare` that accepts the topologies whose own function this is, and a `begin` that has
 * nothing to choose. */
bool routing_is_own(struct routing *routing, GError **error);
bool routing_begin_fixed(struct routing *routing, router_id at, struct route *route);
