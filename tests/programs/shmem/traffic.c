/* traffic ROUNDS: keeps every kind of message under way, and checks what arrives. */
#include "check.h"

enum { WORDS = 2000 };

static long box[WORDS], own[WORDS], got[WORDS], lock, count, total;

int main(int argc, char **argv)
{
    begin();
    long rounds = argc > 1 ? strtol(argv[1], NULL, 10) : 1;
    for (long round = 1; round <= rounds; round++) {
        long *block = shmem_malloc(sizeof own);
        own[0] = own[WORDS - 1] = round * pes + me;
        shmem_put_nbi(box, own, WORDS, right);
        shmem_iput(block, own, 2, 1, WORDS / 2, left);
        shmem_set_lock(&lock);
        shmem_p(&count, shmem_g(&count, 0) + 1, 0);
        shmem_clear_lock(&lock);
        shmem_barrier_all();
        shmem_get_nbi(got, box, WORDS, right);
        shmem_sum_reduce(SHMEM_TEAM_WORLD, &total, &count, 1);
        shmem_quiet();
        CHECK(got[WORDS - 1] == own[0] && block[0] == round * pes + right && total == round * pes);
        shmem_free(block);
    }
    return end();
}
