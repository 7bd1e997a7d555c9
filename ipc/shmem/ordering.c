/* Fence, quiet and barriers. */
#include "ipc/shmem/access.h"
#include "ipc/shmem/collectives.h"

/* Accesses to one rank keep their order anyway, so a fence only takes its time. */
void shmem_fence(void)
{
    sh_poll(SH_CALL());
}

void shmem_ctx_fence(shmem_ctx_t ctx)
{
    struct shmem_rank *sh = SH_CALL();
    if (ctx != SHMEM_CTX_INVALID)
        sh_poll(sh_context(sh, ctx)->owner);
}

static void quiet(struct sh_context *context)
{
    sh_poll(context->owner);
    sh_quiet(context);
}

void shmem_quiet(void)
{
    quiet(SH_CALL()->standard);
}

void shmem_ctx_quiet(shmem_ctx_t ctx)
{
    struct shmem_rank *sh = SH_CALL();
    if (ctx != SHMEM_CTX_INVALID)
        quiet(sh_context(sh, ctx));
}

void shmem_barrier_all(void)
{
    sh_barrier_all(SH_CALL());
}

void shmem_sync_all(void)
{
    struct shmem_rank *sh = SH_CALL();
    sh_sync(sh, &sh->standard->set);
}

int shmem_team_sync(shmem_team_t team)
{
    struct shmem_rank *sh = SH_CALL();
    return sh_sync(sh, sh_team_set(sh, team));
}

SH_ON_SET(shmem_sync, sh_sync(sh, set), SH_ACTIVE_SET)
SH_ON_SET(shmem_barrier, (sh_quiet_all(sh), sh_sync(sh, set)), SH_ACTIVE_SET)
