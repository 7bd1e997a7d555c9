/* The record of which collective each member of a communicator has started. It is no part of the emulated
 * machine, takes no time and moves no data: it only finds mismatches, and names who is late. */
#pragma once

#include "ipc/mpi/comm.h"

enum { NO_ROOT = -100, ANY_BYTES = -1 };

/* What all members must agree on. Roots and sizes are not compared on an intercommunicator. */
struct signature {
    const char *family; /* compared by address; NULL stands for the program's call */
    int32_t root;
    MPI_Op op;
    MPI_Datatype item; /* the predefined type that is reduced, or 0 */
    int64_t bytes;
};

/* Notes the running rank's next collective on the communicator, and returns its number. Raises if it differs
 * from that of a member that came earlier. */
uint32_t ledger_enter(struct mpi_rank *mpi, struct comm *comm, struct signature signature);

/* For a struct wait: appends who has not started that collective, and returns the first of them. */
int32_t ledger_describe(const struct comm *comm, uint32_t number, GString *text);
