/* Reads mpprun's --ppn and --map: how many PEs the ranks need, and which rank runs on which. */
#pragma once

#include "kernel/proc/rank_map.h"
#include "shell/command.h"

/* Sets the request's `size`, and its `map` if either option is given. That is the caller's to free, also
 * after a failure. */
bool read_rank_map(const struct call *call, int32_t ranks, struct app *request, GError **error);
