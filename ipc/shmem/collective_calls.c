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

/* The engine knows types and operators by MPI's names. */
#define TYPE_OF(T) _Generic((T)0, \
    char: MPI_CHAR, signed char: MPI_SIGNED_CHAR, unsigned char: MPI_UNSIGNED_CHAR, short: MPI_SHORT, \
    unsigned short: MPI_UNSIGNED_SHORT, int: MPI_INT, unsigned: MPI_UNSIGNED, long: MPI_LONG, \
    unsigned long: MPI_UNSIGNED_LONG, long long: MPI_LONG_LONG_INT, unsigned long long: MPI_UNSIGNED_LONG_LONG, \
    float: MPI_FLOAT, double: MPI_DOUBLE, long double: MPI_LONG_DOUBLE, float _Complex: MPI_C_FLOAT_COMPLEX, \
    double _Complex: MPI_C_DOUBLE_COMPLEX)
#define OPERATOR_and MPI_BAND
#define OPERATOR_or MPI_BOR
#define OPERATOR_xor MPI_BXOR
#define OPERATOR_min MPI_MIN
#define OPERATOR_max MPI_MAX
#define OPERATOR_sum MPI_SUM
#define OPERATOR_prod MPI_PROD

#define REDUCE(T, N, OP) \
    SH_ON_TEAM(shmem##N##OP##_reduce, sh_reduce(sh, set, dest, source, nreduce, OPERATOR##OP, TYPE_OF(T)), \
               T *dest, const T *source, size_t nreduce)
#define TO_ALL(T, N, OP) \
    SH_ON_SET(shmem##N##OP##_to_all, sh_reduce(sh, set, dest, source, nreduce, OPERATOR##OP, TYPE_OF(T)), \
              T *dest, const T *source, int nreduce, SH_ACTIVE_SET, G_GNUC_UNUSED T *pWrk)

T3E_SHMEM_RMA(TYPED, _)
ON_TEAM(void, 1, , mem)
ON_SET(32)
ON_SET(64)
T3E_SHMEM_REDUCTIONS(REDUCE, _ALL)
T3E_SHMEM_REDUCTIONS(TO_ALL, _DISTINCT)
/* clang-format on */
