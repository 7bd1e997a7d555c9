/* --trace: a Chrome trace, streamed to disk. Past its size limit, later events are left out and counted. */
#pragma once

#include "kernel/machine.h"

/* NULL on failure. */
struct trace *trace_open(const char *path, int64_t limit_bytes, GError **error);
void trace_follow(struct trace *trace, struct machine *machine);

/* Frees it, even on failure. Call it before the machine is freed. */
bool trace_close(struct trace *trace, GError **error);
