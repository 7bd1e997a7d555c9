/* The symmetric heap. All ranks allocate alike, so one list of blocks serves them all. Their heaps lie side
 * by side in one host mapping, of which only the pages that are touched take memory. */
#pragma once

#include "ipc/shmem/state.h"

struct sh_block {
    size_t offset, bytes;
};

/* One collective call on the heap, as the first rank to make it asked for it. */
struct sh_heap_call {
    uint64_t number;
    int32_t rank;
    size_t old_offset, bytes, alignment;
    int32_t joined;
    bool refused, settled;
    size_t offset;
};

struct sh_heap {
    char *mapping, *base;
    size_t mapping_bytes;
    size_t rank_bytes;    /* a power of two, to which each heap is aligned; 0 if the host had no room */
    size_t reached_bytes; /* the end of the highest block that there has been */
    GArray *blocks;       /* by offset */
    unsigned packed;      /* no gap comes before this block */
    struct sh_heap_call calls[2]; /* a rank may start one while others are leaving the last */
};

#define SH_NO_BLOCK SIZE_MAX

struct sh_heap *sh_heap_new(int32_t ranks, size_t memory_bytes);
void sh_heap_free(struct sh_heap *heap);

static inline char *sh_heap_of(const struct sh_heap *heap, int32_t rank)
{
    return heap->base + rank * heap->rank_bytes;
}

/* What a block of that size takes. */
size_t sh_heap_rounded(size_t bytes);

/* The lowest offset where it fits, or SH_NO_BLOCK. */
size_t sh_heap_add(struct sh_heap *heap, size_t bytes, size_t alignment);
void sh_heap_remove(struct sh_heap *heap, size_t offset);

/* 0 unless a block starts there. */
size_t sh_heap_block_bytes(const struct sh_heap *heap, size_t offset);

/* Zeroes memory of a heap, and gives its whole pages back to the host. */
void sh_heap_clear(char *start, size_t bytes);
