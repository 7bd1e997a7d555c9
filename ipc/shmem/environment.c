/* Starting and ending SHMEM, and what a program may ask about it. As on the T3E, starting is optional. */
#include "ipc/shmem/collectives.h"
#include "ipc/shmem/include/shmemx.h"
#include "pe/cost/meter.h"

static void start(struct shmem_rank *sh)
{
    if (!sh->started)
        sh_barrier_all(sh);
    sh->started = true;
}

void shmem_init(void)
{
    start(SH_CALL());
}

void start_pes(G_GNUC_UNUSED int npes)
{
    start(SH_CALL());
}

int shmem_init_thread(int requested, int *provided)
{
    struct shmem_rank *sh = SH_CALL();
    start(sh);
    *provided = sh->thread_level = CLAMP(requested, SHMEM_THREAD_SINGLE, SHMEM_THREAD_FUNNELED);
    return 0;
}

void shmem_query_thread(int *provided)
{
    *provided = SH_QUERY()->thread_level;
}

/* Memory stays until the application ends, since a rank that has exited may still be read. */
void shmem_finalize(void)
{
    struct shmem_rank *sh = SH_CALL();
    if (sh->started)
        sh_barrier_all(sh);
    sh->started = false;
}

void shmem_global_exit(int status)
{
    rank_exit_all(RANK_CALL(), status);
}

int shmem_my_pe(void)
{
    return SH_QUERY()->rank->number;
}

int _my_pe(void)
{
    return SH_QUERY()->rank->number;
}

int shmem_n_pes(void)
{
    return SH_QUERY()->standard->set.size;
}

int _num_pes(void)
{
    return SH_QUERY()->standard->set.size;
}

static bool exists(const struct shmem_rank *sh, int pe)
{
    return pe >= 0 && pe < sh->standard->set.size;
}

int shmem_pe_accessible(int pe)
{
    return exists(SH_CALL(), pe);
}

int shmem_addr_accessible(const void *addr, int pe)
{
    struct shmem_rank *sh = SH_CALL();
    return exists(sh, pe) && sh_find(sh, addr, 1, pe);
}

void shmem_info_get_version(int *major, int *minor)
{
    RANK_CALL();
    *major = SHMEM_MAJOR_VERSION;
    *minor = SHMEM_MINOR_VERSION;
}

void shmem_info_get_name(char *name)
{
    sh_copy(SH_CALL(), name, SHMEM_VENDOR_STRING, sizeof SHMEM_VENDOR_STRING);
}

/* The standard leaves its meaning to a profiler that replaces it. */
void shmem_pcontrol(G_GNUC_UNUSED int level, ...)
{
    RANK_CALL();
}

double shmemx_wtime(void)
{
    struct shmem_rank *sh = SH_QUERY();
    meter_expect_change(sh->rank->task.meter);
    return wtime_read(&sh->wtime, &sh->rank->task, sh->all->poll_ns);
}
