/* Atomics, locks, and waiting on words. */
#include "check.h"

enum { ROUNDS = 5 };

/* Each ticket is drawn once, and one PE wins a compare-and-swap. */
static void tickets(void)
{
    static int next, winner = -1, winners;
    int *drawn = shmem_calloc((size_t)pes * ROUNDS, sizeof *drawn);
    for (int i = 0; i < ROUNDS; i++)
        shmem_atomic_inc(&drawn[shmem_atomic_fetch_inc(&next, 0)], 0);
    if (shmem_atomic_compare_swap(&winner, -1, me, pes - 1) == -1)
        shmem_int_inc(&winners, 0);
    shmem_barrier_all();
    for (int i = 0; me == 0 && i < pes * ROUNDS; i++)
        CHECK(drawn[i] == 1);
    CHECK(shmem_atomic_fetch(&winners, 0) == 1);
}

static void operations(void)
{
    static uint32_t bits[2] = {0xc, 0xffffffff};
    static double real = 1.5;
    static short small[2] = {-1, 9};
    static long word = 10;
    long later = 0;
    CHECK(shmem_atomic_fetch_or(bits, 0x3, right) == 0xc && shmem_atomic_fetch_and(bits, 0x6, right) == 0xf);
    CHECK(shmem_atomic_fetch_xor(bits, 0x5, right) == 0x6 && shmem_atomic_fetch_add(bits, -4, right) == 0x3);
    CHECK(shmem_atomic_fetch(bits, right) == 0xffffffff && shmem_atomic_fetch(bits + 1, right) == 0xffffffff);
    CHECK(shmem_atomic_swap(&real, -0.25, right) == 1.5 && shmem_double_fetch(&real, right) == -0.25);
    CHECK(shmem_short_fadd(small, 1, right) == -1 && shmem_g(small + 1, right) == 9);
    CHECK(shmem_cswap(&word, 11, 0, right) == 10 && shmem_swap(&word, 20, right) == 10);
    shmem_atomic_fetch_add_nbi(&later, &word, 5, right);
    shmem_barrier_all();
    CHECK(later == 20 && word == 25);
}

/* A get and a put are not atomic, so the count is right only if the lock works. */
static void locks(void)
{
    static long lock, count;
    for (int i = 0; i < ROUNDS; i++) {
        if (i % 2 || shmem_test_lock(&lock))
            shmem_set_lock(&lock);
        shmem_p(&count, shmem_g(&count, pes - 1) + 1, pes - 1);
        shmem_clear_lock(&lock);
    }
    shmem_barrier_all();
    CHECK(shmem_g(&count, pes - 1) == (long)pes * ROUNDS);
}

/* Were the two to stay in step, each would only ever get the other's mark back. */
static void retries(void)
{
    static long mark = -1;
    shmem_barrier_all();
    for (int own = 0; me < 2 && pes > 1 && own < 3;) {
        long old[2];
        shmem_atomic_swap_nbi(&old[0], &mark, me, 0);
        shmem_atomic_swap_nbi(&old[1], &mark, me, 1);
        shmem_quiet();
        own += (old[0] == me) + (old[1] == me);
    }
}

static void comparisons(void)
{
    static int negative = -5;
    static unsigned long huge = -5UL;
    CHECK(shmem_test(&negative, SHMEM_CMP_LT, 0) && !shmem_test(&huge, SHMEM_CMP_LT, 1));
    CHECK(shmem_test(&negative, SHMEM_CMP_LE, -5) && !shmem_test(&negative, SHMEM_CMP_GT, -5));
    CHECK(shmem_test(&negative, SHMEM_CMP_GE, -5) && !shmem_test(&negative, SHMEM_CMP_NE, -5));
}

static void several(void)
{
    static long words[3];
    size_t found[3];
    CHECK(shmem_test_any(words, 3, NULL, SHMEM_CMP_NE, 0) == SIZE_MAX);
    CHECK(shmem_wait_until_any(words, 3, ((int[]){1, 1, 1}), SHMEM_CMP_NE, 0) == SIZE_MAX);
    shmem_barrier_all();
    shmem_atomic_set(&words[1], 6, right);
    CHECK(shmem_wait_until_any(words, 3, NULL, SHMEM_CMP_NE, 0) == 1);
    CHECK(!shmem_test_all(words, 3, NULL, SHMEM_CMP_NE, 0));
    shmem_barrier_all();
    shmem_atomic_set(&words[2], 7, right);
    shmem_wait_until_all_vector(words, 3, ((int[]){1, 0, 0}), SHMEM_CMP_EQ, ((long[]){5, 6, 7}));
    CHECK(shmem_wait_until_some(words, 3, found, NULL, SHMEM_CMP_GT, 5) == 2);
    CHECK(found[0] == 1 && found[1] == 2);
}

int main(void)
{
    begin();
    tickets();
    operations();
    locks();
    retries();
    comparisons();
    several();
    return end();
}
