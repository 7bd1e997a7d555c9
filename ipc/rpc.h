/* Remote procedure calls, and the queues in which they wait at a PE.
 *
 * A request from the RPC or express queue holds an interrupt thread, and so memory, until it is answered.
 * While memory is low those two queues stall and the others go on, which is what frees it. */
#pragma once

#include "ipc/transport.h"

enum queue_kind { QUEUE_RPC, QUEUE_EXPRESS, QUEUE_IO_DONE, QUEUE_SERVER, QUEUE_PACKET, QUEUE_KINDS };
extern const char *const queue_names[];

/* Where the system calls of a process with that nice value wait. */
enum queue_kind queue_for_nice(int nice);

struct queue {
    GQueue calls;
    GQueue held_back; /* calls that wait at their senders for a credit */
    int32_t credits;  /* places not yet promised to a sender */
    int64_t handled;  /* a burst counts as its calls, here and below */
    double waited_ns; /* by all of those, at the sender or here */
};

struct port;
struct rpc;

/* Sees the messages of the ports that point to it, and changes nothing. */
struct port_watcher {
    void (*taken)(struct port_watcher *watcher, const struct port *port, const struct rpc *rpc,
                  const char *queue);
    void (*answered)(struct port_watcher *watcher, const struct rpc *rpc);
};

/* A PE's door. One message is served at a time, on that PE's CPU and in a turn of its loop. */
struct port {
    struct endpoint endpoint;
    struct queue queues[QUEUE_KINDS];
    GQueue replies; /* never stalled */
    struct rpc *serving;
    struct work work;
    struct event memory_freed;
    struct event *on_stall;       /* or NULL: scheduled whenever calls are left waiting for memory */
    struct port_watcher *watcher; /* or NULL */
    int next_queue;
    bool folded; /* I/O done and server-to-server go into the RPC queue */
    int32_t depth, threads;
    int64_t received, thread_bytes;
    time_ns reply_cost_ns;
};

struct server {
    const char *name;
    struct port *port; /* assign it to move the server */
    void *state;
    int64_t requests;
    time_ns busy_ns;
    time_ns back_ns; /* it has crashed, and what reaches it before this time is sent again then */
};

/* A row of a server's table. */
struct operation {
    const char *name;
    time_ns cost_ns;
    /* A call must lead to one rpc_reply, at once or later, even if the server's PE dies meanwhile. A post is
     * the server's to reuse or free. */
    void (*serve)(struct server *server, struct rpc *rpc);
    const char *cost_key; /* the parameter that gives cost_ns, if one does */
};

/* One stop on a call's way. */
struct waypoint {
    int32_t pe; /* physical */
    const char *queue, *work;
    int64_t count;
    time_ns waited_ns, served_ns;
};

enum rpc_status { RPC_OK, RPC_SERVER_DOWN, RPC_CALLER_DOWN, RPC_DEADLOCK };

/* Embedded in the caller's structure, beside the arguments and results. Set the first four fields. */
struct rpc {
    struct server *server;
    const struct operation *operation;
    enum queue_kind queue;
    /* Called exactly once, never from within rpc_call, and may free the rpc. */
    void (*done)(struct rpc *rpc, enum rpc_status status);

    /* These may be left zero. */
    int64_t count;   /* a burst of like calls travels and waits as one, and is served and counted as many */
    int64_t replies; /* that the caller pays for, where a call stands for like ones to or from several PEs */
    int64_t request_bytes, reply_bytes; /* the data that one call carries */
    int64_t buffer_bytes;               /* held beside its thread, as far as they are free */
    time_ns extra_ns;                   /* added to the cost of each call */
    const struct rpc *parent;           /* the accepted request whose answer depends on this one */
    GArray *trail;                      /* receives a struct waypoint at each stop */

    struct message message;
    struct address caller, callee;
    int32_t sender; /* the physical PE of the caller */
    struct port *port;
    GList link;
    time_ns since_ns, waited_ns;
    int64_t held_bytes;
    bool one_way, has_thread, answered, deadlocked;
};

void port_init(struct port *port, struct transport *transport, struct pe *pe, const struct params *params);

/* A port starts closed. Closing it fails every call to it and from it, also if it is opened again. */
void port_open(struct port *port);
void port_close(struct port *port);

static inline bool port_is_open(const struct port *port)
{
    return port->endpoint.address.index != 0;
}

/* RPC and express wait while there is no memory for an interrupt thread. The kernel keeps one thread in
 * reserve, so programs alone cannot stall their PE; a fault takes that one too. */
bool port_is_stalled(const struct port *port, enum queue_kind kind);

/* Fails all that waits for a thread there, with RPC_DEADLOCK. */
void port_break_deadlock(struct port *port);

void rpc_call(struct port *from, struct rpc *rpc);
void rpc_reply(struct rpc *rpc);

/* A message that has no reply: `done` is called only if it is never served. `to` is the server's port, or the
 * one that it had before it moved. */
void rpc_post(struct port *from, struct port *to, struct rpc *rpc);

static inline int64_t rpc_count(const struct rpc *rpc)
{
    return MAX(1, rpc->count);
}
