/* Any node of the next group. It is a dragonfly's worst pattern, since one global link joins the two. */
#include "torus/traffic/pattern.h"

static bool has_groups(const struct topology *topology)
{
    return topology->group_routers;
}

/* How many of the nodes that take part are below that one. */
static int32_t count_below(const struct endpoints *endpoints, node_id node)
{
    int32_t count = MIN(node, endpoints->count);
    while (count && endpoints->nodes[count - 1] >= node)
        count--;
    return count;
}

/* A group that faults have cut off is passed over. */
static node_id draw(const struct endpoints *endpoints, node_id from, struct random *random)
{
    const struct topology *topology = endpoints->topology;
    int32_t size = topology->own_nodes / topology->router_count * topology->group_routers;
    int32_t first = count_below(endpoints, (from / size + 1) * size) % endpoints->count;
    int32_t end = count_below(endpoints, (endpoints->nodes[first] / size + 1) * size);
    return endpoints->nodes[first + random_below(random, end - first)];
}

TRAFFIC_PATTERN(next_group, "next-group", .draw = draw, .suits = has_groups,
                .needs = "in groups, as a dragonfly's is");
