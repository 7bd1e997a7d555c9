/* The profiling interface: a program may define shmem_NAME itself, and reach the library's as pshmem_NAME. */
#pragma once

#include "shmem.h"

#ifdef __cplusplus
extern "C" {
#endif
#define T3E_SHMEM_NAME(NAME) pshmem##NAME
#include "shmem/calls.h"
#undef T3E_SHMEM_NAME
#ifdef __cplusplus
}
#endif
