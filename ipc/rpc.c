#include "ipc/rpc.h"

#include "pe/cpu.h"
#include "pe/trace.h"

PARAM(depth, "ipc.queue_depth", PARAM_INTEGER, "256", "Calls that a queue holds before senders must wait",
      .least = 1);
PARAM(thread, "ipc.thread_memory", PARAM_SIZE, "64K", "Memory that an accepted request holds", .least = 1);
PARAM(reply_cost, "ipc.reply_cost", PARAM_DURATION, "2us", "CPU time to receive a reply", .most = SECOND);
PARAM(queues, "ipc.queues", PARAM_CHOICE, "separate",
      "folded puts I/O done and server-to-server into the RPC queue, which can deadlock",
      .choices = "separate|folded");

enum { HEADER_BYTES = 128 };

const char *const queue_names[] = {"rpc", "express", "io-done", "server", "packet"};

static void port_poll(struct port *port);

enum queue_kind queue_for_nice(int nice)
{
    return nice < NICE_DEFAULT ? QUEUE_EXPRESS : QUEUE_RPC;
}

static struct clock *clock_of(const struct port *port)
{
    return port->endpoint.pe->clock;
}

static struct queue *queue_of(const struct rpc *rpc)
{
    bool folds = rpc->port->folded && (rpc->queue == QUEUE_IO_DONE || rpc->queue == QUEUE_SERVER);
    return &rpc->port->queues[folds ? QUEUE_RPC : rpc->queue];
}

static struct port *find_port(const struct rpc *rpc, struct address address)
{
    struct endpoint *endpoint = transport_find(rpc->port->endpoint.transport, address);
    return endpoint ? OWNER(endpoint, struct port, endpoint) : NULL;
}

static void report_failure(struct message *message)
{
    struct rpc *rpc = OWNER(message, struct rpc, message);
    enum rpc_status who_died = find_port(rpc, rpc->caller) ? RPC_SERVER_DOWN : RPC_CALLER_DOWN;
    rpc->done(rpc, rpc->deadlocked ? RPC_DEADLOCK : who_died);
}

static void failure_due(struct event *event)
{
    report_failure(OWNER(event, struct message, parcel.event));
}

static void fail_soon(struct rpc *rpc)
{
    struct clock *clock = clock_of(rpc->port);
    rpc->message.parcel.event = (struct event){.fire = failure_due};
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
    const struct pe *pe = port->endpoint.pe;
    return takes_thread(kind) && pe_memory_free(pe) < port->thread_bytes &&
           (port->threads || pe->memory_withheld);
}

static void take_thread(struct rpc *rpc)
{
    struct pe *pe = rpc->port->endpoint.pe;
    rpc->held_bytes = CLAMP(pe_memory_free(pe), 0, rpc->port->thread_bytes + rpc->buffer_bytes);
    pe->memory_used_bytes += rpc->held_bytes;
    rpc->has_thread = true;
    rpc->port->threads++;
}

static void release_thread(struct rpc *rpc)
{
    if (!rpc->has_thread)
        return;
    rpc->has_thread = false;
    rpc->port->threads--;
    pe_memory_give(rpc->port->endpoint.pe, rpc->held_bytes);
}

/* How many messages it stands for, on its way there or back. */
static int64_t messages_in(const struct rpc *rpc)
{
    return rpc->answered && rpc->replies ? rpc->replies : rpc_count(rpc);
}

static void trace_depth(const struct port *port, const struct queue *queue)
{
    struct tracer *tracer = clock_of(port)->tracer;
    if (G_UNLIKELY(tracer))
        tracer->queue_depth(tracer, port->endpoint.pe->number, queue_names[queue - port->queues],
                            queue->calls.length);
}

static void enqueue(struct message *message, struct endpoint *to)
{
    struct rpc *rpc = OWNER(message, struct rpc, message);
    struct port *port = OWNER(to, struct port, endpoint);
    port->received += messages_in(rpc);
    rpc->since_ns = clock_of(port)->now;
    g_queue_push_tail_link(rpc->answered ? &port->replies : &queue_of(rpc)->calls, &rpc->link);
    if (!rpc->answered)
        trace_depth(port, queue_of(rpc));
    port_poll(port);
}

