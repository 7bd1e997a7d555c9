/* Operational workloads, as the command `replay` sees them. */
#pragma once

#include "shell/command.h"

/* Whether the operand is a bundled operational workload, or a file that opens like one. */
bool workload_recognize(const char *operand);

/* A `run` that takes the call over: from here on its ready, progress, finish, release and show are the
 * workload's own, and so is call->state. It boots the machine, sn6702 by default, reads --from and --until,
 * and refuses the options that only a job log can use. */
bool workload_run(struct call *call, GError **error);
