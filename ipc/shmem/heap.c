#include "ipc/shmem/heap.h"

#include "pe/pages.h"

#include <string.h>
#include <unistd.h>

/* The T3E's secondary cache line. */
enum { GRAIN_BYTES = 64 };

struct sh_heap *sh_heap_new(int32_t ranks, size_t memory_bytes)
{
    struct sh_heap *heap = g_new0(struct sh_heap, 1);
    heap->blocks = g_array_new(false, false, sizeof(struct sh_block));
    size_t rank_bytes = (size_t)1 << g_bit_storage(MAX(memory_bytes, 1 << 20));
    /* Where the host lacks the address space, smaller heaps still serve most programs. */
    for (; rank_bytes >= 1 << 20; rank_bytes /= 2) {
        if (!g_size_checked_mul(&heap->mapping_bytes, rank_bytes, ranks + 1))
            continue;
        char *mapping = addresses_take(ADDRESSES_OF_PROGRAMS, heap->mapping_bytes);
        if (!mapping)
            continue;
        mprotect(mapping, heap->mapping_bytes, PROT_READ | PROT_WRITE);
        heap->mapping = mapping;
        heap->base = (char *)round_up((uintptr_t)mapping, rank_bytes);
        heap->rank_bytes = rank_bytes;
        break;
    }
    return heap;
}

void sh_heap_free(struct sh_heap *heap)
{
    if (heap->mapping)
        addresses_give(ADDRESSES_OF_PROGRAMS, heap->mapping, heap->mapping_bytes);
    g_array_unref(heap->blocks);
    g_free(heap);
}

size_t sh_heap_rounded(size_t bytes)
{
    return round_up(bytes, GRAIN_BYTES);
}

static struct sh_block *block_at(const struct sh_heap *heap, unsigned index)
{
    return &g_array_index(heap->blocks, struct sh_block, index);
}

static size_t gap_start(const struct sh_heap *heap, unsigned index)
{
    return index ? block_at(heap, index - 1)->offset + block_at(heap, index - 1)->bytes : 0;
}

static size_t gap_end(const struct sh_heap *heap, unsigned index)
{
    return index < heap->blocks->len ? block_at(heap, index)->offset : heap->rank_bytes;
}

size_t sh_heap_add(struct sh_heap *heap, size_t bytes, size_t alignment)
{
    if (bytes > heap->rank_bytes || alignment > heap->rank_bytes)
        return SH_NO_BLOCK;
    while (heap->packed < heap->blocks->len && gap_start(heap, heap->packed) == gap_end(heap, heap->packed))
        heap->packed++;
    for (unsigned i = heap->packed; i <= heap->blocks->len; i++) {
        struct sh_block block = {round_up(gap_start(heap, i), alignment), sh_heap_rounded(bytes)};
        if (block.offset + block.bytes > gap_end(heap, i))
            continue;
        g_array_insert_val(heap->blocks, i, block);
        heap->reached_bytes = MAX(heap->reached_bytes, block.offset + block.bytes);
        return block.offset;
    }
    return SH_NO_BLOCK;
}

static int by_offset(const void *a, const void *b)
{
    size_t first = ((const struct sh_block *)a)->offset, second = ((const struct sh_block *)b)->offset;
    return (first > second) - (first < second);
}

static bool find(const struct sh_heap *heap, size_t offset, unsigned *index)
{
    return g_array_binary_search(heap->blocks, &(struct sh_block){offset}, by_offset, index);
}

void sh_heap_remove(struct sh_heap *heap, size_t offset)
{
    unsigned index;
    if (!find(heap, offset, &index))
        g_assert_not_reached();
    g_array_remove_index(heap->blocks, index);
    heap->packed = MIN(heap->packed, index);
}

size_t sh_heap_block_bytes(const struct sh_heap *heap, size_t offset)
{
    unsigned index;
    return find(heap, offset, &index) ? block_at(heap, index)->bytes : 0;
}

void sh_heap_clear(char *start, size_t bytes)
{
    size_t page = (size_t)getpagesize();
    size_t head = MIN(bytes, -(uintptr_t)start % page), pages = (bytes - head) / page * page;
    memset(start, 0, head);
    if (pages)
        madvise(start + head, pages, MADV_DONTNEED);
    memset(start + head + pages, 0, bytes - head - pages);
}
