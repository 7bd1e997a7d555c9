/* The barrier and the eureka of a whole application, which MPI and SHMEM share.
 *
 * They use a hardware tree when the application has a barrier unit, and otherwise messages on a binomial
 * tree. Callers cannot tell which, but by the time. Neither completes puts or sends. */
#pragma once

#include "ipc/world.h"

/* Gives the application a unit on the PEs where its ranks are now, if one is free. Call it once all ranks
 * have started, and after they have moved; each barrier checks again. The world frees all this. */
void trees_open(struct world *world);

/* The rest is for the running rank. */

/* A rank must have passed one barrier before it arrives at the next. */
void barrier_arrive(struct rank *rank);

/* Until all have arrived at the barrier where this rank last did. */
void barrier_wait(struct rank *rank);

/* For a library that blocks in a loop of its own: true once the rank is released, which also wakes it. */
bool barrier_passed(const struct rank *rank);

/* A eureka fires when any rank sets it, and stays set until all have cleared it, which is a barrier. */
void eureka_set(struct rank *rank);
bool eureka_test(struct rank *rank);
void eureka_wait(struct rank *rank);
void eureka_clear(struct rank *rank);
