/* Every topology under every routing function that suits it, whole and with seeded faults: routes arrive over
 * live links, and the escape channels' dependency graph has no cycle. */
#include "tests/unit/unit.h"

#include "torus/distances.h"
#include "torus/routing.h"

#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

static const char SN6702[] = "t3e:8x12x8+8x4x2@0,12,0+4x12x1@0,0,8";
static const char *const shapes[] = {
    "torus:4x4x4",
    "torus:5x3x2",
    "torus:8x6",
    "torus:3x2x2x3",
    "torus:6x1x4",
    "mesh:4x3x3",
    "mesh:7x5",
    "ring:9",
    "ring:12",
    "hypercube:32",
    "t3e:4x4x3",
    "t3e:4x4x2+2x4x1@0,4,0+2x4x1@0,0,2",
    "full:9",
    "tree:21",
    "tree:20,radix=3",
    "hyperx:4x3,nodes=2",
    "hyperx:2x3x2",
    "dragonfly:p=2,a=3,h=2",
    "dragonfly:p=1,a=4,h=2,groups=6",
    "crossbar:8",
    "bus:8",
    "omega:32",
    "omega:20,radix=3",
    "fattree:32",
    "fattree:48,edge=4",
    "fattree:50,edge=12,core=20,blocking=2",
    "fattree:45,edge=9,core=6,blocking=1.5",
};

TABLE_DECLARE(routings, struct routing_kind);

enum { MOST_DEAD_LINKS = 20, COIN_TOSSES = 4, MOST_NODES_DETOURED = 40, RANDOM_GRAPHS = 500 };

static int sn6702_sets = 1;

/* Channel MOST_ESCAPES * link + c waits for channel d of the ports in waits_for[channel][d], at the router
 * that the link leads to. */
struct dependencies {
    const struct topology *topology;
    uint32_t (*waits_for)[MOST_ESCAPES];
    uint8_t *visit;
    bool merge_channels;
};

static void add_route(struct dependencies *graph, const struct routing *routing, router_id at,
                      struct route route)
{
    const struct topology *topology = routing->topology;
    link_id walked[128];
    int32_t hops = routing_walk(routing, at, route, walked), count = 0;
    for (struct hop last = {NO_LINK}, hop; (hop = routing->kind->next(routing, at, route)).link != NO_LINK;
         last = hop) {
        const struct link *link = &topology->links[hop.link];
        int port = hop.link - topology->first_link[at];
        if (count >= hops || hop.link != walked[count++] || link->from != at || link->down || !hop.channels ||
            port >= 32)
            g_error("%s, %s: a bad hop from router %d to node %d", topology->name, routing->kind->name, at,
                    route.destination);
        hop.channels = graph->merge_channels ? ESCAPE_0 : hop.channels;
        for (int c = 0; c < MOST_ESCAPES; c++) {
            for (int d = 0; last.channels >> c & 1 && d < MOST_ESCAPES; d++)
                graph->waits_for[MOST_ESCAPES * last.link + c][d] |= (hop.channels >> d & 1U) << port;
        }
        route_advance(&route, hop);
        at = link->to;
    }
    assert_true(count == hops && at == topology->router_of[route.destination]);
}

/* From every router, since an adaptive packet may enter the escape channels anywhere. The legs between relays
 * are among these routes. */
static void add_all_routes(struct dependencies *graph, struct routing *routing)
{
    const struct topology *topology = routing->topology;
    for (router_id at = 0; at < topology->router_count; at++) {
        for (node_id to = 0; to < topology->node_count; to++) {
            for (int toss = 0; toss < COIN_TOSSES; toss++) {
                uint64_t coins = routing->random.state;
                struct route route = {.destination = to};
                if (routing->kind->begin(routing, at, &route))
                    add_route(graph, routing, at, route);
                if (coins == routing->random.state)
                    break;
            }
        }
    }
}

static bool leads_to_cycle(struct dependencies *graph, int32_t channel)
{
    enum { UNSEEN, OPEN, DONE };
    if (graph->visit[channel] != UNSEEN)
        return graph->visit[channel] == OPEN;
    graph->visit[channel] = OPEN;
    link_id first = graph->topology->first_link[graph->topology->links[channel / MOST_ESCAPES].to];
    for (int d = 0; d < MOST_ESCAPES; d++) {
        for (uint32_t rest = graph->waits_for[channel][d]; rest; rest &= rest - 1) {
            if (leads_to_cycle(graph, MOST_ESCAPES * (first + __builtin_ctz(rest)) + d))
                return true;
        }
    }
    graph->visit[channel] = DONE;
    return false;
}

static bool has_cycle(struct dependencies *graph)
{
    g_autofree uint8_t *visit = graph->visit =
        g_new0(uint8_t, MOST_ESCAPES * (size_t)graph->topology->link_count + 1);
    for (int32_t channel = 0; channel < MOST_ESCAPES * graph->topology->link_count; channel++) {
        if (leads_to_cycle(graph, channel))
            return true;
    }
    return false;
}

