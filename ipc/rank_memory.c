#include "ipc/rank_memory.h"

#include "pe/crash.h"

bool rank_memory_take(struct rank *rank, int64_t bytes)
{
    if (bytes > rank->spare_bytes && rank->task.gate.is_in_stretch)
        task_end_stretch();
    int64_t lacking_bytes = bytes - rank->spare_bytes;
    if (lacking_bytes <= 0) {
        rank->spare_bytes -= bytes;
        return true;
    }
    if (!pe_memory_take(rank->endpoint.pe, lacking_bytes))
        return false;
    rank->memory_bytes += lacking_bytes;
    rank->spare_bytes = 0;
    rank->peak_memory_bytes = MAX(rank->peak_memory_bytes, rank->memory_bytes);
    return true;
}

void rank_memory_give(struct rank *rank, int64_t bytes)
{
    rank->memory_bytes -= bytes;
    if (bytes)
        pe_memory_give(rank->endpoint.pe, bytes);
}

void rank_memory_give_spare(struct rank *rank)
{
    rank_memory_give(rank, rank->spare_bytes);
    rank->spare_bytes = 0;
}

void rank_move(struct rank *rank, struct pe *pe)
{
    g_assert(rank->task.paused);
    pe_memory_give(rank->endpoint.pe, rank->memory_bytes);
    pe->memory_used_bytes += rank->memory_bytes;
    rank->endpoint.pe = rank->task.pe = pe;
}

void *rank_alloc(struct rank *rank, size_t bytes, size_t alignment)
{
    void *pointer = heap_alloc(&rank->heap, bytes, alignment);
    if (!pointer || rank_memory_take(rank, (int64_t)heap_size(&rank->heap, pointer)))
        return pointer;
    heap_free(&rank->heap, pointer);
    return NULL;
}

static void keep_as_spare(struct rank *rank, int64_t bytes)
{
    rank->spare_bytes += bytes;
    rank->task.needs_attention = true;
}

bool rank_free(struct rank *rank, void *pointer)
{
    size_t bytes = heap_size(&rank->heap, pointer);
    if (!bytes || (int64_t)bytes > rank_memory_in_use(rank))
        return false;
    heap_free(&rank->heap, pointer);
    keep_as_spare(rank, (int64_t)bytes);
    return true;
}

bool rank_resize(struct rank *rank, void *pointer, size_t bytes)
{
    size_t old_bytes = heap_size(&rank->heap, pointer);
    if (!heap_resize(&rank->heap, pointer, bytes))
        return false;
    int64_t growth = (int64_t)heap_size(&rank->heap, pointer) - (int64_t)old_bytes;
    if (growth <= 0) {
        keep_as_spare(rank, MIN(-growth, rank_memory_in_use(rank)));
        return true;
    }
    if (rank_memory_take(rank, growth))
        return true;
    /* What is too small to cut off again stays with the block. */
    heap_resize(&rank->heap, pointer, old_bytes);
    growth = (int64_t)(heap_size(&rank->heap, pointer) - old_bytes);
    rank->memory_bytes += growth;
    rank->endpoint.pe->memory_used_bytes += growth;
    return false;
}

/* The program gets an address within the block, which free refuses. */
void *rank_lend(struct rank *rank, size_t bytes)
{
    const struct heap before = rank->heap;
    char *block = heap_alloc(&rank->heap, HEAP_ALIGNMENT + bytes, HEAP_ALIGNMENT);
    if (!block)
        crash_now(SIGABRT, "its heap is full");
    return (char *)heap_zero(&before, block, HEAP_ALIGNMENT + bytes) + HEAP_ALIGNMENT;
}

void rank_take_back(struct rank *rank, void *lent)
{
    char *block = (char *)lent - HEAP_ALIGNMENT;
    if (heap_size(&rank->heap, block))
        heap_free(&rank->heap, block);
}
