/* Ends a runaway program before the host runs out of memory.
 *
 * A rank's heap is bounded by its PE, but its static data, its stack and what it leaks in MPI are not, and
 * all the ranks together may ask for more than the host has. So a timer looks at the emulator's size, and
 * once that is past the limit it ends the task that it finds making it larger. */
#pragma once

#include "pe/params.h"

#define HOST_MEMORY_CAUSE                                                                                    \
    "its application was about to use up the host's memory (host.memory sets the limit); look for large "    \
    "static arrays, or for objects that a loop makes and never frees"

/* May be called any number of times. */
void host_memory_watch(const struct params *params);

/* Once, by each other thread that runs tasks. */
void host_memory_watch_thread(void);

/* For what grows outside any task. */
bool host_memory_is_spent(void);
