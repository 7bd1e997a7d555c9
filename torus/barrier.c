#include "torus/barrier.h"

#include <math.h>

PARAM(kind, "network.barrier", PARAM_CHOICE, "hardware", "Whether barriers use the trees or messages",
      .choices = "hardware|software");
PARAM(units, "network.barrier_units", PARAM_INTEGER, "32", "Barrier/eureka units in each PE", .most = 32);
PARAM(latency, "network.barrier_latency", PARAM_DURATION, "1400ns",
      "What a hardware barrier takes beside its hops", .most = SECOND);
PARAM(wires, "network.barrier_wires", PARAM_CHOICE, "torus",
      "Whether barriers use the torus's links, or a binary tree of their own", .choices = "torus|own");
PARAM(tree_bandwidth, "network.tree_bandwidth", PARAM_NUMBER, "0",
      "MB/s of the reduction and broadcast tree, or 0 for none");
PARAM(tree_hop, "network.tree_hop", PARAM_DURATION, "100ns", "From one level of a binary tree to the next",
      .most = SECOND);

/* A breadth-first search from one router, over links that are up. */
struct search {
    const struct topology *topology;
    int32_t *depth; /* by router; -1 if not reached */
    link_id *via;
    router_id *queue;
};

static void search_from(struct search *search, router_id start)
{
    const struct topology *topology = search->topology;
    for (router_id router = 0; router < topology->router_count; router++)
        search->depth[router] = -1;
    search->depth[start] = 0;
    search->via[start] = NO_LINK;
    search->queue[0] = start;
    for (int32_t head = 0, tail = 1; head < tail && tail < topology->router_count; head++) {
        router_id at = search->queue[head];
        for (link_id link = topology->first_link[at]; link < topology->first_link[at + 1]; link++) {
            router_id to = topology->links[link].to;
            if (topology->links[link].down || search->depth[to] >= 0)
                continue;
            search->depth[to] = search->depth[at] + 1;
            search->via[to] = link;
            search->queue[tail++] = to;
        }
    }
}

/* The members' router that is farthest from `start`, or -1 if one cannot be reached. */
static router_id farthest(struct search *search, const struct barrier_tree *tree, router_id start)
{
    search_from(search, start);
    router_id found = start;
    for (int32_t i = 0; i < tree->size; i++) {
        router_id router = search->topology->router_of[tree->nodes[i]];
        if (search->depth[router] < 0)
            return -1;
        found = search->depth[router] > search->depth[found] ? router : found;
    }
    return found;
}

/* The root is midway between two far-apart members, unless the first member makes a shallower tree. */
static bool search_from_root(struct search *search, const struct barrier_tree *tree)
{
    const struct topology *topology = search->topology;
    router_id root = topology->router_of[tree->nodes[0]], one = farthest(search, tree, root);
    if (one < 0)
        return false;
    int32_t reach = search->depth[one];
    router_id middle = farthest(search, tree, one);
    for (int32_t steps = middle < 0 ? 0 : search->depth[middle] / 2; steps > 0; steps--)
        middle = topology->links[search->via[middle]].from;
    router_id edge = middle < 0 ? -1 : farthest(search, tree, middle);
    if (edge < 0 || search->depth[edge] > reach)
        search_from(search, root);
    return true;
}

static time_ns levels(int32_t members)
{
    return g_bit_storage(members) - 1;
}

static bool lay_out(struct barrier_tree *tree)
{
    if (tree->has_own_wires) {
        for (int32_t i = 0; i < tree->size; i++)
            tree->climb_ns[i] = levels(tree->size) * tree->hop_ns;
        return true;
    }
    const struct topology *topology = tree->network->topology;
    g_autofree int32_t *depth = g_new(int32_t, topology->router_count);
    g_autofree link_id *via = g_new(link_id, topology->router_count);
    g_autofree router_id *queue = g_new(router_id, topology->router_count);
    if (!search_from_root(&(struct search){topology, depth, via, queue}, tree))
        return false;
    g_array_set_size(tree->links, 0);
    for (int32_t i = 0; i < tree->size; i++) {
        router_id at = topology->router_of[tree->nodes[i]];
        tree->climb_ns[i] = depth[at] * tree->hop_ns;
        for (link_id link; (link = via[at]) != NO_LINK; at = topology->links[link].from) {
            g_array_append_val(tree->links, link);
            via[at] = NO_LINK;
        }
    }
    return true;
}

void barrier_tree_init(struct barrier_tree *tree, struct network *network, const struct params *params,
                       int32_t size)
{
    const struct wire wire = network->wire;
    bool hardware = params_is(params, "network.barrier", "hardware");
    bool own = params_is(params, "network.barrier_wires", "own");
    *tree = (struct barrier_tree){
        .network = network,
        .size = size,
        .nodes = g_new0(node_id, size),
        .unit = NO_UNIT,
        .climb_ns = g_new0(time_ns, size),
        .latency_ns = params_integer(params, "network.barrier_latency"),
        .unit_count = hardware ? (int)params_integer(params, "network.barrier_units") : 0,
        .has_own_wires = own,
        .hop_ns = own ? params_integer(params, "network.tree_hop") : llround(wire.hop_cycles * wire.cycle_ns),
        .links = g_array_new(false, false, sizeof(link_id)),
    };
}

void barrier_tree_destroy(struct barrier_tree *tree)
{
    barrier_tree_release(tree);
    g_array_unref(tree->links);
    g_free(tree->climb_ns);
    g_free(tree->nodes);
}

void barrier_tree_release(struct barrier_tree *tree)
{
    uint32_t *in_use = tree->network->barrier_units;
    for (int32_t i = 0; tree->unit != NO_UNIT && i < tree->size; i++)
        in_use[tree->nodes[i]] &= ~(1U << tree->unit);
    tree->unit = NO_UNIT;
}

void barrier_tree_place(struct barrier_tree *tree)
{
    g_assert(tree->unit == NO_UNIT);
    uint32_t *in_use = tree->network->barrier_units, taken = 0;
    for (int32_t i = 0; i < tree->size; i++)
        taken |= in_use[tree->nodes[i]];
    int unit = g_bit_nth_lsf(~taken, -1);
    if (unit < 0 || unit >= tree->unit_count || !lay_out(tree))
        return;
    tree->unit = unit;
    for (int32_t i = 0; i < tree->size; i++)
        in_use[tree->nodes[i]] |= 1U << unit;
}

bool barrier_tree_works(const struct barrier_tree *tree)
{
    for (guint i = 0; i < tree->links->len; i++) {
        if (tree->network->topology->links[g_array_index(tree->links, link_id, i)].down)
            return false;
    }
    return tree->unit != NO_UNIT;
}

struct reduction_tree reduction_tree_read(const struct params *params)
{
    double bandwidth = params_number(params, "network.tree_bandwidth");
    return (struct reduction_tree){bandwidth > 0 ? 1000 / MAX(bandwidth, 1e-3) : 0,
                                   params_integer(params, "network.tree_hop")};
}

time_ns reduction_tree_ns(const struct reduction_tree *tree, int32_t members, int64_t bytes)
{
    return 2 * levels(members) * tree->hop_ns + llround((double)bytes * tree->ns_per_byte);
}
