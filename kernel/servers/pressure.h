/* Memory pressure: faults that take a PE's memory away, and the deadlock of folded queues. */
#pragma once

#include "kernel/machine.h"

/* The PE has no free memory until then, or until a later fault's end, a reboot or 'repair all'. */
void pressure_fault(struct machine *machine, struct node *node, time_ns duration);

/* The sentence that explains the latest deadlock, for a caller whose call failed with RPC_DEADLOCK. */
const char *pressure_deadlock(const struct machine *machine);
