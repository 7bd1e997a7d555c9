/* The packet fabric: overload drains and faults lose nothing on any network, and the arbitration rules hold.
 */
#include "tests/unit/unit.h"

#include "torus/coherence/copies.h"
#include "torus/traffic/tally.h"

static const char SN6702[] = "t3e:8x12x8+8x4x2@0,12,0+4x12x1@0,0,8";
static const char *const shapes[] = {
    "torus:4x4x4",
    "torus:5x3x2",
    "torus:8x6",
    "mesh:7x5",
    "mesh:4x3x3",
    "ring:12",
    "hypercube:32",
    "t3e:4x4x2+2x4x1@0,4,0+2x4x1@0,0,2",
    "full:9",
    "tree:20",
    "hyperx:3x3,nodes=2",
    "dragonfly:p=2,a=3,h=2,global=7",
    "crossbar:8",
    "bus:8",
    "omega:32",
    "omega:20,radix=3",
    "fattree:32",
    "fattree:48,edge=4",
    "fattree:50,edge=12,core=20,blocking=2",
};

TABLE_DECLARE(routings, struct routing_kind);

enum { MOST_DEAD_LINKS = 20, MOST_PACKETS = 1 << 16, ENOUGH_CYCLES = 1000000 };

struct bench {
    struct topology *topology;
    struct routing *routing;
    struct fabric *fabric;
    struct fabric_client client;
    struct random random;
    int64_t resent, *carried;
    int32_t count;
    int64_t arrivals[MOST_PACKETS]; /* by packet; 0 until then */
    int32_t hops[MOST_PACKETS];
};

static const struct cargo *deliver(struct fabric_client *client, const struct cargo *cargo, int32_t hops,
                                   int64_t cycle)
{
    struct bench *bench = OWNER(client, struct bench, client);
    int64_t *arrival = cargo->owner;
    assert_int_equal(*arrival, 0);
    *arrival = cycle;
    bench->hops[arrival - bench->arrivals] = hops;
    return NULL;
}

static void crossed(struct fabric_client *client, G_GNUC_UNUSED const struct cargo *cargo, link_id link,
                    G_GNUC_UNUSED int lane)
{
    OWNER(client, struct bench, client)->carried[link]++;
}

/* NULL if the routing does not suit the shape. */
static struct bench *bench_new(const char *shape, const char *routing, struct router_design design,
                               uint64_t seed)
{
    g_autofree struct bench *bench = g_new0(struct bench, 1);
    bench->topology = topology_new(shape, NULL);
    bench->routing = routing_new(routing, bench->topology, seed, NULL);
    if (!bench->routing) {
        topology_free(bench->topology);
        return NULL;
    }
    bench->random = random_stream(seed, shape);
    bench->client = (struct fabric_client){.deliver = deliver, .crossed = crossed, .resent = &bench->resent};
    bench->carried = g_new0(int64_t, bench->topology->link_count);
    design.escapes_needed = bench->routing->channels;
    if (bench->routing->minimal) {
        design.escape_channels = bench->routing->channels;
        design.adaptive_channels = design.adaptivity = ADAPTIVE_OFF;
    }
    bench->fabric = fabric_new(bench->routing, &design, &bench->client, NULL);
    return g_steal_pointer(&bench);
}

static void bench_free(struct bench *bench)
{
    fabric_free(bench->fabric);
    routing_free(bench->routing);
    topology_free(bench->topology);
    g_free(bench->carried);
    g_free(bench);
}

static int32_t send_at(struct bench *bench, int64_t cycle, node_id from, node_id to, enum packet_class class,
                       int32_t flits)
{
    assert_true(bench->count < MOST_PACKETS);
    fabric_send(bench->fabric, &(struct cargo){from, to, flits, .class = class,
                                               .owner = &bench->arrivals[bench->count], .born = cycle});
    return bench->count++;
}

/* Half go to any node, and half to the one across the network. */
static void flood(struct bench *bench, int32_t packets_each)
{
    int32_t nodes = bench->topology->node_count;
    for (int32_t i = 0; i < packets_each * nodes; i++) {
        node_id to = random_below(&bench->random, 2) ? (node_id)random_below(&bench->random, nodes)
                                                     : (i + nodes / 2) % nodes;
        send_at(bench, 0, i % nodes, to, random_below(&bench->random, CLASS_COUNT),
                1 + (int32_t)random_below(&bench->random, 10));
    }
}

static bool drains(struct bench *bench)
{
    fabric_advance(bench->fabric, ENOUGH_CYCLES);
    for (int32_t i = 0; i < bench->count; i++) {
        if (!bench->arrivals[i])
            return false;
    }
    return fabric_packets(bench->fabric) == 0 && fabric_next_cycle(bench->fabric) == CYCLE_NEVER;
}

