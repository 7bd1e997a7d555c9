/* SHMEM's classic Fortran calls, as Cray and OpenSHMEM 1.4 had them. Counts and PEs are default integers. */
#include "ipc/shmem/include/shmem.h"
#include "ipc/fortran/binding.h"

/* After <shmem.h>, whose generic names it takes back. */
#include "ipc/shmem/include/shmem/classic.h"

#define BINDING(result, name, parameters) IN_BINDINGS __attribute__((weak)) result name##_ parameters

#define PLAIN(name, call)                                                                                    \
    BINDING(void, name, (void))                                                                              \
    {                                                                                                        \
        call();                                                                                              \
    }
#define QUESTION(name, call)                                                                                 \
    BINDING(int, name, (void))                                                                               \
    {                                                                                                        \
        return call();                                                                                       \
    }

PLAIN(shmem_init, shmem_init)
PLAIN(shmem_finalize, shmem_finalize)
PLAIN(shmem_barrier_all, shmem_barrier_all)
PLAIN(shmem_sync_all, shmem_sync_all)
PLAIN(shmem_fence, shmem_fence)
PLAIN(shmem_quiet, shmem_quiet)
PLAIN(shmem_udcflush, shmem_udcflush)
PLAIN(shmem_set_cache_inv, shmem_set_cache_inv)
PLAIN(shmem_clear_cache_inv, shmem_clear_cache_inv)
PLAIN(barrier, barrier)
PLAIN(set_event, set_event)
PLAIN(clear_event, clear_event)
PLAIN(wait_event, wait_event)
QUESTION(test_event, !!test_event)
QUESTION(shmem_my_pe, shmem_my_pe)
QUESTION(shmem_n_pes, shmem_n_pes)
QUESTION(my_pe, shmem_my_pe)
QUESTION(num_pes, shmem_n_pes)

BINDING(void, start_pes, (const int *count))
{
    start_pes(*count);
}
BINDING(void, shmem_global_exit, (const int *status))
{
    shmem_global_exit(*status);
}
BINDING(int, shmem_pe_accessible, (const int *pe))
{
    return !!shmem_pe_accessible(*pe);
}
BINDING(int, shmem_addr_accessible, (const void *address, const int *pe))
{
    return !!shmem_addr_accessible(address, *pe);
}
BINDING(void *, shmem_ptr, (const void *address, const int *pe))
{
    return shmem_ptr(address, *pe);
}
BINDING(void, shmem_info_get_version, (int *major, int *minor))
{
    shmem_info_get_version(major, minor);
}
BINDING(void, shmem_set_lock, (long *lock))
{
    shmem_set_lock(lock);
}
BINDING(void, shmem_clear_lock, (long *lock))
{
    shmem_clear_lock(lock);
}
BINDING(int, shmem_test_lock, (long *lock))
{
    return shmem_test_lock(lock);
}

/* The symmetric heap, through Cray pointers. A length is in 32-bit words. */

BINDING(void, shpalloc, (void **address, const int *words, int *error, const int *aborts))
{
    enum { BAD_LENGTH = -1, NO_MEMORY = -2 };
    *address = *words > 0 ? shmem_malloc((size_t)*words * sizeof(int32_t)) : NULL;
    *error = *address ? 0 : *words > 0 ? NO_MEMORY : BAD_LENGTH;
    if (*error && *aborts) {
        fprintf(stderr, "SHPALLOC cannot allocate %d words\n", *words);
        shmem_global_exit(1);
    }
}

BINDING(void, shpdeallc, (void **address, int *error))
{
    shmem_free(*address);
    *error = 0;
}

/* Puts and gets. A call with no type or size in its name counts 64-bit words. */

#define BLOCK(name, call)                                                                                    \
    BINDING(void, name, (void *dest, const void *source, const int *count, const int *pe))                   \
    {                                                                                                        \
        call(dest, source, *count, *pe);                                                                     \
    }
#define STRIDED(name, call)                                                                                  \
    BINDING(                                                                                                 \
        void, name,                                                                                          \
        (void *dest, const void *source, const int *dst, const int *sst, const int *count, const int *pe))   \
    {                                                                                                        \
        call(dest, source, *dst, *sst, *count, *pe);                                                         \
    }
