/* How long a chunk of the message model takes, beside the others that are under way.
 *
 * Routers interleave packets and have small buffers, so a chunk is a stream that uses its whole route at
 * once. Each link and port keeps a backlog of the work that streams have brought it. A new stream is timed by
 * the backlogs on its route, and slows the last stream that joined each of them. */
#pragma once

#include "torus/network.h"

/* A node's way into the network for one class of traffic. It sends one chunk at a time. */
struct stream {
    time_ns free_at;    /* when the chunk has left */
    struct event *gone; /* until then: scheduled `flight_ns` later, and moved with free_at */
    time_ns flight_ns;
    struct event turn; /* if scheduled, it is at free_at, and moved with it */
};

struct contention;

struct contention *contention_new(struct network *network, const struct params *params);
void contention_free(struct contention *contention);

/* Starts a chunk of the parcel now, from a node to the end of a route that begins there. Returns how long its
 * bytes take to pass, and adds to *flight_ns the time that each of them is under way. */
time_ns contention_cross(struct contention *contention, struct stream *stream, const struct parcel *parcel,
                         node_id from, struct route route, int32_t bytes, time_ns *flight_ns);

/* Drops the backlog of a link that has died. */
void contention_forget(struct contention *contention, link_id link);
