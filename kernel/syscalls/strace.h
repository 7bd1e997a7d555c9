/* What mpprun --strace shows of a system call. */
#pragma once

#include "ipc/world.h"

/* To the rank's standard error: the call with its result and time, then a line for each struct waypoint. */
void strace_show(struct rank *rank, const char *call, int64_t result, time_ns elapsed_ns,
                 const GArray *trail);

/* A read or write of the terminal, which the rank's own PE answers. Does nothing without --strace. */
void strace_terminal(struct rank *rank, const char *call, size_t wanted, size_t moved);
