/* Classic Cray SHMEM: all of <shmem.h>, but calls with no type or size in their name count 64-bit words. */
#pragma once

#include <shmem.h>
#include <shmem/classic.h>
