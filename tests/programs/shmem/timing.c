/* When things happen. Prints a JSON object of times in microseconds, measured between PE 0 and PE 1. */
#include "check.h"

#include <t3e.h>

enum { ROUNDS = 100 };

static volatile long word;

static double now(void)
{
    return shmemx_wtime() * 1e6;
}

static double spinning_ping_pong(void)
{
    double start = now();
    for (long round = 1; round <= ROUNDS; round++) {
        if (me == 0)
            shmem_long_p((long *)&word, round, 1);
        while (word != round)
            continue;
        if (me == 1)
            shmem_long_p((long *)&word, round, 0);
    }
    return (now() - start) / (2 * ROUNDS);
}

/* Meanwhile PE 1 starts a put of 3 ms the other way, and computes for a second. */
static double get_from_busy_pe(void)
{
    static char block[1 << 20];
    shmem_barrier_all();
    if (me == 1)
        shmem_putmem_nbi(block, block, sizeof block, 0);
    t3e_compute(me ? 1 : 1e-3);
    double start = now();
    CHECK(shmem_long_atomic_fetch((long *)&word, 1) == ROUNDS);
    return now() - start;
}

/* How long after it was sent PE 0 sees a put for which it has spun 5 ms. */
static double late_put(void)
{
    static volatile double sent;
    shmem_barrier_all();
    if (me == 1) {
        t3e_compute(5e-3);
        shmem_double_p((double *)&sent, now(), 0);
    }
    while (me == 0 && sent == 0)
        continue;
    return now() - sent;
}

int main(void)
{
    begin();
    double spin = spinning_ping_pong(), busy = get_from_busy_pe(), late = late_put();
    if (me == 0)
        printf("{\"spin\": %f, \"busy\": %f, \"late\": %f}\n", spin, busy, late);
    shmem_finalize();
    return 0;
}
