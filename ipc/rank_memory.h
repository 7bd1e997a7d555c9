/* A rank's heap, and what that takes of its PE's memory.
 *
 * What a rank frees it keeps as spare, until its next call of MPI, SHMEM or the system. To free memory and
 * take it again therefore concerns no one else, and may be done in a stretch (pe/stretch.h). */
#pragma once

#include "ipc/world.h"

/* Against its PE's account. What is still held goes back when the world is destroyed. */
bool rank_memory_take(struct rank *rank, int64_t bytes);
void rank_memory_give(struct rank *rank, int64_t bytes);
void rank_memory_give_spare(struct rank *rank);

static inline int64_t rank_memory_in_use(const struct rank *rank)
{
    return rank->memory_bytes - rank->spare_bytes;
}

/* Moves a paused rank, with its endpoint and its memory, which the new PE takes even if it has too little. */
void rank_move(struct rank *rank, struct pe *pe);

/* Memory from the rank's own heap, which the program may free; NULL beyond its PE's memory. `alignment` is a
 * power of two. rank_free returns false, and does nothing, unless it is given a sound block. */
void *rank_alloc(struct rank *rank, size_t bytes, size_t alignment);
bool rank_free(struct rank *rank, void *pointer);

/* Changes the size of a sound block where it is, or fails and changes nothing. */
bool rank_resize(struct rank *rank, void *pointer, size_t bytes);

/* Zeroed memory in the running rank's heap, for what the emulator hands the program and goes on owning, such
 * as a FILE. It does not count against the PE, and the program cannot free it. Ends the rank if there is
 * none. */
void *rank_lend(struct rank *rank, size_t bytes);
void rank_take_back(struct rank *rank, void *lent);
