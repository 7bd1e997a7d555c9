/* Cartesian topologies. The last coordinate varies fastest. */
#include "ipc/mpi/layout.h"
#include "ipc/mpi/reorder.h"

#include <math.h>
#include <string.h>

enum { MOST_FACTORS = 31 }; /* above 1, of an int */

/* The search for the most even grid: its largest and smallest sides differ least. */
struct factoring {
    int count, divisor_count, *divisors;
    int trial[MOST_FACTORS], best[MOST_FACTORS];
};

static void factor(struct factoring *search, int depth, int left, int most)
{
    int last = search->count - 1, *trial = search->trial, *best = search->best;
    if (depth > last) {
        if (left == 1 && (!best[0] || trial[0] - trial[last] < best[0] - best[last]))
            memcpy(best, trial, sizeof search->best);
        return;
    }
    double even = pow(left, 1.0 / (search->count - depth));
    for (int i = 0; i < search->divisor_count && search->divisors[i] <= most; i++) {
        int side = trial[depth] = search->divisors[i];
        if (left % side || side < even - 1e-6)
            continue;
        if (best[0] && trial[0] - (int)(even + 1e-6) >= best[0] - best[last])
            return;
        factor(search, depth + 1, left / side, side);
    }
}

static void find_divisors(struct mpi_rank *mpi, struct factoring *search, int number)
{
    enum { MOST_DIVISORS = 1600 }; /* of 2,095,133,040 */
    int *divisors = search->divisors = mpi_resize(mpi, NULL, MOST_DIVISORS * sizeof(int)), count = 0;
    for (int small = 1; small <= number / small; small++) {
        if (number % small == 0)
            divisors[count++] = small;
    }
    for (int i = count - 1; i >= 0; i--) {
        if (number / divisors[i] != divisors[i])
            divisors[count++] = number / divisors[i];
    }
    search->divisor_count = count;
}

int MPI_Dims_create(int nodes, int dimensions, int sizes[])
{
    struct mpi_rank *mpi = mpi_enter(__func__);
    MPI_REQUIRE(nodes > 0 && dimensions >= 0, MPI_ERR_DIMS, "no grid has %d nodes in %d dimensions", nodes,
                dimensions);
    MPI_REQUIRE_ARRAY(sizes, dimensions);
    int open = 0, left = nodes;
    for (int d = 0; d < dimensions; d++) {
        MPI_REQUIRE(sizes[d] >= 0 && left % MAX(1, sizes[d]) == 0, MPI_ERR_DIMS,
                    "the sizes that are given do not divide %d nodes", nodes);
        left /= MAX(1, sizes[d]);
        open += !sizes[d];
    }
    MPI_REQUIRE(open || left == 1, MPI_ERR_DIMS, "the sizes that are given do not make %d nodes", nodes);
    struct factoring search = {MIN(open, MOST_FACTORS)};
    if (open) {
        find_divisors(mpi, &search, left);
        factor(&search, 0, left, left);
        mpi_free(search.divisors);
    }
    for (int d = 0, next = 0; d < dimensions; d++) {
        if (!sizes[d])
            sizes[d] = next < search.count ? search.best[next++] : 1;
    }
    return MPI_SUCCESS;
}

static int stride_of(const struct comm_layout *grid, int dimension)
{
    int stride = 1;
    for (int d = dimension + 1; d < grid->dimensions; d++)
        stride *= grid->sizes[d];
    return stride;
}

static int coordinate(const struct comm_layout *grid, int rank, int dimension)
{
    return rank / stride_of(grid, dimension) % grid->sizes[dimension];
}

/* Negative if it is off the edge. */
static int wrap(const struct comm_layout *grid, int dimension, int64_t place)
{
    int size = grid->sizes[dimension];
    if (grid->periods[dimension])
        return (int)((place % size + size) % size);
    return place >= 0 && place < size ? (int)place : -1;
}

static int shifted(const struct comm_layout *grid, int rank, int dimension, int64_t distance)
{
    int here = coordinate(grid, rank, dimension), there = wrap(grid, dimension, here + distance);
    return there < 0 ? MPI_PROC_NULL : rank + (there - here) * stride_of(grid, dimension);
}

/* Gives the communicator, if there is one, those dimensions that `keep` marks, or all of them. */
static struct comm *with_grid(struct mpi_rank *mpi, struct comm *comm, int count, const int sizes[],
                              const int periods[], const int keep[])
{
    if (!comm)
        return NULL;
    int kept = 0, *rest;
    for (int d = 0; d < count; d++)
        kept += !keep || keep[d];
    struct comm_layout *grid = comm->layout = layout_new(mpi, MPI_CART, 2 * kept, 2 * kept, 2 * kept, &rest);
    grid->sizes = rest;
    grid->periods = rest + kept;
    for (int d = 0; d < count; d++) {
        if (!keep || keep[d]) {
            grid->sizes[grid->dimensions] = sizes[d];
            grid->periods[grid->dimensions++] = periods[d] != 0;
        }
    }
    for (int i = 0; i < 2 * kept; i++)
        grid->sources[i] = grid->destinations[i] = shifted(grid, comm->rank, i / 2, i % 2 ? 1 : -1);
    return comm;
}

static int32_t grid_nodes(struct mpi_rank *mpi, const struct comm *comm, int dimensions, const int sizes[])
{
    int64_t nodes = 1;
    MPI_REQUIRE(dimensions >= 0, MPI_ERR_DIMS, "a grid cannot have %d dimensions", dimensions);
    for (int d = 0; d < dimensions; d++) {
        MPI_REQUIRE(OUT(sizes)[d] > 0, MPI_ERR_DIMS, "dimension %d has size %d", d, sizes[d]);
        nodes *= sizes[d];
        MPI_REQUIRE(nodes <= comm->size, MPI_ERR_TOPOLOGY, "the grid has more nodes than the %d ranks",
                    comm->size);
    }
    return (int32_t)nodes;
}

