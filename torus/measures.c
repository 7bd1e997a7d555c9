#include "torus/measures.h"

#include "torus/distances.h"

enum { MOST_LINKS_SEARCHED = 200 * 1000 * 1000 };

static void count_parts(const struct topology *topology, struct measures *measures)
{
    g_autofree int32_t *ports = g_new0(int32_t, topology->router_count);
    for (link_id id = 0; id < topology->link_count; id++) {
        const struct link *link = &topology->links[id];
        if (link->back > id)
            continue;
        measures->dead_links += link->down;
        measures->links += !link->down;
        ports[link->from] += !link->down;
        ports[link->to] += !link->down;
    }
    for (router_id r = 0; r < topology->router_count; r++) {
        measures->switches += !topology->router_down[r];
        measures->links_per_switch = MAX(measures->links_per_switch, ports[r]);
    }
    measures->network_bandwidth = measures->links;
}

/* In a whole grid, a distance is the sum of one along each dimension. */
static void add_up_lines(const struct topology *topology, struct measures *measures)
{
    double nodes = topology->own_nodes;
    for (int d = 0; d < topology->dimensions && nodes > 1; d++) {
        int32_t side = topology->size[d];
        double total = 0;
        for (int32_t apart = 1; apart < side; apart++)
            total += 2.0 * (side - apart) * (topology->wraps ? MIN(apart, side - apart) : apart);
        measures->mean_hops += total / side / side * nodes / (nodes - 1);
        measures->diameter += topology->wraps ? side / 2 : side - 1;
    }
}

/* Searches from each router at which nodes send, or from as many as time allows, evenly spread. */
static void search_graph(const struct topology *topology, struct measures *measures)
{
    int32_t routers = topology->router_count, entries = 0;
    g_autofree int32_t *senders = g_new0(int32_t, routers), *hops = g_new(int32_t, routers);
    g_autofree router_id *order = g_new(router_id, routers);
    for (node_id node = 0; node < topology->own_nodes; node++)
        entries += !senders[topology->entry_of[node]]++;
    int64_t searches = CLAMP(MOST_LINKS_SEARCHED / (topology->link_count + topology->own_nodes), 1, entries);
    measures->hops_sampled = searches < entries;
    int64_t pairs = 0, total = 0, due = entries - 1;
    for (router_id start = 0; start < routers; start++) {
        if (!senders[start] || (due += searches) < entries)
            continue;
        due -= entries;
        distances_search(topology, start, hops, order);
        for (node_id to = 0; to < topology->own_nodes; to++) {
            int64_t far = hops[topology->router_of[to]],
                    others = senders[start] - (topology->entry_of[to] == start);
            if (far == FAR || topology->router_down[start])
                continue;
            pairs += others;
            total += others * far;
            measures->diameter = MAX(measures->diameter, (int32_t)far);
        }
    }
    measures->mean_hops = pairs ? (double)total / (double)pairs : 0;
}

/* The one router is itself the medium: a bus is one link, and a crossbar a square of crosspoints. */
static void open_up_router(const struct topology *topology, struct measures *measures)
{
    int64_t nodes = topology->own_nodes;
    measures->switches = measures->links = topology->is_bus ? 1 : nodes * nodes;
    measures->links_per_switch = topology->is_bus ? 0 : 2;
    measures->network_bandwidth = topology->is_bus ? 1 : nodes;
    measures->mean_hops = measures->diameter = nodes > 1;
}

struct measures measures_take(const struct topology *topology)
{
    struct measures measures = {0};
    count_parts(topology, &measures);
    if (topology->full && !topology->faults)
        add_up_lines(topology, &measures);
    else if ((topology->is_bus || topology->kind->is_crossbar) && !topology->faults)
        open_up_router(topology, &measures);
    else
        search_graph(topology, &measures);
    return measures;
}
