/* What the host's library functions cost a program from t3ecc 1.0, which counts only blocks. Later programs
 * pay the prices in pe/cost/hooks/libc.c instead. */
#include "kernel/libc/variables.h"
#include "pe/cost/meter.h"

#include <math.h>
#include <string.h>

/* Less than this is covered by the charge for the caller's block. */
enum { LEAST_CHARGED_BYTES = 64 };

static void charge_bytes(size_t bytes)
{
    if (bytes >= LEAST_CHARGED_BYTES && !current_task->meter->counter)
        task_compute_ps(current_task, (int64_t)MIN(bytes, (size_t)1 << 36) * current_task->byte_ps);
}

static void charge_maths(void)
{
    if (!current_task->meter->counter)
        task_compute_ps(current_task, current_task->maths_ps);
}

#define CHARGED(charge, type, name, parameters, arguments)                                                   \
    LIBC(type, name, parameters)                                                                             \
    {                                                                                                        \
        type result = name arguments;                                                                        \
        charge;                                                                                              \
        return result;                                                                                       \
    }

/* One such call can fill the host's memory, so it may be cut short. */
#define ON_BYTES(type, name, first, second)                                                                  \
    LIBC(type, name, (first a, second b, size_t bytes))                                                      \
    {                                                                                                        \
        current_task->is_filling_memory = true;                                                              \
        type result = name(a, b, bytes);                                                                     \
        current_task->is_filling_memory = false;                                                             \
        charge_bytes(bytes);                                                                                 \
        return result;                                                                                       \
    }

#define EACH_PRECISION(define, name) define(double, name) define(float, name##f) define(long double, name##l)
#define OF_ONE(type, name) CHARGED(charge_maths(), type, name, (type x), (x))
#define OF_TWO(type, name) CHARGED(charge_maths(), type, name, (type x, type y), (x, y))
#define UNARY(name) EACH_PRECISION(OF_ONE, name)
#define BINARY(name) EACH_PRECISION(OF_TWO, name)

/* The compiler turns a sine and a cosine of one angle into this. */
#define SINE_AND_COSINE(type, name)                                                                          \
    LIBC(void, name, (type x, type * sine, type * cosine))                                                   \
    {                                                                                                        \
        name(x, sine, cosine);                                                                               \
        charge_maths();                                                                                      \
        charge_maths();                                                                                      \
    }

/* It leaves the sign in a variable. */
#define LOG_GAMMA(type, name)                                                                                \
    LIBC(type, name, (type x))                                                                               \
    {                                                                                                        \
        type result = name##_r(x, &variables_of(current_rank())->gamma_sign);                                \
        charge_maths();                                                                                      \
        return result;                                                                                       \
    }

/* clang-format off */
ON_BYTES(void *, memcpy, void *, const void *)
ON_BYTES(void *, memmove, void *, const void *)
ON_BYTES(void *, mempcpy, void *, const void *)
ON_BYTES(void *, memset, void *, int)
ON_BYTES(int, memcmp, const void *, const void *)

UNARY(sin) UNARY(cos) UNARY(tan) UNARY(asin) UNARY(acos) UNARY(atan)
UNARY(sinh) UNARY(cosh) UNARY(tanh) UNARY(asinh) UNARY(acosh) UNARY(atanh)
UNARY(exp) UNARY(exp2) UNARY(exp10) UNARY(expm1) UNARY(log) UNARY(log2) UNARY(log10) UNARY(log1p)
UNARY(cbrt) UNARY(erf) UNARY(erfc) UNARY(tgamma) UNARY(j0) UNARY(j1) UNARY(y0) UNARY(y1)
BINARY(pow) BINARY(atan2) BINARY(hypot) BINARY(fmod) BINARY(remainder)
EACH_PRECISION(SINE_AND_COSINE, sincos)
EACH_PRECISION(LOG_GAMMA, lgamma)