static void check_path(struct routing *routing, node_id from, node_id to, link_id *links)
{
    const struct topology *topology = routing->topology;
    int32_t hops = routing_path(routing, from, to, links);
    if (hops < 0)
        g_error("%s, %s: no way from %d to %d", topology->name, routing->kind->name, from, to);
    for (int32_t i = 0; i < hops; i++)
        assert_false(topology->links[links[i]].down);
    assert_true(!hops || (topology->links[links[0]].from == topology->entry_of[from] &&
                          topology->links[links[hops - 1]].to == topology->router_of[to]));
}

/* Those that are not cut off reach each other. In a grid, no other node has a live path to them. */
static void check_reach(struct routing *routing)
{
    const struct topology *topology = routing->topology;
    g_autofree bool *cut_off = g_new(bool, topology->node_count);
    g_autofree link_id *links = g_new(link_id, routing_most_hops(routing));
    g_autofree int32_t *hops = g_new(int32_t, topology->router_count);
    routing_find_cut_off(routing, cut_off);
    for (node_id from = 0; from < topology->node_count; from += 1 + topology->node_count / 128) {
        assert_true(topology->faults || !cut_off[from]);
        if (cut_off[from])
            continue;
        distances_search(topology, topology->entry_of[from], hops, links);
        for (node_id to = 0; to < topology->node_count; to++) {
            if (!cut_off[to])
                check_path(routing, from, to, links);
            else if (topology->dimensions)
                assert_int_equal(hops[topology->router_of[to]], FAR);
        }
    }
}

/* Every other set also has a dead router. */
static void replace_faults(struct topology *topology, int set, int sets)
{
    struct random random = random_stream(set, topology->name);
    for (link_id link = 0; link < topology->link_count; link++)
        topology_set_cut(topology, link, false);
    for (router_id router = 0; router < topology->router_count; router++) {
        if (topology->router_down[router])
            topology_set_router_down(topology, router, false);
    }
    for (int i = 0; i < set * MOST_DEAD_LINKS / sets && topology->link_count; i++)
        topology_set_cut(topology, (link_id)random_below(&random, topology->link_count), true);
    if (set % 2)
        topology_set_router_down(topology, (router_id)random_below(&random, topology->router_count), true);
}

/* One graph gathers the routes of all the sets, because old and new routes share the network after a fault.
 */
static bool can_deadlock(struct topology *topology, struct routing *routing, int sets, bool merge_channels)
{
    g_autofree void *waits_for =
        g_new0(uint32_t, (size_t)MOST_ESCAPES * MOST_ESCAPES * (topology->link_count + 1));
    struct dependencies graph = {topology, waits_for, .merge_channels = merge_channels};
    for (int set = 0; set <= sets; set++) {
        replace_faults(topology, set, MAX(1, sets));
        routing_rebuild(routing);
        add_all_routes(&graph, routing);
        check_reach(routing);
    }
    return has_cycle(&graph);
}

/* Returns how many functions suit the shape. */
static int check_shape(const char *shape, int service_nodes, int sets)
{
    int suited = 0;
    TABLE_EACH (routings, struct routing_kind, row) {
        struct topology *topology = topology_new(shape, NULL);
        topology_add_service_nodes(topology, service_nodes);
        struct routing *routing = routing_new((*row)->name, topology, 1, NULL);
        /* Detours multiply the routes, so they get fewer faults, and only small networks. */
        bool is_checked = routing && routing->kind == *row &&
                          !(routing->minimal && topology->node_count > MOST_NODES_DETOURED);
        if (is_checked && can_deadlock(topology, routing, routing->minimal ? MIN(sets, 2) : sets, false))
            g_error("%s has a cycle of channels under %s routing", shape, (*row)->name);
        suited += is_checked;
        g_clear_pointer(&routing, routing_free);
        topology_free(topology);
    }
    return suited;
}

TEST(no_topology_has_a_cycle_of_escape_channels)
{
    for (size_t i = 0; i < G_N_ELEMENTS(shapes); i++)
        assert_true(check_shape(shapes[i], 3, MOST_DEAD_LINKS) >= 1);
}

TEST(sn6702_has_no_cycle_of_escape_channels)
{
    assert_int_equal(check_shape(SN6702, 0, sn6702_sets), 1);
}

/* A random tree, more random cables, and nodes on some of the switches. */
static struct topology *random_graph(int seed)
{
    struct random random = random_stream(seed, "graph");
    g_autoptr(GString) text = g_string_new("from,to\n");
    uint32_t switches = 2 + random_below(&random, 15);
    for (uint32_t i = 1; i < switches; i++)
        g_string_append_printf(text, "%u,%u\n", i, random_below(&random, i));
    for (uint32_t left = random_below(&random, 2 * switches); left; left--) {
        uint32_t one = random_below(&random, switches);
        g_string_append_printf(text, "%u,%u\n", one,
                               (one + 1 + random_below(&random, switches - 1)) % switches);
    }
    for (uint32_t node = seed % 2 ? switches : 0; node; node--)
        g_string_append_printf(text, "node%u,%u\n", node, random_below(&random, switches));
    int file = memfd_create("graph", 0);
    assert_int_equal(write(file, text->str, text->len), text->len);
    g_autofree char *name = g_strdup_printf("file:/proc/self/fd/%d", file);
    struct topology *topology = topology_new(name, NULL);
    close(file);
    return topology;
}

