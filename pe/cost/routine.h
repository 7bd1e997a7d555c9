/* Library routines run at the host's speed, and are charged by their arguments before they run. Each table of
 * them is a file in hooks/, and keeps to the rules there (meter.h). */
#pragma once

#include "pe/cost/meter.h"

enum routine_family {
    ROUTINE_OF_C,     /* the C library and libm, by the name as it is */
    ROUTINE_OF_MATHS, /* also with f or l after the name */
    ROUTINE_OF_BLAS,  /* and LAPACK: dNAME_ and cblas_dNAME, in each precision */
    ROUTINE_OF_FFTW,  /* fftw_NAME, in each precision */
};

/* The arguments of one call that tell its work. One that the routine lacks is 1. */
struct routine_work {
    struct meter *meter;
    const struct cost_model *model;
    int64_t m, n, k, stride;
    int64_t weight;               /* the routine's */
    int64_t element_bytes, flops; /* of a number, and of one operation on such: 4 if they are complex */
    bool is_right, wants_vectors; /* LAPACK's SIDE and JOB */
    const void *pointer, *other;
};

enum { UNCOUNTED = -1 };

struct routine {
    const char *names; /* with spaces between; NULL ends a table */
    /* A letter for each argument, up to the last that matters:
     *   m n k  an int that gives a size      z  a size_t, for n     c  a size_t, for m    i  a stride
     *   p q    `pointer` and `other`         s  SIDE                j  JOB                w  LWORK
     *   a      a scalar of the routine's type    f  FFTW's flags    .  any other integer or pointer */
    const char *arguments;
    int64_t (*price_ps)(const struct routine_work *work); /* or UNCOUNTED */
    int64_t weight;
};

struct routine_table {
    enum routine_family family;
    const struct routine *routines;
};

#define ROUTINES(id, family, ...)                                                                            \
    static const struct routine_table id = {family, (const struct routine[]){__VA_ARGS__, {NULL}}};          \
    TABLE_ROW(routine_tables, struct routine_table, id)

/* What moving that many bytes to and from memory adds, for work on `span_bytes` of data. */
static inline int64_t traffic_ps(const struct cost_model *model, int64_t span_bytes, int64_t moved_bytes)
{
    if (!model->prices_memory || span_bytes <= model->last.bytes)
        return 0;
    int64_t missed_percent = MIN(100, 100 * (span_bytes - model->last.bytes) / model->last.bytes);
    return moved_bytes * missed_percent / 100 / 16 * model->kilobyte_ps / 64;
}

static inline int64_t log2_up(int64_t n)
{
    return n > 1 ? 64 - __builtin_clzll((uint64_t)n - 1) : 0;
}
