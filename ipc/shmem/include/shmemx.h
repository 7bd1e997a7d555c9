/* Extensions to OpenSHMEM. */
#pragma once

#include "shmem.h"

/* Virtual time, in seconds. */
__attribute__((__visibility__("default"))) double shmemx_wtime(void);
