/* OpenMP with a team of one. Each rank has its own copy of gcc's OpenMP library, which takes its limits from
 * the environment, whatever the program asks for. */
#pragma once

#include "ipc/world.h"

/* The environment with those limits, and the user is told once. NULL if the rank does not use OpenMP. */
char **openmp_environment(const struct rank *rank, char *const *environment);
