/* The message model: its times by arithmetic, and what faults do to parcels under way. */
#include "tests/unit/unit.h"

#include "torus/network.h"

/* At the defaults a hop takes 3 cycles of 75 MHz, and 8 bytes are 3 flits. */
enum { HOP_NS = 40, SMALL_NS = 40 };

struct letter {
    struct parcel parcel;
    int arrivals;
    time_ns arrived_ns;
};

static struct clock timer;
static struct network *network;

static void open_network(const char *shape, const char *routing)
{
    struct params *params = params_new();
    assert_true(params_set(params, "network.routing", routing, "test", NULL));
    clock_init(&timer);
    network = network_new(&timer, topology_new(shape, NULL), params, 1, NULL);
    params_free(params);
}

static void close_network(void)
{
    network_free(network);
    clock_destroy(&timer);
}

static void note_arrival(struct parcel *parcel)
{
    struct letter *letter = OWNER(parcel, struct letter, parcel);
    letter->arrivals++;
    letter->arrived_ns = timer.now;
}

static void post(struct letter *letter, node_id from, node_id to, int64_t bytes, time_ns when)
{
    *letter = (struct letter){{.from = from, .to = to, .bytes = bytes, .arrive = note_arrival}};
    network_send(network, &letter->parcel, when);
}

static void stop(G_GNUC_UNUSED struct event *event)
{
    timer.stop = true;
}

static void run_until(time_ns when)
{
    struct event alarm = {stop};
    clock_schedule(&timer, &alarm, when);
    clock_run(&timer, INT64_MAX);
    timer.stop = false;
}

static void set_cut(link_id link, bool cut)
{
    topology_set_cut(network->topology, link, cut);
    routing_rebuild(network->routing);
    network_links_changed(network);
}

/* 8 bytes go from 0 to 3 on a ring of 8, and the link out of `router` dies for a time. */
static time_ns arrival_with_fault(router_id router, time_ns dies, time_ns mended)
{
    struct letter letter;
    open_network("ring:8", "direction");
    link_id link = grid_link(network->topology, router, 0, false);
    post(&letter, 0, 3, 8, 0);
    run_until(dies);
    set_cut(link, true);
    run_until(mended);
    set_cut(link, false);
    clock_run(&timer, INT64_MAX);
    assert_int_equal(letter.arrivals, 1);
    close_network();
    return letter.arrived_ns;
}

TEST(only_a_parcel_on_the_dead_link_is_sent_again)
{
    time_ns short_way = 4 * HOP_NS + SMALL_NS, long_way = 6 * HOP_NS + SMALL_NS;
    assert_int_equal(arrival_with_fault(5, 50, SECOND), short_way);
    assert_int_equal(arrival_with_fault(0, 150, SECOND), short_way);
    assert_int_equal(arrival_with_fault(2, 50, SECOND), short_way + long_way);
    assert_int_equal(arrival_with_fault(2, 90, 100), 2 * short_way);
}

TEST(a_bus_carries_one_transfer_at_a_time)
{
    const char *shapes[] = {"crossbar:8", "bus:8"};
    for (int is_bus = 0; is_bus < 2; is_bus++) {
        struct letter letters[4];
        open_network(shapes[is_bus], "auto");
        for (int i = 0; i < 4; i++)
            post(&letters[i], i, 4 + i, 8, 0);
        clock_run(&timer, INT64_MAX);
        assert_int_equal(timer.now, HOP_NS + (is_bus ? 4 : 1) * SMALL_NS);
        close_network();
    }
}

/* A megabyte takes this long at a node's 340 MB/s, and at a link's 480 MB/s. */
enum { MEGABYTE = 1000000, PORT_NS = 2941176, LINK_NS = 2083333 };

static void assert_near(time_ns measured, time_ns wanted)
{
    assert_in_range(measured, wanted - wanted / 50, wanted + wanted / 50);
}

/* Two megabytes set off together, and must arrive together. */
static time_ns arrival_of_two(const char *shape, node_id from, node_id to, node_id other_from,
                              node_id other_to)
{
    struct letter letters[2];
    open_network(shape, "direction");
    post(&letters[0], from, to, MEGABYTE, 0);
    post(&letters[1], other_from, other_to, MEGABYTE, 0);
    clock_run(&timer, INT64_MAX);
    close_network();
    assert_near(letters[0].arrived_ns, letters[1].arrived_ns);
    return letters[0].arrived_ns;
}

TEST(streams_share_the_narrowest_place)
{
    assert_near(arrival_of_two("ring:16", 0, 2, 2, 0), PORT_NS);
    assert_near(arrival_of_two("ring:16", 1, 0, 1, 2), 2 * PORT_NS);
    assert_near(arrival_of_two("ring:16", 0, 1, 2, 1), 2 * PORT_NS);
    assert_near(arrival_of_two("ring:16", 0, 2, 1, 3), 2 * LINK_NS);
    assert_near(arrival_of_two("ring:16", 0, 6, 1, 7), 2 * LINK_NS);
}

/* In direction order both would take the link from (1,0) to (2,0). */
TEST(a_stream_goes_round_a_busy_link)
{
    assert_near(arrival_of_two("torus:8x8", 0, 3, 1, 2 + 8), PORT_NS);
}

TEST(a_short_parcel_passes_a_long_one_on_a_link)
{
    struct letter big, small;
    open_network("ring:16", "direction");
    post(&big, 0, 3, MEGABYTE, 0);
    post(&small, 1, 2, 8, 1000);
    clock_run(&timer, INT64_MAX);
    assert_in_range(small.arrived_ns - 1000, 2 * HOP_NS + SMALL_NS, 2 * HOP_NS + 2 * SMALL_NS);
    close_network();
}

TEST(under_faults_each_parcel_arrives_once)
{
    enum { LETTERS = 1500 };
    const char *shapes[] = {"t3e:4x4x2", "torus:6x5", "mesh:5x5", "fattree:32", "omega:32", "full:8"};
    g_autofree struct letter *letters = g_new(struct letter, LETTERS);
    for (size_t s = 0; s < G_N_ELEMENTS(shapes); s++) {
        struct random random = random_stream(1, shapes[s]);
        open_network(shapes[s], "auto");
        const struct topology *topology = network->topology;
        for (int i = 0; i < LETTERS; i++)
            post(&letters[i], (node_id)random_below(&random, topology->node_count),
                 (node_id)random_below(&random, topology->node_count), random_below(&random, 1 << i % 17),
                 random_below(&random, MILLISECOND));
        for (int change = 0; change < 60; change++) {
            run_until(change * 20 * MICROSECOND);
            link_id link = (link_id)random_below(&random, topology->link_count);
            set_cut(link, !topology->links[link].cut);
        }
        clock_run(&timer, INT64_MAX);
        for (int i = 0; i < LETTERS; i++)
            assert_int_equal(letters[i].arrivals, 1);
        assert_true(network->resent > 0);
        close_network();
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(only_a_parcel_on_the_dead_link_is_sent_again),
                                       cmocka_unit_test(a_bus_carries_one_transfer_at_a_time),
                                       cmocka_unit_test(streams_share_the_narrowest_place),
                                       cmocka_unit_test(a_stream_goes_round_a_busy_link),
                                       cmocka_unit_test(a_short_parcel_passes_a_long_one_on_a_link),
                                       cmocka_unit_test(under_faults_each_parcel_arrives_once)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
