/* The network as a graph to draw: its routers, and its cables with what they have carried. */
#include "shell/output.h"
#include "shell/pe_map.h"
#include "shell/report/sections.h"

enum { BUSIEST_LINKS = 12, POINTS = 200, MOST_CABLES = 30000 };

static int by_bytes(const void *a, const void *b, void *data)
{
    const struct link_load *loads = data;
    link_id x = *(const link_id *)a, y = *(const link_id *)b;
    int64_t difference = loads[y].bytes - loads[x].bytes;
    return difference ? (difference > 0) - (difference < 0) : x - y;
}

static link_id *busiest_first(const struct topology *topology, struct link_load *loads)
{
    link_id count = topology->link_count, *order = g_new0(link_id, count + 1);
    for (link_id i = 0; i < count; i++)
        order[i] = i;
    qsort_r(order, count, sizeof *order, by_bytes, loads);
    return order;
}

/* Each router's distance from the nearest one that has PEs, whichever way the links point. */
static json_t *levels(const struct topology *topology)
{
    g_autofree int32_t *level = g_new0(int32_t, topology->router_count); /* plus 1, or 0 if not reached */
    for (node_id node = 0; node < topology->node_count; node++)
        level[topology->router_of[node]] = 1;
    bool grew = true;
    for (int32_t reached = 1; grew; reached++) {
        grew = false;
        for (link_id i = 0; i < topology->link_count; i++) {
            int32_t *from = &level[topology->links[i].from], *to = &level[topology->links[i].to];
            if (MIN(*from, *to) == 0 && MAX(*from, *to) == reached) {
                *(*from ? to : from) = reached + 1;
                grew = true;
            }
        }
    }
    json_t *list = json_array();
    for (router_id router = 0; router < topology->router_count; router++)
        json_array_append_new(list, json_integer(MAX(0, level[router] - 1)));
    return list;
}

/* A cable is [from, to, bytes that way, bytes back, dead, closes a ring, slowdown]. Of too many, the idlest
 * live ones go. */
static void add_cables(json_t *graph, const struct network *network)
{
    const struct topology *topology = network->topology;
    g_autofree struct link_load *loads = ledger_total(&network->ledger);
    g_autofree link_id *order = busiest_first(topology, loads);
    g_autofree bool *listed = g_new0(bool, topology->link_count + 1);
    json_t *cables = json_array();
    int64_t left_out = 0;
    for (link_id i = 0; i < topology->link_count; i++) {
        const struct link *link = &topology->links[order[i]];
        if (link->back != NO_LINK && listed[link->back])
            continue;
        listed[order[i]] = true;
        if (json_array_size(cables) >= MOST_CABLES && !link->down && link_slowdown(topology, order[i]) == 1) {
            left_out++;
            continue;
        }
        json_t *back = link->back == NO_LINK ? json_null() : json_integer(loads[link->back].bytes);
        json_array_append_new(cables, json_pack("[i, i, I, o, i, i, f]", link->from, link->to,
                                                (json_int_t)loads[order[i]].bytes, back, link->down,
                                                link->wraps, link_slowdown(topology, order[i])));
    }
    json_object_set_new(graph, "cables", cables);
    set_integer(graph, "cables_left_out", left_out);
}

json_t *report_network(const struct machine *machine)
{
    const struct topology *topology = machine->network->topology;
    json_t *physical = json_array(), *router_of = json_array(), *names = json_array(), *dead = json_array();
    for (logical_pe pe = 0; pe < machine->count; pe++) {
        node_id node = machine->map[pe]->pe->number;
        json_array_append_new(physical, json_integer(node));
        json_array_append_new(router_of, json_integer(topology->router_of[node]));
    }
    for (router_id router = 0; router < topology->router_count; router++) {
        json_array_append_new(names, json_text(topology_router_name(topology, router).text));
        if (topology->router_down[router])
            json_array_append_new(dead, json_integer(router));
    }
    /* A grid of more dimensions, or of one, is clearer as a graph than folded into three. */
    bool is_solid = topology->dimensions == 2 || topology->dimensions == 3;
    json_t *graph = json_pack("{s:o, s:o, s:o, s:o, s:o, s:o*}", "name", json_text(topology->name),
                              "physical", physical, "router_of", router_of, "names", names, "dead_routers",
                              dead, "level", is_solid ? NULL : levels(topology));
    add_cables(graph, machine->network);
    return graph;
}

json_t *report_links(const struct machine *machine)
{
    const struct topology *topology = machine->network->topology;
    g_autofree struct link_load *loads = ledger_total(&machine->network->ledger);
    g_autofree link_id *order = busiest_first(topology, loads);
    if (!topology->link_count || !loads[order[0]].bytes)
        return NULL;
    json_t *busiest = json_array(), *ranked = json_array();
    for (int i = 0; i < MIN(BUSIEST_LINKS, topology->link_count) && loads[order[i]].bytes; i++) {
        g_autofree char *name = link_name(topology, &topology->links[order[i]]);
        json_array_append_new(busiest, json_pack("[s, I]", name, (json_int_t)loads[order[i]].bytes));
    }
    for (link_id i = 0; i < topology->link_count; i += topology->link_count / POINTS + 1)
        json_array_append_new(ranked, json_pack("[i, I]", i + 1, (json_int_t)loads[order[i]].bytes));
    return json_pack("{s:i, s:o, s:o}", "count", topology->link_count, "busiest", busiest, "ranked", ranked);
}
