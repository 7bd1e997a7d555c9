/* Every call whose name starts with shmem. Include <shmem.h> or <pshmem.h>, not this: each reads it once,
 * with T3E_SHMEM_NAME giving the prefix. */

/* Keeps -pedantic quiet in C89, which has no long long, complex types or variadic macros. */
#pragma GCC system_header

/* clang-format off */
#define T3E_CALL(RESULT, NAME, ...) RESULT T3E_SHMEM_NAME(NAME)(__VA_ARGS__);
/* A call, and its twin that takes a context first. */
#define T3E_CALLS(RESULT, NAME, ...) \
    T3E_CALL(RESULT, NAME, __VA_ARGS__) T3E_CALL(RESULT, _ctx##NAME, shmem_ctx_t ctx, __VA_ARGS__)
#define T3E_ACTIVE_SET int PE_start, int logPE_stride, int PE_size

/* Starting, ending and asking. */
T3E_CALL(void, _init, void)
T3E_CALL(int, _init_thread, int requested, int *provided)
T3E_CALL(void, _query_thread, int *provided)
T3E_CALL(void, _finalize, void)
__attribute__((__noreturn__)) T3E_CALL(void, _global_exit, int status)
T3E_CALL(int, _my_pe, void)
T3E_CALL(int, _n_pes, void)
T3E_CALL(int, _pe_accessible, int pe)
T3E_CALL(int, _addr_accessible, const void *addr, int pe)
T3E_CALL(void *, _ptr, const void *dest, int pe)
T3E_CALL(void, _info_get_version, int *major, int *minor)
T3E_CALL(void, _info_get_name, char *name)
T3E_CALL(void, _pcontrol, int level, ...)

/* The symmetric heap. */
T3E_CALL(void *, _malloc, size_t bytes)
T3E_CALL(void *, _malloc_with_hints, size_t bytes, long hints)
T3E_CALL(void *, _calloc, size_t count, size_t bytes)
T3E_CALL(void *, _align, size_t alignment, size_t bytes)
T3E_CALL(void *, _realloc, void *ptr, size_t bytes)
T3E_CALL(void, _free, void *ptr)

/* Teams and contexts. */
T3E_CALL(int, _team_my_pe, shmem_team_t team)
T3E_CALL(int, _team_n_pes, shmem_team_t team)
T3E_CALL(int, _team_get_config, shmem_team_t team, long config_mask, shmem_team_config_t *config)
T3E_CALL(int, _team_translate_pe, shmem_team_t src_team, int src_pe, shmem_team_t dest_team)
T3E_CALL(int, _team_split_strided, shmem_team_t parent_team, int start, int stride, int count,
         const shmem_team_config_t *config, long config_mask, shmem_team_t *new_team)
T3E_CALL(int, _team_split_2d, shmem_team_t parent_team, int xrange,
         const shmem_team_config_t *xaxis_config, long xaxis_mask, shmem_team_t *xaxis_team,
         const shmem_team_config_t *yaxis_config, long yaxis_mask, shmem_team_t *yaxis_team)
T3E_CALL(void, _team_destroy, shmem_team_t team)
T3E_CALL(void *, _team_ptr, shmem_team_t team, const void *dest, int pe)
T3E_CALL(int, _team_create_ctx, shmem_team_t team, long options, shmem_ctx_t *ctx)
T3E_CALL(int, _ctx_create, long options, shmem_ctx_t *ctx)
T3E_CALL(void, _ctx_destroy, shmem_ctx_t ctx)
T3E_CALL(int, _ctx_get_team, shmem_ctx_t ctx, shmem_team_t *team)

/* Puts and gets. */
#define T3E_BLOCKS(T, PUT, GET) \
    T3E_CALLS(void, PUT, T *dest, const T *source, size_t nelems, int pe) \
    T3E_CALLS(void, PUT##_nbi, T *dest, const T *source, size_t nelems, int pe) \
    T3E_CALLS(void, GET, T *dest, const T *source, size_t nelems, int pe) \
    T3E_CALLS(void, GET##_nbi, T *dest, const T *source, size_t nelems, int pe) \
    T3E_CALLS(void, PUT##_signal, T *dest, const T *source, size_t nelems, uint64_t *sig_addr, \
              uint64_t sig_value, int sig_op, int pe) \
    T3E_CALLS(void, PUT##_signal_nbi, T *dest, const T *source, size_t nelems, uint64_t *sig_addr, \
              uint64_t sig_value, int sig_op, int pe)
#define T3E_STRIDED(T, NAME) \
    T3E_CALLS(void, NAME, T *dest, const T *source, ptrdiff_t dst, ptrdiff_t sst, size_t nelems, int pe)
#define T3E_TYPED(T, N, A) \
    T3E_BLOCKS(T, N##_put, N##_get) T3E_STRIDED(T, N##_iput) T3E_STRIDED(T, N##_iget) \
    T3E_CALLS(void, N##_p, T *dest, T value, int pe) \
    T3E_CALLS(T, N##_g, const T *source, int pe)
#define T3E_SIZED(BITS) \
    T3E_BLOCKS(void, _put##BITS, _get##BITS) T3E_STRIDED(void, _iput##BITS) T3E_STRIDED(void, _iget##BITS)
T3E_SHMEM_RMA(T3E_TYPED, _)
T3E_SHMEM_SIZES(T3E_SIZED)
T3E_BLOCKS(void, _putmem, _getmem)

/* Atomics. */
#define T3E_UPDATE(T, N, OP) \
    T3E_CALLS(void, N##_atomic##OP, T *dest, T value, int pe) \
    T3E_CALLS(T, N##_atomic_fetch##OP, T *dest, T value, int pe) \
    T3E_CALLS(void, N##_atomic_fetch##OP##_nbi, T *fetch, T *dest, T value, int pe)
#define T3E_AMO(T, N, A) \
    T3E_UPDATE(T, N, _add) \
    T3E_CALLS(void, N##_atomic_inc, T *dest, int pe) \
    T3E_CALLS(T, N##_atomic_fetch_inc, T *dest, int pe) \
    T3E_CALLS(void, N##_atomic_fetch_inc_nbi, T *fetch, T *dest, int pe) \
    T3E_CALLS(T, N##_atomic_compare_swap, T *dest, T cond, T value, int pe) \
    T3E_CALLS(void, N##_atomic_compare_swap_nbi, T *fetch, T *dest, T cond, T value, int pe)
#define T3E_EXTENDED(T, N, A) \
    T3E_CALLS(T, N##_atomic_fetch, const T *source, int pe) \
    T3E_CALLS(void, N##_atomic_fetch_nbi, T *fetch, const T *source, int pe) \
    T3E_CALLS(void, N##_atomic_set, T *dest, T value, int pe) \
    T3E_CALLS(T, N##_atomic_swap, T *dest, T value, int pe) \
    T3E_CALLS(void, N##_atomic_swap_nbi, T *fetch, T *dest, T value, int pe)
#define T3E_OLD_AMO(T, N, A) \
    T3E_CALL(void, N##_add, T *dest, T value, int pe) \
    T3E_CALL(T, N##_fadd, T *dest, T value, int pe) \
    T3E_CALL(void, N##_inc, T *dest, int pe) \
    T3E_CALL(T, N##_finc, T *dest, int pe) \
    T3E_CALL(T, N##_cswap, T *dest, T cond, T value, int pe) \
    T3E_CALL(T, N##_mswap, T *dest, T mask, T value, int pe)
#define T3E_OLD_EXTENDED(T, N, A) \
    T3E_CALL(T, N##_fetch, const T *source, int pe) \
    T3E_CALL(void, N##_set, T *dest, T value, int pe) \
    T3E_CALL(T, N##_swap, T *dest, T value, int pe)
T3E_SHMEM_AMO(T3E_AMO, _)
T3E_SHMEM_EXTENDED(T3E_EXTENDED, _)
T3E_SHMEM_BITWISE(T3E_UPDATE, _and)
T3E_SHMEM_BITWISE(T3E_UPDATE, _or)
T3E_SHMEM_BITWISE(T3E_UPDATE, _xor)
T3E_SHMEM_OLD_AMO(T3E_OLD_AMO, _)
T3E_SHMEM_OLD_EXTENDED(T3E_OLD_EXTENDED, _)
T3E_CALL(long, _swap, long *dest, long value, int pe)

/* Waiting and testing. */
#define T3E_SEVERAL(T, NAME, ALL, VECTOR, VALUE) \
    T3E_CALL(ALL, NAME##_all##VECTOR, T *ivars, size_t nelems, const int *status, int cmp, VALUE) \
    T3E_CALL(size_t, NAME##_any##VECTOR, T *ivars, size_t nelems, const int *status, int cmp, VALUE) \
    T3E_CALL(size_t, NAME##_some##VECTOR, T *ivars, size_t nelems, size_t *indices, const int *status, \
             int cmp, VALUE)
#define T3E_WATCH(T, NAME, RESULT) \
    T3E_CALL(RESULT, NAME, T *ivar, int cmp, T cmp_value) \
    T3E_SEVERAL(T, NAME, RESULT, , T cmp_value) T3E_SEVERAL(T, NAME, RESULT, _vector, T *cmp_values)
#define T3E_WAIT(T, N, A) \
    T3E_WATCH(T, N##_wait_until, void) T3E_WATCH(T, N##_test, int) \
    T3E_CALL(void, N##_wait, T *ivar, T cmp_value)
T3E_SHMEM_WAIT(T3E_WAIT, _)
T3E_CALL(void, _wait, long *ivar, long cmp_value)
T3E_CALL(void, _wait_until, long *ivar, int cmp, long cmp_value)
T3E_CALL(uint64_t, _signal_fetch, const uint64_t *sig_addr)
T3E_CALL(uint64_t, _signal_wait_until, uint64_t *sig_addr, int cmp, uint64_t cmp_value)

/* Order, locks and barriers. */
T3E_CALL(void, _fence, void)
T3E_CALL(void, _quiet, void)
T3E_CALL(void, _ctx_fence, shmem_ctx_t ctx)
T3E_CALL(void, _ctx_quiet, shmem_ctx_t ctx)
T3E_CALL(void, _set_lock, long *lock)
T3E_CALL(int, _test_lock, long *lock)
T3E_CALL(void, _clear_lock, long *lock)
T3E_CALL(void, _barrier_all, void)
T3E_CALL(void, _sync_all, void)
T3E_CALL(int, _team_sync, shmem_team_t team)
T3E_CALL(void, _barrier, T3E_ACTIVE_SET, long *pSync)
T3E_CALL(void, _sync, T3E_ACTIVE_SET, long *pSync)

/* Collectives on teams, and on active sets. */
#define T3E_ON_TEAM(T, N, MEM) \
    T3E_CALL(int, N##_broadcast##MEM, shmem_team_t team, T *dest, const T *source, size_t nelems, \
             int PE_root) \
    T3E_CALL(int, N##_collect##MEM, shmem_team_t team, T *dest, const T *source, size_t nelems) \
    T3E_CALL(int, N##_fcollect##MEM, shmem_team_t team, T *dest, const T *source, size_t nelems) \
    T3E_CALL(int, N##_alltoall##MEM, shmem_team_t team, T *dest, const T *source, size_t nelems) \
    T3E_CALL(int, N##_alltoalls##MEM, shmem_team_t team, T *dest, const T *source, ptrdiff_t dst, \
             ptrdiff_t sst, size_t nelems)
#define T3E_ON_SET(BITS) \
    T3E_CALL(void, _broadcast##BITS, void *dest, const void *source, size_t nelems, int PE_root, \
             T3E_ACTIVE_SET, long *pSync) \
    T3E_CALL(void, _collect##BITS, void *dest, const void *source, size_t nelems, T3E_ACTIVE_SET, \
             long *pSync) \
    T3E_CALL(void, _fcollect##BITS, void *dest, const void *source, size_t nelems, T3E_ACTIVE_SET, \
             long *pSync) \
    T3E_CALL(void, _alltoall##BITS, void *dest, const void *source, size_t nelems, T3E_ACTIVE_SET, \
             long *pSync) \
    T3E_CALL(void, _alltoalls##BITS, void *dest, const void *source, ptrdiff_t dst, ptrdiff_t sst, \
             size_t nelems, T3E_ACTIVE_SET, long *pSync)
#define T3E_REDUCE(T, N, OP) \
    T3E_CALL(int, N##OP##_reduce, shmem_team_t team, T *dest, const T *source, size_t nreduce)
#define T3E_TO_ALL(T, N, OP) \
    T3E_CALL(void, N##OP##_to_all, T *dest, const T *source, int nreduce, T3E_ACTIVE_SET, T *pWrk, \
             long *pSync)
T3E_SHMEM_RMA(T3E_ON_TEAM, )
T3E_ON_TEAM(void, , mem)
T3E_ON_SET(32)
T3E_ON_SET(64)
T3E_SHMEM_REDUCTIONS(T3E_REDUCE, _ALL)
T3E_SHMEM_REDUCTIONS(T3E_TO_ALL, _DISTINCT)

/* The T3E keeps its caches coherent, so these have nothing to do. */
T3E_CALL(void, _clear_cache_inv, void)
T3E_CALL(void, _set_cache_inv, void)
T3E_CALL(void, _udcflush, void)
T3E_CALL(void, _clear_cache_line_inv, void *dest)
T3E_CALL(void, _set_cache_line_inv, void *dest)
T3E_CALL(void, _udcflush_line, void *dest)
/* clang-format on */

#undef T3E_CALL
#undef T3E_CALLS
#undef T3E_ACTIVE_SET
#undef T3E_BLOCKS
#undef T3E_STRIDED
#undef T3E_TYPED
#undef T3E_SIZED
#undef T3E_UPDATE
#undef T3E_AMO
#undef T3E_EXTENDED
#undef T3E_OLD_AMO
#undef T3E_OLD_EXTENDED
#undef T3E_SEVERAL
#undef T3E_WATCH
#undef T3E_WAIT
#undef T3E_ON_TEAM
#undef T3E_ON_SET
#undef T3E_REDUCE
#undef T3E_TO_ALL
