/* Fortran's bindings are linked into the program, from libt3efort.a, and make the C calls as any program
 * does. gfortran adds _ to a name, passes every argument by address, and puts the lengths of strings last. */
#pragma once

#include "pe/loader/abi.h"

/* Reports look past this section's frames, to the line of Fortran that made the call. So whatever calls MPI
 * or SHMEM here lies in it, and keeps a frame pointer. */
#define IN_BINDINGS __attribute__((section(PROGRAM_BINDINGS_SECTION)))

/* A program may define the name itself. */
#define WEAK_NAME(name, of) extern __typeof__(of) name __attribute__((weak, alias(#of)))
