#include "kernel/boot.h"

#include "kernel/map.h"

PARAM(boot_time, "boot.time", PARAM_DURATION, "20m", "How long a reboot takes");

static void halt(struct machine *machine, struct node *node)
{
    machine->halted_by = node;
    machine_stop(machine, MACHINE_HALTED);
    machine_log(machine, "halt", "the system halted without OS %s", node_name(machine, node).text);
}

void machine_boot(struct machine *machine)
{
    int32_t up[ROLE_OS + 1] = {0};
    for (logical_pe i = 0; i < machine->count; i++) {
        struct node *node = machine->map[i];
        if (node->down && node->role == ROLE_OS && node->stand_in == node) {
            halt(machine, node);
            return;
        }
        up[node->role] += !node->down;
        if (!node->down)
            port_open(&node->port);
    }
    machine->state = MACHINE_UP;
    machine_log(machine, "boot", "%s is up: %d application, %d command and %d OS PEs, %d down", machine->name,
                up[ROLE_APP], up[ROLE_CMD], up[ROLE_OS],
                machine->count - up[ROLE_APP] - up[ROLE_CMD] - up[ROLE_OS]);
    machine_notify(machine, (struct notice){.kind = NOTICE_BOOTED});
}

void machine_stop(struct machine *machine, enum machine_state state)
{
    machine->state = state;
    clock_cancel(machine->clock, &machine->boot);
    for (node_id i = 0; i < machine->count; i++)
        port_close(&machine->nodes[i].port);
    machine_notify(machine, (struct notice){.kind = NOTICE_STOPPING});
}

static void boot_due(struct event *event)
{
    machine_boot(OWNER(event, struct machine, boot));
}

void machine_reboot(struct machine *machine)
{
    machine_log(machine, "reboot", "rebooting");
    machine->halted_by = NULL;
    machine_stop(machine, MACHINE_BOOTING);
    map_compute(machine);
    machine_notify(machine, (struct notice){.kind = NOTICE_MAPPED});
    machine->boot.fire = boot_due;
    clock_schedule(machine->clock, &machine->boot,
                   machine->clock->now + params_integer(machine->params, "boot.time"));
}

void machine_fault_pe(struct machine *machine, struct node *node, const char *cause)
{
    bool was_up = !node->down;
    node->broken = node->down = true;
    machine_log(machine, "fault", "%s %s", node_name(machine, node).text, cause);
    if (!was_up)
        return;
    port_close(&node->port);
    machine_notify(machine, (struct notice){.kind = NOTICE_PE_DOWN, .node = node});
    if (node->role == ROLE_OS && machine->state == MACHINE_UP)
        halt(machine, node);
}

void machine_repair_pe(struct machine *machine, struct node *node)
{
    node->broken = false;
    machine_log(machine, "repair", "%s is mended", node_name(machine, node).text);
}

bool machine_check_alive(const struct machine *machine, GError **error)
{
    if (machine->state != MACHINE_HALTED)
        return true;
    return fail(error,
                "the system is halted because OS %s is down; 'reboot' moves its servers to a command PE",
                node_name(machine, machine->halted_by).text);
}
