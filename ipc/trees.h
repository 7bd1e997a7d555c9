/* The barrier/eureka tree of a whole application, which MPI and SHMEM share. Programs' barriers reach it
 * through barrier_of_all (coll/algorithms.h).
 *
 * An application that has no barrier unit sends messages on the binomial tree instead. Callers cannot tell
 * which, but by the time. Neither completes puts or sends. */
#pragma once

#include "ipc/world.h"

/* Gives the application a unit on the PEs where its ranks are now, if one is free. Call it once all ranks
 * have started, and after they have moved; each barrier checks again. The world frees all this. */
void trees_open(struct world *world);

/* The rest is for the running rank. */

/* A rank must have passed one barrier before it arrives at the next. False if this one is in software, which
 * is then for the caller to carry out. */
bool barrier_arrive(struct rank *rank);

/* True once the tree has released the rank, which also wakes it. */
bool barrier_passed(const struct rank *rank);

/* For a struct wait: appends who has yet to arrive, and returns the first of them. */
int32_t barrier_describe(const struct rank *rank, GString *text);

/* A eureka fires when any rank sets it, and stays set until all have cleared it, each after a barrier. */
void eureka_set(struct rank *rank);
bool eureka_test(struct rank *rank);
void eureka_wait(struct rank *rank);
void eureka_clear(struct rank *rank);
