/* cmocka, with what it needs before it. */
#pragma once

#include <setjmp.h>
#include <stdarg.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>

/* The emulator has a `fail` of its own, so include this file first. */
#undef fail

#define TEST(name) static void name(__attribute__((unused)) void **state)
