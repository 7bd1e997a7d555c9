/* Random nests of datatypes, against type maps that are written out as the standard defines them. */
#include "check.h"

#include <math.h>

enum { MOST = 6000, SPACE = 1 << 15, TRIALS = 300 };

/* Everything is made of ints, and places are counted in them. */
struct map {
    MPI_Datatype type;
    int count, lb, ub, places[MOST];
};

static unsigned seed = 1;

static void add(struct map *map, const struct map *old, int place, int length)
{
    for (; length--; place += old->ub - old->lb) {
        map->lb = map->count && map->lb < place + old->lb ? map->lb : place + old->lb;
        map->ub = map->count && map->ub > place + old->ub ? map->ub : place + old->ub;
        for (int i = 0; i < old->count; i++)
            map->places[map->count++] = place + old->places[i];
    }
}

static void derive_array(struct map *map, const struct map *old, int is_dealt)
{
    int extent = old->ub - old->lb, order = draw(&seed, 2) ? MPI_ORDER_C : MPI_ORDER_FORTRAN;
    int sizes[] = {3, 5}, starts[] = {draw(&seed, 2), draw(&seed, 3)}, rank = draw(&seed, 4);
    if (is_dealt)
        MPI_Type_create_darray(4, rank, 2, sizes, (int[]){MPI_DISTRIBUTE_BLOCK, MPI_DISTRIBUTE_CYCLIC},
                               (int[]){MPI_DISTRIBUTE_DFLT_DARG, 2}, (int[]){2, 2}, order, old->type,
                               &map->type);
    else
        MPI_Type_create_subarray(2, sizes, (int[]){2, 2}, starts, order, old->type, &map->type);
    for (int at = 0; at < 15; at++) {
        int i = order == MPI_ORDER_C ? at / 5 : at % 3, j = order == MPI_ORDER_C ? at % 5 : at / 3;
        if (is_dealt ? i / 2 == rank / 2 && j / 2 % 2 == rank % 2
                     : (unsigned)(i - starts[0]) < 2 && (unsigned)(j - starts[1]) < 2)
            add(map, old, at * extent, 1);
    }
    map->lb = 0;
    map->ub = 15 * extent;
}

static void derive(struct map *map, const struct map *old)
{
    int extent = old->ub - old->lb, kind = draw(&seed, 11), length = 1 + draw(&seed, 2),
        stride = draw(&seed, 7) - 3;
    int lengths[] = {length, draw(&seed, 3)}, places[] = {draw(&seed, 3), stride};
    MPI_Aint bytes[] = {places[0] * 4L * extent, stride * 4L * extent};
    MPI_Datatype type = old->type, *made = &map->type;
    map->count = 0;
    if (kind == 0) {
        MPI_Type_contiguous(length, type, made);
        add(map, old, 0, length);
    } else if (kind <= 2) {
        (void)(kind == 1 ? MPI_Type_vector(3, length, stride, type, made)
                         : MPI_Type_hvector(3, length, bytes[1], type, made));
        for (int i = 0; i < 3; i++)
            add(map, old, i * stride * extent, length);
    } else if (kind <= 7) {
        (void)(kind == 3   ? MPI_Type_indexed(2, lengths, places, type, made)
               : kind == 4 ? MPI_Type_create_hindexed(2, lengths, bytes, type, made)
               : kind == 5 ? MPI_Type_create_struct(2, lengths, bytes, (MPI_Datatype[]){type, type}, made)
               : kind == 6 ? MPI_Type_create_indexed_block(2, length, places, type, made)
                           : MPI_Type_create_hindexed_block(2, length, bytes, type, made));
        add(map, old, places[0] * extent, length);
        add(map, old, places[1] * extent, lengths[kind <= 5]);
    } else if (kind == 8) {
        MPI_Type_create_resized(type, stride * 4L, (extent + length) * 4L, made);
        add(map, old, 0, 1);
        map->lb = stride;
        map->ub = stride + extent + length;
    } else {
        derive_array(map, old, kind == 9);
    }
}

static void compare(const struct map *map)
{
    static int space[2 * SPACE], packed[2 * MOST], echo[2 * SPACE];
    MPI_Aint lb, extent;
    MPI_Status status;
    for (int i = 0; !space[2 * SPACE - 1]; i++)
        space[i] = i - SPACE;
    MPI_Type_get_extent(map->type, &lb, &extent);
    CHECK(lb == map->lb * 4L && extent == (map->ub - map->lb) * 4L);
    CHECK(ANSWER(MPI_Type_size, map->type) == map->count * 4);
    int position = 0, part = draw(&seed, 2 * map->count + 1);
    MPI_Pack(space + SPACE, 2, map->type, packed, sizeof packed, &position, WORLD);
    CHECK(position == map->count * 8 && position == ANSWER(MPI_Pack_size, 2, map->type, WORLD));
    for (int i = 0; i < 2 * map->count; i++)
        CHECK(packed[i] == map->places[i % map->count] + i / map->count * (map->ub - map->lb));
    for (int i = 0; i < part; i++)
        echo[SPACE + packed[i]] = SPACE;
    MPI_Sendrecv(packed, part, MPI_INT, right, 0, echo + SPACE, 2, map->type, left, 0, WORLD, &status);
    for (int i = 0; i < part; i++)
        CHECK(echo[SPACE + packed[i]] == packed[i]);
    CHECK(ANSWER(MPI_Get_elements, &status, map->type) == part);
    CHECK(ANSWER(MPI_Get_count, &status, map->type) ==
          (part % map->count ? MPI_UNDEFINED : part / map->count));
}

