/* A copy whose result bypasses the host's caches, where the host can do that. The two may not overlap. */
#pragma once

#include <stdint.h>
#include <string.h>

#ifdef __SSE2__
#include <emmintrin.h>

static inline void stream_copy(char *to, const char *from, size_t bytes)
{
    enum { LINE = 64 };
    size_t done = -(uintptr_t)to % LINE < bytes ? -(uintptr_t)to % LINE : bytes;
    memcpy(to, from, done);
    for (size_t end = done + (bytes - done) / LINE * LINE; done < end; done += sizeof(__m128i))
        _mm_stream_si128((void *)(to + done), _mm_loadu_si128((const void *)(from + done)));
    memcpy(to + done, from + done, bytes - done);
}
#else
#define stream_copy memcpy
#endif
