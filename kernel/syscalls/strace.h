/* What mpprun --strace shows of a system call. */
#pragma once

#include "ipc/world.h"

/* To the rank's standard error: the call with its result and time, then a line for each struct waypoint. */
void strace_show(struct rank *rank, const char *call, int64_t result, time_ns elapsed_ns,
                 const GArray *trail);

/* A read or write of the terminal, which the rank's own PE answers. Does nothing without --strace. */
void strace_terminal(struct rank *rank, const char *call, size_t wanted, size_t moved);

/* Where the requests that launch and end the application leave their waypoints, as far as they concern that
 * PE, which may be NULL. Only those of its first PE are shown. NULL unless it runs under --strace. */
struct app;
struct node;
GArray *strace_trail(struct app *app, const struct node *node);

/* When a rank starts. */
void strace_launch(struct rank *rank);
