#include "shell/pe_map.h"

#include "kernel/sched/grm.h"
#include "pe/cpu.h"
#include "shell/operands.h"
#include "shell/output.h"

static json_t *describe(const struct machine *machine, const struct node *node)
{
    const struct label *label =
        node->role == ROLE_APP ? labels_at(machine->grm->labels, node->logical) : NULL;
    json_t *pe = add_position(json_pack("{s:i}", "pe", node->logical), machine, node);
    json_object_update_new(pe, json_pack("{s:s, s:s, s:s?, s:b, s:I, s:n}", "role", role_names[node->role],
                                         "state", node->down ? "down" : "up", "label",
                                         node->down ? "NUL_"
                                         : label    ? label->name
                                                    : NULL,
                                         "spare", node->spare, "memory_mb",
                                         (json_int_t)(node->pe->memory_bytes >> 20), "apid"));
    return pe;
}

void add_pe_map(json_t *result, const struct machine *machine)
{
    int up[ROLE_OS + 1] = {0}, down = 0;
    json_t *pes = json_array();
    for (logical_pe pe = 0; pe < machine->count; pe++) {
        const struct node *node = machine->map[pe];
        json_array_append_new(pes, describe(machine, node));
        up[node->role] += !node->down;
        down += node->down;
    }
    for (const GList *link = machine->grm->running.tail; link; link = link->prev) {
        const struct app *app = link->data;
        RANGES_EACH (&app->place, pe)
            set_integer(json_array_get(pes, pe), "apid", app->apid);
    }
    json_object_set_new(result, "counts",
                        json_pack("{s:i, s:i, s:i, s:i}", "app", up[ROLE_APP], "cmd", up[ROLE_CMD], "os",
                                  up[ROLE_OS], "down", down));
    json_object_set_new(result, "pes", pes);
}

/* The first node that hangs off a router, or -1. */
static node_id node_on(const struct topology *topology, router_id router)
{
    if (router < topology->node_count && topology->router_of[router] == router)
        return router;
    for (node_id node = 0; node < topology->node_count; node++) {
        if (topology->router_of[node] == router)
            return node;
    }
    return -1;
}

char *link_name(const struct topology *topology, const struct link *link)
{
    return g_strdup_printf("%s > %s", topology_router_name(topology, link->from).text,
                           topology_router_name(topology, link->to).text);
}

static json_t *dead_links(const struct machine *machine)
{
    const struct topology *topology = machine->network->topology;
    json_t *list = json_array();
    for (link_id i = 0; i < topology->link_count; i++) {
        const struct link *link = &topology->links[i];
        if (!link->down || (link->back != NO_LINK && link->back < i))
            continue;
        g_autofree char *name = link_name(topology, link);
        node_id from = node_on(topology, link->from), to = node_on(topology, link->to);
        json_array_append_new(
            list, json_pack("{s:s, s:o, s:o}", "name", name, "from",
                            from < 0 ? json_null() : json_integer(machine->nodes[from].logical), "to",
                            to < 0 ? json_null() : json_integer(machine->nodes[to].logical)));
    }
    return list;
}

void add_picture(json_t *result, const struct machine *machine, struct load_mark *mark)
{
    add_pe_map(result, machine);
    mark->busy_ns = mark->busy_ns ? mark->busy_ns : g_new0(time_ns, machine->count);
    time_ns span = MAX(1, machine->clock->now - mark->when);
    for (node_id i = 0; i < machine->count; i++) {
        struct pe *pe = machine->nodes[i].pe;
        cpu_settle(pe);
        double load = (double)(pe->user_ns + pe->system_ns - mark->busy_ns[i]) / (double)span;
        json_object_set_new(json_array_get(json_object_get(result, "pes"), machine->nodes[i].logical), "load",
                            json_real(round(load * 1e4) / 1e4));
        mark->busy_ns[i] = pe->user_ns + pe->system_ns;
    }
    mark->when = machine->clock->now;
    json_t *apps = json_array();
    for (const GList *link = machine->grm->running.head; link; link = link->next)
        json_array_append_new(apps, add_app(json_object(), link->data));
    json_object_set_new(result, "apps", apps);
    set_integer(result, "queued", machine->grm->waiting.length);
    json_object_set_new(result, "dead_links", dead_links(machine));
}
