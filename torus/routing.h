/* Routing functions: the deadlock-free way from node to node, hop by hop. The message model follows it; in
 * the packet model it is the way of the escape channels, beside which a router may route adaptively. */
#pragma once

#include "pe/random.h"
#include "torus/topology.h"

/* What a packet carries. */
struct route {
    node_id destination;
    uint32_t state; /* the routing function's own */
};

enum { ESCAPE_0 = 1, ESCAPE_1 = 2 };

struct hop {
    link_id link;     /* NO_LINK at the destination's router */
    uint8_t channels; /* the escape channels that it may use there */
    uint32_t state;   /* the route's state once the hop is taken */
};

struct routing {
    const struct routing_kind *kind;
    const struct topology *topology;
    struct random random;
    void *data; /* the kind's own; freed with g_free */
};

struct routing_kind {
    const char *name;
    /* Fails if the function does not suit the topology. */
    bool (*prepare)(struct routing *routing, GError **error);
    /* Plans from `at`, where the packet enters the escape channels. False if there is no way. */
    bool (*begin)(struct routing *routing, router_id at, struct route *route);
    /* Changes nothing, so a waiting packet may ask again. */
    struct hop (*next)(const struct routing *routing, router_id at, struct route route);
};

#define ROUTING_KIND(id, ...)                                                                                \
    static const struct routing_kind id = {__VA_ARGS__};                                                     \
    TABLE_ROW(routings, struct routing_kind, id)

struct routing *routing_new(const char *name, const struct topology *topology, uint64_t seed, GError **error);
void routing_free(struct routing *routing);

/* Writes the links from one node to another, for which `links` has room for twice the router count, and
 * returns how many there are, or -1 if there is no way. */
int32_t routing_path(struct routing *routing, node_id from, node_id to, link_id *links);
