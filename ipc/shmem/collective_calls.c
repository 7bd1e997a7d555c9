/* The collectives that move or reduce data, of every type and size. */
#include "ipc/shmem/collectives.h"

/* clang-format off */
#define ON_TEAM(T, WIDTH, N, MEM) \
    SH_ON_TEAM(shmem##N##_broadcast##MEM, sh_broadcast(sh, set, dest, source, nelems, WIDTH, PE_root, true), \
               T *dest, const T *source, size_t nelems, int PE_root) \
    SH_ON_TEAM(shmem##N##_collect##MEM, sh_collect(sh, set, dest, source, nelems, WIDTH), \
               T *dest, const T *source, size_t nelems) \
    SH_ON_TEAM(shmem##N##_fcollect##MEM, sh_fcollect(sh, set, dest, source, nelems, WIDTH), \
               T *dest, const T *source, size_t nelems) \
    SH_ON_TEAM(shmem##N##_alltoall##MEM, sh_alltoall(sh, set, dest, source, 1, 1, nelems, WIDTH), \
               T *dest, const T *source, size_t nelems) \
    SH_ON_TEAM(shmem##N##_alltoalls##MEM, sh_alltoall(sh, set, dest, source, dst, sst, nelems, WIDTH), \
               T *dest, const T *source, ptrdiff_t dst, ptrdiff_t sst, size_t nelems)
#define TYPED(T, N, A) ON_TEAM(T, sizeof(T), N, )

#define ON_SET(BITS) \
    SH_GATHERS_ON_SET(BITS, BITS / 8) \
    SH_ON_SET(shmem_alltoall##BITS, sh_alltoall(sh, set, dest, source, 1, 1, nelems, BITS / 8), \
              void *dest, const void *source, size_t nelems, SH_ACTIVE_SET) \
    SH_ON_SET(shmem_alltoalls##BITS, sh_alltoall(sh, set, dest, source, dst, sst, nelems, BITS / 8), \
              void *dest, const void *source, ptrdiff_t dst, ptrdiff_t sst, size_t nelems, SH_ACTIVE_SET)

/* Integers wrap round, as a program's unsigned ones would. */
#define WIDE(x) _Generic(x, float: x, double: x, long double: x, float _Complex: x, double _Complex: x, \
                         default: (uint64_t)(x))
#define OPERATE_and(a, b) ((a) & (b))
#define OPERATE_or(a, b) ((a) | (b))
#define OPERATE_xor(a, b) ((a) ^ (b))
#define OPERATE_min MIN
#define OPERATE_max MAX
#define OPERATE_sum(a, b) (WIDE(a) + WIDE(b))
#define OPERATE_prod(a, b) (WIDE(a) * WIDE(b))

#define REDUCE(T, N, OP) \
    static void combine##N##OP(void *result, const void *left, const void *right, size_t count) \
    { \
        for (size_t i = 0; i < count; i++) \
            ((T *)result)[i] = (T)OPERATE##OP(((const T *)left)[i], ((const T *)right)[i]); \
    } \
    static const struct sh_reduction reduction##N##OP = {#OP, sizeof(T), combine##N##OP}; \
    SH_ON_TEAM(shmem##N##OP##_reduce, sh_reduce(sh, set, dest, source, nreduce, &reduction##N##OP), \
               T *dest, const T *source, size_t nreduce)
#define TO_ALL(T, N, OP) \
    SH_ON_SET(shmem##N##OP##_to_all, sh_reduce(sh, set, dest, source, nreduce, &reduction##N##OP), \
              T *dest, const T *source, int nreduce, SH_ACTIVE_SET, G_GNUC_UNUSED T *pWrk)

T3E_SHMEM_RMA(TYPED, _)
ON_TEAM(void, 1, , mem)
ON_SET(32)
ON_SET(64)
T3E_SHMEM_REDUCTIONS(REDUCE, _ALL)
T3E_SHMEM_REDUCTIONS(TO_ALL, _DISTINCT)
/* clang-format on */
