/* The calls of classic Cray SHMEM that OpenSHMEM lacks or has changed. Include <mpp/shmem.h>, not this. */
#pragma once
#pragma GCC system_header

#include <stddef.h>

#undef shmem_put
#undef shmem_get
#undef shmem_iput
#undef shmem_iget
#undef shmem_broadcast
#undef shmem_collect
#undef shmem_fcollect
#undef shmem_swap
#undef shmem_wait
#undef shmem_wait_until

#pragma GCC visibility push(default)
#ifdef __cplusplus
extern "C" {
#endif

void shmem_put(void *dest, const void *source, size_t words, int pe);
void shmem_get(void *dest, const void *source, size_t words, int pe);
void shmem_iput(void *dest, const void *source, ptrdiff_t dst, ptrdiff_t sst, size_t words, int pe);
void shmem_iget(void *dest, const void *source, ptrdiff_t dst, ptrdiff_t sst, size_t words, int pe);

/* Scatter and gather: word i of the caller's array is word index[i] of the other PE's. */
void shmem_ixput(void *dest, const void *source, const long *index, size_t words, int pe);
void shmem_ixget(void *dest, const void *source, const long *index, size_t words, int pe);

void shmem_broadcast(void *dest, const void *source, size_t words, int PE_root, int PE_start,
                     int logPE_stride, int PE_size, long *pSync);
void shmem_collect(void *dest, const void *source, size_t words, int PE_start, int logPE_stride, int PE_size,
                   long *pSync);
void shmem_fcollect(void *dest, const void *source, size_t words, int PE_start, int logPE_stride, int PE_size,
                    long *pSync);

/* Nonblocking: shmem_quiet completes them. `handle` may be NULL. */
/* clang-format off */
#define T3E_SHMEM_NB(X) \
    X(void, 8, shmem_put_nb, shmem_get_nb) \
    X(void, 1, shmem_putmem_nb, shmem_getmem_nb) \
    X(void, 2, shmem_put16_nb, shmem_get16_nb) \
    X(void, 4, shmem_put32_nb, shmem_get32_nb) \
    X(void, 8, shmem_put64_nb, shmem_get64_nb) \
    X(void, 16, shmem_put128_nb, shmem_get128_nb) \
    X(short, sizeof(short), shmem_short_put_nb, shmem_short_get_nb) \
    X(int, sizeof(int), shmem_int_put_nb, shmem_int_get_nb) \
    X(long, sizeof(long), shmem_long_put_nb, shmem_long_get_nb) \
    X(long long, sizeof(long long), shmem_longlong_put_nb, shmem_longlong_get_nb) \
    X(float, sizeof(float), shmem_float_put_nb, shmem_float_get_nb) \
    X(double, sizeof(double), shmem_double_put_nb, shmem_double_get_nb)
#define T3E_SHMEM_DECLARE_NB(T, WIDTH, PUT, GET) \
    void PUT(T *dest, const T *source, size_t count, int pe, void **handle); \
    void GET(T *dest, const T *source, size_t count, int pe, void **handle);
T3E_SHMEM_NB(T3E_SHMEM_DECLARE_NB)
#undef T3E_SHMEM_DECLARE_NB
/* clang-format on */

/* Completes outstanding puts, and waits for all PEs. */
void barrier(void);

/* Eureka. All PEs call clear_event, which is also a barrier. Once any has called set_event, test_event turns
 * true and wait_event returns on all. */
void clear_event(void);
void set_event(void);
int test_event(void);
void wait_event(void);

#ifdef __cplusplus
}
#endif
#pragma GCC visibility pop
