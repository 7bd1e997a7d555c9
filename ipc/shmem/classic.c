/* What only classic Cray SHMEM has: transfers of 64-bit words, barrier, eureka and the cache calls. */
#include "ipc/shmem/access.h"
#include "ipc/shmem/collectives.h"
#include "ipc/trees.h"

/* After <shmem.h>, whose generic names it takes back. */
#include "ipc/shmem/include/shmem/classic.h"

enum { WORD_BYTES = 8 };

void shmem_put(void *dest, const void *source, size_t words, int pe)
{
    sh_put(SH_CALL()->standard, dest, source, words, WORD_BYTES, pe, SH_BLOCKING, NULL);
}

void shmem_get(void *dest, const void *source, size_t words, int pe)
{
    sh_get(SH_CALL()->standard, dest, source, words, WORD_BYTES, pe, SH_BLOCKING);
}

void shmem_iput(void *dest, const void *source, ptrdiff_t dst, ptrdiff_t sst, size_t words, int pe)
{
    sh_put_strided(SH_CALL()->standard, dest, source, dst, sst, words, WORD_BYTES, pe);
}

void shmem_iget(void *dest, const void *source, ptrdiff_t dst, ptrdiff_t sst, size_t words, int pe)
{
    sh_get_strided(SH_CALL()->standard, dest, source, dst, sst, words, WORD_BYTES, pe);
}

void shmem_ixput(void *dest, const void *source, const long *index, size_t words, int pe)
{
    struct sh_context *context = SH_CALL()->standard;
    for (size_t i = 0; i < words; i++)
        sh_put(context, (uint64_t *)dest + index[i], (const uint64_t *)source + i, 1, WORD_BYTES, pe,
               SH_BLOCKING, NULL);
}

void shmem_ixget(void *dest, const void *source, const long *index, size_t words, int pe)
{
    struct sh_context *context = SH_CALL()->standard;
    for (size_t i = 0; i < words; i++)
        sh_get(context, (uint64_t *)dest + i, (const uint64_t *)source + index[i], 1, WORD_BYTES, pe,
               SH_NONBLOCKING);
    sh_quiet(context);
}

SH_GATHERS_ON_SET(, WORD_BYTES)

void barrier(void)
{
    sh_barrier_all(SH_CALL());
}

void clear_event(void)
{
    struct shmem_rank *sh = SH_CALL();
    sh_barrier_all(sh);
    eureka_clear(sh->rank);
}

void set_event(void)
{
    eureka_set(SH_CALL()->rank);
}

int test_event(void)
{
    return eureka_test(SH_CALL()->rank);
}

void wait_event(void)
{
    eureka_wait(SH_CALL()->rank);
}

/* Caches are coherent. Old programs put these in polling loops, so each lets memory catch up. */
#define CACHE_CALL(NAME, PARAMETER)                                                                          \
    void NAME(PARAMETER)                                                                                     \
    {                                                                                                        \
        task_sync(&SH_CALL()->rank->task);                                                                   \
    }

CACHE_CALL(shmem_clear_cache_inv, void)
CACHE_CALL(shmem_set_cache_inv, void)
CACHE_CALL(shmem_udcflush, void)
CACHE_CALL(shmem_clear_cache_line_inv, G_GNUC_UNUSED void *dest)
CACHE_CALL(shmem_set_cache_line_inv, G_GNUC_UNUSED void *dest)
CACHE_CALL(shmem_udcflush_line, G_GNUC_UNUSED void *dest)
