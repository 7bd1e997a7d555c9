/* What the generated bindings of MPI and those written by hand share. */
#pragma once

#include "ipc/fortran/binding.h"
#include "ipc/mpi/include/mpi.h"

#include <stdbool.h>
#include <stdlib.h>
#include <string.h>

/* Opens the definition of mpi_send_, say. That also has a name for profiling libraries, and both have one for
 * mpi_f08, whose handles are laid out as integers are. */
#define BINDING(result, name, parameters)                                                                    \
    IN_BINDINGS result p##name##_ parameters;                                                                \
    WEAK_NAME(name##_, p##name##_);                                                                          \
    WEAK_NAME(name##_f08_, p##name##_);                                                                      \
    WEAK_NAME(p##name##_f08_, p##name##_);                                                                   \
    result p##name##_ parameters

/* Fortran has no constant addresses, so MPI_IN_PLACE and its like are variables in common blocks. */
extern int t3e_bottom_[], t3e_in_place_[], t3e_status_ignore_[], t3e_statuses_ignore_[], t3e_unweighted_[],
    t3e_weights_empty_[];

static inline void *address_in_c(void *address)
{
    if (address == t3e_bottom_ || address == t3e_status_ignore_ || address == t3e_statuses_ignore_)
        return NULL;
    return address == t3e_in_place_        ? MPI_IN_PLACE
           : address == t3e_unweighted_    ? MPI_UNWEIGHTED
           : address == t3e_weights_empty_ ? MPI_WEIGHTS_EMPTY
                                           : address;
}

/* With mpi_f08 a program may leave ierror out. */
static inline void finish(int *ierror, int code)
{
    if (ierror)
        *ierror = code;
}

/* Enough for a string of that length, and for any that MPI returns. */
static inline size_t room_for(size_t length)
{
    return length + MPI_MAX_INFO_VAL + 1;
}

/* Fortran's strings are padded with blanks. */
static inline void to_c_text(char *text, const char *padded, size_t length, bool trims_start)
{
    for (; trims_start && length && *padded == ' '; length--)
        padded++;
    while (length && padded[length - 1] == ' ')
        length--;
    *(char *)mempcpy(text, padded, length) = '\0';
}

static inline void to_fortran_text(char *padded, size_t length, const char *text)
{
    memcpy(memset(padded, ' ', length), text, strnlen(text, length));
}
