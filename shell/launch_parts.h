/* Reads the programs that mpprun is given: PROGRAM [ARGS] [: -n N PROGRAM [ARGS]]... A colon that no -n
 * follows is an argument like any other. */
#pragma once

#include "kernel/proc/parts.h"

/* A bundled program, or a file. */
struct program *open_program(const char *name, GError **error);

/* The first program and its arguments. */
char **first_part_words(char *const *words);

/* Opens the programs after the first, and adds their ranks to *ranks, which holds the first's. */
GArray *open_later_parts(char *const *words, int64_t *ranks, GError **error);
