/* A plain tree, "tree:N[,radix=K]": the nodes are its leaves, and each switch has K children and one link to
 * its parent. It is the thinnest of fat trees, and is routed as they are. */
#include "torus/topologies/build.h"
#include "torus/topologies/fattree.h"

static bool build(struct topology *topology, const char *shape, GError **error)
{
    struct shape_option options[] = {{"radix", 2, 1024, 2, true}, {0}};
    if (!parse_count(topology, shape, options, error))
        return false;
    int32_t radix = (int32_t)options[0].value;
    struct fat_tree *tree = topology->plan = g_new0(struct fat_tree, 1);
    struct tree_level *level = tree->level;
    *level = (struct tree_level){
        .span = 1, .groups = (topology->node_count + radix - 1) / radix, .width = 1, .lanes = 1};
    for (; level->groups > 1; level++, tree->top++) {
        level->up = level->parents = 1;
        level[1] = (struct tree_level){.first = level->first + level->groups,
                                       .span = level->span * radix,
                                       .groups = (level->groups + radix - 1) / radix,
                                       .width = 1,
                                       .lanes = 1};
    }
    if (!graph_start(topology, level->first + 1, radix, INT64_C(2) * level->first, error))
        return false;
    /* From the top, so that each switch's link up comes before its links down. */
    while (level > tree->level) {
        level--;
        for (int32_t i = 0; i < level->groups; i++)
            graph_add_cable(topology, level->first + i, level[1].first + i / radix);
    }
    graph_finish(topology);
    topology->least_bisection = topology->node_count > 1;
    return true;
}

TOPOLOGY_KIND(tree, "tree", "tree:64", "up-down", .build = build);
