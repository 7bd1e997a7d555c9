/* An application may run several programs as one world, as in `mpprun -n 2 ocean : -n 6 air`. Each program,
 * with its arguments and its run of ranks, is a part. The first is the application's own `program`. */
#pragma once

#include "kernel/proc/program_app.h"

struct program_part {
    struct program *program;
    char **arguments;
    int32_t first_rank, number;
};

/* A list for the parts after the first, in order, which owns their programs and arguments. */
GArray *parts_new(void);

struct program_part part_of_rank(const struct program_app *own, int32_t rank);
