/* Boundary tags, and free lists by size with four classes to each power of two. Free blocks are always
 * merged, so no two are adjacent and none lies just below the top. */
#include "pe/heap.h"

#include "pe/crash.h"
#include "pe/pages.h"

#include <signal.h>
#include <string.h>
#include <unistd.h>

enum {
    HEADER = 16,
    SMALLEST = 32,
    IN_USE = 1,
    FREE_BELOW = 2,
    BINS = 192,
    MOST_TRIED = 16, /* blocks of the request's own class, which may be too small */
    SPARE_BYTES = 256 << 10,
    RETURN_BYTES = 8 << 20, /* a freed block of this size goes back to the host */
};

struct block {
    size_t below;                  /* the size of the block below if that is free, else this one's seal */
    size_t size;                   /* with the header, and the two flags */
    struct block *next, *previous; /* only while it is free */
};

struct heap_bins {
    uint64_t filled[BINS / 64];
    struct block *first[BINS];
};

static size_t size_of(const struct block *block)
{
    return block->size & ~(size_t)(HEADER - 1);
}

static struct block *at(const void *base, ptrdiff_t offset)
{
    return (struct block *)(void *)((char *)base + offset);
}

static size_t seal(const struct block *block)
{
    return ~(uintptr_t)block;
}

static size_t block_bytes(size_t bytes)
{
    return MAX((size_t)SMALLEST, (bytes + 2 * (size_t)HEADER - 1) & ~(size_t)(HEADER - 1));
}

static int bin_of(size_t size)
{
    int power = 63 - __builtin_clzll(size);
    return (power - 5) * 4 + (int)(size >> (power - 2) & 3);
}

static void enlist(struct heap *heap, struct block *block)
{
    struct heap_bins *bins = heap->bins = heap->bins ? heap->bins : g_new0(struct heap_bins, 1);
    int bin = bin_of(size_of(block));
    block->previous = NULL;
    block->next = bins->first[bin];
    if (block->next)
        block->next->previous = block;
    bins->first[bin] = block;
    bins->filled[bin / 64] |= UINT64_C(1) << bin % 64;
}

static bool is_inside(const struct heap *heap, const struct block *block)
{
    return (char *)block >= heap->start && (char *)block < heap->top && (uintptr_t)block % HEADER == 0;
}

/* A program that wrote to a free block crashes here, before its garbage is used as an address. */
static void check_free(const struct heap *heap, const struct block *block)
{
    if (!is_inside(heap, block) || block->size % HEADER || block->size < SMALLEST ||
        block->size > (size_t)(heap->top - (char *)block) ||
        (block->next && (!is_inside(heap, block->next) || block->next->previous != block)) ||
        (block->previous ? !is_inside(heap, block->previous) || block->previous->next != block
                         : !heap->bins || heap->bins->first[bin_of(block->size)] != block))
        crash_now(SIGABRT, "the heap is damaged: a block was overrun, or written after it was freed");
}

static void delist(struct heap *heap, struct block *block)
{
    check_free(heap, block);
    int bin = bin_of(size_of(block));
    struct block **link = block->previous ? &block->previous->next : &heap->bins->first[bin];
    *link = block->next;
    if (block->next)
        block->next->previous = block->previous;
    if (!heap->bins->first[bin])
        heap->bins->filled[bin / 64] &= ~(UINT64_C(1) << bin % 64);
}

/* The top has a header too, so every block has one above it. */
static void set_top(struct heap *heap, struct block *top)
{
    top->below = seal(top);
    top->size = IN_USE;
    heap->top = (char *)top;
    heap->touched = MAX(heap->touched, heap->top + HEADER);
}

static void release(struct heap *heap, struct block *block)
{
    size_t size = size_of(block);
    struct block *above = at(block, (ptrdiff_t)size);
    block->size &= ~(size_t)IN_USE;
    if (block->size & FREE_BELOW) {
        size += block->below;
        block = at(block, -(ptrdiff_t)block->below);
        delist(heap, block);
    }
    if ((char *)above == heap->top) {
        set_top(heap, block);
        return;
    }
    if (!(above->size & IN_USE)) {
        delist(heap, above);
        size += size_of(above);
        above = at(block, (ptrdiff_t)size);
    }
    block->size = above->below = size;
    above->size |= FREE_BELOW;
    enlist(heap, block);
}

/* Cuts a block in use in two, both in use, and returns the upper. */
static struct block *split(struct block *block, size_t size)
{
    struct block *upper = at(block, (ptrdiff_t)size);
    upper->below = seal(upper);
    upper->size = (size_of(block) - size) | IN_USE;
    block->size -= size_of(upper);
    return upper;
}

static void trim(struct heap *heap, struct block *block, size_t size)
{
    if (size_of(block) >= size + SMALLEST)
        release(heap, split(block, size));
}

static struct block *occupy(struct heap *heap, struct block *block)
{
    delist(heap, block);
    block->size |= IN_USE;
    struct block *above = at(block, (ptrdiff_t)size_of(block));
    above->below = seal(above);
    above->size &= ~(size_t)FREE_BELOW;
    return block;
}

