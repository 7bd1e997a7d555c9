#include "ipc/rpc.h"

#include "pe/cpu.h"
#include "pe/trace.h"

PARAM(depth, "ipc.queue_depth", PARAM_INTEGER, "256", "Calls that a queue holds before senders must wait",
      .least = 1);
PARAM(thread, "ipc.thread_memory", PARAM_SIZE, "64K", "Memory that an accepted request holds", .least = 1);
PARAM(reply_cost, "ipc.reply_cost", PARAM_DURATION, "2us", "CPU time to receive a reply");

enum { HEADER_BYTES = 128 };

static struct clock *clock_of(const struct port *port)
{
    return port->endpoint.pe->clock;
}

static struct port *find_port(const struct rpc *rpc, struct address address)
{
    struct endpoint *endpoint = transport_find(rpc->port->endpoint.transport, address);
    return endpoint ? OWNER(endpoint, struct port, endpoint) : NULL;
}

static void report_failure(struct message *message)
{
    struct rpc *rpc = OWNER(message, struct rpc, message);
    rpc->done(rpc, find_port(rpc, rpc->caller) ? RPC_SERVER_DOWN : RPC_CALLER_DOWN);
}

static void failure_due(struct event *event)
{
    report_failure(OWNER(event, struct message, parcel.event));
}

static void fail_soon(struct rpc *rpc)
{
    struct clock *clock = clock_of(rpc->port);
    rpc->message.parcel.event.fire = failure_due;
    clock_schedule(clock, &rpc->message.parcel.event, clock->now);
}

static struct rpc *pop(GQueue *queue)
{
    GList *link = g_queue_pop_head_link(queue);
    return link ? link->data : NULL;
}

static bool takes_thread(enum queue_kind kind)
{
    return kind == QUEUE_RPC || kind == QUEUE_EXPRESS;
}

bool port_is_stalled(const struct port *port, enum queue_kind kind)
{
    return takes_thread(kind) && pe_memory_free(port->endpoint.pe) < port->thread_bytes;
}

static void enqueue(struct message *message, struct endpoint *to)
{
    struct rpc *rpc = OWNER(message, struct rpc, message);
    struct port *port = OWNER(to, struct port, endpoint);
    port->received++;
    rpc->queued_ns = clock_of(port)->now;
    g_queue_push_tail_link(rpc->answered ? &port->replies : &port->queues[rpc->queue].calls, &rpc->link);
    port_poll(port);
}

static void transmit(struct rpc *rpc, struct port *from, struct address to)
{
    rpc->message = (struct message){.parcel = {.bytes = HEADER_BYTES, .is_reply = rpc->answered},
                                    .deliver = enqueue,
                                    .drop = report_failure};
    transport_send(&from->endpoint, to, &rpc->message, clock_of(from)->now);
}

static void spend_credits(struct queue *queue)
{
    for (struct rpc *rpc; queue->credits && (rpc = pop(&queue->held_back));) {
        struct port *from = find_port(rpc, rpc->caller);
        queue->credits -= from != NULL;
        if (from)
            transmit(rpc, from, rpc->callee);
        else
            fail_soon(rpc);
    }
}

void rpc_call(struct port *from, struct rpc *rpc)
{
    struct port *port = rpc->port = rpc->server->port;
    rpc->link = (GList){.data = rpc};
    rpc->answered = false;
    rpc->caller = from->endpoint.address;
    rpc->callee = port->endpoint.address;
    if (!port_is_open(port)) {
        fail_soon(rpc);
        return;
    }
    g_queue_push_tail_link(&port->queues[rpc->queue].held_back, &rpc->link);
    spend_credits(&port->queues[rpc->queue]);
}

static void release_thread(const struct rpc *rpc)
{
    if (takes_thread(rpc->queue))
        pe_memory_give(rpc->port->endpoint.pe, rpc->port->thread_bytes);
}

void rpc_reply(struct rpc *rpc)
{
    g_assert(!rpc->answered);
    rpc->answered = true;
    release_thread(rpc);
    if (find_port(rpc, rpc->callee))
        transmit(rpc, rpc->port, rpc->caller);
    else
        fail_soon(rpc);
    port_poll(rpc->port);
}

/* The queues take turns, and express takes RPC's turn whenever it has a call. */
static struct rpc *accept_next(struct port *port)
{
    for (int i = 0; i < QUEUE_KINDS; i++) {
        enum queue_kind kind = (port->next_queue + i) % QUEUE_KINDS;
        if (kind == QUEUE_RPC && port->queues[QUEUE_EXPRESS].calls.length)
            kind = QUEUE_EXPRESS;
        struct queue *queue = &port->queues[kind];
        if (!queue->calls.length || port_is_stalled(port, kind))
            continue;
        struct rpc *rpc = pop(&queue->calls);
        if (takes_thread(kind))
            pe_memory_take(port->endpoint.pe, port->thread_bytes);
        port->next_queue = takes_thread(kind) ? QUEUE_IO_DONE : (int)kind + 1;
        queue->handled++;
        queue->waited_ns += clock_of(port)->now - rpc->queued_ns;
        queue->credits++;
        spend_credits(queue);
        return rpc;
    }
    return NULL;
}

static void serve(struct work *work)
{
    struct port *port = OWNER(work, struct port, work);
    struct rpc *rpc = g_steal_pointer(&port->serving);
    if (rpc->answered) {
        rpc->done(rpc, RPC_OK);
    } else {
        struct clock *clock = clock_of(port);
        const struct operation *operation = rpc->operation;
        if (clock->tracer)
            clock->tracer->span(clock->tracer, work->pe->number, SPAN_SERVER, operation->name,
                                clock->now - operation->cost_ns, clock->now);
        rpc->server->requests++;
        rpc->server->busy_ns += operation->cost_ns;
        operation->serve(rpc->server, rpc);
    }
    port_poll(port);
}

void port_poll(struct port *port)
{
    if (port->serving)
        return;
    struct rpc *rpc = port->serving = port->replies.length ? pop(&port->replies) : accept_next(port);
    if (!rpc)
        return;
    struct pe *pe = port->endpoint.pe;
    work_schedule(&port->work, pe,
                  cpu_system(pe, rpc->answered ? port->reply_cost_ns : rpc->operation->cost_ns));
}

void port_init(struct port *port, struct transport *transport, struct pe *pe, const struct params *params)
{
    *port = (struct port){.endpoint = {.transport = transport, .pe = pe},
                          .work.run = serve,
                          .depth = (int32_t)params_integer(params, "ipc.queue_depth"),
                          .thread_bytes = params_integer(params, "ipc.thread_memory"),
                          .reply_cost_ns = params_integer(params, "ipc.reply_cost")};
}

void port_open(struct port *port)
{
    endpoint_open(&port->endpoint, port->endpoint.transport, port->endpoint.pe);
    for (int kind = 0; kind < QUEUE_KINDS; kind++)
        port->queues[kind].credits = port->depth;
}

static void fail_all(GQueue *queue)
{
    for (struct rpc *rpc; (rpc = pop(queue));)
        fail_soon(rpc);
}

void port_close(struct port *port)
{
    endpoint_close(&port->endpoint);
    work_cancel(&port->work);
    struct rpc *rpc = g_steal_pointer(&port->serving);
    if (rpc && !rpc->answered)
        release_thread(rpc);
    if (rpc)
        fail_soon(rpc);
    fail_all(&port->replies);
    for (int kind = 0; kind < QUEUE_KINDS; kind++) {
        fail_all(&port->queues[kind].calls);
        fail_all(&port->queues[kind].held_back);
    }
}
