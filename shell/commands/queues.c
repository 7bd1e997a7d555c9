/* queues and fault memory. */
#include "kernel/servers/pressure.h"
#include "kernel/servers/servers.h"
#include "pe/units.h"
#include "shell/operands.h"
#include "shell/output.h"
#include "shell/queue_view.h"

static bool run_queues(struct call *call, GError **error)
{
    const struct node *node = parse_pe(call->session->machine, call->operands[0], error);
    if (node)
        add_queues(call->result, call->session->machine, node, option_given(call, "list"));
    return node != NULL;
}

static void show_queues(G_GNUC_UNUSED const struct call *call, const json_t *result)
{
    g_autoptr(GString) text = g_string_new(NULL);
    queues_draw(text, result, SIZE_MAX);
    fputs(text->str, stdout);
}

COMMAND(queues, "queues", "PE", "System", "A PE's incoming queues",
        "A full queue holds further calls back at their senders, and the mean wait includes that time. A "
        "server's name stands for its PE, as in 'queues file'.",
        OPTIONS({"list", 0, NULL, "also each message that waits, oldest first"}), .run = run_queues,
        .show = show_queues);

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
