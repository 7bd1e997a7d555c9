/* The bisection. Finding the least cut is NP-hard, so this finds a good one, which is exact where it meets
 * the bound that the topology's builder has proved. */
#include "torus/flow.h"
#include "torus/measures.h"

#include <string.h>

enum { MOST_NODES_REFINED = 4096, MOST_LINKS_TRIED = 50 * 1000 * 1000 };

/* Where each router has one node, a halving is a side for each router. */
static int64_t count_cut(const struct topology *topology, const bool *side)
{
    int64_t cut = 0;
    for (const struct link *link = topology->links; link < topology->links + topology->link_count; link++)
        cut += !link->down && side[link->from] && !side[link->to];
    return cut;
}

/* Takes whole planes across one dimension, starting at `first`, and then part of a plane. */
static void halve_across(const struct topology *topology, int dimension, int32_t first, bool *side)
{
    int32_t size = topology->size[dimension], left = topology->router_count / 2;
    g_autofree int32_t *taken = g_new0(int32_t, size);
    for (router_id r = 0; r < topology->router_count; r++)
        taken[grid_coordinate(topology, r, dimension)]++;
    for (int32_t i = 0; i < size; i++) {
        int32_t *plane = &taken[(first + i) % size];
        left -= *plane = MIN(*plane, left);
    }
    for (router_id r = 0; r < topology->router_count; r++)
        side[r] = taken[grid_coordinate(topology, r, dimension)]-- > 0;
}

/* `gain` is, by router, what the cut would lose if it changed sides. */
static void change_sides(const struct topology *topology, router_id router, bool *side, int32_t *gain)
{
    side[router] = !side[router];
    gain[router] = -gain[router];
    for (link_id link = topology->first_link[router]; link < topology->first_link[router + 1]; link++) {
        router_id other = topology->links[link].to;
        if (!topology->links[link].down)
            gain[other] += side[other] == side[router] ? -2 : 2;
    }
}

/* One pass of Kernighan and Lin's: the sides take turns to give up their best router that has not yet moved,
 * and the best halving on the way is kept. Returns the links saved. */
static int64_t refine(const struct topology *topology, bool *side)
{
    int32_t count = topology->router_count;
    g_autofree int32_t *gain = g_new0(int32_t, count);
    g_autofree bool *trial = g_memdup2(side, count), *moved = g_new0(bool, count);
    for (const struct link *link = topology->links; link < topology->links + topology->link_count; link++)
        gain[link->from] += link->down ? 0 : side[link->from] == side[link->to] ? -1 : 1;
    int64_t saved = 0, most = 0;
    for (int32_t step = 0; step < count / 2 * 2; step++) {
        router_id best = -1;
        for (router_id r = 0; r < count; r++) {
            if (!moved[r] && trial[r] == step % 2 && (best < 0 || gain[r] > gain[best]))
                best = r;
        }
        g_assert(best >= 0);
        saved += gain[best];
        moved[best] = true;
        change_sides(topology, best, trial, gain);
        if (step % 2 && saved > most) {
            most = saved;
            memcpy(side, trial, count);
        }
    }
    return most;
}

static int64_t refined_cut(const struct topology *topology, bool *side, int64_t bound)
{
    int64_t cut = count_cut(topology, side);
    for (int64_t saved = 1; saved && cut > bound && topology->router_count <= MOST_NODES_REFINED;
         cut -= saved)
        saved = refine(topology, side);
    return cut;
}

/* Faults and partial planes make some places in a ring better to cut than others. */
static int32_t best_first_plane(const struct topology *topology, int dimension, bool *side)
{
    int32_t planes = topology->size[dimension], best = 0;
    int32_t most = MOST_LINKS_TRIED / topology->dimensions / (topology->link_count + 1);
    int64_t least = INT64_MAX;
    for (int32_t first = 0; (topology->faults || !topology->full) && first < MIN(planes, most); first++) {
        halve_across(topology, dimension, first, side);
        int64_t cut = count_cut(topology, side);
        best = cut < least ? first : best;
        least = MIN(least, cut);
    }
    return best;
}

static int64_t cut_between_routers(const struct topology *topology, int64_t bound)
{
    g_autofree bool *side = g_new(bool, topology->router_count);
    for (router_id r = 0; r < topology->router_count; r++)
        side[r] = r < topology->router_count / 2;
    int64_t least = refined_cut(topology, side, bound);
    for (int d = 0; d < topology->dimensions && least > bound; d++) {
        halve_across(topology, d, best_first_plane(topology, d, side), side);
        int64_t cut = refined_cut(topology, side, bound);
        least = MIN(least, cut);
    }
    return least;
}

/* The least cut between the lower and the upper half of the nodes is the most that can flow between them. */
static int64_t cut_between_switches(const struct topology *topology)
{
    int32_t source = topology->router_count, sink = source + 1;
    struct flow *flow = flow_new(sink + 1, topology->link_count + topology->own_nodes);
    for (const struct link *link = topology->links; link < topology->links + topology->link_count; link++) {
        if (!link->down)
            flow_add_arc(flow, link->from, link->to);
    }
    for (node_id node = 0; node < topology->own_nodes; node++) {
        if (node >= topology->own_nodes / 2)
            flow_add_arc(flow, topology->router_of[node], sink);
        else if (!topology->router_down[topology->entry_of[node]])
            flow_add_arc(flow, source, topology->entry_of[node]);
    }
    int64_t most = flow_maximize(flow, source, sink);
    flow_free(flow);
    return topology->is_bus ? MIN(most, 1) : most;
}

struct bisection bisection_find(const struct topology *topology)
{
    int64_t bound = topology->faults ? 0 : topology->least_bisection;
    bool direct = !topology->plan && topology->router_count == topology->own_nodes;
    for (node_id node = 0; direct && node < topology->own_nodes; node++)
        direct = topology->router_of[node] == node;
    int64_t links = direct ? cut_between_routers(topology, bound) : cut_between_switches(topology);
    return (struct bisection){links, links == bound};
}