#define ONE_WAY(way, TYPE, SIZE, BITS)                                                                       \
    BLOCK(shmem##TYPE##_##way##SIZE, shmem_##way##BITS)                                                      \
    BLOCK(shmem##TYPE##_##way##SIZE##_nbi, shmem_##way##BITS##_nbi)                                          \
    STRIDED(shmem##TYPE##_i##way##SIZE, shmem_i##way##BITS)
#define TRANSFERS(TYPE, SIZE, BITS) ONE_WAY(put, TYPE, SIZE, BITS) ONE_WAY(get, TYPE, SIZE, BITS)

/* clang-format off */
TRANSFERS(, , 64) TRANSFERS(, 4, 32) TRANSFERS(, 8, 64) TRANSFERS(, 32, 32) TRANSFERS(, 64, 64) TRANSFERS(, 128, 128)
TRANSFERS(_character, , 8) TRANSFERS(_integer, , 32) TRANSFERS(_logical, , 32) TRANSFERS(_real, , 32)
TRANSFERS(_double, , 64) TRANSFERS(_complex, , 64)
BLOCK(shmem_putmem, shmem_putmem) BLOCK(shmem_putmem_nbi, shmem_putmem_nbi)
BLOCK(shmem_getmem, shmem_getmem) BLOCK(shmem_getmem_nbi, shmem_getmem_nbi)
/* clang-format on */

/* Atomics, and waiting. */

#define EXCHANGES(NAME, T)                                                                                   \
    BINDING(T, shmem##NAME##_swap, (T * dest, const T *value, const int *pe))                                \
    {                                                                                                        \
        return shmem_##T##_swap(dest, *value, *pe);                                                          \
    }                                                                                                        \
    BINDING(T, shmem##NAME##_fetch, (const T *source, const int *pe))                                        \
    {                                                                                                        \
        return shmem_##T##_fetch(source, *pe);                                                               \
    }                                                                                                        \
    BINDING(void, shmem##NAME##_set, (T * dest, const T *value, const int *pe))                              \
    {                                                                                                        \
        shmem_##T##_set(dest, *value, *pe);                                                                  \
    }
#define INTEGERS(NAME, T)                                                                                    \
    EXCHANGES(NAME, T)                                                                                       \
    BINDING(void, shmem##NAME##_add, (T * dest, const T *value, const int *pe))                              \
    {                                                                                                        \
        shmem_##T##_add(dest, *value, *pe);                                                                  \
    }                                                                                                        \
    BINDING(T, shmem##NAME##_fadd, (T * dest, const T *value, const int *pe))                                \
    {                                                                                                        \
        return shmem_##T##_fadd(dest, *value, *pe);                                                          \
    }                                                                                                        \
    BINDING(void, shmem##NAME##_inc, (T * dest, const int *pe))                                              \
    {                                                                                                        \
        shmem_##T##_inc(dest, *pe);                                                                          \
    }                                                                                                        \
    BINDING(T, shmem##NAME##_finc, (T * dest, const int *pe))                                                \
    {                                                                                                        \
        return shmem_##T##_finc(dest, *pe);                                                                  \
    }                                                                                                        \
    BINDING(T, shmem##NAME##_cswap, (T * dest, const T *expected, const T *value, const int *pe))            \
    {                                                                                                        \
        return shmem_##T##_cswap(dest, *expected, *value, *pe);                                              \
    }                                                                                                        \
    BINDING(void, shmem##NAME##_wait, (T * variable, const T *value))                                        \
    {                                                                                                        \
        shmem_##T##_wait(variable, *value);                                                                  \
    }                                                                                                        \
    BINDING(void, shmem##NAME##_wait_until, (T * variable, const int *test, const T *value))                 \
    {                                                                                                        \
        shmem_##T##_wait_until(variable, *test, *value);                                                     \
    }

                    INTEGERS(, int) INTEGERS(_int4, int) INTEGERS(_int8, long) EXCHANGES(_real4, float)
                        EXCHANGES(_real8, double)

/* Collectives on active sets. */

#define SET_PARAMETERS const int *start, const int *log_stride, const int *size
#define SET *start, *log_stride, *size

                            BINDING(void, shmem_barrier, (SET_PARAMETERS, long *sync))
{
    shmem_barrier(SET, sync);
}

#define GATHER(name, call)                                                                                   \
    BINDING(void, name, (void *dest, const void *source, const int *count, SET_PARAMETERS, long *sync))      \
    {                                                                                                        \
        call(dest, source, *count, SET, sync);                                                               \
    }
#define COLLECTIVES(SIZE, BITS)                                                                              \
    BINDING(void, shmem_broadcast##SIZE,                                                                     \
            (void *dest, const void *source, const int *count, const int *root, SET_PARAMETERS, long *sync)) \
    {                                                                                                        \
        shmem_broadcast##BITS(dest, source, *count, *root, SET, sync);                                       \
    }                                                                                                        \
    GATHER(shmem_collect##SIZE, shmem_collect##BITS)                                                         \
    GATHER(shmem_fcollect##SIZE, shmem_fcollect##BITS)                                                       \
    GATHER(shmem_alltoall##SIZE, shmem_alltoall##BITS)
#define REDUCE(NAME, TYPE, OP)                                                                               \
    BINDING(void, shmem_##NAME##_##OP##_to_all,                                                              \
            (void *dest, const void *source, const int *count, SET_PARAMETERS, void *work, long *sync))      \
    {                                                                                                        \
        shmem_##TYPE##_##OP##_to_all(dest, source, *count, SET, work, sync);                                 \
    }
#define OF_NUMBERS(NAME, TYPE) REDUCE(NAME, TYPE, sum) REDUCE(NAME, TYPE, prod)
#define OF_REALS(NAME, TYPE) OF_NUMBERS(NAME, TYPE) REDUCE(NAME, TYPE, min) REDUCE(NAME, TYPE, max)
#define OF_INTEGERS(NAME, TYPE)                                                                              \
    OF_REALS(NAME, TYPE) REDUCE(NAME, TYPE, and) REDUCE(NAME, TYPE, or) REDUCE(NAME, TYPE, xor)

/* clang-format off */
COLLECTIVES(, 64) COLLECTIVES(4, 32) COLLECTIVES(8, 64) COLLECTIVES(32, 32) COLLECTIVES(64, 64)
OF_INTEGERS(int4, int) OF_INTEGERS(int8, long) OF_REALS(real4, float) OF_REALS(real8, double)
OF_NUMBERS(comp4, complexf) OF_NUMBERS(comp8, complexd)
