/* The atomics, of every type and by their old names too. */
#include "ipc/shmem/access.h"

/* Floating values travel as their bits, so operands come by address. */
G_GNUC_NO_INLINE static void apply(struct sh_context *context, enum sh_operation operation, const void *word,
                                   size_t width, const void *operands, void *fetched, int pe,
                                   enum sh_mode mode)
{
    struct sh_atomic atomic = {operation, width, word, sh_word_load(operands, width),
                               sh_word_load((const char *)operands + width, width)};
    sh_atomic(context, &atomic, fetched, pe, mode);
}

/* clang-format off */
#define APPLY(T, OP, VALUE, COND, FETCHED, MODE) \
    apply(context, OP, dest, sizeof(T), (T[]){VALUE, COND}, FETCHED, pe, MODE)
#define FETCH(T, OP, VALUE, COND) T old; APPLY(T, OP, VALUE, COND, &old, SH_BLOCKING); return old

/* The three forms: with no result, with one, and with one that comes later. */
#define PLAIN(DEFINE, T, NAME, OP, VALUE, ...) \
    DEFINE(void, NAME, APPLY(T, OP, VALUE, 0, NULL, SH_NONBLOCKING), __VA_ARGS__, int pe)
#define FETCHING(DEFINE, T, NAME, OP, VALUE, COND, ...) \
    DEFINE(T, NAME, FETCH(T, OP, VALUE, COND), __VA_ARGS__, int pe)
#define BOTH_FETCHING(T, NAME, OP, VALUE, COND, ...) \
    FETCHING(SH_TWINS, T, NAME, OP, VALUE, COND, __VA_ARGS__) \
    SH_TWINS(void, NAME##_nbi, APPLY(T, OP, VALUE, COND, fetch, SH_NONBLOCKING), T *fetch, __VA_ARGS__, int pe)

#define UPDATE(T, N, NAME, OP) \
    PLAIN(SH_TWINS, T, N##_atomic##NAME, OP, value, T *dest, T value) \
    BOTH_FETCHING(T, N##_atomic_fetch##NAME, OP, value, 0, T *dest, T value)
#define ARITHMETIC(T, N, A) \
    UPDATE(T, N, _add, SH_ADD) \
    PLAIN(SH_TWINS, T, N##_atomic_inc, SH_ADD, 1, T *dest) \
    BOTH_FETCHING(T, N##_atomic_fetch_inc, SH_ADD, 1, 0, T *dest) \
    BOTH_FETCHING(T, N##_atomic_compare_swap, SH_COMPARE_SET, value, cond, T *dest, T cond, T value)
#define EXTENDED(T, N, A) \
    BOTH_FETCHING(T, N##_atomic_fetch, SH_FETCH, 0, 0, const T *dest) \
    PLAIN(SH_TWINS, T, N##_atomic_set, SH_SET, value, T *dest, T value) \
    BOTH_FETCHING(T, N##_atomic_swap, SH_SET, value, 0, T *dest, T value)
#define BITWISE(T, N, A) UPDATE(T, N, _and, SH_AND) UPDATE(T, N, _or, SH_OR) UPDATE(T, N, _xor, SH_XOR)

#define OLD_ARITHMETIC(T, N, A) \
    PLAIN(SH_SINGLE, T, N##_add, SH_ADD, value, T *dest, T value) \
    PLAIN(SH_SINGLE, T, N##_inc, SH_ADD, 1, T *dest) \
    FETCHING(SH_SINGLE, T, N##_fadd, SH_ADD, value, 0, T *dest, T value) \
    FETCHING(SH_SINGLE, T, N##_finc, SH_ADD, 1, 0, T *dest) \
    FETCHING(SH_SINGLE, T, N##_cswap, SH_COMPARE_SET, value, cond, T *dest, T cond, T value) \
    FETCHING(SH_SINGLE, T, N##_mswap, SH_MASKED_SET, value, mask, T *dest, T mask, T value)
#define OLD_EXTENDED(T, N, A) \
    FETCHING(SH_SINGLE, T, N##_fetch, SH_FETCH, 0, 0, const T *dest) \
    PLAIN(SH_SINGLE, T, N##_set, SH_SET, value, T *dest, T value) \
    FETCHING(SH_SINGLE, T, N##_swap, SH_SET, value, 0, T *dest, T value)

T3E_SHMEM_AMO(ARITHMETIC, _)
T3E_SHMEM_EXTENDED(EXTENDED, _)
T3E_SHMEM_BITWISE(BITWISE, _)
T3E_SHMEM_OLD_AMO(OLD_ARITHMETIC, _)
T3E_SHMEM_OLD_EXTENDED(OLD_EXTENDED, _)
FETCHING(SH_SINGLE, long, _swap, SH_SET, value, 0, long *dest, long value)
/* clang-format on */