/* Buffers of one or two packets, so that whatever can block does. */
static struct router_design tight_design(enum adaptivity adaptivity, uint64_t seed)
{
    struct router_design design = router_reference();
    design.adaptivity = adaptivity;
    design.adaptive_channels = adaptivity != ADAPTIVE_OFF;
    design.escape_buffer = design.adaptive_buffer = 1 + (int32_t)(seed % 2);
    design.split = seed % 3;
    design.shares_adaptive = design.split == CLASSES_REQUEST_REPLY;
    design.nominates = design.prefers_straight = seed % 4 == 2;
    design.priority = seed / 2 % 4;
    design.starvation_cycles = seed % 5 == 2 ? 30 : 0;
    design.seeks_room = seed % 3 == 0;
    design.resend_cycles = 20;
    return design;
}

static void toggle_link(struct bench *bench)
{
    struct topology *topology = bench->topology;
    link_id link = (link_id)random_below(&bench->random, topology->link_count);
    if (topology->link_count)
        topology_set_cut(topology, link, !topology->links[link].cut);
}

static void overload_after_faults(struct bench *bench, uint64_t seed)
{
    for (uint64_t i = 0; i < seed * 5 % (MOST_DEAD_LINKS + 5); i++)
        toggle_link(bench);
    routing_rebuild(bench->routing);
    flood(bench, 60);
    fabric_advance(bench->fabric, 300);
    assert_null(fabric_deadlock(bench->fabric));
}

static int64_t resent_in_storms;

static void overload_during_faults(struct bench *bench, G_GNUC_UNUSED uint64_t seed)
{
    struct topology *topology = bench->topology;
    g_autofree int64_t *before = g_new(int64_t, topology->link_count + 1);
    flood(bench, 60);
    for (int i = 0; i < MOST_DEAD_LINKS; i++) {
        router_id router = (router_id)random_below(&bench->random, topology->router_count);
        if (i % 8 == 7)
            topology_set_router_down(topology, router, !topology->router_down[router]);
        else
            toggle_link(bench);
        routing_rebuild(bench->routing);
        fabric_reroute(bench->fabric);
        for (link_id link = 0; link < topology->link_count; link++)
            before[link] = bench->carried[link];
        fabric_advance(bench->fabric, fabric_cycle(bench->fabric) + random_below(&bench->random, 40));
        for (link_id link = 0; link < topology->link_count; link++)
            assert_true(!topology->links[link].down || bench->carried[link] == before[link]);
    }
    resent_in_storms += bench->resent;
}

static void try_routings(const char *shape, uint64_t seed, void (*scenario)(struct bench *, uint64_t))
{
    TABLE_EACH (routings, struct routing_kind, row) {
        for (int adaptivity = ADAPTIVE_OFF; adaptivity <= ADAPTIVE_STICKY; adaptivity++) {
            struct bench *bench = bench_new(shape, (*row)->name, tight_design(adaptivity, seed), seed);
            if (!bench)
                break;
            scenario(bench, seed);
            bool drained = drains(bench);
            if (!drained)
                print_error("%s, %s routing, adaptivity %d, seed %d\n", shape, (*row)->name, adaptivity,
                            (int)seed);
            assert_true(drained);
            bench_free(bench);
        }
    }
}

/* T3E_SEEDS=N makes a longer search of these two. */
static uint64_t seeds(uint64_t usual)
{
    return g_getenv("T3E_SEEDS") ? g_ascii_strtoull(g_getenv("T3E_SEEDS"), NULL, 10) : usual;
}

TEST(overload_drains_with_up_to_20_dead_links)
{
    for (uint64_t seed = 0; seed < seeds(5); seed++) {
        for (size_t i = 0; i < G_N_ELEMENTS(shapes); i++)
            try_routings(shapes[i], seed, overload_after_faults);
        if (seed % 4 == 0)
            try_routings(SN6702, seed, overload_after_faults);
    }
}

TEST(faults_under_load_lose_and_double_nothing)
{
    for (uint64_t seed = 0; seed < seeds(3); seed++) {
        for (size_t i = 0; i < G_N_ELEMENTS(shapes); i++)
            try_routings(shapes[i], seed, overload_during_faults);
    }
    assert_true(resent_in_storms > 1000);
}

TEST(a_packet_caught_on_a_dead_link_goes_the_other_way)
{
    struct bench *bench = bench_new("ring:8", "dimension", tight_design(ADAPTIVE_OFF, 0), 1);
    send_at(bench, 0, 0, 2, CLASS_REQUEST, 8);
    fabric_advance(bench->fabric, 5);
    topology_set_cut(bench->topology, grid_link(bench->topology, 0, 0, false), true);
    routing_rebuild(bench->routing);
    fabric_reroute(bench->fabric);
    assert_true(drains(bench));
    assert_int_equal(bench->resent, 1);
    assert_int_equal(bench->hops[0], 1 + 6);
    bench_free(bench);
}

static struct router_design coherent_design(void)
{
    struct router_design design = router_reference();
    design.split = CLASSES_COHERENCE;
    design.adaptivity = ADAPTIVE_ON;
    design.adaptive_channels = 1;
    design.nominates = true;
    return design;
}

