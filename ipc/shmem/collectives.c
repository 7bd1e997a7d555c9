/* SHMEM's collectives: it checks their arguments, and the engine in ipc/coll/ runs them at SHMEM's costs.
 * They may follow each other with no barrier between, and need no work arrays. */
#include "ipc/shmem/collectives.h"

#include "ipc/coll/algorithms.h"
#include "ipc/shmem/access.h"

struct set_comm {
    struct sh_set set;
    struct comm *comm;
};

/* All teams and active sets of the same members share one, as they call its collectives in one order. */
static struct comm *comm_of(struct shmem_rank *sh, const struct sh_set *set)
{
    sh->comms = sh->comms ? sh->comms : g_array_new(false, false, sizeof(struct set_comm));
    for (unsigned i = 0; i < sh->comms->len; i++) {
        const struct set_comm *known = &g_array_index(sh->comms, struct set_comm, i);
        if (known->set.start == set->start && known->set.stride == set->stride &&
            known->set.size == set->size)
            return known->comm;
    }
    struct set_comm made = {*set, comm_for_library(mpi_state(sh->rank), &sh->all->costs, "SHMEM", set->start,
                                                   set->stride, set->size)};
    g_array_append_val(sh->comms, made);
    return made.comm;
}

static int run(struct shmem_rank *sh, struct collective *coll)
{
    collective_run(coll);
    /* A set of one has not yielded, and polling by collectives must move time on too. */
    sh_poll(sh);
    return 0;
}

static struct buffer checked_dest(struct shmem_rank *sh, void *dest, size_t bytes)
{
    if (bytes)
        sh_locate(sh, dest, bytes, sh->rank->number, "the destination");
    return buffer_of_bytes(dest, (int64_t)bytes);
}

static struct buffer checked_source(struct shmem_rank *sh, const void *source, size_t bytes)
{
    struct buffer buffer = buffer_of_bytes(source, (int64_t)bytes);
    if (!buffer_is_readable(buffer))
        sh_fail(sh, "the source, of %zu bytes, is null or unmapped", bytes);
    return buffer;
}

const struct sh_set *sh_team_set(struct shmem_rank *sh, shmem_team_t team)
{
    const struct sh_team *own = sh_team(sh, team);
    return own ? &own->set : NULL;
}

void sh_barrier_all(struct shmem_rank *sh)
{
    sh_quiet_all(sh);
    sh_sync(sh, &sh->standard->set);
}

int sh_sync(struct shmem_rank *sh, const struct sh_set *set)
{
    if (!set)
        return -1;
    if (set->size < sh->rank->world->size)
        return run(sh, barrier_new(mpi_state(sh->rank), comm_of(sh, set), "sync"));
    barrier_of_all(sh->rank, NULL);
    return 0;
}

int sh_broadcast(struct shmem_rank *sh, const struct sh_set *set, void *dest, const void *source,
                 size_t count, size_t width, int root, bool to_root)
{
    if (!set)
        return -1;
    if (root < 0 || root >= set->size)
        sh_fail(sh, "the root is %d, and must be from 0 to %d: it counts within the set", root,
                set->size - 1);
    size_t bytes = sh_bytes(sh, count, width);
    struct buffer out = checked_dest(sh, dest, bytes);
    struct buffer data = set->me == root ? checked_source(sh, source, bytes) : out;
    struct collective *coll = broadcast_new(mpi_state(sh->rank), comm_of(sh, set), data, root);
    if (to_root)
        plan_copy(coll, out, data);
    return run(sh, coll);
}

int sh_fcollect(struct shmem_rank *sh, const struct sh_set *set, void *dest, const void *source, size_t count,
                size_t width)
{
    if (!set)
        return -1;
    size_t bytes = sh_bytes(sh, count, width);
    checked_dest(sh, dest, sh_bytes(sh, bytes, set->size));
    struct blocks all = {buffer_of_bytes(dest, (int64_t)bytes), .count = set->size};
    return run(sh,
               allgather_new(mpi_state(sh->rank), comm_of(sh, set), checked_source(sh, source, bytes), all));
}

/* The members first learn one another's sizes. */
int sh_collect(struct shmem_rank *sh, const struct sh_set *set, void *dest, const void *source, size_t count,
               size_t width)
{
    if (!set)
        return -1;
    struct mpi_rank *mpi = mpi_state(sh->rank);
    struct buffer mine = checked_source(sh, source, sh_bytes(sh, count, width));
    SCRATCH int64_t *sizes = mpi_alloc(mpi, set->size * sizeof *sizes);
    collective_run(allgather_new(mpi, comm_of(sh, set), buffer_of_bytes(&mine.count, sizeof *sizes),
                                 (struct blocks){buffer_of_bytes(sizes, sizeof *sizes), .count = set->size}));
    struct blocks all = {no_buffer(), mpi_alloc(mpi, set->size * sizeof *all.each), set->size};
    int64_t total = 0;
    for (int32_t i = 0; i < set->size; total += sizes[i++])
        all.each[i] = buffer_of_bytes((void *)((uintptr_t)dest + total), sizes[i]);
    checked_dest(sh, dest, total);
    return run(sh, allgather_new(mpi, comm_of(sh, set), mine, all));
}

/* By way of packed copies, since either side may have a stride, and the two may be one array. */
int sh_alltoall(struct shmem_rank *sh, const struct sh_set *set, void *dest, const void *source,
                ptrdiff_t dest_stride, ptrdiff_t source_stride, size_t count, size_t width)
{
    if (!set)
        return -1;
    struct mpi_rank *mpi = mpi_state(sh->rank);
    size_t bytes = sh_bytes(sh, count, width), total = sh_bytes(sh, bytes, set->size);
    if (count) {
        sh_strided_bytes(sh, count * set->size, source_stride, width);
        checked_dest(sh, dest, sh_strided_bytes(sh, count * set->size, dest_stride, width));
    }
    SCRATCH char *packed = mpi_resize(mpi, NULL, 2 * total);
    sh_copy_strided(sh, packed, 1, source, source_stride, count * set->size, width);
    struct blocks sent = {buffer_of_bytes(packed, (int64_t)bytes), .count = set->size};
    struct blocks received = {buffer_of_bytes(packed + total, (int64_t)bytes), .count = set->size};
    run(sh, alltoall_new(mpi, comm_of(sh, set), &sent, received, false));
    sh_copy_strided(sh, dest, dest_stride, packed + total, 1, count * set->size, width);
    return 0;
}

int sh_reduce(struct shmem_rank *sh, const struct sh_set *set, void *dest, const void *source, size_t count,
              MPI_Op op, MPI_Datatype type)
{
    if (!set)
        return -1;
    struct reducer reducer = reducer_predefined(op, type);
    size_t bytes = sh_bytes(sh, count, reducer.item->size);
    struct buffer out = {checked_dest(sh, dest, bytes).base, (int64_t)count, reducer.item};
    struct buffer in = {checked_source(sh, source, bytes).base, (int64_t)count, reducer.item};
    struct collective *coll = reduction_new(mpi_state(sh->rank), comm_of(sh, set), reducer, in, NO_ROOT);
    plan_allreduce(coll, in, out);
    return run(sh, coll);
}
