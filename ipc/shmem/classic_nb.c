/* Cray's nonblocking puts and gets, which OpenSHMEM later named _nbi. shmem_quiet completes them all, so a
 * transfer's handle holds nothing. */
#include "ipc/shmem/access.h"

/* After <shmem.h>, whose generic names it takes back. */
#include "ipc/shmem/include/shmem/classic.h"

static struct sh_context *begin(struct shmem_rank *sh, void **handle)
{
    if (handle)
        *handle = NULL;
    return sh->standard;
}

#define TRANSFERS(T, WIDTH, PUT, GET)                                                                        \
    void PUT(T *dest, const T *source, size_t count, int pe, void **handle)                                  \
    {                                                                                                        \
        sh_put(begin(SH_CALL(), handle), dest, source, count, WIDTH, pe, SH_NONBLOCKING, NULL);              \
    }                                                                                                        \
    void GET(T *dest, const T *source, size_t count, int pe, void **handle)                                  \
    {                                                                                                        \
        sh_get(begin(SH_CALL(), handle), dest, source, count, WIDTH, pe, SH_NONBLOCKING);                    \
    }

T3E_SHMEM_NB(TRANSFERS)
