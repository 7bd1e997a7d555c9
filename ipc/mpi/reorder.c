/* Several orders are tried, and the one with the fewest hops between neighbours wins:
 *
 *   - the order that the ranks have
 *   - by their PEs' coordinates, with the axes in each order, which suits a box of the grid's own shape
 *   - by halving the grid and the PEs together, which keeps a block of the grid on each PE of many cores */
#include "ipc/mpi/reorder.h"

#include <stdlib.h>
#include <string.h>

struct seat {
    int32_t world_rank, node, position[3];
};

struct search {
    const struct topology *topology;
    struct grid_shape grid;
    int32_t count;
    struct seat *trial, *best; /* by rank in the grid */
    int64_t best_hops;
};

static bool has_coordinates(const struct topology *topology)
{
    return topology->dimensions == 2 || topology->dimensions == 3;
}

/* Leaving a PE counts as one. Without coordinates, leaving a router counts as two more. */
static int32_t hops(const struct topology *topology, const struct seat *a, const struct seat *b)
{
    int32_t total = a->node != b->node;
    if (!has_coordinates(topology))
        return total + 2 * (topology->router_of[a->node] != topology->router_of[b->node]);
    for (int axis = 0; axis < 3; axis++) {
        int32_t apart = ABS(a->position[axis] - b->position[axis]);
        total += topology->wraps && axis < topology->dimensions
                     ? MIN(apart, ABS(topology->size[axis] - apart))
                     : apart;
    }
    return total;
}

static void judge(struct search *search)
{
    int64_t total = 0;
    for (int32_t d = search->grid.dimensions - 1, stride = 1; d >= 0; stride *= search->grid.sizes[d--]) {
        int32_t last = search->grid.sizes[d] - 1;
        for (int32_t rank = 0; last && rank < search->count; rank++) {
            bool is_last = rank / stride % (last + 1) == last;
            if (!is_last || search->grid.periods[d])
                total += hops(search->topology, &search->trial[rank],
                              &search->trial[rank + (is_last ? -last * stride : stride)]);
        }
    }
    if (total < search->best_hops) {
        search->best_hops = total;
        memcpy(search->best, search->trial, search->count * sizeof *search->best);
    }
}

static int by_axes(const void *first, const void *second, void *axes)
{
    const struct seat *a = first, *b = second;
    for (const int *axis = axes; axis < (int *)axes + 3; axis++) {
        if (a->position[*axis] != b->position[*axis])
            return a->position[*axis] - b->position[*axis];
    }
    return a->world_rank - b->world_rank;
}

static int longest_axis(const struct seat *seats, int32_t count)
{
    int longest = 0;
    for (int32_t axis = 0, most = 0; axis < 3; axis++) {
        int32_t low = INT32_MAX, high = 0;
        for (const struct seat *seat = seats; seat < seats + count; seat++) {
            low = MIN(low, seat->position[axis]);
            high = MAX(high, seat->position[axis]);
        }
        longest = high - low > most ? axis : longest;
        most = MAX(most, high - low);
    }
    return longest;
}

/* Gives the seats to the block of the grid that has those sides and starts at rank `first`. */
static void halve(struct search *search, struct seat *seats, int32_t count, int *sides, int32_t first)
{
    if (count == 1) {
        search->trial[first] = *seats;
        return;
    }
    int cut = 0, axis = longest_axis(seats, count), stride = 1;
    for (int d = 0; d < search->grid.dimensions; d++)
        cut = sides[d] > sides[cut] ? d : cut;
    for (int d = cut + 1; d < search->grid.dimensions; d++)
        stride *= search->grid.sizes[d];
    qsort_r(seats, count, sizeof *seats, by_axes, (int[]){axis, (axis + 1) % 3, (axis + 2) % 3});
    int side = sides[cut], half = side / 2, low = count / side * half;
    sides[cut] = half;
    halve(search, seats, low, sides, first);
    sides[cut] = side - half;
    halve(search, seats + low, count - low, sides, first + half * stride);
    sides[cut] = side;
}

static struct group *best_order(struct mpi_rank *mpi, const struct group *group, struct grid_shape grid)
{
    const struct world *world = mpi->rank->world;
    int32_t count = group->size;
    SCRATCH struct seat *seats = mpi_alloc(mpi, 3 * sizeof *seats * count);
    struct search search = {
        world->transport->network->topology, grid, count, seats + count, seats + count + count, INT64_MAX};
    for (int32_t rank = 0; rank < count; rank++) {
        int32_t node = world->ranks[group_at(group, rank)].endpoint.pe->number;
        seats[rank] = (struct seat){group_at(group, rank), node, {node}};
        if (has_coordinates(search.topology))
            topology_position(search.topology, node, seats[rank].position);
        search.trial[rank] = seats[rank];
    }
    judge(&search);
    int orders[][3] = {{0, 1, 2}, {0, 2, 1}, {1, 0, 2}, {1, 2, 0}, {2, 0, 1}, {2, 1, 0}};
    for (size_t i = 0; i < G_N_ELEMENTS(orders); i++) {
        qsort_r(search.trial, count, sizeof *seats, by_axes, orders[i]);
        judge(&search);
    }
    SCRATCH int *sides = mpi_copy(mpi, grid.sizes, grid.dimensions * sizeof *sides);
    halve(&search, seats, count, sides, 0);
    judge(&search);

    SCRATCH int32_t *members = mpi_alloc(mpi, count * sizeof *members);
    for (int32_t rank = 0; rank < count; rank++)
        members[rank] = search.best[rank].world_rank;
    return group_new(mpi, members, count);
}

/* Rank 0 decides. Groups are shared by all ranks, so it sends the address, and a reference for each. */
struct comm *comm_reordered(struct mpi_rank *mpi, struct comm *parent, struct grid_shape grid)
{
    struct group *group = NULL;
    if (!parent->rank) {
        group = best_order(mpi, parent->group, grid);
        group->references += parent->size - 1;
    }
    coll_bcast(mpi, parent, &group, sizeof(struct group *), 0);
    struct comm *comm = comm_new(mpi, group, NULL, context_next(parent));
    group_release(mpi, group);
    return comm;
}