int MPI_Cart_create(MPI_Comm comm, int dimensions, const int sizes[], const int periods[], int reorder,
                    MPI_Comm *made)
{
    struct mpi_rank *mpi = mpi_enter(__func__);
    struct comm *parent = intracomm_get(mpi, comm);
    int32_t nodes = grid_nodes(mpi, parent, dimensions, sizes);
    MPI_REQUIRE_ARRAY(periods, dimensions);
    struct comm *grid = comm_of_first(mpi, parent, nodes);
    if (grid && reorder && nodes > 1) {
        struct comm *in_order = grid;
        grid = comm_reordered(mpi, in_order, (struct grid_shape){dimensions, sizes, periods});
        comm_release(mpi, in_order);
    }
    *OUT(made) = comm_publish(mpi, with_grid(mpi, grid, dimensions, sizes, periods, NULL), parent);
    return MPI_SUCCESS;
}

int MPI_Cart_map(MPI_Comm comm, int dimensions, const int sizes[], G_GNUC_UNUSED const int periods[],
                 int *rank)
{
    struct mpi_rank *mpi = mpi_enter(__func__);
    const struct comm *parent = intracomm_get(mpi, comm);
    *OUT(rank) = parent->rank < grid_nodes(mpi, parent, dimensions, sizes) ? parent->rank : MPI_UNDEFINED;
    return MPI_SUCCESS;
}

int MPI_Cart_sub(MPI_Comm comm, const int keep[], MPI_Comm *made)
{
    struct mpi_rank *mpi = mpi_enter(__func__);
    struct comm *parent = comm_get(mpi, comm);
    const struct comm_layout *grid = layout_get(mpi, parent, MPI_CART);
    int color = 0;
    for (int d = 0; d < grid->dimensions; d++) {
        if (!OUT(keep)[d])
            color = color * grid->sizes[d] + coordinate(grid, parent->rank, d);
    }
    struct comm *part = comm_split(mpi, parent, color, parent->rank);
    *OUT(made) =
        comm_publish(mpi, with_grid(mpi, part, grid->dimensions, grid->sizes, grid->periods, keep), parent);
    return MPI_SUCCESS;
}

int MPI_Cartdim_get(MPI_Comm comm, int *dimensions)
{
    struct mpi_rank *mpi = mpi_enter(__func__);
    const struct comm_layout *grid = layout_get(mpi, comm_get(mpi, comm), MPI_CART);
    *OUT(dimensions) = grid->dimensions;
    return MPI_SUCCESS;
}

static void give_coordinates(struct mpi_rank *mpi, const struct comm_layout *grid, int rank, int most,
                             int coordinates[])
{
    MPI_REQUIRE(most >= grid->dimensions, MPI_ERR_ARG, "the grid has %d dimensions, but there is room for %d",
                grid->dimensions, most);
    for (int d = 0; d < grid->dimensions; d++)
        OUT(coordinates)[d] = coordinate(grid, rank, d);
}

int MPI_Cart_get(MPI_Comm comm, int most, int sizes[], int periods[], int coordinates[])
{
    struct mpi_rank *mpi = mpi_enter(__func__);
    const struct comm *found = comm_get(mpi, comm);
    const struct comm_layout *grid = layout_get(mpi, found, MPI_CART);
    give_coordinates(mpi, grid, found->rank, most, coordinates);
    give_ints(mpi, sizes, most, grid->sizes, grid->dimensions);
    give_ints(mpi, periods, most, grid->periods, grid->dimensions);
    return MPI_SUCCESS;
}

int MPI_Cart_coords(MPI_Comm comm, int rank, int most, int coordinates[])
{
    struct mpi_rank *mpi = mpi_enter(__func__);
    const struct comm *found = comm_get(mpi, comm);
    const struct comm_layout *grid = layout_get(mpi, found, MPI_CART);
    MPI_REQUIRE(rank >= 0 && rank < found->size, MPI_ERR_RANK, "there is no rank %d in a grid of %d", rank,
                found->size);
    give_coordinates(mpi, grid, rank, most, coordinates);
    return MPI_SUCCESS;
}

int MPI_Cart_rank(MPI_Comm comm, const int coordinates[], int *rank)
{
    struct mpi_rank *mpi = mpi_enter(__func__);
    const struct comm_layout *grid = layout_get(mpi, comm_get(mpi, comm), MPI_CART);
    int found = 0;
    for (int d = 0; d < grid->dimensions; d++) {
        int place = wrap(grid, d, OUT(coordinates)[d]);
        MPI_REQUIRE(place >= 0, MPI_ERR_ARG,
                    "%d is outside dimension %d, which has size %d and is not periodic", coordinates[d], d,
                    grid->sizes[d]);
        found = found * grid->sizes[d] + place;
    }
    *OUT(rank) = found;
    return MPI_SUCCESS;
}

int MPI_Cart_shift(MPI_Comm comm, int direction, int distance, int *from, int *to)
{
    struct mpi_rank *mpi = mpi_enter(__func__);
    const struct comm *found = comm_get(mpi, comm);
    const struct comm_layout *grid = layout_get(mpi, found, MPI_CART);
    MPI_REQUIRE(direction >= 0 && direction < grid->dimensions, MPI_ERR_DIMS, "the grid has no dimension %d",
                direction);
    *OUT(from) = shifted(grid, found->rank, direction, -(int64_t)distance);
    *OUT(to) = shifted(grid, found->rank, direction, distance);
    return MPI_SUCCESS;
}
