/* What the MPI test programs share. A failed check ends the application with its line. */
#pragma once

#include <mpi.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define WORLD MPI_COMM_WORLD
#define CHECK(condition) check(condition, #condition, __LINE__)
#define COUNT(array) (int)(sizeof(array) / sizeof *(array))

/* The int that a call leaves in its last argument. */
#define ANSWER(call, ...)                                                                                    \
    ({                                                                                                       \
        int answer_ = -99;                                                                                   \
        call(__VA_ARGS__, &answer_);                                                                         \
        answer_;                                                                                             \
    })

static int me, ranks, left, right;

static inline void check(int holds, const char *text, int line)
{
    if (holds)
        return;
    fprintf(stderr, "rank %d of %d, line %d: not true: %s\n", me, ranks, line, text);
    abort();
}

static inline void begin(void)
{
    MPI_Init(NULL, NULL);
    me = ANSWER(MPI_Comm_rank, WORLD);
    ranks = ANSWER(MPI_Comm_size, WORLD);
    left = (me + ranks - 1) % ranks;
    right = (me + 1) % ranks;
}

static inline int end(void)
{
    MPI_Finalize();
    if (me == 0)
        puts("checked");
    return 0;
}

static inline unsigned draw(unsigned *seed, unsigned bound)
{
    *seed = *seed * 1103515245 + 12345;
    return (*seed >> 12) % bound;
}