static void nests(void)
{
    static struct map maps[4] = {{MPI_INT, 1, 0, 1}};
    for (int trial = 0; trial < TRIALS; trial++) {
        for (int depth = 1; depth < COUNT(maps); depth++) {
            derive(&maps[depth], &maps[depth - 1]);
            if (depth > 1)
                MPI_Type_free(&maps[depth - 1].type);
            MPI_Type_commit(&maps[depth].type);
            compare(&maps[depth]);
        }
        MPI_Type_free(&maps[COUNT(maps) - 1].type);
    }
}

static void structures(void)
{
    struct item {
        double x;
        char c;
    } mine[2] = {{me, 'a'}, {me + 0.5, 'b'}}, theirs[2];
    MPI_Datatype type, marked, types[2], absolute;
    MPI_Aint places[] = {0, 8}, extent, lb;
    int integers[3], counts[4];
    MPI_Type_struct(2, (int[]){1, 1}, places, (MPI_Datatype[]){MPI_DOUBLE, MPI_CHAR}, &type);
    MPI_Type_extent(type, &extent);
    CHECK(extent == sizeof(struct item));
    MPI_Type_get_envelope(type, &counts[0], &counts[1], &counts[2], &counts[3]);
    CHECK(!memcmp(counts, (int[]){3, 2, 2, MPI_COMBINER_STRUCT}, sizeof counts));
    MPI_Type_get_contents(type, 3, 2, 2, integers, places, types);
    CHECK(integers[0] == 2 && places[1] == 8 && types[1] == MPI_CHAR);
    MPI_Get_address(mine, places);
    MPI_Type_create_hindexed(1, (int[]){2}, places, type, &absolute);
    MPI_Type_commit(&absolute);
    MPI_Type_commit(&type);
    MPI_Sendrecv(MPI_BOTTOM, 1, absolute, right, 0, theirs, 2, type, left, 0, WORLD, MPI_STATUS_IGNORE);
    CHECK(theirs[1].x == left + 0.5 && theirs[1].c == 'b');
    /* The standard's own example of markers. */
    MPI_Type_struct(3, (int[]){1, 1, 1}, (MPI_Aint[]){-3, 0, 6}, (MPI_Datatype[]){MPI_LB, MPI_INT, MPI_UB},
                    &marked);
    MPI_Type_contiguous(2, marked, &type);
    MPI_Type_get_extent(type, &lb, &extent);
    CHECK(lb == -3 && extent == 18);
    MPI_Type_get_true_extent(type, &lb, &extent);
    CHECK(lb == 0 && extent == 13);
    CHECK(ANSWER(MPI_Type_size, MPI_SHORT_INT) == 6 &&
          ANSWER(MPI_Type_match_size, MPI_TYPECLASS_REAL, 8) == MPI_REAL8);
}

static void external(const void *value, MPI_Datatype type, int compared, const char *wanted, int bytes)
{
    char packed[32], back[32] = "";
    MPI_Aint position = 0, size;
    MPI_Pack_external_size("external32", 1, type, &size);
    MPI_Pack_external("external32", value, 1, type, packed, sizeof packed, &position);
    CHECK(size == bytes && position == bytes && !memcmp(packed, wanted, bytes));
    position = 0;
    MPI_Unpack_external("external32", packed, bytes, &position, back, 1, type);
    CHECK(!memcmp(back, value, compared));
}

int main(void)
{
    begin();
    nests();
    structures();
    CHECK(ANSWER(MPI_Type_size, ANSWER(MPI_Type_create_f90_integer, 10)) == 8);
    CHECK(ANSWER(MPI_Type_size, ANSWER(MPI_Type_create_f90_real, 6, MPI_UNDEFINED)) == 4);
    CHECK(ANSWER(MPI_Type_size, ANSWER(MPI_Type_create_f90_complex, 6, 38)) == 16);
    external(&(long){-2}, MPI_LONG, sizeof(long), "\xff\xff\xff\xfe", 4);
    external(&(double){1.5}, MPI_DOUBLE, 8, "\x3f\xf8\0\0\0\0\0\0", 8);
    external((float[]){1, -2}, MPI_C_COMPLEX, 8, "\x3f\x80\0\0\xc0\0\0\0", 8);
    external(&(long double){-2.5L}, MPI_LONG_DOUBLE, 10, "\xc0\0\x40\0\0\0\0\0\0\0\0\0\0\0\0\0", 16);
    external(&(long double){INFINITY}, MPI_LONG_DOUBLE, 10, "\x7f\xff\0\0\0\0\0\0\0\0\0\0\0\0\0\0", 16);
    return end();
}
