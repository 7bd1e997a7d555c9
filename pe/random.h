/* Seeded random streams (SplitMix64). Each use has a stream of its own, so that no draw disturbs another. */
#pragma once

#include "pe/base.h"

#include <math.h>
#include <string.h>

struct random {
    uint64_t state;
};

static inline uint64_t random_next(struct random *random)
{
    uint64_t z = random->state += UINT64_C(0x9e3779b97f4a7c15);
    z = (z ^ (z >> 30)) * UINT64_C(0xbf58476d1ce4e5b9);
    z = (z ^ (z >> 27)) * UINT64_C(0x94d049bb133111eb);
    return z ^ (z >> 31);
}

static inline struct random random_stream(uint64_t seed, const char *purpose)
{
    struct random random = {seed};
    for (; *purpose; purpose++)
        random.state = random_next(&random) ^ (unsigned char)*purpose;
    return random;
}

static inline void random_fill(struct random *random, void *to, size_t bytes)
{
    for (size_t done = 0; done < bytes; done += sizeof(uint64_t)) {
        uint64_t word = random_next(random);
        memcpy((char *)to + done, &word, MIN(sizeof word, bytes - done));
    }
}

/* Uniform in [0, bound). */
static inline uint32_t random_below(struct random *random, uint32_t bound)
{
    return (uint32_t)(((random_next(random) >> 32) * bound) >> 32);
}

/* Uniform in [0, 1). */
static inline double random_fraction(struct random *random)
{
    return (double)(random_next(random) >> 11) * 0x1p-53;
}

static inline double random_exponential(struct random *random, double mean)
{
    return -mean * log(1 - random_fraction(random));
}
