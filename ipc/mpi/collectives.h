/* The collectives that the making of communicators needs. They are for the running rank, within a call. */
#pragma once

#include "ipc/mpi/request.h"

/* Called as a communicator is freed, if its `coll` is set. May be called from an event. */
void coll_comm_free(struct mpi_rank *mpi, struct comm *comm);

/* On either kind of communicator. The request is ready for handle_new. */
void coll_barrier(struct mpi_rank *mpi, struct comm *comm);
struct request *coll_ibarrier(struct mpi_rank *mpi, struct comm *comm);

/* On an intracommunicator, which may have no handle. */
void coll_bcast(struct mpi_rank *mpi, struct comm *comm, void *data, int64_t bytes, int root);

/* Adds up everyone's `count` ints, in place. */
void coll_sum(struct mpi_rank *mpi, struct comm *comm, int *values, int count);
