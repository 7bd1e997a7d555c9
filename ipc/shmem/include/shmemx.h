/* Extensions to OpenSHMEM. */
#pragma once

#include "shmem.h"

#ifdef __cplusplus
extern "C" {
#endif

/* Virtual time, in seconds. */
__attribute__((__visibility__("default"))) double shmemx_wtime(void);

#ifdef __cplusplus
}
#endif
