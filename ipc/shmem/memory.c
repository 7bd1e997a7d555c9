/* The calls on the symmetric heap. Each is one collective change: a block goes, or comes, or both. It fails
 * on all ranks if any one's PE lacks the memory. */
#include "ipc/rank_memory.h"
#include "ipc/shmem/collectives.h"
#include "ipc/shmem/heap.h"

#include <string.h>

static struct sh_heap *heap_of(struct shmem_rank *sh)
{
    struct shmem_world *all = sh->all;
    if (!all->heap)
        all->heap = sh_heap_new(all->world->size, sh->rank->endpoint.pe->memory_bytes);
    return all->heap;
}

static struct sh_heap_call *join(struct shmem_rank *sh, size_t old_offset, size_t bytes, size_t alignment)
{
    struct sh_heap_call *call = &sh->all->heap->calls[++sh->heap_calls % 2];
    if (call->number != sh->heap_calls)
        *call = (struct sh_heap_call){sh->heap_calls, sh->rank->number, old_offset, bytes, alignment};
    if (call->bytes != bytes)
        sh_fail(sh, "asks for %zu bytes where rank %d asks for %zu; all ranks must allocate and free alike",
                bytes, call->rank, call->bytes);
    if (call->old_offset != old_offset || call->alignment != alignment)
        sh_fail(sh, "gives another block or alignment than rank %d; all ranks must allocate and free alike",
                call->rank);
    call->joined++;
    return call;
}

/* By the first rank to leave the barrier. */
static void settle(struct sh_heap *heap, struct sh_heap_call *call)
{
    call->settled = true;
    if (call->bytes && !call->refused) {
        call->offset = sh_heap_add(heap, call->bytes, call->alignment);
        call->refused = call->offset == SH_NO_BLOCK;
    }
    if (call->old_offset != SH_NO_BLOCK && !call->refused)
        sh_heap_remove(heap, call->old_offset);
}

static void *change(struct shmem_rank *sh, char *old, size_t bytes, size_t alignment, bool zeroed)
{
    if (!old && !bytes)
        return NULL;
    struct sh_heap *heap = heap_of(sh);
    char *own = sh_heap_of(heap, sh->rank->number);
    size_t old_offset = old ? (uintptr_t)old - (uintptr_t)own : SH_NO_BLOCK;
    size_t old_bytes = sh_heap_block_bytes(heap, old_offset);
    if (old && !old_bytes)
        sh_fail(sh, "the pointer is not from shmem_malloc, or was freed already");

    sh_poll(sh);
    struct sh_heap_call *call = join(sh, old_offset, bytes, alignment);
    int64_t growth = (int64_t)sh_heap_rounded(MIN(bytes, heap->rank_bytes)) - (int64_t)old_bytes;
    bool taken = growth > 0 && rank_memory_take(sh->rank, growth);
    call->refused |= growth > 0 && !taken;
    sh_barrier_all(sh);
    if (call->joined < sh->rank->world->size)
        sh_fail(sh, "only %d of %d ranks made this call; all ranks must allocate and free alike",
                call->joined, sh->rank->world->size);
    if (!call->settled)
        settle(heap, call);
    if (call->refused) {
        rank_memory_give(sh->rank, taken ? growth : 0);
        return NULL;
    }
    rank_memory_give(sh->rank, MAX(0, -growth));

    char *block = bytes ? own + call->offset : NULL;
    if (block && old)
        memcpy(block, old, MIN(bytes, old_bytes));
    if (old)
        sh_heap_clear(old, old_bytes);
    if (block && zeroed)
        sh_heap_clear(block, bytes);
    /* No rank may write to another's block until that one has filled it. */
    if (block && (old || zeroed))
        sh_barrier_all(sh);
    return block;
}

static void *allocate_aligned(struct shmem_rank *sh, size_t alignment, size_t bytes)
{
    if (!alignment || alignment & (alignment - 1))
        sh_fail(sh, "the alignment is %zu, and must be a power of two", alignment);
    return change(sh, NULL, bytes, alignment, false);
}

#define HEAP_CALLS(MALLOC, ALIGN, REALLOC, FREE)                                                             \
    void *MALLOC(size_t bytes)                                                                               \
    {                                                                                                        \
        return change(SH_CALL(), NULL, bytes, 1, false);                                                     \
    }                                                                                                        \
    void *ALIGN(size_t alignment, size_t bytes)                                                              \
    {                                                                                                        \
        return allocate_aligned(SH_CALL(), alignment, bytes);                                                \
    }                                                                                                        \
    void *REALLOC(void *ptr, size_t bytes)                                                                   \
    {                                                                                                        \
        return change(SH_CALL(), ptr, bytes, 1, false);                                                      \
    }                                                                                                        \
    void FREE(void *ptr)                                                                                     \
    {                                                                                                        \
        change(SH_CALL(), ptr, 0, 1, false);                                                                 \
    }

HEAP_CALLS(shmem_malloc, shmem_align, shmem_realloc, shmem_free)
HEAP_CALLS(shmalloc, shmemalign, shrealloc, shfree)

void *shmem_malloc_with_hints(size_t bytes, G_GNUC_UNUSED long hints)
{
    return change(SH_CALL(), NULL, bytes, 1, false);
}

void *shmem_calloc(size_t count, size_t bytes)
{
    size_t total;
    return change(SH_CALL(), NULL, g_size_checked_mul(&total, count, bytes) ? total : SIZE_MAX, 1, true);
}
