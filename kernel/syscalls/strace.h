/* What mpprun --strace shows of a system call. */
#pragma once

#include "ipc/world.h"

/* To the rank's standard error: the call with its result and time, then a line for each struct waypoint. */
void strace_show(struct rank *rank, const char *call, int64_t result, time_ns elapsed_ns,
                 const GArray *trail);
