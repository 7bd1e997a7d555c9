/* SHMEM's C11 type-generic calls. Include <shmem.h>, not this. */
#pragma once

/* clang-format off */
#define T3E_SHMEM_FIRST(a, ...) (a)
#define T3E_SHMEM_SECOND(a, b, ...) (b)
#define T3E_SHMEM_CASE(T, N, CALL) , T: shmem##N##CALL
#define T3E_SHMEM_CTX_CASE(T, N, CALL) , T: shmem_ctx##N##CALL

/* These choose by what the first argument points to; by the second; or by the first that is no context. */
#define T3E_SHMEM_PLAIN(TYPES, CALL, ...) \
    _Generic(*T3E_SHMEM_FIRST(__VA_ARGS__, 0) T3E_SHMEM##TYPES(T3E_SHMEM_CASE, CALL))(__VA_ARGS__)
#define T3E_SHMEM_TEAM(TYPES, CALL, ...) \
    _Generic(*T3E_SHMEM_SECOND(__VA_ARGS__, 0) T3E_SHMEM##TYPES(T3E_SHMEM_CASE, CALL))(__VA_ARGS__)
#define T3E_SHMEM_IF_CTX(YES, NO, ...) \
    _Generic(T3E_SHMEM_FIRST(__VA_ARGS__, 0), shmem_ctx_t: YES, default: NO)
#define T3E_SHMEM_OBJECT(...) \
    *T3E_SHMEM_IF_CTX(T3E_SHMEM_SECOND(__VA_ARGS__, 0), T3E_SHMEM_FIRST(__VA_ARGS__, 0), __VA_ARGS__)
#define T3E_SHMEM_CTX(TYPES, CALL, ...) \
    T3E_SHMEM_IF_CTX(_Generic(T3E_SHMEM_OBJECT(__VA_ARGS__) T3E_SHMEM##TYPES(T3E_SHMEM_CTX_CASE, CALL)), \
                     _Generic(T3E_SHMEM_OBJECT(__VA_ARGS__) T3E_SHMEM##TYPES(T3E_SHMEM_CASE, CALL)), \
                     __VA_ARGS__)(__VA_ARGS__)

#define shmem_put(...) T3E_SHMEM_CTX(_RMA_DISTINCT, _put, __VA_ARGS__)
#define shmem_put_nbi(...) T3E_SHMEM_CTX(_RMA_DISTINCT, _put_nbi, __VA_ARGS__)
#define shmem_put_signal(...) T3E_SHMEM_CTX(_RMA_DISTINCT, _put_signal, __VA_ARGS__)
#define shmem_put_signal_nbi(...) T3E_SHMEM_CTX(_RMA_DISTINCT, _put_signal_nbi, __VA_ARGS__)
#define shmem_p(...) T3E_SHMEM_CTX(_RMA_DISTINCT, _p, __VA_ARGS__)
#define shmem_iput(...) T3E_SHMEM_CTX(_RMA_DISTINCT, _iput, __VA_ARGS__)
#define shmem_get(...) T3E_SHMEM_CTX(_RMA_DISTINCT, _get, __VA_ARGS__)
#define shmem_get_nbi(...) T3E_SHMEM_CTX(_RMA_DISTINCT, _get_nbi, __VA_ARGS__)
#define shmem_g(...) T3E_SHMEM_CTX(_RMA_DISTINCT, _g, __VA_ARGS__)
#define shmem_iget(...) T3E_SHMEM_CTX(_RMA_DISTINCT, _iget, __VA_ARGS__)

#define shmem_atomic_fetch(...) T3E_SHMEM_CTX(_EXTENDED_DISTINCT, _atomic_fetch, __VA_ARGS__)
#define shmem_atomic_fetch_nbi(...) T3E_SHMEM_CTX(_EXTENDED_DISTINCT, _atomic_fetch_nbi, __VA_ARGS__)
#define shmem_atomic_set(...) T3E_SHMEM_CTX(_EXTENDED_DISTINCT, _atomic_set, __VA_ARGS__)
#define shmem_atomic_swap(...) T3E_SHMEM_CTX(_EXTENDED_DISTINCT, _atomic_swap, __VA_ARGS__)
#define shmem_atomic_swap_nbi(...) T3E_SHMEM_CTX(_EXTENDED_DISTINCT, _atomic_swap_nbi, __VA_ARGS__)
#define shmem_atomic_compare_swap(...) T3E_SHMEM_CTX(_AMO_DISTINCT, _atomic_compare_swap, __VA_ARGS__)
#define shmem_atomic_compare_swap_nbi(...) T3E_SHMEM_CTX(_AMO_DISTINCT, _atomic_compare_swap_nbi, __VA_ARGS__)
#define shmem_atomic_inc(...) T3E_SHMEM_CTX(_AMO_DISTINCT, _atomic_inc, __VA_ARGS__)
#define shmem_atomic_fetch_inc(...) T3E_SHMEM_CTX(_AMO_DISTINCT, _atomic_fetch_inc, __VA_ARGS__)
#define shmem_atomic_fetch_inc_nbi(...) T3E_SHMEM_CTX(_AMO_DISTINCT, _atomic_fetch_inc_nbi, __VA_ARGS__)
#define shmem_atomic_add(...) T3E_SHMEM_CTX(_AMO_DISTINCT, _atomic_add, __VA_ARGS__)
#define shmem_atomic_fetch_add(...) T3E_SHMEM_CTX(_AMO_DISTINCT, _atomic_fetch_add, __VA_ARGS__)
#define shmem_atomic_fetch_add_nbi(...) T3E_SHMEM_CTX(_AMO_DISTINCT, _atomic_fetch_add_nbi, __VA_ARGS__)
#define shmem_atomic_and(...) T3E_SHMEM_CTX(_BITWISE_DISTINCT, _atomic_and, __VA_ARGS__)
#define shmem_atomic_fetch_and(...) T3E_SHMEM_CTX(_BITWISE_DISTINCT, _atomic_fetch_and, __VA_ARGS__)
#define shmem_atomic_fetch_and_nbi(...) T3E_SHMEM_CTX(_BITWISE_DISTINCT, _atomic_fetch_and_nbi, __VA_ARGS__)
#define shmem_atomic_or(...) T3E_SHMEM_CTX(_BITWISE_DISTINCT, _atomic_or, __VA_ARGS__)
#define shmem_atomic_fetch_or(...) T3E_SHMEM_CTX(_BITWISE_DISTINCT, _atomic_fetch_or, __VA_ARGS__)
#define shmem_atomic_fetch_or_nbi(...) T3E_SHMEM_CTX(_BITWISE_DISTINCT, _atomic_fetch_or_nbi, __VA_ARGS__)
#define shmem_atomic_xor(...) T3E_SHMEM_CTX(_BITWISE_DISTINCT, _atomic_xor, __VA_ARGS__)
#define shmem_atomic_fetch_xor(...) T3E_SHMEM_CTX(_BITWISE_DISTINCT, _atomic_fetch_xor, __VA_ARGS__)
#define shmem_atomic_fetch_xor_nbi(...) T3E_SHMEM_CTX(_BITWISE_DISTINCT, _atomic_fetch_xor_nbi, __VA_ARGS__)

#define shmem_fetch(...) shmem_atomic_fetch(__VA_ARGS__)
#define shmem_set(...) shmem_atomic_set(__VA_ARGS__)
#define shmem_swap(...) shmem_atomic_swap(__VA_ARGS__)
#define shmem_cswap(...) shmem_atomic_compare_swap(__VA_ARGS__)
#define shmem_inc(...) shmem_atomic_inc(__VA_ARGS__)
#define shmem_finc(...) shmem_atomic_fetch_inc(__VA_ARGS__)
#define shmem_add(...) shmem_atomic_add(__VA_ARGS__)
#define shmem_fadd(...) shmem_atomic_fetch_add(__VA_ARGS__)

#define shmem_wait(...) T3E_SHMEM_PLAIN(_WAIT_DISTINCT, _wait, __VA_ARGS__)
#define shmem_wait_until(...) T3E_SHMEM_PLAIN(_WAIT_DISTINCT, _wait_until, __VA_ARGS__)
#define shmem_wait_until_all(...) T3E_SHMEM_PLAIN(_WAIT_DISTINCT, _wait_until_all, __VA_ARGS__)
#define shmem_wait_until_any(...) T3E_SHMEM_PLAIN(_WAIT_DISTINCT, _wait_until_any, __VA_ARGS__)
#define shmem_wait_until_some(...) T3E_SHMEM_PLAIN(_WAIT_DISTINCT, _wait_until_some, __VA_ARGS__)
#define shmem_wait_until_all_vector(...) T3E_SHMEM_PLAIN(_WAIT_DISTINCT, _wait_until_all_vector, __VA_ARGS__)
#define shmem_wait_until_any_vector(...) T3E_SHMEM_PLAIN(_WAIT_DISTINCT, _wait_until_any_vector, __VA_ARGS__)
#define shmem_wait_until_some_vector(...) \
    T3E_SHMEM_PLAIN(_WAIT_DISTINCT, _wait_until_some_vector, __VA_ARGS__)
#define shmem_test(...) T3E_SHMEM_PLAIN(_WAIT_DISTINCT, _test, __VA_ARGS__)
#define shmem_test_all(...) T3E_SHMEM_PLAIN(_WAIT_DISTINCT, _test_all, __VA_ARGS__)
#define shmem_test_any(...) T3E_SHMEM_PLAIN(_WAIT_DISTINCT, _test_any, __VA_ARGS__)
#define shmem_test_some(...) T3E_SHMEM_PLAIN(_WAIT_DISTINCT, _test_some, __VA_ARGS__)
#define shmem_test_all_vector(...) T3E_SHMEM_PLAIN(_WAIT_DISTINCT, _test_all_vector, __VA_ARGS__)
#define shmem_test_any_vector(...) T3E_SHMEM_PLAIN(_WAIT_DISTINCT, _test_any_vector, __VA_ARGS__)
#define shmem_test_some_vector(...) T3E_SHMEM_PLAIN(_WAIT_DISTINCT, _test_some_vector, __VA_ARGS__)

#define shmem_broadcast(...) T3E_SHMEM_TEAM(_RMA_DISTINCT, _broadcast, __VA_ARGS__)
#define shmem_collect(...) T3E_SHMEM_TEAM(_RMA_DISTINCT, _collect, __VA_ARGS__)
#define shmem_fcollect(...) T3E_SHMEM_TEAM(_RMA_DISTINCT, _fcollect, __VA_ARGS__)
#define shmem_alltoall(...) T3E_SHMEM_TEAM(_RMA_DISTINCT, _alltoall, __VA_ARGS__)
#define shmem_alltoalls(...) T3E_SHMEM_TEAM(_RMA_DISTINCT, _alltoalls, __VA_ARGS__)
#define shmem_min_reduce(...) T3E_SHMEM_TEAM(_RMA_DISTINCT, _min_reduce, __VA_ARGS__)
#define shmem_max_reduce(...) T3E_SHMEM_TEAM(_RMA_DISTINCT, _max_reduce, __VA_ARGS__)
#define shmem_and_reduce(...) T3E_SHMEM_TEAM(_INTEGER_DISTINCT, _and_reduce, __VA_ARGS__)
#define shmem_or_reduce(...) T3E_SHMEM_TEAM(_INTEGER_DISTINCT, _or_reduce, __VA_ARGS__)
#define shmem_xor_reduce(...) T3E_SHMEM_TEAM(_INTEGER_DISTINCT, _xor_reduce, __VA_ARGS__)
#define shmem_sum_reduce(...) T3E_SHMEM_TEAM(_NUMBER_DISTINCT, _sum_reduce, __VA_ARGS__)
#define shmem_prod_reduce(...) T3E_SHMEM_TEAM(_NUMBER_DISTINCT, _prod_reduce, __VA_ARGS__)
#define shmem_sync(...) \
    _Generic(T3E_SHMEM_FIRST(__VA_ARGS__, 0), shmem_team_t: shmem_team_sync, default: shmem_sync)(__VA_ARGS__)
/* clang-format on */