static void transmit(struct rpc *rpc, struct port *from, struct address to)
{
    int64_t bytes = HEADER_BYTES + (rpc->answered ? rpc->reply_bytes : rpc->request_bytes);
    rpc->message = (struct message){
        .parcel = {.bytes = bytes, .is_reply = rpc->answered}, .deliver = enqueue, .drop = report_failure};
    transport_send(&from->endpoint, to, &rpc->message, clock_of(from)->now);
}

static void spend_credits(struct queue *queue)
{
    for (struct rpc *rpc; queue->credits && (rpc = pop(&queue->held_back));) {
        struct port *from = find_port(rpc, rpc->caller);
        if (!from) {
            fail_soon(rpc);
            continue;
        }
        queue->credits--;
        rpc->waited_ns = clock_of(from)->now - rpc->since_ns;
        transmit(rpc, from, rpc->callee);
    }
}

static void send_request(struct port *from, struct port *to, struct rpc *rpc, bool one_way)
{
    rpc->port = to;
    rpc->link = (GList){.data = rpc};
    rpc->one_way = one_way;
    rpc->has_thread = rpc->answered = rpc->deadlocked = false;
    rpc->caller = from->endpoint.address;
    rpc->sender = from->endpoint.pe->number;
    rpc->callee = to->endpoint.address;
    rpc->since_ns = clock_of(to)->now;
    if (!port_is_open(to)) {
        fail_soon(rpc);
        return;
    }
    struct queue *queue = queue_of(rpc);
    g_queue_push_tail_link(&queue->held_back, &rpc->link);
    spend_credits(queue);
    if (queue->held_back.length)
        port_poll(to);
}

void rpc_call(struct port *from, struct rpc *rpc)
{
    send_request(from, rpc->server->port, rpc, false);
}

void rpc_post(struct port *from, struct port *to, struct rpc *rpc)
{
    send_request(from, to, rpc, true);
}

void rpc_reply(struct rpc *rpc)
{
    g_assert(!rpc->answered && !rpc->one_way);
    if (G_UNLIKELY(rpc->port->watcher))
        rpc->port->watcher->answered(rpc->port->watcher, rpc);
    rpc->answered = true;
    release_thread(rpc);
    if (find_port(rpc, rpc->callee))
        transmit(rpc, rpc->port, rpc->caller);
    else
        fail_soon(rpc);
}

static time_ns cost_of(const struct port *port, const struct rpc *rpc)
{
    return messages_in(rpc) * (rpc->answered ? port->reply_cost_ns : rpc->operation->cost_ns + rpc->extra_ns);
}

static void note_waypoint(const struct port *port, const struct rpc *rpc, const char *queue, const char *work)
{
    struct waypoint waypoint = {port->endpoint.pe->number, queue, work, rpc_count(rpc), rpc->waited_ns,
                                cost_of(port, rpc)};
    g_array_append_val(rpc->trail, waypoint);
}

static struct rpc *accept_from(struct port *port, enum queue_kind kind)
{
    struct queue *queue = &port->queues[kind];
    struct rpc *rpc = pop(&queue->calls);
    trace_depth(port, queue);
    if (takes_thread(kind))
        take_thread(rpc);
    port->next_queue = takes_thread(kind) ? QUEUE_IO_DONE : (int)kind + 1;
    rpc->waited_ns += clock_of(port)->now - rpc->since_ns;
    queue->handled += rpc_count(rpc);
    queue->waited_ns += (double)rpc->waited_ns * (double)rpc_count(rpc);
    queue->credits++;
    spend_credits(queue);
    if (G_UNLIKELY(rpc->trail))
        note_waypoint(port, rpc, queue_names[kind], rpc->operation->name);
    if (G_UNLIKELY(port->watcher))
        port->watcher->taken(port->watcher, port, rpc, queue_names[kind]);
    return rpc;
}

static struct rpc *accept_reply(struct port *port)
{
    struct rpc *rpc = pop(&port->replies);
    rpc->waited_ns = clock_of(port)->now - rpc->since_ns;
    if (G_UNLIKELY(rpc->trail))
        note_waypoint(port, rpc, "reply", "return");
    if (G_UNLIKELY(port->watcher))
        port->watcher->taken(port->watcher, port, rpc, "reply");
    return rpc;
}

/* The queues take turns, and express takes RPC's turn whenever it has a call. */
static struct rpc *accept_next(struct port *port)
{
    if (port->replies.length)
        return accept_reply(port);
    for (int i = 0; i < QUEUE_KINDS; i++) {
        enum queue_kind kind = (port->next_queue + i) % QUEUE_KINDS;
        if (kind == QUEUE_RPC && port->queues[QUEUE_EXPRESS].calls.length)
            kind = QUEUE_EXPRESS;
        if (port->queues[kind].calls.length && !port_is_stalled(port, kind))
            return accept_from(port, kind);
    }
    return NULL;
}

