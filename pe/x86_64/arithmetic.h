/* The state of the floating-point units of x86-64. */
#pragma once

#include <stdbool.h>
#include <stdint.h>
#include <xmmintrin.h>

/* The rounding mode, traps and exception flags of float and double: the register MXCSR. */
enum { ARITHMETIC_DEFAULT = 0x1f80, ARITHMETIC_FLAGS = 0x3f };

static inline uint32_t arithmetic_get(void)
{
    return _mm_getcsr();
}

static inline void arithmetic_set(uint32_t mode)
{
    _mm_setcsr(mode);
}

static inline bool arithmetic_is_default(uint32_t mode)
{
    return (mode & ~ARITHMETIC_FLAGS) == ARITHMETIC_DEFAULT;
}

/* long double has a mode and flags of its own, in the x87 unit, which few programs touch. */
static inline bool long_arithmetic_is_untouched(void)
{
    uint16_t control, status;
    __asm__ volatile("fnstcw %0; fnstsw %1" : "=m"(control), "=a"(status));
    return control == 0x37f && !(status & ARITHMETIC_FLAGS);
}
