/* Names for places in a program's code. */
#pragma once

#include "pe/loader/program.h"

/* For each offset in the image, "FUNCTION at FILE:LINE" where the program was built with -g, else "FUNCTION",
 * else "". Lines come from binutils' addr2line. */
char **program_name_places(const struct program *program, const size_t *offsets, int count);
