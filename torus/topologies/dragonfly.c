/* A dragonfly, "dragonfly:p=P,a=A,h=H[,groups=G][,local=CYCLES][,global=CYCLES]": P nodes on a router, A
 * routers in a group, all joined, and H global links from each router, so that one joins every two groups. */
#include "torus/topologies/dragonfly.h"

#include "torus/topologies/build.h"

enum { NODES, ROUTERS, GLOBALS, GROUPS, LOCAL_CYCLES, GLOBAL_CYCLES, MOST_PORTS = 4096 };

static void connect_groups(struct topology *topology, int32_t groups)
{
    for (router_id one = 0; one < topology->router_count; one++) {
        for (router_id other = one + 1; other % topology->group_routers; other++)
            graph_add_cable(topology, one, other);
    }
    for (int32_t one = 0; one < groups; one++) {
        for (int32_t other = one + 1; other < groups; other++)
            graph_add_cable(topology, dragonfly_gateway(topology, one, other),
                            dragonfly_gateway(topology, other, one));
    }
    graph_finish(topology);
}

static void set_lengths(struct topology *topology, int32_t local_cycles, int32_t global_cycles)
{
    for (link_id id = 0; id < topology->link_count; id++) {
        const struct link *link = &topology->links[id];
        bool is_local = link->from / topology->group_routers == link->to / topology->group_routers;
        int32_t cycles = is_local ? local_cycles : global_cycles;
        if (cycles > 1)
            graph_speed(topology, id)->extra_cycles = cycles - 1;
    }
}

static bool build(struct topology *topology, const char *shape, GError **error)
{
    struct shape_option options[] = {{"p", 1, MOST_PORTS, 0, true},
                                     {"a", 1, MOST_PORTS, 0, true},
                                     {"h", 1, MOST_PORTS, 0, true},
                                     {"groups", 1, MOST_NODES, 0, true},
                                     {"local", 1, MOST_LINK_CYCLES, 1, true},
                                     {"global", 1, MOST_LINK_CYCLES, 1, true},
                                     {0}};
    g_auto(GStrv) words = g_strsplit(shape, ",", 16);
    if (!parse_options(topology, words, options, error))
        return false;
    int64_t nodes = (int64_t)options[NODES].value, routers = (int64_t)options[ROUTERS].value,
            globals = (int64_t)options[GLOBALS].value, most_groups = routers * globals + 1;
    int64_t groups = options[GROUPS].value ? (int64_t)options[GROUPS].value : most_groups;
    if (!nodes || !routers || !globals)
        return fail(error, "'%.60s' needs p, a and h, as in %s", topology->name, topology->kind->example);
    if (groups > most_groups)
        return fail(error, "%.60s: its global links can join only a x h + 1 = %d groups", topology->name,
                    (int)most_groups);
    int64_t links = groups * (routers * (routers - 1) + groups - 1);
    if (!check_size(topology, nodes * routers * groups, links, error))
        return false;
    topology->node_count = (int32_t)(nodes * routers * groups);
    topology->group_routers = (int32_t)routers;
    topology->plan = g_memdup2(&(struct dragonfly){(int32_t)globals}, sizeof(struct dragonfly));
    if (!graph_start(topology, routers * groups, (int32_t)nodes, links, error))
        return false;
    connect_groups(topology, (int32_t)groups);
    set_lengths(topology, (int32_t)options[LOCAL_CYCLES].value, (int32_t)options[GLOBAL_CYCLES].value);
    return true;
}

TOPOLOGY_KIND(dragonfly, "dragonfly", "dragonfly:p=2,a=4,h=2", "minimal", .build = build);