static struct block *take_free(struct heap *heap, size_t size)
{
    if (!heap->bins)
        return NULL;
    int bin = bin_of(size), tried = 0;
    for (struct block *block = heap->bins->first[bin]; block && tried++ < MOST_TRIED; block = block->next) {
        check_free(heap, block);
        if (size_of(block) >= size)
            return occupy(heap, block);
    }
    for (bin++; bin < BINS; bin = (bin / 64 + 1) * 64) {
        uint64_t filled = heap->bins->filled[bin / 64] >> bin % 64;
        if (filled)
            return occupy(heap, heap->bins->first[bin + __builtin_ctzll(filled)]);
    }
    return NULL;
}

/* With some to spare, so that the host is seldom asked. */
static bool open_up_to(struct heap *heap, const char *end)
{
    if (end <= heap->usable)
        return true;
    size_t bytes = round_up((size_t)(end - heap->start) / 4 * 5 + SPARE_BYTES, PAGE_BYTES);
    bytes = MIN(bytes, (size_t)(heap->end - heap->start));
    if (mprotect(heap->usable, (size_t)(heap->start + bytes - heap->usable), PROT_READ | PROT_WRITE) < 0)
        return false;
    heap->usable = heap->start + bytes;
    return true;
}

/* For the top, or the block just below it. */
static struct block *extend(struct heap *heap, struct block *block, size_t size)
{
    if (size + HEADER > (size_t)(heap->end - (char *)block) ||
        !open_up_to(heap, (char *)block + size + HEADER))
        return NULL;
    block->size = size | IN_USE | (block->size & FREE_BELOW);
    set_top(heap, at(block, (ptrdiff_t)size));
    return block;
}

void heap_init(struct heap *heap, char *start, size_t bytes, bool is_open)
{
    *heap = (struct heap){.start = start,
                          .end = start + bytes,
                          .top = start,
                          .touched = start,
                          .usable = is_open ? start + bytes : start};
}

void heap_destroy(struct heap *heap)
{
    g_clear_pointer(&heap->bins, g_free);
}

void heap_copy(struct heap *copy, const struct heap *heap)
{
    *copy = *heap;
    copy->bins = g_memdup2(heap->bins, sizeof *heap->bins);
}

void *heap_alloc(struct heap *heap, size_t bytes, size_t alignment)
{
    size_t room = (size_t)(heap->end - heap->start);
    if (bytes >= room || alignment >= room || !open_up_to(heap, heap->start + HEADER))
        return NULL;
    if (heap->touched == heap->start)
        set_top(heap, at(heap->start, 0));
    size_t size = block_bytes(bytes), slack = alignment > HEAP_ALIGNMENT ? alignment + SMALLEST : 0;
    struct block *block = take_free(heap, size + slack);
    if (!block && !(block = extend(heap, at(heap->top, 0), size + slack)))
        return NULL;
    if (slack) {
        struct block *lead = block;
        block = split(lead, SMALLEST + (-((uintptr_t)lead + SMALLEST + HEADER) & (alignment - 1)));
        release(heap, lead);
    }
    trim(heap, block, size);
    return at(block, HEADER);
}

void *heap_zero(const struct heap *before, void *pointer, size_t bytes)
{
    const char *touched = before->touched + HEADER;
    return (char *)pointer < touched ? memset(pointer, 0, MIN(bytes, (size_t)(touched - (char *)pointer)))
                                     : pointer;
}

size_t heap_size(const struct heap *heap, const void *pointer)
{
    if ((char *)pointer <= heap->start || (char *)pointer >= heap->top || (uintptr_t)pointer % HEADER)
        return 0;
    const struct block *block = at(pointer, -HEADER);
    size_t size = size_of(block);
    if (!(block->size & IN_USE) || size < SMALLEST || size > (size_t)(heap->top - (char *)block))
        return 0;
    const struct block *above = at(block, (ptrdiff_t)size);
    bool sealed = block->size & FREE_BELOW ? block->below <= (size_t)((char *)block - heap->start)
                                           : block->below == seal(block);
    return sealed && above->below == seal(above) ? size - HEADER : 0;
}

size_t heap_room_at(const struct heap *heap, const void *address)
{
    enum { MOST_WALKED = 4096 };
    const char *wanted = address, *block = heap->start;
    for (int i = 0; i < MOST_WALKED && block < wanted && wanted < heap->top; i++) {
        size_t size = size_of(at(block, 0));
        if (size < SMALLEST || size > (size_t)(heap->top - block))
            return 0;
        if (wanted < block + size)
            return wanted >= block + HEADER && heap_size(heap, block + HEADER)
                       ? (size_t)(block + size - wanted)
                       : 0;
        block += size;
    }
    return 0;
}

void heap_free(struct heap *heap, void *pointer)
{
    struct block *block = at(pointer, -HEADER);
    if (size_of(block) >= RETURN_BYTES) {
        uintptr_t page = (uintptr_t)getpagesize(), first = ((uintptr_t)pointer + page) & -page;
        madvise((void *)first, (((uintptr_t)block + size_of(block)) & -page) - first, MADV_DONTNEED);
    }
    release(heap, block);
}

bool heap_resize(struct heap *heap, void *pointer, size_t bytes)
{
    if (bytes >= (size_t)(heap->end - heap->start))
        return false;
    struct block *block = at(pointer, -HEADER), *above = at(block, (ptrdiff_t)size_of(block));
    size_t size = block_bytes(bytes);
    if (size > size_of(block)) {
        if ((char *)above == heap->top)
            return extend(heap, block, size);
        if (above->size & IN_USE || size_of(block) + size_of(above) < size)
            return false;
        block->size += size_of(occupy(heap, above));
    }
    trim(heap, block, size);
    return true;
}
