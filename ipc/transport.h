/* The one transport under RPC, MPI and SHMEM. It addresses endpoints, not PEs, so a message follows a task
 * that has moved, and one for a task that is gone is dropped. Between two endpoints, messages are delivered
 * in the order of sending, whatever the network does. Every message is either delivered or dropped, once. */
#pragma once

#include "pe/pe.h"
#include "torus/network.h"

/* An address is never reused. Zero is no one's. */
struct address {
    uint32_t index, generation;
};

struct endpoint;
struct message;

/* Sees the messages between the endpoints that share it. `send` sets `stamp` and returns when to send;
 * `deliver` clears it and calls the message's own. */
struct tap {
    time_ns (*send)(struct tap *tap, const struct endpoint *from, struct message *message, time_ns when);
    void (*deliver)(struct tap *tap, struct message *message, struct endpoint *to);
};

struct endpoint {
    struct transport *transport;
    struct address address;
    struct pe *pe;                /* assign it to move the endpoint */
    struct link_account *account; /* where its messages are counted; NULL once opened, for the common one */
    struct tap *tap;              /* or NULL */
};

/* Set `parcel.bytes`, `deliver` and `drop`. It is the transport's from sending until one of them is called,
 * which is never from within the sending and takes no CPU. */
struct message {
    struct parcel parcel;
    void (*deliver)(struct message *message, struct endpoint *to);
    void (*drop)(struct message *message);
    struct address from, to;
    uint8_t lane; /* order is kept only within a lane; most messages leave it 0 */

    /* The transport's own. */
    struct transport *transport;
    struct message *ahead, *behind, *next_pair; /* the sequence between the same two endpoints */
    struct stamp *stamp;                        /* the tap's */
    bool arrived;
    uint8_t size_class;
};

enum { MESSAGE_SIZE_CLASSES = 64 };

struct transport {
    struct network *network;
    int64_t sent, delivered, dropped;

    GArray *slots;
    uint32_t free_slot;
    struct message **pairs; /* the last message under way between each pair, hashed */
    size_t pair_mask;
    struct message *spare[MESSAGE_SIZE_CLASSES];
};

struct transport *transport_new(struct network *network);

/* Drops what is still under way. */
void transport_free(struct transport *transport);

void endpoint_open(struct endpoint *endpoint, struct transport *transport, struct pe *pe);

/* Does nothing to one that is closed. */
void endpoint_close(struct endpoint *endpoint);

/* NULL once it is closed. */
struct endpoint *transport_find(const struct transport *transport, struct address address);

/* `when` is now or later. */
void transport_send(const struct endpoint *from, struct address to, struct message *message, time_ns when);

/* Recycled memory for a structure that begins with its message. Only the message is zeroed. */
void *message_new(struct transport *transport, size_t bytes);
void message_free(struct message *message);
