#include "kernel/servers/pressure.h"

#include "pe/units.h"

struct pressure {
    struct machine *machine;
    GQueue faults;
    struct event check;
    char *deadlock;
};

struct memory_fault {
    struct event end;
    struct pressure *pressure;
    struct node *node;
    time_ns end_ns;
};

static void end_fault(struct event *event)
{
    g_autofree struct memory_fault *fault = OWNER(event, struct memory_fault, end);
    struct machine *machine = fault->pressure->machine;
    clock_cancel(machine->clock, event);
    g_queue_remove(&fault->pressure->faults, fault);
    fault->node->pe->memory_withheld = false;
    pe_memory_give(fault->node->pe, 0);
    machine_log(machine, "repair", "%s has its memory back", node_name(machine, fault->node).text);
}

static struct memory_fault *fault_at(struct pressure *pressure, struct node *node)
{
    for (GList *link = pressure->faults.head; link; link = link->next) {
        if (((struct memory_fault *)link->data)->node == node)
            return link->data;
    }
    struct memory_fault fault = {{.fire = end_fault}, pressure, node, 0};
    g_queue_push_tail(&pressure->faults, g_memdup2(&fault, sizeof fault));
    return pressure->faults.tail->data;
}

void pressure_fault(struct machine *machine, struct node *node, time_ns duration)
{
    struct memory_fault *fault = fault_at(machine_part(machine, "pressure"), node);
    fault->end_ns = MAX(fault->end_ns, machine->clock->now + duration);
    clock_schedule(machine->clock, &fault->end, fault->end_ns);
    node->pe->memory_withheld = true;
    machine_log(machine, "fault", "%s has no free memory for %s", node_name(machine, node).text,
                duration_text(duration).text);
}

const char *pressure_deadlock(const struct machine *machine)
{
    return ((const struct pressure *)machine_part(machine, "pressure"))->deadlock;
}

static int32_t count_working_for(const GQueue *calls, const struct port *holder)
{
    int32_t count = 0;
    for (const GList *link = calls->head; link; link = link->next) {
        const struct rpc *parent = ((const struct rpc *)link->data)->parent;
        count += parent && parent->port == holder;
    }
    return count;
}

/* Whether every thread of the port waits for a message that itself waits at one of the stalled ports. */
static bool is_stuck(const struct port *port, const GPtrArray *stalled)
{
    int32_t waiting = 0;
    for (unsigned i = 0; i < stalled->len; i++) {
        const struct queue *queue = &((const struct port *)stalled->pdata[i])->queues[QUEUE_RPC];
        waiting += count_working_for(&queue->calls, port) + count_working_for(&queue->held_back, port);
    }
    return waiting == port->threads;
}

static void report(struct pressure *pressure, struct port *port)
{
    struct machine *machine = pressure->machine;
    g_free(pressure->deadlock);
    pressure->deadlock = g_strdup_printf(
        "the queues of %s are in deadlock: %d accepted requests hold all its memory, and the messages that "
        "would finish them wait in a stalled RPC queue (ipc.queues is folded)",
        node_name(machine, OWNER(port, struct node, port)).text, port->threads);
    machine_log(machine, "deadlock", "%s", pressure->deadlock);
    port_break_deadlock(port);
}

/* A stalled port that can still free a thread is dropped from the set. What is left at the end never can. */
static void check(struct event *event)
{
    struct pressure *pressure = OWNER(event, struct pressure, check);
    struct machine *machine = pressure->machine;
    g_autoptr(GPtrArray) stalled = g_ptr_array_new();
    for (node_id i = machine_first_os(machine); i < machine->count; i++) {
        struct port *port = &machine->nodes[i].stand_in->port;
        if (port_is_stalled(port, QUEUE_RPC) && !port->endpoint.pe->memory_withheld &&
            !g_ptr_array_find(stalled, port, NULL))
            g_ptr_array_add(stalled, port);
    }
    for (unsigned i = 0; i < stalled->len;) {
        if (is_stuck(stalled->pdata[i], stalled)) {
            i++;
        } else {
            g_ptr_array_remove_index(stalled, i);
            i = 0;
        }
    }
    for (unsigned i = 0; i < stalled->len; i++)
        report(pressure, stalled->pdata[i]);
}

static bool create(struct machine *machine, void *state, G_GNUC_UNUSED GError **error)
{
    struct pressure *pressure = state;
    *pressure = (struct pressure){.machine = machine, .check.fire = check};
    for (node_id i = 0; i < machine->count && machine->nodes[i].port.folded; i++)
        machine->nodes[i].port.on_stall = &pressure->check;
    return true;
}

static void hear(G_GNUC_UNUSED struct machine *machine, void *state, const struct notice *notice)
{
    struct pressure *pressure = state;
    while (pressure->faults.length && (notice->kind == NOTICE_STOPPING || notice->kind == NOTICE_REPAIR_ALL))
        end_fault(&((struct memory_fault *)pressure->faults.head->data)->end);
}

static void destroy(G_GNUC_UNUSED struct machine *machine, void *state)
{
    g_free(((struct pressure *)state)->deadlock);
}

MACHINE_PART(pressure_part, "pressure", 0, sizeof(struct pressure), create, hear, destroy);
