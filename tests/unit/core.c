/* The clock, sets of ranges, CPUs' accounts and SN6702's shape, against plain models and published figures.
 */
#include "tests/unit/unit.h"

#include "kernel/ranges.h"
#include "pe/cpu.h"
#include "pe/guarded.h"
#include "torus/routing.h"

static struct event events[500];
static time_ns due[500];
static ptrdiff_t last = -1;
static int fired;

static void check_order(struct event *event)
{
    ptrdiff_t i = event - events;
    assert_true(i % 3 && (last < 0 || due[last] < due[i] || (due[last] == due[i] && last < i)));
    last = i;
    fired++;
}

TEST(events_fire_by_time_then_order)
{
    struct clock clock;
    struct random random = {1};
    clock_init(&clock);
    for (int i = 0; i < 500; i++) {
        events[i].fire = check_order;
        clock_schedule(&clock, &events[i], due[i] = random_below(&random, 40));
    }
    for (int i = 0; i < 500; i += 3)
        clock_cancel(&clock, &events[i]);
    clock_run(&clock, INT64_MAX);
    assert_int_equal(fired, 333);
    clock_destroy(&clock);
}

TEST(ranges_agree_with_a_bit_set)
{
    AUTO_RANGES set = {0};
    struct random random = {2};
    uint64_t bits = 0;
    for (int i = 0; i < 5000; i++) {
        struct range range = {(int32_t)random_below(&random, 54), (int32_t)random_below(&random, 9)};
        uint64_t mask = ((UINT64_C(1) << range.count) - 1) << range.first;
        bool add = random_below(&random, 2);
        if (add) {
            struct range run = ranges_add(&set, range), found = ranges_run_of(&set, range.first);
            assert_true(!range.count || (run.first == found.first && run.count == found.count));
        } else {
            ranges_remove(&set, range);
        }
        bits = add ? bits | mask : bits & ~mask;
        assert_int_equal(set.total, __builtin_popcountll(bits));
        assert_int_equal(set.length, __builtin_popcountll(bits & ~(bits << 1)));
        for (int pe = 0; pe < 64; pe++)
            assert_int_equal(ranges_contain(&set, pe), bits >> pe & 1);
    }
}

/* System work is at the start of a step, and takes 3 of its 10 ns. */
TEST(held_time_is_user_time_on_each_pe)
{
    enum { PES = 300 };
    struct clock clock;
    struct pe_array array;
    struct params *params = params_new();
    struct random random = {3};
    time_ns expected_ns[PES] = {0};
    clock_init(&clock);
    assert_true(pe_array_init(&array, &clock, params, PES, 0, NULL));
    for (int step = 0; step < 2000; step++, clock.now += 5) {
        int32_t first = (int32_t)random_below(&random, PES), busy = (int32_t)random_below(&random, PES);
        int32_t count = 1 + (int32_t)random_below(&random, PES - first);
        cpu_system(&array.pes[busy], 3);
        cpu_hold(&array, first, count, 1);
        clock.now += 10;
        cpu_hold(&array, first, count, -1);
        for (int32_t pe = first; pe < first + count; pe++)
            expected_ns[pe] += pe == busy ? 7 : 10;
    }
    for (int pe = 0; pe < PES; pe++) {
        cpu_settle(&array.pes[pe]);
        assert_int_equal(array.pes[pe].user_ns, expected_ns[pe]);
    }
    pe_array_destroy(&array);
    params_free(params);
    clock_destroy(&clock);
}

TEST(direction_order_reaches_all_of_sn6702)
{
    struct topology *topology = topology_new("t3e:8x12x8+8x4x2@0,12,0+4x12x1@0,0,8", NULL);
    struct routing *routing = routing_new("direction", topology, 1, NULL);
    assert_int_equal(topology->link_count, 2 * 2640);
    assert_int_equal(topology_node_at(topology, (int32_t[]){5, 6, 1}), 309);
    link_id links[2 * 880];
    int total = 0, most = 0;
    for (int pair = 0; pair < 880 * 880; pair++) {
        int hops = routing_path(routing, pair / 880, pair % 880, links);
        assert_true(hops >= 0);
        total += hops;
        most = MAX(most, hops);
    }
    assert_int_equal(most, 26);
    assert_float_equal(total / (880.0 * 879), 7.858, 0.0005);
    routing_free(routing);
    topology_free(topology);
}

TEST(a_guarded_copy_is_exact_at_any_alignment)
{
    char from[400], to[400], wanted[400];
    for (size_t i = 0; i < sizeof from; i++)
        from[i] = (char)(1 + i % 251);
    for (size_t start = 0; start < 70; start++) {
        for (size_t bytes = 0; bytes < 300; bytes++) {
            memset(to, 0, sizeof to);
            memcpy((char *)memset(wanted, 0, sizeof wanted) + start, from + 3, bytes);
            assert_true(guarded_copy(to + start, from + 3, bytes));
            assert_memory_equal(to, wanted, sizeof to);
        }
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(events_fire_by_time_then_order),
                                       cmocka_unit_test(ranges_agree_with_a_bit_set),
                                       cmocka_unit_test(held_time_is_user_time_on_each_pe),
                                       cmocka_unit_test(a_guarded_copy_is_exact_at_any_alignment),
                                       cmocka_unit_test(direction_order_reaches_all_of_sn6702)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
