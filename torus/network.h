/* The network as the rest of the machine sees it: parcels of bytes go in at one node and come out at another,
 * exactly once, but not necessarily in order. Routers forward without any PE's CPU. */
#pragma once

#include "pe/params.h"
#include "torus/loads.h"
#include "torus/routing.h"
#include "torus/wire.h"

/* Embedded in the sender's message, and the network's from network_send until `arrive`. */
struct parcel {
    node_id from, to;
    int64_t bytes;
    bool is_reply;                         /* replies have channels of their own */
    void (*arrive)(struct parcel *parcel); /* when its last byte is there */
    struct link_account *account;          /* NULL for the common one */

    /* The model's own. */
    struct network *network;
    struct event event;
    time_ns sent_ns;
    int64_t bytes_left;
    struct parcel *next;
    int32_t packets_out;
    uint32_t epoch;
    struct route route;
    uint8_t entry, exit; /* its ports at the two nodes */
};

struct network {
    struct clock *clock;
    struct topology *topology;
    struct routing *routing;
    uint32_t *barrier_units; /* by node: a bit for each that is in use */
    struct wire wire;
    struct port_turn {
        uint8_t entry, exit;
    } * port_turns; /* by node: parcels take its ports in turn */
    const struct network_model *model;
    void *state; /* the model's own */
    struct link_ledger ledger;
    int64_t resent; /* chunks or packets that a fault caught */
};

/* By link: where a parcel that has been sent is counted. */
static inline struct link_load *parcel_loads(const struct parcel *parcel)
{
    return parcel->account ? parcel->account->loads : parcel->network->ledger.common.loads;
}

struct network_model {
    const char *name;
    bool (*create)(struct network *network, const struct params *params, GError **error);
    void (*destroy)(struct network *network);
    /* The parcel enters the network now. */
    void (*inject)(struct network *network, struct parcel *parcel);
    void (*links_changed)(struct network *network); /* may be NULL */
};

#define NETWORK_MODEL(id, ...)                                                                               \
    static const struct network_model id = {__VA_ARGS__};                                                    \
    TABLE_ROW(network_models, struct network_model, id)

/* Takes the topology, even on failure. */
struct network *network_new(struct clock *clock, struct topology *topology, const struct params *params,
                            uint64_t seed, GError **error);

/* Parcels under way never arrive; their owners cancel each one's event. */
void network_free(struct network *network);

/* `when` is now or later: a task that runs ahead of the clock sends at its own time. */
void network_send(struct network *network, struct parcel *parcel, time_ns when);

/* Call after changing links' `down` flags and the routes. What was caught on a dead link is sent again, and a
 * parcel with no way left still arrives, so that its owner can account for it. */
void network_links_changed(struct network *network);
