/* The types from which SHMEM's families of calls are generated. Include <shmem.h>, not this.
 *
 * A list applies X(TYPE, _NAME, ARGUMENT) to each of its types. A *_DISTINCT list leaves out those that are
 * another's alias, as _Generic requires. Names start with _ so that a program's macros cannot alter them. */
#pragma once

/* Keeps -pedantic quiet in C89, which has no long long, complex types or variadic macros. */
#pragma GCC system_header

/* clang-format off */
#define T3E_SHMEM_SIGNED(X, A) X(int, _int, A) X(long, _long, A) X(long long, _longlong, A)
#define T3E_SHMEM_UNSIGNED(X, A) \
    X(unsigned, _uint, A) X(unsigned long, _ulong, A) X(unsigned long long, _ulonglong, A)
#define T3E_SHMEM_SHORT(X, A) X(short, _short, A) X(unsigned short, _ushort, A)
#define T3E_SHMEM_CHAR(X, A) X(char, _char, A) X(signed char, _schar, A) X(unsigned char, _uchar, A)
#define T3E_SHMEM_FLOATING(X, A) X(float, _float, A) X(double, _double, A)
#define T3E_SHMEM_REAL(X, A) T3E_SHMEM_FLOATING(X, A) X(long double, _longdouble, A)
#define T3E_SHMEM_COMPLEX(X, A) X(float _Complex, _complexf, A) X(double _Complex, _complexd, A)
#define T3E_SHMEM_EXACT_SIGNED(X, A) X(int32_t, _int32, A) X(int64_t, _int64, A)
#define T3E_SHMEM_EXACT_UNSIGNED(X, A) X(uint32_t, _uint32, A) X(uint64_t, _uint64, A)
#define T3E_SHMEM_WIDE_ALIASES(X, A) \
    T3E_SHMEM_EXACT_SIGNED(X, A) T3E_SHMEM_EXACT_UNSIGNED(X, A) X(size_t, _size, A) X(ptrdiff_t, _ptrdiff, A)
#define T3E_SHMEM_ALIASES(X, A) \
    X(int8_t, _int8, A) X(int16_t, _int16, A) X(uint8_t, _uint8, A) X(uint16_t, _uint16, A) \
    T3E_SHMEM_WIDE_ALIASES(X, A)

/* Atomics: arithmetic ones; fetch, set and swap; bitwise ones; and those with the names of before 1.4. */
#define T3E_SHMEM_AMO_DISTINCT(X, A) T3E_SHMEM_SIGNED(X, A) T3E_SHMEM_UNSIGNED(X, A)
#define T3E_SHMEM_AMO(X, A) T3E_SHMEM_AMO_DISTINCT(X, A) T3E_SHMEM_WIDE_ALIASES(X, A)
#define T3E_SHMEM_EXTENDED_DISTINCT(X, A) T3E_SHMEM_AMO_DISTINCT(X, A) T3E_SHMEM_FLOATING(X, A)
#define T3E_SHMEM_EXTENDED(X, A) T3E_SHMEM_AMO(X, A) T3E_SHMEM_FLOATING(X, A)
#define T3E_SHMEM_BITWISE_DISTINCT(X, A) T3E_SHMEM_UNSIGNED(X, A) T3E_SHMEM_EXACT_SIGNED(X, A)
#define T3E_SHMEM_BITWISE(X, A) T3E_SHMEM_BITWISE_DISTINCT(X, A) T3E_SHMEM_EXACT_UNSIGNED(X, A)
#define T3E_SHMEM_OLD_AMO(X, A) X(short, _short, A) T3E_SHMEM_SIGNED(X, A)
#define T3E_SHMEM_OLD_EXTENDED(X, A) T3E_SHMEM_OLD_AMO(X, A) T3E_SHMEM_FLOATING(X, A)

/* Waiting and testing. */
#define T3E_SHMEM_WAIT_DISTINCT(X, A) T3E_SHMEM_SHORT(X, A) T3E_SHMEM_AMO_DISTINCT(X, A)
#define T3E_SHMEM_WAIT(X, A) T3E_SHMEM_SHORT(X, A) T3E_SHMEM_AMO(X, A)

/* Bitwise reductions; transfers, minimum and maximum; sum and product. */
#define T3E_SHMEM_INTEGER_DISTINCT(X, A) T3E_SHMEM_CHAR(X, A) T3E_SHMEM_WAIT_DISTINCT(X, A)
#define T3E_SHMEM_INTEGER(X, A) T3E_SHMEM_INTEGER_DISTINCT(X, A) T3E_SHMEM_ALIASES(X, A)
#define T3E_SHMEM_RMA_DISTINCT(X, A) T3E_SHMEM_INTEGER_DISTINCT(X, A) T3E_SHMEM_REAL(X, A)
#define T3E_SHMEM_RMA(X, A) T3E_SHMEM_INTEGER(X, A) T3E_SHMEM_REAL(X, A)
#define T3E_SHMEM_NUMBER_DISTINCT(X, A) T3E_SHMEM_RMA_DISTINCT(X, A) T3E_SHMEM_COMPLEX(X, A)
#define T3E_SHMEM_NUMBER(X, A) T3E_SHMEM_RMA(X, A) T3E_SHMEM_COMPLEX(X, A)

/* Each reduction with its types. Pass _DISTINCT or _ALL. */
#define T3E_SHMEM_INTEGER_ALL T3E_SHMEM_INTEGER
#define T3E_SHMEM_RMA_ALL T3E_SHMEM_RMA
#define T3E_SHMEM_NUMBER_ALL T3E_SHMEM_NUMBER
#define T3E_SHMEM_REDUCTIONS(X, WHICH) \
    T3E_SHMEM_INTEGER##WHICH(X, _and) T3E_SHMEM_INTEGER##WHICH(X, _or) T3E_SHMEM_INTEGER##WHICH(X, _xor) \
    T3E_SHMEM_RMA##WHICH(X, _min) T3E_SHMEM_RMA##WHICH(X, _max) \
    T3E_SHMEM_NUMBER##WHICH(X, _sum) T3E_SHMEM_NUMBER##WHICH(X, _prod)

/* Untyped calls, by the bits of an element. */
#define T3E_SHMEM_SIZES(X) X(8) X(16) X(32) X(64) X(128)
/* clang-format on */
