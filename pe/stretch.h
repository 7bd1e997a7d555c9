/* A stretch: slices in a row in which a task does nothing but compute in its own memory.
 *
 * Nobody can tell when the host runs those, so any thread may, ahead of the clock. It notes what each slice
 * cost, and the main thread spends them on the PE's CPU one by one, just as if it had run each in its turn. A
 * stretch ends at the task's first call that is not private, or after a fixed count of slices. So neither its
 * end nor any event depends on the threads.
 *
 * These functions are for the main thread. Only stretch_close may be called on a fiber. */
#pragma once

#include "pe/clock.h"

struct task;

/* For a task whose slice has just run out. */
struct stretch *stretch_open(struct task *task);

/* The cost of the next whole slice, which it computes or waits for. False if the stretch has no more. */
bool stretch_next(struct stretch *stretch, time_ns *cost_ns);

/* Returns once the task has come to the end of the stretch, where it stays until that has been spent. */
void stretch_finish(struct stretch *stretch);

/* Stops it wherever it is, and frees it. */
void stretch_close(struct stretch *stretch);
