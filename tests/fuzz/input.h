#pragma once

#include <stddef.h>

struct input {
    const char *text; /* with a NUL added */
    size_t bytes;
    const char *path; /* of a file that holds it */
};

/* In toolchain.c. */
void fuzz_program(const struct input *input);
void fuzz_assembly(const struct input *input);
