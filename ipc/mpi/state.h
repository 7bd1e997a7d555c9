/* What MPI keeps for each rank. Programs hold objects by integer handles. */
#pragma once

#include "ipc/world.h"

#pragma GCC visibility push(default)
#include "ipc/mpi/include/mpi.h"
#pragma GCC visibility pop

enum { MOST_CART_DIMENSIONS = 8 };

struct comm {
    int32_t rank, size;
    int32_t context; /* its collectives use the next one */
    int dimensions, dims[MOST_CART_DIMENSIONS], periods[MOST_CART_DIMENSIONS];
};

struct mpi_rank {
    struct rank *rank;
    struct cleanup cleanup;
    GPtrArray *comms, *requests; /* by handle */
    GArray *free_requests;
    GQueue posted, unexpected;
    GByteArray *scratch; /* for collectives */
    int32_t next_context;
    time_ns send_ns, receive_ns;
};

/* Opens every MPI call but MPI_Init. */
#define MPI_CALL() mpi_state(RANK_CALL())
struct mpi_rank *mpi_state(struct rank *rank);

/* These end the application if the handle is not valid. */
struct comm *mpi_comm(struct mpi_rank *mpi, MPI_Comm handle);
size_t mpi_bytes(struct mpi_rank *mpi, int count, MPI_Datatype type);

/* Combines `in` into `inout`. */
void mpi_combine(struct mpi_rank *mpi, const void *in, void *inout, int count, MPI_Datatype type, MPI_Op op);

/* A send is complete once its data is copied into the message. */
void mpi_send(struct mpi_rank *mpi, const struct comm *comm, bool collective, const void *buffer,
              size_t bytes, int to, int tag);
MPI_Request mpi_receive(struct mpi_rank *mpi, const struct comm *comm, bool collective, void *buffer,
                        size_t bytes, int from, int tag);
void mpi_wait(struct mpi_rank *mpi, MPI_Request request, MPI_Status *status);
void mpi_drop_unexpected(struct mpi_rank *mpi);