TEST(no_random_graph_has_a_cycle_of_escape_channels)
{
    int need_two = 0;
    for (int seed = 0; seed < RANDOM_GRAPHS; seed++) {
        struct topology *topology = random_graph(seed);
        struct routing *routing = routing_new(seed % 10 ? "minimal" : "valiant", topology, seed, NULL);
        if (can_deadlock(topology, routing, 4, false))
            g_error("the graph of seed %d has a cycle of channels", seed);
        need_two += !routing->minimal && can_deadlock(topology, routing, 0, true);
        routing_free(routing);
        topology_free(topology);
    }
    /* The graphs are hard enough: on one channel, some of the same routes could deadlock. */
    assert_true(need_two > RANDOM_GRAPHS / 10);
}

TEST(a_dead_link_changes_only_the_routes_that_cross_it)
{
    for (int seed = 0; seed < 50; seed++) {
        struct topology *whole = random_graph(seed), *broken = random_graph(seed);
        link_id dead = seed % whole->link_count, before[64], after[64];
        topology_set_cut(broken, dead, true);
        struct routing *old = routing_new("auto", whole, 1, NULL),
                       *new = routing_new("auto", broken, 1, NULL);
        for (int32_t pair = 0, nodes = whole->node_count; pair < nodes * nodes; pair++) {
            int32_t hops = routing_path(old, pair / nodes, pair % nodes, before), crossings = 0;
            for (int32_t i = 0; i < hops; i++)
                crossings += broken->links[before[i]].down;
            if (crossings)
                continue;
            assert_int_equal(routing_path(new, pair / nodes, pair % nodes, after), hops);
            assert_memory_equal(before, after, hops * sizeof *before);
        }
        routing_free(old);
        routing_free(new);
        topology_free(whole);
        topology_free(broken);
    }
}

TEST(a_ring_with_one_channel_has_a_cycle)
{
    const char *names[] = {"dimension", "direction"};
    for (int i = 0; i < 2; i++) {
        struct topology *topology = topology_new("ring:5", NULL);
        struct routing *routing = routing_new(names[i], topology, 1, NULL);
        assert_true(can_deadlock(topology, routing, 0, true));
        routing_free(routing);
        topology_free(topology);
    }
}

TEST(whole_networks_route_by_shortest_paths)
{
    for (size_t i = 0; i < G_N_ELEMENTS(shapes); i++) {
        struct topology *topology = topology_new(shapes[i], NULL);
        struct routing *routing = routing_new("auto", topology, 1, NULL);
        int32_t hops[128], scratch[256];
        for (node_id from = 0;
             from < topology->node_count && !strchr(shapes[i], '+') && !topology->group_routers; from++) {
            distances_search(topology, topology->entry_of[from], hops, scratch);
            for (node_id to = 0; to < topology->node_count; to++)
                assert_int_equal(routing_path(routing, from, to, scratch), hops[topology->router_of[to]]);
        }
        routing_free(routing);
        topology_free(topology);
    }
}

/* X, then Y, then Z: it fails where a turn would be at a position that does not exist. */
TEST(plain_xyz_order_fails_on_sn6702)
{
    struct topology *topology = topology_new(SN6702, NULL);
    static bool exists[8][16][9];
    for (node_id node = 0; node < 880; node++)
        exists[topology->positions[node][0]][topology->positions[node][1]][topology->positions[node][2]] =
            true;
    int failures = 0;
    for (int pair = 0; pair < 880 * 880; pair++) {
        const int32_t *from = topology->positions[pair / 880], *to = topology->positions[pair % 880];
        failures += !exists[to[0]][from[1]][from[2]] || !exists[to[0]][to[1]][from[2]];
    }
    assert_int_equal(failures, 58368);
    assert_null(routing_new("dimension", topology, 1, NULL));
    topology_free(topology);
}

/* An argument gives the number of fault sets on SN6702. */
int main(int argc, char **argv)
{
    if (argc > 1)
        sn6702_sets = (int)g_ascii_strtoll(argv[1], NULL, 10);
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(no_topology_has_a_cycle_of_escape_channels),
        cmocka_unit_test(sn6702_has_no_cycle_of_escape_channels),
        cmocka_unit_test(no_random_graph_has_a_cycle_of_escape_channels),
        cmocka_unit_test(a_dead_link_changes_only_the_routes_that_cross_it),
        cmocka_unit_test(a_ring_with_one_channel_has_a_cycle),
        cmocka_unit_test(whole_networks_route_by_shortest_paths),
        cmocka_unit_test(plain_xyz_order_fails_on_sn6702),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