static void dispatch(struct port *port, struct rpc *rpc)
{
    struct clock *clock = clock_of(port);
    time_ns cost_ns = cost_of(port, rpc);
    if (G_UNLIKELY(clock->tracer))
        clock->tracer->server_span(clock->tracer, port->endpoint.pe->number, rpc->operation->name,
                                   clock->now - cost_ns, clock->now);
    if (G_UNLIKELY(clock->tracer))
        clock->tracer->request(clock->tracer, rpc->sender, port->endpoint.pe->number,
                               rpc->message.parcel.sent_ns, clock->now - cost_ns);
    rpc->server->requests += rpc_count(rpc);
    rpc->server->busy_ns += cost_ns;
    if (rpc->one_way)
        release_thread(rpc);
    rpc->operation->serve(rpc->server, rpc);
}

static void send_again(struct event *event)
{
    struct rpc *rpc = OWNER(event, struct rpc, message.parcel.event);
    struct port *from = find_port(rpc, rpc->caller);
    if (from && find_port(rpc, rpc->callee))
        send_request(from, rpc->port, rpc, rpc->one_way);
    else
        report_failure(&rpc->message);
}

static void await_restart(struct port *port, struct rpc *rpc)
{
    release_thread(rpc);
    rpc->waited_ns = rpc->server->back_ns - clock_of(port)->now;
    if (rpc->trail)
        note_waypoint(port, rpc, "restart", "lost, sent again");
    rpc->message.parcel.event = (struct event){.fire = send_again};
    clock_schedule(clock_of(port), &rpc->message.parcel.event, rpc->server->back_ns);
}

static void serve(struct work *work)
{
    struct port *port = OWNER(work, struct port, work);
    struct rpc *rpc = g_steal_pointer(&port->serving);
    if (rpc->answered)
        rpc->done(rpc, RPC_OK);
    else if (G_UNLIKELY(clock_of(port)->now < rpc->server->back_ns))
        await_restart(port, rpc);
    else
        dispatch(port, rpc);
    port_poll(port);
}

static void port_poll(struct port *port)
{
    if (port->serving)
        return;
    struct pe *pe = port->endpoint.pe;
    struct rpc *rpc = port->serving = accept_next(port);
    if (rpc) {
        work_schedule(&port->work, pe, cpu_system(pe, cost_of(port, rpc)));
    } else if (port->queues[QUEUE_RPC].calls.length || port->queues[QUEUE_EXPRESS].calls.length) {
        pe->memory_wanted = &port->memory_freed;
        if (port->on_stall)
            clock_schedule(pe->clock, port->on_stall, pe->clock->now);
    }
}

static void memory_freed(struct event *event)
{
    port_poll(OWNER(event, struct port, memory_freed));
}

void port_init(struct port *port, struct transport *transport, struct pe *pe, const struct params *params)
{
    *port = (struct port){.endpoint = {.transport = transport, .pe = pe},
                          .work.run = serve,
                          .memory_freed.fire = memory_freed,
                          .folded = params_is(params, "ipc.queues", "folded"),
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

static void fail_all(GQueue *calls, bool deadlocked)
{
    for (struct rpc *rpc; calls->length && (rpc = pop(calls));) {
        rpc->deadlocked = deadlocked;
        fail_soon(rpc);
    }
}

static void fail_queue(struct queue *queue, bool deadlocked)
{
    queue->credits += (int32_t)queue->calls.length;
    fail_all(&queue->calls, deadlocked);
    fail_all(&queue->held_back, deadlocked);
}

void port_break_deadlock(struct port *port)
{
    fail_queue(&port->queues[QUEUE_RPC], true);
    fail_queue(&port->queues[QUEUE_EXPRESS], true);
}

void port_close(struct port *port)
{
    endpoint_close(&port->endpoint);
    work_cancel(&port->work);
    struct rpc *rpc = g_steal_pointer(&port->serving);
    if (rpc) {
        release_thread(rpc);
        fail_soon(rpc);
        cpu_drop_system(port->endpoint.pe);
    }
    fail_all(&port->replies, false);
    for (int kind = 0; kind < QUEUE_KINDS; kind++)
        fail_queue(&port->queues[kind], false);
}
