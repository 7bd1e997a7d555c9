/* queues and fault memory. */
#include "kernel/servers/pressure.h"
#include "kernel/servers/servers.h"
#include "pe/units.h"
#include "shell/operands.h"
#include "shell/output.h"

static json_t *describe(const struct port *port, enum queue_kind kind)
{
    const struct queue *queue = &port->queues[kind];
    return json_pack("{s:s, s:i, s:i, s:I, s:I, s:b}", "name", queue_names[kind], "depth",
                     queue->calls.length, "held_back", queue->held_back.length, "handled",
                     (json_int_t)queue->handled, "mean_wait_ns",
                     (json_int_t)llround(queue->waited_ns / (double)MAX(1, queue->handled)), "stalled",
                     port_is_stalled(port, kind));
}

static bool run_queues(struct call *call, GError **error)
{
    struct machine *machine = call->session->machine;
    const struct node *node = parse_pe(machine, call->operands[0], error);
    if (!node)
        return false;
    json_t *list = json_array();
    for (int kind = 0; kind < QUEUE_KINDS; kind++) {
        if (node_has_queue(machine, node, kind) || node->port.queues[kind].calls.length)
            json_array_append_new(list, describe(&node->port, kind));
    }
    json_object_update_new(call->result,
                           json_pack("{s:i, s:s, s:i, s:I, s:o}", "pe", node->logical, "role",
                                     role_names[node->role], "threads", node->port.threads, "memory_free",
                                     (json_int_t)MAX(0, pe_memory_free(node->pe)), "queues", list));
    set_message(call, "%s%s: %d interrupt thread%s, %s of %s free%s", node_name(machine, node).text,
                port_is_open(&node->port) ? "" : " is down", node->port.threads,
                node->port.threads == 1 ? "" : "s", size_text(MAX(0, pe_memory_free(node->pe))).text,
                size_text(node->pe->memory_bytes).text, node->pe->memory_withheld ? " (a fault)" : "");
    return true;
}

static void show_queues(const struct call *call, const json_t *result)
{
    const json_t *queue;
    size_t i;
    show_message(call, result);
    puts("QUEUE     DEPTH  AT SENDERS        HANDLED  MEAN WAIT  STATE");
    json_array_foreach (json_object_get(result, "queues"), i, queue)
        printf("%-8s %6lld  %10lld  %13s  %9s  %s\n", get_text(queue, "name"), get_integer(queue, "depth"),
               get_integer(queue, "held_back"), count_text(get_integer(queue, "handled")).text,
               duration_text(get_integer(queue, "mean_wait_ns")).text,
               json_is_true(json_object_get(queue, "stalled")) ? "stalled: memory is low" : "served");
}

COMMAND(queues, "queues", "PE", "System", "A PE's incoming queues",
        "A full queue holds further calls back at their senders, and the mean wait includes that time. A "
        "server's name stands for its PE, as in 'queues file'.",
        .run = run_queues, .show = show_queues);

static bool run_fault(struct call *call, GError **error)
{
    struct machine *machine = call->session->machine;
    struct node *node = parse_pe(machine, call->operands[0], error);
    time_ns duration;
    if (!node || !parse_duration(call->operands[1], &duration, error))
        return false;
    if (!port_is_open(&node->port))
        return fail(error, "%s is not running", node_name(machine, node).text);
    if (!check_time(machine->clock->now + duration, error))
        return false;
    pressure_fault(machine, node, duration);
    set_integer(add_position(call->result, machine, node), "pe", node->logical);
    set_message(call, "%s has no free memory for %s, so its RPC and express queues stall.",
                node_name(machine, node).text, duration_text(duration).text);
    return true;
}

COMMAND(fault_memory, "fault memory", "PE DURATION", "Faults", "Take a PE's free memory away for a time",
        "What is freed meanwhile is taken too. A reboot or 'repair all' ends it early.", .run = run_fault,
        .show = show_message);
