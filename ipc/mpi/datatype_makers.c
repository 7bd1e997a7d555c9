/* The calls that make derived datatypes. Each turns its arguments into blocks, and keeps them as a recipe. */
#include "ipc/mpi/recipe.h"

#include <float.h>

/* The arguments of a call. The integers come as several arrays. */
struct arguments {
    int combiner;
    struct ints {
        const int *values;
        int count;
    } integers[8];
    const MPI_Aint *addresses;
    int address_count;
    const MPI_Datatype *types;
    int type_count;
};

static struct recipe *recipe_new(struct mpi_rank *mpi, const struct arguments *given)
{
    int64_t integers = 0;
    for (size_t i = 0; i < G_N_ELEMENTS(given->integers); i++)
        integers += given->integers[i].count;
    struct recipe *recipe =
        mpi_alloc(mpi, sizeof *recipe + given->type_count * sizeof(void *) +
                           given->address_count * sizeof(MPI_Aint) + integers * sizeof(int));
    recipe->combiner = given->combiner;
    recipe->types = (void *)(recipe + 1);
    recipe->addresses = (void *)(recipe->types + given->type_count);
    recipe->integers = (void *)(recipe->addresses + given->address_count);
    for (; recipe->type_count < given->type_count; recipe->type_count++)
        recipe->types[recipe->type_count] =
            datatype_hold(datatype_get(mpi, given->types[recipe->type_count]));
    for (; recipe->address_count < given->address_count; recipe->address_count++)
        recipe->addresses[recipe->address_count] = given->addresses[recipe->address_count];
    for (size_t i = 0; i < G_N_ELEMENTS(given->integers); i++) {
        for (int j = 0; j < given->integers[i].count; j++)
            recipe->integers[recipe->integer_count++] = given->integers[i].values[j];
    }
    return recipe;
}

static int publish(struct mpi_rank *mpi, struct datatype *type, const struct arguments *given,
                   MPI_Datatype *made)
{
    type->recipe = recipe_new(mpi, given);
    *OUT(made) = datatype_publish(mpi, type);
    datatype_release(type);
    return MPI_SUCCESS;
}

static void check_count(struct mpi_rank *mpi, const char *what, int64_t count)
{
    MPI_REQUIRE(count >= 0, MPI_ERR_COUNT, "the %s is %" PRId64, what, count);
}

static struct datatype *of_block(struct mpi_rank *mpi, struct block block)
{
    check_count(mpi, "count", block.repeats);
    check_count(mpi, "number of items", block.length);
    return datatype_derive(mpi, mpi_copy(mpi, &block, sizeof block), 1);
}

int MPI_Type_contiguous(int count, MPI_Datatype type, MPI_Datatype *made)
{
    struct mpi_rank *mpi = mpi_enter(__func__);
    struct arguments given = {MPI_COMBINER_CONTIGUOUS, {{&count, 1}}, .types = &type, 1};
    return publish(mpi, of_block(mpi, (struct block){0, count, 1, 0, datatype_get(mpi, type)}), &given, made);
}

int MPI_Type_vector(int count, int length, int stride, MPI_Datatype type, MPI_Datatype *made)
{
    struct mpi_rank *mpi = mpi_enter(__func__);
    struct arguments given = {
        MPI_COMBINER_VECTOR, {{&count, 1}, {&length, 1}, {&stride, 1}}, .types = &type, 1};
    struct datatype *old = datatype_get(mpi, type);
    struct block block = {0, length, count, checked_product(mpi, stride, old->extent), old};
    return publish(mpi, of_block(mpi, block), &given, made);
}

int MPI_Type_create_hvector(int count, int length, MPI_Aint stride, MPI_Datatype type, MPI_Datatype *made)
{
    struct mpi_rank *mpi = mpi_enter(__func__);
    struct arguments given = {MPI_COMBINER_HVECTOR, {{&count, 1}, {&length, 1}}, &stride, 1, &type, 1};
    return publish(mpi, of_block(mpi, (struct block){0, length, count, stride, datatype_get(mpi, type)}),
                   &given, made);
}
MPI_ALIAS(MPI_Type_hvector, MPI_Type_create_hvector);

/* The arguments are a count; one length or that many; places in items, or else addresses; one type or many.
 */
