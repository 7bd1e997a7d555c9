/* Groups, communicators and topologies, on at least 2 ranks. */
#include "check.h"

/* The world rank of the one before this rank in a ring round the communicator. */
static int predecessor(MPI_Comm comm)
{
    int rank = ANSWER(MPI_Comm_rank, comm), size = ANSWER(MPI_Comm_size, comm), heard = me;
    MPI_Sendrecv_replace(&heard, 1, MPI_INT, (rank + 1) % size, 0, (rank + size - 1) % size, 0, comm,
                         MPI_STATUS_IGNORE);
    return heard;
}

static void groups(void)
{
    MPI_Group all = ANSWER(MPI_Comm_group, WORLD),
              even = ANSWER(MPI_Group_range_incl, all, 1, (int[][3]){{0, ranks - 1, 2}});
    MPI_Group odd = ANSWER(MPI_Group_difference, all, even), both = ANSWER(MPI_Group_union, odd, even);
    CHECK(ANSWER(MPI_Group_size, odd) == ranks / 2 &&
          ANSWER(MPI_Group_rank, odd) == (me % 2 ? me / 2 : MPI_UNDEFINED));
    CHECK(ANSWER(MPI_Group_compare, both, all) == MPI_SIMILAR &&
          ANSWER(MPI_Group_compare, odd, all) == MPI_UNEQUAL);
    CHECK(ANSWER(MPI_Group_compare, ANSWER(MPI_Group_range_excl, all, 1, (int[][3]){{0, ranks - 1, 2}}),
                 odd) == MPI_IDENT);
    CHECK(ANSWER(MPI_Group_intersection, odd, even) == MPI_GROUP_EMPTY);
    CHECK(ANSWER(MPI_Group_translate_ranks, all, 1, &me, both) == me / 2 + (me % 2 ? 0 : ranks / 2));
    CHECK(ANSWER(MPI_Group_rank, ANSWER(MPI_Group_excl, all, 1, (int[]){0})) ==
          (me ? me - 1 : MPI_UNDEFINED));
    MPI_Comm mixed = ANSWER(MPI_Comm_create, WORLD, both), evens = ANSWER(MPI_Comm_create, WORLD, even);
    CHECK(ANSWER(MPI_Comm_compare, mixed, WORLD) == MPI_SIMILAR && (evens == MPI_COMM_NULL) == me % 2);
    if (me % 2 == 0) {
        MPI_Comm again = ANSWER(MPI_Comm_create_group, WORLD, even, 5);
        CHECK(ANSWER(MPI_Comm_compare, again, evens) == MPI_CONGRUENT);
        CHECK(predecessor(again) == (me ? me - 2 : (ranks - 1) / 2 * 2));
    }
    MPI_Group_free(&both);
    CHECK(both == MPI_GROUP_NULL && predecessor(mixed) != me);
    MPI_Comm_free(&mixed);
}

static void duplicates_do_not_share_messages(void)
{
    MPI_Comm first = ANSWER(MPI_Comm_dup, WORLD), second;
    MPI_Request request;
    int heard;
    MPI_Comm_idup(WORLD, &second, &request);
    MPI_Wait(&request, MPI_STATUS_IGNORE);
    MPI_Irecv(&heard, 1, MPI_INT, MPI_ANY_SOURCE, MPI_ANY_TAG, first, &request);
    CHECK(predecessor(second) == left && predecessor(WORLD) == left);
    MPI_Send(&(int){-5}, 1, MPI_INT, right, 0, first);
    MPI_Comm_free(&first);
    MPI_Wait(&request, MPI_STATUS_IGNORE);
    CHECK(heard == -5 && first == MPI_COMM_NULL);
    CHECK(predecessor(ANSWER(MPI_Comm_split, WORLD, 3, -me)) == right);
    CHECK(ANSWER(MPI_Comm_split, WORLD, MPI_UNDEFINED, 0) == MPI_COMM_NULL);
    MPI_Comm node = ANSWER(MPI_Comm_split_type, WORLD, MPI_COMM_TYPE_SHARED, 0, MPI_INFO_NULL);
    CHECK(ANSWER(MPI_Comm_compare, node, MPI_COMM_SELF) == MPI_CONGRUENT && predecessor(MPI_COMM_SELF) == me);
}

