/* What the SHMEM test programs share. A failed check ends the application with its line. */
#pragma once

#include <shmem.h>
#include <shmemx.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static int me, pes, left, right;

#define CHECK(condition) check(condition, #condition, __LINE__)

static inline void check(int holds, const char *text, int line)
{
    if (holds)
        return;
    fprintf(stderr, "PE %d of %d, line %d: not true: %s\n", me, pes, line, text);
    abort();
}

static inline void begin(void)
{
    shmem_init();
    me = shmem_my_pe();
    pes = shmem_n_pes();
    left = (me + pes - 1) % pes;
    right = (me + 1) % pes;
}

static inline int end(void)
{
    shmem_finalize();
    if (me == 0)
        puts("checked");
    return 0;
}