static int publish_list(struct mpi_rank *mpi, const struct arguments *given, MPI_Datatype *made)
{
    struct ints lengths = given->integers[1], places = given->integers[2];
    int count = *given->integers[0].values;
    check_count(mpi, "count", count);
    MPI_REQUIRE(!count || (lengths.values && (places.values || given->addresses) && given->types),
                MPI_ERR_ARG, "one of the arrays is NULL");
    struct block *blocks = mpi_alloc(mpi, count * sizeof *blocks);
    for (int i = 0; i < count; i++) {
        struct datatype *part = datatype_get(mpi, given->types[MIN(i, given->type_count - 1)]);
        int64_t place =
            places.values ? checked_product(mpi, places.values[i], part->extent) : given->addresses[i];
        blocks[i] = (struct block){place, lengths.values[MIN(i, lengths.count - 1)], 1, 0, part};
        check_count(mpi, "length of a block", blocks[i].length);
    }
    struct datatype *type = datatype_derive(mpi, blocks, count);
    if (given->combiner == MPI_COMBINER_STRUCT && !type->has_ub && type->extent > 0)
        type->extent = (type->extent + type->alignment - 1) / type->alignment * type->alignment;
    return publish(mpi, type, given, made);
}

int MPI_Type_indexed(int count, const int lengths[], const int places[], MPI_Datatype type,
                     MPI_Datatype *made)
{
    struct mpi_rank *mpi = mpi_enter(__func__);
    struct arguments given = {
        MPI_COMBINER_INDEXED, {{&count, 1}, {lengths, count}, {places, count}}, .types = &type, 1};
    return publish_list(mpi, &given, made);
}

int MPI_Type_create_hindexed(int count, const int lengths[], const MPI_Aint places[], MPI_Datatype type,
                             MPI_Datatype *made)
{
    struct mpi_rank *mpi = mpi_enter(__func__);
    struct arguments given = {
        MPI_COMBINER_HINDEXED, {{&count, 1}, {lengths, count}}, places, count, &type, 1};
    return publish_list(mpi, &given, made);
}
MPI_ALIAS(MPI_Type_hindexed, MPI_Type_create_hindexed);

int MPI_Type_create_indexed_block(int count, int length, const int places[], MPI_Datatype type,
                                  MPI_Datatype *made)
{
    struct mpi_rank *mpi = mpi_enter(__func__);
    struct arguments given = {
        MPI_COMBINER_INDEXED_BLOCK, {{&count, 1}, {&length, 1}, {places, count}}, .types = &type, 1};
    return publish_list(mpi, &given, made);
}

int MPI_Type_create_hindexed_block(int count, int length, const MPI_Aint places[], MPI_Datatype type,
                                   MPI_Datatype *made)
{
    struct mpi_rank *mpi = mpi_enter(__func__);
    struct arguments given = {
        MPI_COMBINER_HINDEXED_BLOCK, {{&count, 1}, {&length, 1}}, places, count, &type, 1};
    return publish_list(mpi, &given, made);
}

int MPI_Type_create_struct(int count, const int lengths[], const MPI_Aint places[],
                           const MPI_Datatype types[], MPI_Datatype *made)
{
    struct mpi_rank *mpi = mpi_enter(__func__);
    struct arguments given = {
        MPI_COMBINER_STRUCT, {{&count, 1}, {lengths, count}}, places, count, types, count};
    return publish_list(mpi, &given, made);
}
MPI_ALIAS(MPI_Type_struct, MPI_Type_create_struct);

int MPI_Type_create_resized(MPI_Datatype type, MPI_Aint lb, MPI_Aint extent, MPI_Datatype *made)
{
    struct mpi_rank *mpi = mpi_enter(__func__);
    struct arguments given = {MPI_COMBINER_RESIZED, .addresses = (MPI_Aint[]){lb, extent}, 2, &type, 1};
    struct datatype *resized = of_block(mpi, (struct block){0, 1, 1, 0, datatype_get(mpi, type)});
    datatype_set_bounds(mpi, resized, lb, extent);
    return publish(mpi, resized, &given, made);
}

