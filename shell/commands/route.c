/* route: the path that a message takes. */
#include "shell/operands.h"
#include "shell/output.h"

static json_t *position(const struct topology *topology, node_id node)
{
    int32_t at[3];
    topology_position(topology, node, at);
    return json_pack("[i, i, i]", at[0], at[1], at[2]);
}

static bool run(struct call *call, GError **error)
{
    const struct machine *machine = call->session->machine;
    const struct node *from = parse_pe(machine, call->operands[0], error);
    const struct node *to = from ? parse_pe(machine, call->operands[1], error) : NULL;
    if (!to)
        return false;
    const struct topology *topology = machine->network->topology;
    g_autofree link_id *links = g_new(link_id, (size_t)2 * topology->router_count);
    int32_t hops = routing_path(machine->network->routing, from->pe->number, to->pe->number, links);
    if (hops < 0)
        return fail(error, "there is no way from PE %d to PE %d", from->logical, to->logical);
    json_t *path = json_pack("[o]", position(topology, from->pe->number));
    for (int32_t i = 0; i < hops; i++)
        json_array_append_new(path, position(topology, topology->links[links[i]].to));
    set_integer(call->result, "hops", hops);
    json_object_set_new(call->result, "path", path);
    return true;
}

static void show(G_GNUC_UNUSED const struct call *call, const json_t *result)
{
    g_autoptr(GString) text = g_string_new(NULL);
    json_t *step;
    size_t i;
    json_array_foreach (json_object_get(result, "path"), i, step) {
        int x, y, z;
        json_unpack(step, "[i, i, i]", &x, &y, &z);
        g_string_append_printf(text, "%s%d,%d,%d", i ? " > " : "", x, y, z);
    }
    output_wrapped(stdout, text->str, printf("%lld hops: ", get_integer(result, "hops")), 2);
}

COMMAND(route, "route", "PE PE", "Networks", "The path that a message takes", .run = run, .show = show);