static void intercommunicators(void)
{
    int odd = me % 2, others = (ranks + odd) / 2, heard = me;
    MPI_Comm half = ANSWER(MPI_Comm_split, WORLD, odd, 0),
             inter = ANSWER(MPI_Intercomm_create, half, 0, WORLD, !odd, 9);
    MPI_Comm copy = ANSWER(MPI_Comm_dup, inter), pair = ANSWER(MPI_Comm_split, copy, me / 2, 0);
    CHECK(ANSWER(MPI_Comm_test_inter, copy) && !ANSWER(MPI_Comm_test_inter, half));
    CHECK(ANSWER(MPI_Comm_remote_size, copy) == others &&
          ANSWER(MPI_Group_size, ANSWER(MPI_Comm_remote_group, copy)) == others);
    CHECK((pair == MPI_COMM_NULL) == ((me ^ 1) >= ranks));
    if (pair != MPI_COMM_NULL) {
        MPI_Sendrecv_replace(&heard, 1, MPI_INT, 0, 0, 0, 0, pair, MPI_STATUS_IGNORE);
        CHECK(heard == (me ^ 1));
        MPI_Comm_free(&pair);
    }
    MPI_Comm merged = ANSWER(MPI_Intercomm_merge, inter, !odd);
    CHECK(ANSWER(MPI_Comm_rank, merged) == me / 2 + (odd ? 0 : others) && predecessor(merged) != me);
    CHECK(ANSWER(MPI_Comm_compare, ANSWER(MPI_Intercomm_merge, inter, 1), WORLD) != MPI_UNEQUAL);
    MPI_Comm_free(&inter);
}

static int shapes(int nodes, int fixed, const int wanted[3])
{
    int sizes[] = {0, fixed, 0};
    MPI_Dims_create(nodes, 3, sizes);
    return !memcmp(sizes, wanted, sizeof sizes);
}

static void grids(void)
{
    CHECK(shapes(512, 0, (int[]){8, 8, 8}) && shapes(6, 3, (int[]){2, 3, 1}) &&
          shapes(7, 0, (int[]){7, 1, 1}));
    CHECK(shapes(360, 0, (int[]){9, 8, 5}) && shapes(834, 0, (int[]){139, 3, 2}));
    int rows = ranks / 2, sizes[2], periods[2], place[2], from, to;
    MPI_Comm grid = ANSWER(MPI_Cart_create, WORLD, 2, (int[]){rows, 2}, (int[]){1, 0}, 1);
    CHECK(ANSWER(MPI_Cart_map, WORLD, 2, (int[]){rows, 2}, (int[]){1, 0}) ==
          (me < 2 * rows ? me : MPI_UNDEFINED));
    CHECK((grid == MPI_COMM_NULL) == (me >= 2 * rows));
    if (grid == MPI_COMM_NULL)
        return;
    MPI_Cart_get(ANSWER(MPI_Comm_dup, grid), 2, sizes, periods, place);
    CHECK(sizes[0] == rows && !periods[1] && place[0] == me / 2 && place[1] == me % 2);
    CHECK(ANSWER(MPI_Cart_rank, grid, (int[]){-1, 1}) == 2 * rows - 1 &&
          ANSWER(MPI_Topo_test, grid) == MPI_CART);
    MPI_Cart_coords(grid, 1, 2, place);
    MPI_Cart_shift(grid, 1, 1, &from, &to);
    CHECK(place[1] == 1 && from == (me % 2 ? me - 1 : MPI_PROC_NULL) &&
          to == (me % 2 ? MPI_PROC_NULL : me + 1));
    MPI_Comm column = ANSWER(MPI_Cart_sub, grid, (int[]){1, 0});
    CHECK(ANSWER(MPI_Cartdim_get, column) == 1 && predecessor(column) == (me + 2 * rows - 2) % (2 * rows));
}

static void graphs(void)
{
    int index[2], edges[3], in, out, weighted, source, destination, weights[2];
    MPI_Comm graph = ANSWER(MPI_Graph_create, WORLD, 2, (int[]){1, 3}, (int[]){1, 0, 1}, 0);
    if (me < 2) {
        MPI_Graphdims_get(graph, &in, &out);
        MPI_Graph_get(graph, 2, 3, index, edges);
        CHECK(in == 2 && out == 3 && index[1] == 3 && edges[0] == 1);
        CHECK(ANSWER(MPI_Graph_neighbors_count, graph, 1) == 2 &&
              ANSWER(MPI_Graph_neighbors, graph, 1, 1) == 0);
    }
    /* Each rank names only the edge that enters it. */
    MPI_Comm rings[] = {
        ANSWER(MPI_Dist_graph_create, WORLD, 1, &left, (int[]){1}, &me, &me, MPI_INFO_NULL, 0),
        ANSWER(MPI_Dist_graph_create_adjacent, WORLD, 1, &left, &me, 1, &right, &right, MPI_INFO_NULL, 0)};
    for (int i = 0; i < COUNT(rings); i++) {
        MPI_Dist_graph_neighbors_count(rings[i], &in, &out, &weighted);
        MPI_Dist_graph_neighbors(rings[i], 1, &source, &weights[0], 1, &destination, &weights[1]);
        CHECK(in == 1 && out == 1 && weighted && source == left && destination == right);
        CHECK(weights[0] == me && weights[1] == right && ANSWER(MPI_Topo_test, rings[i]) == MPI_DIST_GRAPH);
        MPI_Comm_free(&rings[i]);
    }
}

int main(void)
{
    begin();
    groups();
    duplicates_do_not_share_messages();
    intercommunicators();
    grids();
    graphs();
    return end();
}