int MPI_Type_dup(MPI_Datatype type, MPI_Datatype *made)
{
    struct mpi_rank *mpi = mpi_enter(__func__);
    struct datatype *old = datatype_get(mpi, type), *copy = of_block(mpi, (struct block){0, 1, 1, 0, old});
    copy->committed = old->committed;
    publish(mpi, copy, &(struct arguments){MPI_COMBINER_DUP, .types = &type, 1}, made);
    int code = attributes_copy(mpi, datatype_object(mpi, old), &copy->object);
    if (code) {
        *made = MPI_DATATYPE_NULL;
        datatype_withdraw(mpi, copy);
        mpi_raise(mpi, code, "an attribute's copy function failed");
    }
    return MPI_SUCCESS;
}

/* Along one dimension of `size` rows: runs of `length` rows, `period` apart, from `start` until the end.
 * Takes the reference to the row. */
static struct datatype *slice(struct mpi_rank *mpi, struct datatype *row, int64_t size, int64_t start,
                              int64_t length, int64_t period)
{
    int64_t extent = checked_product(mpi, size, row->extent);
    int64_t whole = start + length <= size ? (size - start - length) / period + 1 : 0;
    int64_t rest = MIN(size, start + whole * period);
    struct block blocks[] = {
        {MIN(start, size) * row->extent, length, whole, MIN(period, size) * row->extent, row},
        {rest * row->extent, size - rest, 1, 0, row}};
    struct datatype *type = datatype_derive(mpi, mpi_copy(mpi, blocks, sizeof blocks), 2);
    datatype_set_bounds(mpi, type, 0, extent);
    datatype_release(row);
    return type;
}

static void check_array(struct mpi_rank *mpi, int dimensions, const int sizes[], int order)
{
    MPI_REQUIRE(dimensions > 0, MPI_ERR_ARG, "an array cannot have %d dimensions", dimensions);
    MPI_REQUIRE(order == MPI_ORDER_C || order == MPI_ORDER_FORTRAN, MPI_ERR_ARG,
                "the order is neither MPI_ORDER_C nor MPI_ORDER_FORTRAN");
    for (int d = 0; d < dimensions; d++)
        MPI_REQUIRE(OUT(sizes)[d] > 0, MPI_ERR_ARG, "dimension %d has size %d", d, sizes[d]);
}

int MPI_Type_create_subarray(int dimensions, const int sizes[], const int subsizes[], const int starts[],
                             int order, MPI_Datatype type, MPI_Datatype *made)
{
    struct mpi_rank *mpi = mpi_enter(__func__);
    check_array(mpi, dimensions, sizes, order);
    struct datatype *array = datatype_hold(datatype_get(mpi, type));
    for (int i = 0; i < dimensions; i++) {
        int d = order == MPI_ORDER_C ? dimensions - 1 - i : i;
        MPI_REQUIRE(OUT(subsizes)[d] >= 0 && OUT(starts)[d] >= 0 && starts[d] <= sizes[d] - subsizes[d],
                    MPI_ERR_ARG, "%d items from %d do not lie in dimension %d, of size %d", subsizes[d],
                    OUT(starts)[d], d, sizes[d]);
        array = slice(mpi, array, sizes[d], starts[d], subsizes[d], sizes[d]);
    }
    struct arguments given = {
        MPI_COMBINER_SUBARRAY,
        {{&dimensions, 1}, {sizes, dimensions}, {subsizes, dimensions}, {starts, dimensions}, {&order, 1}},
        .types = &type,
        1};
    return publish(mpi, array, &given, made);
}

/* The rows that a rank takes at a time. */
static int64_t dealt_length(struct mpi_rank *mpi, int size, int distribution, int argument, int ranks)
{
    if (distribution == MPI_DISTRIBUTE_NONE) {
        MPI_REQUIRE(ranks == 1, MPI_ERR_ARG, "a dimension that is not distributed cannot have %d ranks",
                    ranks);
        return size;
    }
    MPI_REQUIRE(distribution == MPI_DISTRIBUTE_BLOCK || distribution == MPI_DISTRIBUTE_CYCLIC, MPI_ERR_ARG,
                "%d is not a distribution", distribution);
    int least = distribution == MPI_DISTRIBUTE_BLOCK ? (size - 1) / ranks + 1 : 1;
    MPI_REQUIRE(argument == MPI_DISTRIBUTE_DFLT_DARG || argument >= least, MPI_ERR_ARG,
                "blocks of %d on %d ranks do not cover %d items", argument, ranks, size);
    return argument == MPI_DISTRIBUTE_DFLT_DARG ? least : argument;
}

