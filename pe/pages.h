/* Advice to the host about its memory. It never changes a result. */
#pragma once

#include <stdint.h>
#include <sys/mman.h>

/* For a large array that is used throughout: taking it in small pages can cost more than filling it. */
static inline void pages_prefer_huge(void *start, size_t bytes)
{
    const size_t huge = (size_t)2 << 20, head = -(uintptr_t)start % huge;
    if (bytes >= head + huge)
        madvise((char *)start + head, (bytes - head) / huge * huge, MADV_HUGEPAGE);
}
