/* With thousands of ranks, little of one is still in the host's cache when its turn comes. Fetching its parts
 * all at once costs one delay rather than several. */
#pragma once

#include <stddef.h>

enum { CACHE_LINE_BYTES = 64 };

/* gcc drops a call of a function that only prefetches, unless it is inlined first. */
#define PREFETCHER static inline __attribute__((always_inline))

/* The memory need not be valid. */
PREFETCHER void prefetch(const void *start, size_t bytes)
{
    for (size_t at = 0; at < bytes; at += CACHE_LINE_BYTES)
        __builtin_prefetch((const char *)start + at);
}
