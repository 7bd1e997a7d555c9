/* The host's pages and addresses. */
#pragma once

#include <stddef.h>
#include <stdint.h>
#include <sys/mman.h>

enum { PAGE_BYTES = 4096 };

static inline size_t round_up(size_t bytes, size_t multiple)
{
    return (bytes + multiple - 1) / multiple * multiple;
}

/* For a large array that is used throughout: taking it in small pages can cost more than filling it. */
static inline void pages_prefer_huge(void *start, size_t bytes)
{
    const size_t huge = (size_t)2 << 20, head = -(uintptr_t)start % huge;
    if (bytes >= head + huge)
        madvise((char *)start + head, (bytes - head) / huge * huge, MADV_HUGEPAGE);
}

/* What a program can see is mapped at the same addresses in every run, so that one that prints or sorts
 * pointers repeats itself. Kernel stacks and the like lie far from all that. */
enum address_range { ADDRESSES_OF_EMULATOR, ADDRESSES_OF_PROGRAMS, ADDRESS_RANGES };

/* Whole pages with no access yet, which take memory only where they are touched. NULL, with errno, if the
 * host refuses. The host is free to put them elsewhere. */
void *addresses_take(enum address_range range, size_t bytes);
void addresses_give(enum address_range range, void *start, size_t bytes);
