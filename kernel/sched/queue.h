/* Between the GRM's part and its queue. */
#pragma once

#include "kernel/sched/grm.h"

/* Starts what can start, and tells of arrivals that must wait. */
void queue_pass(struct grm *grm);

/* For the site's `wake`: a reservation or a hold has ended, or the policy asked for a pass. */
void queue_wake(struct event *event);
