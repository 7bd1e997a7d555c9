/* Remote procedure calls, and the queues in which they wait at a PE. */
#pragma once

#include "ipc/transport.h"

enum queue_kind { QUEUE_RPC, QUEUE_EXPRESS, QUEUE_IO_DONE, QUEUE_SERVER, QUEUE_PACKET, QUEUE_KINDS };

struct queue {
    GQueue calls;
    GQueue held_back; /* calls that wait at their senders for a credit */
    int32_t credits;  /* places not yet promised to a sender */
    int64_t handled;
    time_ns waited_ns;
};

/* A PE's door. One message is served at a time, on that PE's CPU and in a turn of its loop. */
struct port {
    struct endpoint endpoint;
    struct queue queues[QUEUE_KINDS];
    GQueue replies; /* never stalled */
    struct rpc *serving;
    struct work work;
    int next_queue;
    int32_t depth;
    int64_t received, thread_bytes;
    time_ns reply_cost_ns;
};

struct server {
    const char *name;
    struct port *port; /* assign it to move the server */
    void *state;
    int64_t requests;
    time_ns busy_ns;
};

/* A row of a server's table. */
struct operation {
    const char *name;
    time_ns cost_ns;
    /* Must lead to one rpc_reply, at once or later, even if the server's PE dies meanwhile. */
    void (*serve)(struct server *server, struct rpc *rpc);
};

enum rpc_status { RPC_OK, RPC_SERVER_DOWN, RPC_CALLER_DOWN };

/* Embedded in the caller's structure, beside the arguments and results. Set the first four fields. */
struct rpc {
    struct server *server;
    const struct operation *operation;
    enum queue_kind queue;
    /* Called exactly once, never from within rpc_call, and may free the rpc. */
    void (*done)(struct rpc *rpc, enum rpc_status status);

    struct message message;
    struct address caller, callee;
    struct port *port;
    GList link;
    time_ns queued_ns;
    bool answered;
};

void port_init(struct port *port, struct transport *transport, struct pe *pe, const struct params *params);

/* A port starts closed. Closing it fails every call to it and from it, also if it is opened again. */
void port_open(struct port *port);
void port_close(struct port *port);

static inline bool port_is_open(const struct port *port)
{
    return port->endpoint.address.index != 0;
}

/* RPC and express wait while there is no memory for an interrupt thread. */
bool port_is_stalled(const struct port *port, enum queue_kind kind);

/* Call after freeing memory on the PE. */
void port_poll(struct port *port);

void rpc_call(struct port *from, struct rpc *rpc);
void rpc_reply(struct rpc *rpc);
