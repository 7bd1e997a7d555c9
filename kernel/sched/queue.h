/* Between the GRM's part and its queue. */
#pragma once

#include "kernel/sched/grm.h"

/* Starts what can start, and tells of arrivals that must wait. */
void queue_pass(struct grm *grm);
