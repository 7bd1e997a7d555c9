/* eureka [KEYS]: the PEs share out a search for the one key with a given hash. The finder fires the eureka,
 * and the others, who test it now and then, stop. */
#include <mpp/shmem.h>
#include <shmemx.h>
#include <stdio.h>
#include <stdlib.h>

enum { KEYS_BETWEEN_TESTS = 64 };

static long found[2]; /* on PE 0: the key, and its finder */
static long tried, all_tried, work[_SHMEM_REDUCE_MIN_WRKDATA_SIZE], sync_words[_SHMEM_REDUCE_SYNC_SIZE];

/* Each step can be undone, so no two keys have the same hash. */
static uint64_t hash(uint64_t key)
{
    key *= UINT64_C(0x9e3779b97f4a7c15);
    return key ^ key >> 29;
}

static void search(uint64_t wanted, long first, long end)
{
    for (long key = first; key < end; key++) {
        if (tried++ % KEYS_BETWEEN_TESTS == 0 && test_event())
            return;
        if (hash(key) == wanted) {
            shmem_put(found, (long[]){key, _my_pe()}, 2, 0);
            set_event();
            return;
        }
    }
    wait_event();
}

int main(int argc, char **argv)
{
    int me = _my_pe(), pes = _num_pes();
    char *rest = "";
    long keys = argc > 1 ? strtol(argv[1], &rest, 10) : 1000000;
    if (argc > 2 || *rest || keys < 1 || keys > 1000000000000) {
        if (me == 0)
            fprintf(stderr, "usage: eureka [KEYS], with from 1 to 10^12 keys\n");
        return 2;
    }
    clear_event();
    double start = shmemx_wtime();
    search(hash(keys * 618 / 1000), keys * me / pes, keys * (me + 1) / pes);
    barrier();
    double seconds = shmemx_wtime() - start;
    shmem_long_sum_to_all(&all_tried, &tried, 1, 0, 0, pes, work, sync_words);
    if (me == 0)
        printf("eureka: PE %ld of %d found key %ld in %.1f us; %.1f%% of %ld keys tried\n", found[1], pes,
               found[0], seconds * 1e6, 100.0 * (double)all_tried / (double)keys, keys);
    return 0;
}
