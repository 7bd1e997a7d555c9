/* route: the path that a message takes. */
#include "kernel/faults/network_faults.h"
#include "shell/operands.h"
#include "shell/output.h"

static json_t *position(const struct topology *topology, node_id node)
{
    int32_t at[3];
    topology_position(topology, node, at);
    return json_pack("[i, i, i]", at[0], at[1], at[2]);
}

/* Switches have no position, so off a grid the path holds only PEs: the ends and any relays. */
static void add_leg(json_t *result, const struct routing *routing, node_id from, struct route route)
{
    const struct topology *topology = routing->topology;
    g_autofree link_id *links = g_new(link_id, routing_most_hops(routing));
    int32_t hops = routing_walk(routing, topology->entry_of[from], route, links);
    json_t *path = json_object_get(result, "path");
    for (int32_t i = 0; i < hops; i++) {
        const struct link *link = &topology->links[links[i]];
        json_array_append_new(json_object_get(result, "links"),
                              json_pack("{s:s, s:s, s:s}", "from",
                                        topology_router_name(topology, link->from).text, "port",
                                        topology_port_name(topology, links[i]).text, "to",
                                        topology_router_name(topology, link->to).text));
        if (topology->dimensions && i + 1 < hops)
            json_array_append_new(path, position(topology, link->to));
    }
    json_array_append_new(path, position(topology, route.destination));
}

static bool add_legs(json_t *result, const struct machine *machine, node_id at, node_id to)
{
    struct routing *routing = machine->network->routing;
    const struct topology *topology = routing->topology;
    json_object_update_new(result, json_pack("{s:i, s:[o], s:[], s:[]}", "hops", 0, "path",
                                             position(topology, at), "links", "relays"));
    for (struct route route; at != to; at = route.destination) {
        route = (struct route){.destination = to};
        if (!routing_begin(routing, topology->entry_of[at], &route))
            return false;
        add_leg(result, routing, at, route);
        if (route.destination != to)
            json_array_append_new(json_object_get(result, "relays"),
                                  json_integer(machine->nodes[route.destination].logical));
    }
    set_integer(result, "hops", (int64_t)json_array_size(json_object_get(result, "links")));
    return true;
}

static bool run(struct call *call, GError **error)
{
    const struct machine *machine = call->session->machine;
    const struct node *from = parse_pe(machine, call->operands[0], error);
    const struct node *to = from ? parse_pe(machine, call->operands[1], error) : NULL;
    if (!to)
        return false;
    /* Looking must not change which way later ties go. */
    struct random coins = machine->network->routing->random;
    bool found = add_legs(call->result, machine, from->pe->number, to->pe->number);
    machine->network->routing->random = coins;
    if (found)
        return true;
    json_object_clear(call->result);
    return fail(error, "there is no way from PE %d to PE %d, because %s is cut off", from->logical,
                to->logical, node_name(machine, machine_is_cut_off(machine, from) ? from : to).text);
}

static void show(const struct call *call, const json_t *result)
{
    bool is_grid = call->session->machine->network->topology->dimensions;
    g_autoptr(GString) text = g_string_new(NULL);
    const json_t *links = json_object_get(result, "links"), *item;
    size_t i, hops = json_array_size(links);
    json_array_foreach (links, i, item)
        g_string_append_printf(text, "%s%s%s > ", get_text(item, "from"), is_grid ? "" : " port ",
                               is_grid ? "" : get_text(item, "port"));
    g_string_append(text,
                    hops ? get_text(json_array_get(links, hops - 1), "to") : "both ends are on one router");
    json_array_foreach (json_object_get(result, "relays"), i, item)
        g_string_append_printf(text, "%s PE %lld", i ? "," : "; relayed by", json_integer_value(item));
    output_wrapped(stdout, text->str, printf("%zu hop%s: ", hops, hops == 1 ? "" : "s"), 2);
}

COMMAND(
    route, "route", "PE PE", "Networks", "The path that a message takes",
    "Where faults leave no route that is free of deadlock, the port of a PE on the way relays the message.",
    .run = run, .show = show);