int MPI_Type_create_darray(int size, int rank, int dimensions, const int sizes[], const int distributions[],
                           const int arguments[], const int grid[], int order, MPI_Datatype type,
                           MPI_Datatype *made)
{
    struct mpi_rank *mpi = mpi_enter(__func__);
    check_array(mpi, dimensions, sizes, order);
    check_array(mpi, dimensions, grid, order);
    MPI_REQUIRE(rank >= 0 && rank < size, MPI_ERR_RANK, "there is no rank %d among %d", rank, size);
    SCRATCH int *places = mpi_alloc(mpi, dimensions * sizeof *places);
    int64_t below = 1;
    for (int d = dimensions - 1; d >= 0 && below <= size; below *= grid[d--])
        places[d] = (int)(rank / below % grid[d]);
    MPI_REQUIRE(below == size, MPI_ERR_ARG, "the grid does not have %d ranks", size);
    struct datatype *array = datatype_hold(datatype_get(mpi, type));
    for (int i = 0; i < dimensions; i++) {
        int d = order == MPI_ORDER_C ? dimensions - 1 - i : i;
        int64_t length = dealt_length(mpi, sizes[d], OUT(distributions)[d], OUT(arguments)[d], grid[d]);
        array = slice(mpi, array, sizes[d], places[d] * length, length, grid[d] * length);
    }
    struct arguments given = {MPI_COMBINER_DARRAY,
                              {{&size, 1},
                               {&rank, 1},
                               {&dimensions, 1},
                               {sizes, dimensions},
                               {distributions, dimensions},
                               {arguments, dimensions},
                               {grid, dimensions},
                               {&order, 1}},
                              .types = &type,
                              1};
    return publish(mpi, array, &given, made);
}

/* Stands for the first of Fortran's sized types, from `smallest` on, that holds enough decimal digits. */
static int publish_fortran(struct mpi_rank *mpi, MPI_Datatype smallest, int digits, int range,
                           const struct arguments *given, MPI_Datatype *made)
{
    static const struct reach {
        int digits, range;
    } integers[] = {{0, 2}, {0, 4}, {0, 9}, {0, 18}, {0, 38}, {0}},
      reals[] = {{FLT_DIG, -FLT_MIN_10_EXP}, {DBL_DIG, -DBL_MIN_10_EXP}, {LDBL_DIG, -LDBL_MIN_10_EXP}, {0}};
    MPI_Datatype handle = smallest;
    const struct reach *reach = smallest == MPI_INTEGER1 ? integers : reals;
    for (; reach->range && (reach->digits < digits || reach->range < range); reach++)
        handle++;
    MPI_REQUIRE(reach->range, MPI_ERR_ARG, "no type has that precision and range");
    struct datatype *type = of_block(mpi, (struct block){0, 1, 1, 0, datatype_predefined(handle)});
    type->committed = true;
    return publish(mpi, type, given, made);
}

int MPI_Type_create_f90_integer(int range, MPI_Datatype *made)
{
    struct mpi_rank *mpi = mpi_enter(__func__);
    struct arguments given = {MPI_COMBINER_F90_INTEGER, {{&range, 1}}};
    return publish_fortran(mpi, MPI_INTEGER1, 0, range, &given, made);
}

int MPI_Type_create_f90_real(int digits, int range, MPI_Datatype *made)
{
    struct mpi_rank *mpi = mpi_enter(__func__);
    struct arguments given = {MPI_COMBINER_F90_REAL, {{&digits, 1}, {&range, 1}}};
    return publish_fortran(mpi, MPI_REAL4, digits, range, &given, made);
}

int MPI_Type_create_f90_complex(int digits, int range, MPI_Datatype *made)
{
    struct mpi_rank *mpi = mpi_enter(__func__);
    struct arguments given = {MPI_COMBINER_F90_COMPLEX, {{&digits, 1}, {&range, 1}}};
    return publish_fortran(mpi, MPI_COMPLEX8, digits, range, &given, made);
}
