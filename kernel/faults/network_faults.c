#include "kernel/faults/network_faults.h"

#include "kernel/boot.h"

/* By physical PE; NULL until the first fault. */
struct reach {
    bool *cut_off;
    bool *broken_by_cut; /* so it is mended when it is joined again */
};

struct part_name cable_name(const struct topology *topology, link_id link)
{
    struct part_name name;
    g_snprintf(name.text, sizeof name.text, "link %s of %s (to %s)", topology_port_name(topology, link).text,
               topology_router_name(topology, topology->links[link].from).text,
               topology_router_name(topology, topology->links[link].to).text);
    return name;
}

struct part_name router_name(const struct topology *topology, router_id router)
{
    struct part_name name;
    g_snprintf(name.text, sizeof name.text, "%s%s", topology->dimensions ? "router " : "",
               topology_router_name(topology, router).text);
    return name;
}

static void follow_reach(struct machine *machine, struct reach *reach, node_id number)
{
    struct node *node = &machine->nodes[number];
    if (reach->cut_off[number] && !node->broken) {
        reach->broken_by_cut[number] = true;
        machine_fault_pe(machine, node, "is cut off from the network");
    } else if (!reach->cut_off[number] && reach->broken_by_cut[number]) {
        reach->broken_by_cut[number] = false;
        if (node->broken)
            machine_repair_pe(machine, node);
    }
}

static struct reach_change reroute(struct machine *machine)
{
    struct reach *reach = machine_part(machine, "reach");
    if (!reach->cut_off)
        *reach = (struct reach){g_new0(bool, machine->count), g_new0(bool, machine->count)};
    g_autofree bool *was_cut_off = g_memdup2(reach->cut_off, machine->count);
    routing_rebuild(machine->network->routing);
    routing_find_cut_off(machine->network->routing, reach->cut_off);
    network_links_changed(machine->network);
    struct reach_change change = {0};
    for (node_id i = 0; i < machine->count; i++) {
        change.lost += reach->cut_off[i] && !was_cut_off[i];
        change.regained += !reach->cut_off[i] && was_cut_off[i];
        follow_reach(machine, reach, i);
    }
    return change;
}

static void log_change(struct machine *machine, struct part_name name, bool dead)
{
    machine_log(machine, dead ? "fault" : "repair", "%s is %s", name.text, dead ? "down" : "mended");
}

static void set_link(struct machine *machine, link_id link, bool dead)
{
    topology_set_cut(machine->network->topology, link, dead);
    log_change(machine, cable_name(machine->network->topology, link), dead);
}

static void set_router(struct machine *machine, router_id router, bool dead)
{
    topology_set_router_down(machine->network->topology, router, dead);
    log_change(machine, router_name(machine->network->topology, router), dead);
}

struct reach_change machine_set_link(struct machine *machine, link_id link, bool dead)
{
    set_link(machine, link, dead);
    return reroute(machine);
}

struct reach_change machine_set_router(struct machine *machine, router_id router, bool dead)
{
    set_router(machine, router, dead);
    return reroute(machine);
}

void machine_slow_link(struct machine *machine, link_id link, double slowdown)
{
    struct part_name name = cable_name(machine->network->topology, link);
    topology_set_slowdown(machine->network->topology, link, slowdown);
    if (slowdown > 1)
        machine_log(machine, "fault", "%s is %g times slower", name.text, slowdown);
    else
        machine_log(machine, "repair", "%s has its full speed", name.text);
}

static void mend_slow_links(struct machine *machine)
{
    const struct topology *topology = machine->network->topology;
    for (link_id link = 0; topology->speeds && link < topology->link_count; link++) {
        if (link_slowdown(topology, link) > 1)
            machine_slow_link(machine, link, 1);
    }
}

bool machine_is_cut_off(const struct machine *machine, const struct node *node)
{
    const struct reach *reach = machine_part(machine, "reach");
    return reach->cut_off && reach->cut_off[node->pe->number];
}

static void mend_all(struct machine *machine)
{
    const struct topology *topology = machine->network->topology;
    for (link_id link = 0; link < topology->link_count; link++) {
        if (topology->links[link].cut)
            set_link(machine, link, false);
    }
    for (router_id router = 0; router < topology->router_count; router++) {
        if (topology->router_down[router])
            set_router(machine, router, false);
    }
    reroute(machine);
}

static void hear(struct machine *machine, void *state, const struct notice *notice)
{
    struct reach *reach = state;
    if (notice->kind == NOTICE_REPAIR_ALL)
        mend_slow_links(machine);
    if (notice->kind == NOTICE_REPAIR_ALL && machine->network->topology->faults)
        mend_all(machine);
    /* A PE whose CPU has been mended must still stay out of the next map while it is cut off. */
    for (node_id i = 0; notice->kind == NOTICE_STOPPING && reach->cut_off && i < machine->count; i++) {
        if (reach->cut_off[i] && !machine->nodes[i].broken)
            machine->nodes[i].broken = reach->broken_by_cut[i] = true;
    }
}

static void destroy(G_GNUC_UNUSED struct machine *machine, void *state)
{
    struct reach *reach = state;
    g_free(reach->cut_off);
    g_free(reach->broken_by_cut);
}

MACHINE_PART(reach_part, "reach", 0, sizeof(struct reach), NULL, hear, destroy);