TEST(the_21364_has_19_channels)
{
    struct router_design design = coherent_design();
    struct channel_plan plan;
    assert_true(router_plan(&design, &plan, NULL));
    assert_int_equal(plan.count, 19);
}

/* The nodes are half-way round in both dimensions, where ordinary packets toss for their way. */
TEST(io_keeps_its_order_and_reads_do_not_pass_writes)
{
    struct bench *bench = bench_new("torus:4x4", "dimension", coherent_design(), 1);
    bool writes[400];
    for (int32_t i = 0; i < 400; i++) {
        writes[i] = random_below(&bench->random, 2);
        send_at(bench, 0, 0, 10, writes[i] ? CLASS_WRITE_IO : CLASS_READ_IO, writes[i] ? 19 : 3);
    }
    flood(bench, 200);
    assert_true(drains(bench));
    int64_t latest[2] = {0};
    for (int32_t i = 0; i < 400; i++) {
        assert_true(bench->arrivals[i] > MAX(latest[true], latest[writes[i]]));
        latest[writes[i]] = bench->arrivals[i];
    }
    bench_free(bench);
}

/* Two nodes keep the link from the middle of a mesh to node 7 full, and the middle node sends one packet. */
static int64_t latency_in_a_stream(struct router_design design, enum packet_class class)
{
    design.adaptivity = ADAPTIVE_OFF;
    design.adaptive_channels = 0;
    struct bench *bench = bench_new("mesh:3x3", "dimension", design, 1);
    for (int i = 0; i < 500; i++) {
        send_at(bench, 0, 3, 7, CLASS_BLOCK_RESPONSE, 8);
        send_at(bench, 0, 5, 7, CLASS_RESPONSE, 8);
    }
    int32_t probe = send_at(bench, 100, 4, 7, class, 8);
    assert_true(drains(bench));
    int64_t latency = bench->arrivals[probe] - 100;
    bench_free(bench);
    return latency;
}

TEST(priorities_favour_their_own_until_the_rest_starve)
{
    enum { IDLE = 4 + 8 + 5, TURN = 8, STREAM = 1000 * 8, PATIENCE = 200 };
    struct router_design design = coherent_design();
    assert_in_range(latency_in_a_stream(design, CLASS_REQUEST), IDLE, IDLE + 3 * TURN);
    for (design.priority = PRIORITY_ROTARY; design.priority <= PRIORITY_DEPENDENCE; design.priority++) {
        design.starvation_cycles = 0;
        assert_true(latency_in_a_stream(design, CLASS_REQUEST) > STREAM - 100);
        assert_in_range(latency_in_a_stream(design, CLASS_SPECIAL), IDLE, IDLE + 3 * TURN);
        design.starvation_cycles = PATIENCE;
        assert_in_range(latency_in_a_stream(design, CLASS_REQUEST), PATIENCE, PATIENCE + IDLE + 4 * TURN);
    }
}

TEST(the_coherence_check_catches_each_breach)
{
    struct copies copies = {0};
    assert_true(copies_take(&copies, 1, ACCESS_READ, 0) && copies_take(&copies, 2, ACCESS_READ, 0));
    assert_false(copies_take(&copies, 3, ACCESS_WRITE, 0));
    assert_true(copies_yield(&copies, 1, ACCESS_NONE) && copies_take(&copies, 2, ACCESS_WRITE, 0));
    assert_false(copies_take(&copies, 1, ACCESS_READ, 1));
    assert_true(copies_yield(&copies, 2, ACCESS_READ));
    assert_false(copies_take(&copies, 1, ACCESS_READ, 0));
    assert_true(copies_take(&copies, 1, ACCESS_READ, 1));
    assert_false(copies_yield(&copies, 3, ACCESS_NONE));
}

TEST(a_tally_gives_the_mean_and_the_99th_percentile)
{
    for (int64_t scale = 1; scale <= 1000000; scale *= 1000) {
        struct tally tally = tally_new();
        for (int64_t i = 1; i <= 1000; i++)
            tally_add(&tally, i * scale);
        struct summary summary = tally_finish(&tally);
        assert_true(summary.mean == 500.5 * (double)scale);
        assert_in_range(summary.p99, 990 * scale - 990 * scale / 2048, 990 * scale);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(overload_drains_with_up_to_20_dead_links),
        cmocka_unit_test(faults_under_load_lose_and_double_nothing),
        cmocka_unit_test(a_packet_caught_on_a_dead_link_goes_the_other_way),
        cmocka_unit_test(the_21364_has_19_channels),
        cmocka_unit_test(io_keeps_its_order_and_reads_do_not_pass_writes),
        cmocka_unit_test(priorities_favour_their_own_until_the_rest_starve),
        cmocka_unit_test(the_coherence_check_catches_each_breach),
        cmocka_unit_test(a_tally_gives_the_mean_and_the_99th_percentile),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
