/* Teams, their contexts, and every collective on each of them and on active sets. */
#include "check.h"

#include <complex.h>

enum { MOST_PES = 32, LONG_BLOCK = 20, WORDS = 2 * MOST_PES * MOST_PES };

static long source[WORDS], dest[WORDS];

static void gathers(shmem_team_t team, int place, int size)
{
    for (int i = 0; i <= place + 1; i++)
        source[i] = place * 100 + i;
    CHECK(shmem_broadcast(team, dest, source, 2, size / 2) == 0 && dest[1] == size / 2 * 100 + 1);
    shmem_fcollect(team, dest, source, 2);
    for (int i = 0; i < 2 * size; i++)
        CHECK(dest[i] == i / 2 * 100 + i % 2);
    shmem_collect(team, dest, source, place);
    for (int from = 0, at = 0; from < size; from++) {
        for (int i = 0; i < from; i++)
            CHECK(dest[at++] == from * 100 + i);
    }
}

static void exchange(shmem_team_t team, int place, int size, int block, int stride)
{
    for (int i = 0; i < size * block; i++)
        source[i] = place * 1000 + i;
    if (stride == 1)
        shmem_alltoall(team, dest, source, block);
    else
        shmem_alltoalls(team, dest, source, stride, 1, block);
    for (int i = 0; i < size * block; i++)
        CHECK(dest[i * stride] == i / block * 1000 + place * block + i % block);
}

static void reductions(shmem_team_t team, int place, int size)
{
    static unsigned bit, bits;
    static float real, least;
    static double complex turn;
    static long sum;
    bit = 1U << (unsigned)place % MOST_PES, real = 3.5F - (float)place, turn = I, sum = place + 1;
    shmem_or_reduce(team, &bits, &bit, 1);
    shmem_min_reduce(team, &least, &real, 1);
    shmem_prod_reduce(team, &turn, &turn, 1);
    shmem_sum_reduce(team, &sum, &sum, 1);
    CHECK(bits == (1UL << size) - 1 && least == 4.5F - (float)size && sum == size * (size + 1) / 2);
    CHECK(turn == ((double complex[]){1, I, -1, -I})[size % 4]);
}

/* On a team's context, PEs are numbered within the team. */
static void context(shmem_team_t team, int place, int size)
{
    static int box;
    shmem_ctx_t own;
    shmem_team_t its;
    CHECK(shmem_team_create_ctx(team, 0, &own) == 0 && shmem_ctx_get_team(own, &its) == 0 && its == team);
    shmem_p(own, &box, me, (place + 1) % size);
    shmem_ctx_quiet(own);
    shmem_sync(team);
    CHECK(box == shmem_team_translate_pe(team, (place + size - 1) % size, SHMEM_TEAM_WORLD));
    shmem_ctx_destroy(own);
}

static void use(shmem_team_t team, int place, int size)
{
    CHECK(shmem_team_my_pe(team) == place && shmem_team_n_pes(team) == size);
    if (place >= 0) {
        gathers(team, place, size);
        exchange(team, place, size, 1, 1);
        exchange(team, place, size, LONG_BLOCK, 2);
        reductions(team, place, size);
        context(team, place, size);
    }
    shmem_barrier_all();
}

/* The even PEs. Unlike a team's, this broadcast leaves the root's destination alone. */
static void active_set(void)
{
    static long sync[SHMEM_SYNC_SIZE], work[SHMEM_REDUCE_MIN_WRKDATA_SIZE];
    int size = (pes + 1) / 2, last = 2 * (size - 1);
    source[0] = me, dest[0] = -1;
    shmem_broadcast64(dest, source, 1, size - 1, 0, 1, size, sync);
    CHECK(dest[0] == (me == last ? -1 : last));
    shmem_barrier(0, 1, size, sync);
    shmem_long_max_to_all(dest, source, 1, 0, 1, size, work, sync);
    CHECK(dest[0] == last && sync[0] == SHMEM_SYNC_VALUE);
    shmem_fcollect64(dest, source, 1, 0, 1, size, sync);
    for (int i = 0; i < size; i++)
        CHECK(dest[i] == 2L * i);
}

int main(void)
{
    begin();
    CHECK(pes <= MOST_PES);
    shmem_team_t team, row, column;
    use(SHMEM_TEAM_WORLD, me, pes);
    use(SHMEM_TEAM_SHARED, 0, 1);
    CHECK(shmem_team_split_strided(SHMEM_TEAM_WORLD, 0, 1, pes + 1, NULL, 0, &team) != 0);
    shmem_team_split_strided(SHMEM_TEAM_WORLD, pes - 1, -2, (pes + 1) / 2, NULL, 0, &team);
    int back = pes - 1 - me;
    use(team, back % 2 ? -1 : back / 2, back % 2 ? -1 : (pes + 1) / 2);
    shmem_team_destroy(team);
    shmem_team_split_2d(SHMEM_TEAM_WORLD, 3, NULL, 0, &row, NULL, 0, &column);
    use(row, me % 3, me / 3 < pes / 3 ? 3 : pes % 3);
    use(column, me / 3, (pes - me % 3 + 2) / 3);
    if (me % 2 == 0)
        active_set();
    return end();
}
