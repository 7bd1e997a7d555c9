/* The addresses that a fork leaves a parent and its child to share. The child needs its parent's pointers to
 * stay valid, and the host has only one address space, so the two take turns: just before one runs, the data
 * of the other is copied out and its own is copied in. That is the emulator's affair, and takes no virtual
 * time.
 *
 * So only a rank's own fiber may touch the memory of a rank that has forked. */
#pragma once

#include "ipc/world.h"

/* From the running parent, once the child is started with a copy of the parent's struct image. */
void address_space_fork(struct rank *parent, struct rank *child);

/* The rank will never run again. Call it at least once before its world is destroyed. */
void address_space_leave(struct rank *rank);
