/* What t3ecc links into every program, in the section ".t3e", for the emulator to find.
 * Programs compiled by earlier releases must go on running: add fields only at the end, raise the version,
 * and read a new field only from programs whose version has it. */
#pragma once

#include <stdint.h>
#include <stdio.h>

enum { PROGRAM_ABI_VERSION = 1 };

#define PROGRAM_ABI_SECTION ".t3e"

/* Fortran's bindings, if it has them. Each function there keeps a frame pointer. */
#define PROGRAM_BINDINGS_SECTION "t3e_bindings"

struct program_abi {
    int64_t version;
    int (*main)(int argc, char **argv, char **environment);
    int64_t *blocks_left;
    /* The C library's variables, of which each rank has its own. */
    FILE **input, **output, **errors;
    char ***environment;
    char **optarg;
    int *optind, *opterr, *optopt;
    char **invocation_name, **invocation_short_name;
};

/* The size of version 1, which every later one begins with. */
enum { PROGRAM_ABI_FIRST_BYTES = 13 * sizeof(void *) };
