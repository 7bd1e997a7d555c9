/* fault link, fault router, repair link and repair router. */
#include "kernel/faults/network_faults.h"
#include "shell/operands.h"
#include "shell/output.h"

#include <string.h>

/* A PE's router, or "switch:N". -1 on failure. */
static router_id parse_router(const struct machine *machine, const char *text, GError **error)
{
    static const char prefix[] = "switch:";
    const struct topology *topology = machine->network->topology;
    if (g_ascii_strncasecmp(text, prefix, strlen(prefix)) != 0) {
        const struct node *node = parse_pe(machine, text, error);
        return node ? topology->entry_of[node->pe->number] : -1;
    }
    for (router_id router = 0; topology->router_names && router < topology->router_count; router++) {
        if (g_str_equal(topology->router_names[router], text + strlen(prefix)))
            return router;
    }
    if (topology->router_names) {
        (void)fail(error, "%s has no '%.40s': its switches have the names in its file, such as switch:%.40s",
                   machine->name, text, topology->router_names[0]);
        return -1;
    }
    int64_t number;
    if (parse_integer(text + strlen(prefix), 0, topology->router_count - 1, &number, NULL))
        return (router_id)number;
    (void)fail(error, "%s has no '%.40s': its switches are 0 to %d", machine->name, text,
               topology->router_count - 1);
    return -1;
}

static void refuse_port(const struct topology *topology, router_id router, const char *text, GError **error)
{
    link_id first = topology->first_link[router], end = topology->first_link[router + 1];
    g_autoptr(GString) ports = g_string_new(first == end ? " none that leads to another router" : "");
    for (link_id link = first; topology->dimensions && link < end; link++)
        g_string_append_printf(ports, " %s", topology_port_name(topology, link).text);
    if (!ports->len)
        g_string_printf(ports, " ports 0 to %d", end - first - 1);
    (void)fail(error, "%s has no link '%.40s'; it has%s", router_name(topology, router).text, text,
               ports->str);
}

/* A direction without a sign is the + one. */
static link_id parse_link(const struct call *call, GError **error)
{
    const struct machine *machine = call->session->machine;
    const struct topology *topology = machine->network->topology;
    router_id router = parse_router(machine, call->operands[0], error);
    if (router < 0)
        return NO_LINK;
    const char *wanted = call->operands[1];
    for (link_id link = topology->first_link[router]; link < topology->first_link[router + 1]; link++) {
        struct short_text name = topology_port_name(topology, link);
        if (g_ascii_strcasecmp(wanted, name.text + (*name.text == '+' && *wanted != '+')) == 0)
            return link;
    }
    refuse_port(topology, router, wanted, error);
    return NO_LINK;
}

static bool check_change(struct part_name name, bool was_dead, bool dead, GError **error)
{
    return was_dead != dead || fail(error, "%s is %s", name.text, dead ? "down already" : "not broken");
}

static void report(struct call *call, struct part_name name, bool dead, struct reach_change change)
{
    g_autoptr(GString) text = g_string_new(name.text);
    text->str[0] = g_ascii_toupper(text->str[0]);
    g_string_append(text, !dead         ? " is mended."
                          : change.lost ? " is down."
                                        : " is down; routes go round it.");
    if (change.lost)
        g_string_append_printf(text, " %s PE%s cut off, and down.", count_text(change.lost).text,
                               change.lost == 1 ? " is" : "s are");
    if (change.regained)
        g_string_append_printf(text, " %s PE%s joined again, and back at the next reboot.",
                               count_text(change.regained).text, change.regained == 1 ? " is" : "s are");
    if (change.lost && call->session->machine->state == MACHINE_HALTED)
        g_string_append(text, " The system is halted until 'reboot'.");
    set_integer(call->result, "cut_off", change.lost);
    set_integer(call->result, "rejoined", change.regained);
    set_message(call, "%s", text->str);
}

static bool is_fault(const struct call *call)
{
    return g_str_equal(call->word, "fault");
}

static bool slow_link(struct call *call, link_id link, GError **error)
{
    struct machine *machine = call->session->machine;
    struct part_name name = cable_name(machine->network->topology, link);
    double slowdown = 1;
    if (!option_number(call, "slow", 1, MOST_SLOWDOWN, &slowdown, error))
        return false;
    if (machine->network->topology->links[link].down)
        return fail(error, "%s is down; repair it first", name.text);
    machine_slow_link(machine, link, slowdown);
    name.text[0] = g_ascii_toupper(name.text[0]);
    set_integer(call->result, "cut_off", 0);
    set_integer(call->result, "rejoined", 0);
    set_message(call, "%s runs %g times slower; routes stay as they are.", name.text, slowdown);
    return true;
}

static bool run_link(struct call *call, GError **error)
{
    struct machine *machine = call->session->machine;
    const struct topology *topology = machine->network->topology;
    link_id link = parse_link(call, error);
    if (link == NO_LINK)
        return false;
    if (is_fault(call) && option_given(call, "slow"))
        return slow_link(call, link, error);
    struct part_name name = cable_name(topology, link);
    if (!is_fault(call) && link_slowdown(topology, link) > 1) {
        machine_slow_link(machine, link, 1);
        if (!topology->links[link].cut) {
            report(call, name, false, (struct reach_change){0});
            return true;
        }
    }
    if (!is_fault(call) && topology->links[link].down && !topology->links[link].cut)
        return fail(error, "%s is down only because a router at its end is; use 'repair router'", name.text);
    if (!check_change(name, topology->links[link].cut, is_fault(call), error))
        return false;
    report(call, name, is_fault(call), machine_set_link(machine, link, is_fault(call)));
    return true;
}

static bool run_router(struct call *call, GError **error)
{
    struct machine *machine = call->session->machine;
    const struct topology *topology = machine->network->topology;
    router_id router = parse_router(machine, call->operands[0], error);
    if (router < 0)
        return false;
    struct part_name name = router_name(topology, router);
    if (!check_change(name, topology->router_down[router], is_fault(call), error))
        return false;
    report(call, name, is_fault(call), machine_set_router(machine, router, is_fault(call)));
    return true;
}

COMMAND(fault_link, "fault link", "PE DIRECTION", "Faults", "Down a link both ways; routes go round it",
        "DIRECTION is +x, -x, +y, -y, +z or -z, then +d4 and so on. In a network of switches it is a port's "
        "number, and switch:N may stand for the PE; 'route' shows both. Messages caught on the link are sent "
        "again. A PE that is cut off counts as down.",
        OPTIONS({"slow", 0, "F", "keep it up, but F times slower"}), .run = run_link, .show = show_message);
COMMAND(fault_router, "fault router", "PE", "Faults", "Kill a PE's router, with all its links",
        "The PEs on it are cut off, and count as down. switch:N may stand for the PE.", .run = run_router,
        .show = show_message);
COMMAND(repair_link, "repair link", "PE DIRECTION", "Faults", "Mend a link; it is back at once",
        .run = run_link, .show = show_message);
COMMAND(repair_router, "repair router", "PE", "Faults", "Mend a router; its PE is back at the next reboot",
        .run = run_router, .show = show_message);
