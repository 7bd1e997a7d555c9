/* Works out a derived datatype's size and bounds from its blocks. */
#include "ipc/mpi/recipe.h"

/* Walking and freeing a datatype recurse once for each level. */
enum { MOST_DEPTH = 10000 };

/* A few such values can be added without overflow. */
static const int64_t MOST_BYTES = INT64_C(1) << 59;

static int64_t checked(struct mpi_rank *mpi, __int128 value)
{
    MPI_REQUIRE(value < MOST_BYTES && value > -MOST_BYTES, MPI_ERR_ARG, "the datatype would be too large");
    return (int64_t)value;
}

int64_t checked_product(struct mpi_rank *mpi, int64_t a, int64_t b)
{
    return checked(mpi, (__int128)a * b);
}

/* The least or greatest of some values. Those that were set on purpose outrank the rest. */
struct extreme {
    int64_t value;
    int rank; /* 0 while there is none */
};

static void consider(struct extreme *extreme, int64_t value, bool is_set, int sign)
{
    if (1 + is_set > extreme->rank || (1 + is_set == extreme->rank && sign * value > sign * extreme->value))
        *extreme = (struct extreme){value, 1 + is_set};
}

struct bounds {
    struct extreme lb, ub, true_lb, true_ub;
};

static void add_bounds(struct mpi_rank *mpi, struct bounds *bounds, const struct block *block)
{
    const struct datatype *part = block->type;
    int64_t across = checked_product(mpi, block->repeats - 1, block->stride);
    int64_t along = checked_product(mpi, block->length - 1, part->extent);
    int64_t low = checked(mpi, block->place) + MIN(0, across) + MIN(0, along);
    int64_t high = block->place + MAX(0, across) + MAX(0, along);
    consider(&bounds->lb, checked(mpi, low + part->lb), part->has_lb, -1);
    consider(&bounds->ub, checked(mpi, high + part->lb + part->extent), part->has_ub, 1);
    if (part->size) {
        consider(&bounds->true_lb, checked(mpi, low + part->true_lb), false, -1);
        consider(&bounds->true_ub, checked(mpi, high + part->true_ub), false, 1);
    }
}

/* `end` is where the data so far ends, if it is dense. */
static void add_data(struct mpi_rank *mpi, struct datatype *type, const struct block *block, int64_t *end)
{
    const struct datatype *part = block->type;
    int64_t run = checked_product(mpi, block->length, part->size),
            bytes = checked_product(mpi, block->repeats, run);
    int64_t start = block->place + part->true_lb, items = block->repeats * block->length;
    type->dense &= part->dense && (block->length == 1 || part->extent == part->size) &&
                   (block->repeats == 1 || block->stride == run) && (!type->size || start == *end);
    *end = start + bytes;
    type->uniform = !type->size || type->uniform == part->uniform ? part->uniform : MPI_DATATYPE_NULL;
    type->size = checked(mpi, type->size + bytes);
    type->elements += items * part->elements;
    type->external_size += items * part->external_size;
    type->alignment = MAX(type->alignment, part->alignment);
}

struct datatype *datatype_derive(struct mpi_rank *mpi, struct block *blocks, int64_t count)
{
    struct datatype type = {.dense = true, .alignment = 1, .blocks = blocks};
    struct bounds bounds = {0};
    int64_t end = 0;
    for (const struct block *block = blocks; block < blocks + count; block++) {
        const struct datatype *part = block->type;
        type.depth = MAX(type.depth, part->depth + 1);
        if (!type.size && part->size)
            type.uniform = part->uniform;
        if (!block->length || !block->repeats || !(part->size || part->has_lb || part->has_ub))
            continue;
        add_bounds(mpi, &bounds, block);
        if (part->size) {
            add_data(mpi, &type, block, &end);
            blocks[type.block_count++] = *block;
        }
    }
    MPI_REQUIRE(type.depth <= MOST_DEPTH, MPI_ERR_TYPE, "datatypes can be nested at most %d deep",
                MOST_DEPTH);
    type.has_lb = bounds.lb.rank == 2;
    type.has_ub = bounds.ub.rank == 2;
    type.lb = bounds.lb.value;
    type.extent = bounds.ub.value - bounds.lb.value;
    type.true_lb = bounds.true_lb.value;
    type.true_ub = bounds.true_ub.value;
    for (int64_t i = 0; i < type.block_count; i++)
        datatype_hold(blocks[i].type);
    type.references = 1;
    return mpi_copy(mpi, &type, sizeof type);
}

void datatype_set_bounds(struct mpi_rank *mpi, struct datatype *type, int64_t lb, int64_t extent)
{
    type->lb = checked(mpi, lb);
    type->extent = checked(mpi, extent);
    type->has_lb = type->has_ub = true;
}
