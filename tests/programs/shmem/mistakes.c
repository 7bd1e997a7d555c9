/* mistakes NAME: makes that mistake, on 4 PEs. */
#include "check.h"

static long flag, words[4], first_lock, second_lock, sync[SHMEM_SYNC_SIZE];
static const long constant = 1;
static const char *name;

static int is(const char *wanted)
{
    return strcmp(name, wanted) == 0;
}

static void alone(long *block)
{
    long local = 0;
    if (is("pe"))
        shmem_long_p(&flag, 1, pes);
    if (is("stack"))
        shmem_long_put(&local, words, 1, 0);
    if (is("private"))
        shmem_long_get(words, malloc(8), 1, 0);
    if (is("past"))
        shmem_getmem(words, block, 1 << 20, 0);
    if (is("count"))
        shmem_long_put(words, words, -1, 0);
    if (is("unmapped"))
        shmem_long_get((long *)64, words, 1, 0);
    if (is("constant"))
        shmem_long_p((long *)&constant, 2, 0);
    if (is("unaligned"))
        shmem_long_atomic_inc((long *)((char *)words + 1), 0);
    if (is("stride"))
        shmem_long_iput(words, words, 0, 1, 2, 0);
    if (is("context"))
        shmem_ctx_long_p(SHMEM_CTX_INVALID, &flag, 1, 0);
    if (is("set"))
        shmem_barrier(0, 1, 2, sync);
    if (is("unlock"))
        shmem_clear_lock(&first_lock);
    if (is("free"))
        shmem_free(block + 1);
    if (is("lonely"))
        shmem_malloc(8);
    if (is("wait"))
        shmem_long_wait_until(&words[2], SHMEM_CMP_GE, 5);
    if (is("exit"))
        shmem_global_exit(printf("leaving") < 0 ? 1 : 7);
    if (is("success"))
        shmem_global_exit(0);
}

static void together(void)
{
    if (is("sizes"))
        shmem_malloc(8 + me / 3);
    if (is("kinds") && me == 1)
        shmem_long_max_reduce(SHMEM_TEAM_WORLD, words, words, 1);
    else if (is("kinds"))
        shmem_long_sum_reduce(SHMEM_TEAM_WORLD, words, words, 1);
    if (is("root"))
        shmem_long_broadcast(SHMEM_TEAM_WORLD, words, words, 1, 4);
    if (is("locks") && me < 2) {
        shmem_set_lock(me ? &first_lock : &second_lock);
        shmem_barrier(0, 0, 2, sync);
        shmem_set_lock(me ? &second_lock : &first_lock);
    }
}

int main(int argc, char **argv)
{
    begin();
    name = argc > 1 ? argv[1] : "";
    long *block = shmem_malloc(64);
    if (me == 1)
        alone(block);
    together();
    return end();
}
