/* The calls of classic Cray SHMEM that OpenSHMEM lacks or has changed. Include <mpp/shmem.h>, not this. */
#pragma once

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

/* Completes outstanding puts, and waits for all PEs. */
void barrier(void);

/* Eureka. All PEs call clear_event, which is also a barrier. Once any has called set_event, test_event turns
 * true and wait_event returns on all. */
void clear_event(void);
void set_event(void);
int test_event(void);
void wait_event(void);

#pragma GCC visibility pop
