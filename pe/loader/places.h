/* Names for places in a rank's code. */
#pragma once

#include "pe/loader/image.h"

/* "FUNCTION at FILE:LINE" where the module was built with -g, else "FUNCTION", else "". A library's function
 * without a line is "FUNCTION in LIBRARY". Lines come from binutils' addr2line. */
char *image_name_place(const struct image *image, const char *address);

/* A function as its source names it, from the name that the linker knows. */
char *source_name(const char *symbol, bool is_fortran);
