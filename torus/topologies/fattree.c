/* A fat tree, "fattree:N[,edge=PORTS][,core=PORTS][,blocking=B]". Where a core switch has a port for every
 * edge switch, it is the two-level design of the `fattree` command. Otherwise levels without blocking are put
 * between, each of which gathers half a core switch's worth of groups into one. */
#include "torus/topologies/fattree.h"

#include "torus/designer.h"
#include "torus/topologies/build.h"

/* Returns the directed links, and stops early once they are too many. */
static int64_t plan_levels(struct fat_tree *tree, const struct design *design, int32_t core_ports)
{
    int64_t links = 0;
    tree->level[0] = (struct tree_level){
        .span = 1, .groups = design->edge_switches, .width = 1, .up = design->up, .lanes = 1};
    for (struct tree_level *level = tree->level; level->groups > 1; level++, tree->top++) {
        links += INT64_C(2) * level->groups * level->width * level->up;
        if (links > MOST_LINKS)
            break;
        bool last = level->groups <= core_ports;
        int32_t gathered = last ? level->groups : core_ports / 2;
        level->parents = last ? design_cores(level->groups, level->up, core_ports) : level->up;
        level[1] = (struct tree_level){.first = level->first + level->groups * level->width,
                                       .span = level->span * gathered,
                                       .groups = (level->groups + gathered - 1) / gathered,
                                       .width = level->width * level->parents,
                                       .up = last ? 0 : gathered,
                                       .lanes = level->lanes * level->up};
    }
    return links;
}

static void connect_upwards(struct topology *topology, const struct tree_level *level)
{
    const struct tree_level *above = level + 1;
    for (int32_t i = 0; i < level->groups * level->width; i++) {
        int32_t group = i / level->width * level->span / above->span;
        router_id first_parent = above->first + group * above->width + i % level->width;
        for (int32_t u = 0; u < level->up; u++)
            graph_add_cable(topology, level->first + i, first_parent + u % level->parents * level->width);
    }
}

static bool build(struct topology *topology, const char *shape, GError **error)
{
    struct shape_option options[] = {{"edge", 2, MOST_SWITCH_PORTS, 8, true},
                                     {"core", 2, MOST_SWITCH_PORTS, 0, true},
                                     {"blocking", 1, MOST_SWITCH_PORTS, 1, false},
                                     {0}};
    if (!parse_count(topology, shape, options, error))
        return false;
    int32_t edge = (int32_t)options[0].value, core = options[1].value ? (int32_t)options[1].value : edge;
    struct design design = design_tree(topology->node_count, edge, core, options[2].value);
    if (design.edge_switches > core && core < 4)
        return fail(error, "%s needs core switches of at least 4 ports", topology->name);
    struct fat_tree *tree = topology->plan = g_new0(struct fat_tree, 1);
    int64_t links = plan_levels(tree, &design, core);
    const struct tree_level *top = &tree->level[tree->top];
    if (!graph_start(topology, top->first + top->width, design.down, links, error))
        return false;
    /* From the top, so that each switch's links up come before its links down. */
    for (int level = tree->top; level--;)
        connect_upwards(topology, &tree->level[level]);
    graph_finish(topology);
    /* It carries any pairing of its nodes, at the share of a link that its blocking leaves to each. */
    int64_t share = tree->top ? MIN(design.up, design.down) : design.down;
    topology->least_bisection = (topology->node_count / 2 * share + design.down - 1) / design.down;
    return true;
}

TOPOLOGY_KIND(fattree, "fattree", "fattree:64", "up-down", .build = build);
