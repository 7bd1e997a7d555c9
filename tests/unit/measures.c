/* A graph's measures, against searches of every halving and every pair. */
#include "tests/unit/unit.h"

#include "pe/random.h"
#include "torus/distances.h"
#include "torus/measures.h"

static const char *const grids[] = {"ring:2",    "ring:7",       "torus:4x4", "torus:5x3",
                                    "torus:3x3", "torus:2x2x3",  "mesh:4x4",  "mesh:5x3",
                                    "mesh:13",   "hypercube:16", "full:7",    "t3e:2x4x2"};

static int least_cut_of_all(const struct topology *topology)
{
    int least = INT_MAX;
    for (uint32_t side = 0; side < 1U << topology->node_count; side++) {
        if (__builtin_popcount(side) != topology->node_count / 2)
            continue;
        int cut = 0;
        for (const struct link *link = topology->links; link < topology->links + topology->link_count; link++)
            cut += !link->down && (side >> link->from & 1) && !(side >> link->to & 1);
        least = MIN(least, cut);
    }
    return least;
}

TEST(a_bisection_called_exact_is_the_least)
{
    struct random random = {3};
    for (size_t i = 0; i < G_N_ELEMENTS(grids); i++) {
        struct topology *topology = topology_new(grids[i], NULL);
        for (int faults = 0; faults < 4; faults++) {
            struct bisection found = bisection_find(topology);
            int least = least_cut_of_all(topology);
            assert_in_range(found.links, least, found.exact ? least : least + 1);
            assert_true(faults || topology->least_bisection <= least);
            topology_set_cut(topology, (link_id)random_below(&random, topology->link_count), true);
        }
        topology_free(topology);
    }
}

TEST(distances_agree_with_a_search)
{
    for (size_t i = 0; i < G_N_ELEMENTS(grids); i++) {
        struct topology *topology = topology_new(grids[i], NULL);
        int32_t nodes = topology->node_count, hops[16], order[16], most = 0, total = 0;
        for (router_id from = 0; from < nodes; from++) {
            distances_search(topology, from, hops, order);
            for (router_id to = 0; to < nodes; to++) {
                total += hops[to];
                most = MAX(most, hops[to]);
            }
        }
        struct measures measures = measures_take(topology);
        assert_int_equal(measures.diameter, most);
        assert_float_equal(measures.mean_hops, total / (nodes * (nodes - 1.0)), 1e-6);
        topology_free(topology);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(a_bisection_called_exact_is_the_least),
                                       cmocka_unit_test(distances_agree_with_a_search)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
