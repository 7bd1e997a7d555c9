/* shmem_pingpong [PEER]: PE 0 and a peer, by default the last PE, put data to each other in turn. Each waits
 * for the last word to change. */
#include <shmem.h>
#include <shmemx.h>
#include <stdio.h>
#include <stdlib.h>

enum { MOST_WORDS = (1 << 20) / sizeof(long), ROUNDS = 10 };

static long sent[MOST_WORDS], received[MOST_WORDS];

/* Returns the seconds one way. */
static double bounce(size_t words, int other, int serves)
{
    double start = shmemx_wtime();
    for (long round = 1; round <= ROUNDS; round++) {
        sent[words - 1] = round;
        if (serves)
            shmem_long_put(received, sent, words, other);
        shmem_long_wait_until(&received[words - 1], SHMEM_CMP_EQ, round);
        if (!serves)
            shmem_long_put(received, sent, words, other);
    }
    return (shmemx_wtime() - start) / (2 * ROUNDS);
}

int main(int argc, char **argv)
{
    shmem_init();
    int me = shmem_my_pe(), pes = shmem_n_pes();
    char *rest = "";
    long peer = argc > 1 ? strtol(argv[1], &rest, 10) : pes - 1;
    if (argc > 2 || *rest || peer < 1 || peer >= pes) {
        if (me == 0)
            fprintf(stderr,
                    "usage: shmem_pingpong [PEER], on at least 2 PEs, of which PEER is not the first\n");
        shmem_finalize();
        return 2;
    }
    if (me == 0)
        printf("shmem_pingpong: ranks 0 and %ld\n%10s %12s %8s\n", peer, "bytes", "one way, us", "MB/s");
    for (size_t words = 1; words <= MOST_WORDS; words *= words == 1 ? 4 : 8) {
        shmem_barrier_all();
        if (me != 0 && me != peer)
            continue;
        double seconds = bounce(words, me ? 0 : (int)peer, me == 0);
        size_t bytes = words * sizeof(long);
        if (me == 0)
            printf("%10zu %12.2f %8.1f\n", bytes, seconds * 1e6, (double)bytes / seconds / 1e6);
    }
    shmem_finalize();
    return 0;
}
