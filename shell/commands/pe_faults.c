/* fault pe, repair pe and repair all. */
#include "kernel/boot.h"
#include "kernel/faults/network_faults.h"
#include "shell/operands.h"
#include "shell/output.h"

static bool run_fault(struct call *call, GError **error)
{
    struct machine *machine = call->session->machine;
    struct node *node = parse_pe(machine, call->operands[0], error);
    if (!node)
        return false;
    if (node->broken)
        return fail(error, "%s is down already", node_name(machine, node).text);
    machine_fault_pe(machine, node, "panicked");
    set_integer(add_position(call->result, machine, node), "pe", node->logical);
    static const char *const outlook[] = {[ROLE_APP] = "It splits the pool until 'reboot'.",
                                          [ROLE_CMD] = "It was a command PE, and its processes died with it.",
                                          [ROLE_OS] =
                                              "It was an OS PE, so the system is halted until 'reboot'."};
    set_message(call, "%s is down. %s", node_name(machine, node).text, outlook[node->role]);
    return true;
}

COMMAND(fault_pe, "fault pe", "PE", "Faults", "Kill a PE's CPU; its router still forwards",
        "A PE is a logical number, a position X,Y,Z, or the name of a server that runs on it.",
        .run = run_fault, .show = show_message);

static bool run_repair(struct call *call, GError **error)
{
    struct machine *machine = call->session->machine;
    struct node *node = parse_pe(machine, call->operands[0], error);
    if (!node)
        return false;
    if (!node->broken)
        return fail(error, "%s is not broken%s", node_name(machine, node).text,
                    node->down ? " any more, and is back at the next reboot"
                               : "; 'grmview' shows which are down");
    if (machine_is_cut_off(machine, node))
        return fail(error, "%s is cut off from the network; repair its router or a link first",
                    node_name(machine, node).text);
    machine_repair_pe(machine, node);
    set_integer(add_position(call->result, machine, node), "pe", node->logical);
    set_message(call, "%s is mended, and is back at the next reboot.", node_name(machine, node).text);
    return true;
}

COMMAND(repair_pe, "repair pe", "PE", "Faults", "Mend a PE; it is back at the next reboot", .run = run_repair,
        .show = show_message);

static bool run_repair_all(struct call *call, G_GNUC_UNUSED GError **error)
{
    struct machine *machine = call->session->machine;
    int mended = 0;
    machine_notify(machine, (struct notice){.kind = NOTICE_REPAIR_ALL});
    for (node_id i = 0; i < machine->count; i++) {
        mended += machine->nodes[i].broken;
        if (machine->nodes[i].broken)
            machine_repair_pe(machine, &machine->nodes[i]);
    }
    set_integer(call->result, "mended", mended);
    set_message(call, "Everything is mended.%s",
                mended ? " PEs that were down are back at the next reboot." : "");
    return true;
}

COMMAND(repair_all, "repair all", NULL, "Faults", "Mend everything", .run = run_repair_all,
        .show = show_message);
