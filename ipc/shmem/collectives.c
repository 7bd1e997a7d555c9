/* The algorithms of collectives. All take a number of steps that is logarithmic in the set's size, but for
 * an all-to-all of large blocks. */
#include "ipc/shmem/collectives.h"

#include "ipc/shmem/access.h"
#include "ipc/shmem/letters.h"
#include "ipc/trees.h"

#include <string.h>

/* Up to this, a block costs less to pass on several times than to send in a message of its own. */
enum { SMALL_BLOCK_BYTES = 64 };

/* Memory that the rank keeps for its next collective. What the slot held before is lost. */
static char *scratch(struct shmem_rank *sh, int slot, size_t bytes)
{
    if (bytes >= sh->scratch_bytes[slot]) {
        g_free(sh->scratch[slot]);
        sh->scratch[slot] = g_malloc(sh->scratch_bytes[slot] = bytes + 1);
    }
    return sh->scratch[slot];
}

static int finish(struct shmem_rank *sh)
{
    /* A set of one has not yielded, and polling by collectives must move time on too. */
    sh_poll(sh);
    return 0;
}

static void check_dest(struct shmem_rank *sh, void *dest, size_t bytes)
{
    if (bytes)
        sh_locate(sh, dest, bytes, sh->rank->number, "the destination");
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

/* By dissemination, unless it is the whole application. */
int sh_sync(struct shmem_rank *sh, const struct sh_set *set)
{
    if (!set)
        return -1;
    if (set->size == sh->rank->world->size) {
        barrier_arrive(sh->rank);
        barrier_wait(sh->rank);
        return 0;
    }
    struct sh_collective collective = {sh, *set, SH_SYNC};
    for (int32_t step = 1; step < set->size; step *= 2) {
        sh_send(&collective, set->me + step, NULL, 0);
        sh_receive(&collective, set->me - step, NULL, 0);
    }
    return finish(sh);
}

/* Down a binomial tree. */
int sh_broadcast(struct shmem_rank *sh, const struct sh_set *set, void *dest, const void *source,
                 size_t count, size_t width, int root, bool to_root)
{
    if (!set)
        return -1;
    if (root < 0 || root >= set->size)
        sh_fail(sh, "the root is %d, and must be from 0 to %d: it counts within the set", root,
                set->size - 1);
    size_t bytes = sh_bytes(sh, count, width);
    struct sh_collective collective = {sh, *set, SH_BROADCAST, bytes, root};
    int32_t place = (set->me - root + set->size) % set->size;
    int32_t span = place ? place & -place : 1 << g_bit_storage(set->size);
    check_dest(sh, dest, bytes);
    if (place)
        sh_receive(&collective, set->me - span, dest, bytes);
    for (int32_t step = span / 2; step; step /= 2) {
        if (place + step < set->size)
            sh_send(&collective, set->me + step, place ? dest : source, bytes);
    }
    if (!place && to_root)
        sh_copy(sh, dest, source, bytes);
    return finish(sh);
}

/* Where the block of the member that many places after the caller starts. Without `starts`, all are alike. */
static size_t start_of(const size_t *starts, size_t bytes, int32_t distance)
{
    return starts ? starts[distance] : distance * bytes;
}

/* Bruck's: `blocks` starts with the caller's, and doubles at each step with those of the members after it. */
static void gather_all(const struct sh_collective *collective, char *blocks, const size_t *starts,
                       size_t bytes)
{
    int32_t size = collective->set.size, me = collective->set.me;
    for (int32_t have = 1; have < size; have *= 2) {
        int32_t more = MIN(have, size - have);
        size_t start = start_of(starts, bytes, have);
        sh_send(collective, me - have, blocks, start_of(starts, bytes, more));
        sh_receive(collective, me + have, blocks + start, start_of(starts, bytes, have + more) - start);
    }
}

static int collect_blocks(const struct sh_collective *collective, char *dest, const void *source,
                          const size_t *starts, size_t bytes)
{
    struct shmem_rank *sh = collective->sh;
    int32_t size = collective->set.size;
    size_t total = start_of(starts, bytes, size), first = start_of(starts, bytes, size - collective->set.me);
    check_dest(sh, dest, total);
    char *blocks = scratch(sh, 1, total);
    sh_copy(sh, blocks, source, bytes);
    gather_all(collective, blocks, starts, bytes);
    if (total) {
        sh_copy(sh, dest, blocks + first, total - first);
        sh_copy(sh, dest + total - first, blocks, first);
    }
    return finish(sh);
}

int sh_collect(struct shmem_rank *sh, const struct sh_set *set, void *dest, const void *source, size_t count,
               size_t width)
{
    if (!set)
        return -1;
    struct sh_collective collective = {sh, *set, SH_COLLECT};
    size_t bytes = sh_bytes(sh, count, width);
    check_dest(sh, dest, bytes);
    size_t *starts = (void *)scratch(sh, 0, (set->size + 1) * sizeof *starts);
    starts[0] = 0;
    starts[1] = bytes;
    gather_all(&collective, (char *)(starts + 1), NULL, sizeof *starts);
    for (int32_t i = 1; i < set->size; i++)
        starts[i + 1] += starts[i];
    return collect_blocks(&collective, dest, source, starts, bytes);
}

int sh_fcollect(struct shmem_rank *sh, const struct sh_set *set, void *dest, const void *source, size_t count,
                size_t width)
{
    if (!set)
        return -1;
    size_t bytes = sh_bytes(sh, count, width);
    sh_bytes(sh, bytes, set->size);
    return collect_blocks(&(struct sh_collective){sh, *set, SH_FCOLLECT, bytes}, dest, source, NULL, bytes);
}

/* In both exchanges, block i is for the member i places after the caller, and is replaced by that from the
 * member i places before it. */
static void exchange_pairwise(const struct sh_collective *collective, char *blocks, size_t bytes)
{
    for (int32_t i = 1; i < collective->set.size; i++) {
        sh_send(collective, collective->set.me + i, blocks + i * bytes, bytes);
        sh_receive(collective, collective->set.me - i, blocks + i * bytes, bytes);
    }
}

/* Bruck's: a block moves at each step whose bit is set in its number. */
static void exchange_by_bits(const struct sh_collective *collective, char *blocks, size_t bytes)
{
    int32_t size = collective->set.size;
    char *packed = scratch(collective->sh, 1, size * bytes);
    for (int32_t bit = 1; bit < size; bit *= 2) {
        size_t at = 0;
        for (int32_t i = bit; i < size; i = (i + 1) | bit, at += bytes)
            memcpy(packed + at, blocks + i * bytes, bytes);
        sh_send(collective, collective->set.me + bit, packed, at);
        sh_receive(collective, collective->set.me - bit, packed, at);
        at = 0;
        for (int32_t i = bit; i < size; i = (i + 1) | bit, at += bytes)
            memcpy(blocks + i * bytes, packed + at, bytes);
    }
}

int sh_alltoall(struct shmem_rank *sh, const struct sh_set *set, void *dest, const void *source,
                ptrdiff_t dest_stride, ptrdiff_t source_stride, size_t count, size_t width)
{
    if (!set)
        return -1;
    int32_t size = set->size;
    size_t bytes = sh_bytes(sh, count, width), total = sh_bytes(sh, bytes, size);
    if (count) {
        sh_strided_bytes(sh, count * size, source_stride, width);
        check_dest(sh, dest, sh_strided_bytes(sh, count * size, dest_stride, width));
    }
    char *blocks = scratch(sh, 0, total);
    for (int32_t i = 0; count && i < size; i++)
        sh_copy_strided(sh, blocks + i * bytes, 1,
                        (const char *)source + (set->me + i) % size * bytes * source_stride, source_stride,
                        count, width);
    struct sh_collective collective = {sh, *set, SH_ALLTOALL, bytes};
    (bytes <= SMALL_BLOCK_BYTES ? exchange_by_bits : exchange_pairwise)(&collective, blocks, bytes);
    for (int32_t i = 0; count && i < size; i++)
        sh_copy_strided(sh, (char *)dest + (set->me - i + size) % size * bytes * dest_stride, dest_stride,
                        blocks + i * bytes, 1, count, width);
    return finish(sh);
}

/* The lower member's operand is always on the left. An element costs what a loop's one block would. */
static void combine_from(const struct sh_collective *collective, int32_t from, char *own, char *other,
                         const struct sh_reduction *reduction)
{
    struct task *task = &collective->sh->rank->task;
    size_t count = collective->bytes / reduction->width;
    bool is_lower = from < collective->set.me;
    sh_receive(collective, from, other, collective->bytes);
    reduction->combine(own, is_lower ? other : own, is_lower ? own : other, count);
    task_charge(task, (time_ns)count * task->block_ps / 1000);
}

/* By recursive doubling among a power of two of members, each of which stands in for at most one other. */
int sh_reduce(struct shmem_rank *sh, const struct sh_set *set, void *dest, const void *source, size_t count,
              const struct sh_reduction *reduction)
{
    if (!set)
        return -1;
    size_t bytes = sh_bytes(sh, count, reduction->width);
    struct sh_collective collective = {sh, *set, SH_REDUCE, bytes, .operation = reduction->name};
    check_dest(sh, dest, bytes);
    char *own = scratch(sh, 0, bytes), *other = scratch(sh, 1, bytes);
    sh_copy(sh, own, source, bytes);
    int32_t me = set->me, core = 1 << (g_bit_storage(set->size) - 1);
    if (me >= core) {
        sh_send(&collective, me - core, own, bytes);
        sh_receive(&collective, me - core, dest, bytes);
        return finish(sh);
    }
    if (me + core < set->size)
        combine_from(&collective, me + core, own, other, reduction);
    for (int32_t bit = 1; bit < core; bit *= 2) {
        sh_send(&collective, me ^ bit, own, bytes);
        combine_from(&collective, me ^ bit, own, other, reduction);
    }
    if (me + core < set->size)
        sh_send(&collective, me + core, own, bytes);
    sh_copy(sh, dest, own, bytes);
    return finish(sh);
}
