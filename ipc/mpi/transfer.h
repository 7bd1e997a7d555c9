/* What the point-to-point calls need of transfers, beyond request.h. */
#pragma once

#include "ipc/mpi/request.h"

extern const struct request_kind persistent_kind, generalized_kind;

static const MPI_Status empty_status = {MPI_ANY_SOURCE, MPI_ANY_TAG, MPI_SUCCESS};

/* Looks for a message that the receive would match, and sets its status if there is one. With `claim` the
 * message leaves the queue, for transfer_accept. */
bool transfer_probe(struct request *receive, bool claim);
void transfer_accept(struct request *receive, time_ns when);

/* The request completes, cancelled or not, whatever the peer's program does; but a send whose message is
 * already matched completes as it would have. */
void transfer_cancel(struct request *request, time_ns when);

/* Ends the loan of a send's buffer, by copying it if its message has still not been received. */
void transfer_reclaim(struct request *send);

/* Appends its peer, by the rank in MPI_COMM_WORLD, its tag and its communicator. Returns that rank, or -1. */
int32_t transfer_describe(const struct request *request, GString *text);

/* Frees the messages that were never received. */
void envelopes_discard(struct mpi_rank *mpi);

/* The rest is for the running rank, within a call. */

/* Checks the arguments of a send or receive by the program, and prepares it. */
void transfer_prepare(struct request *request, struct mpi_rank *mpi, bool is_receive, const void *base,
                      int count, MPI_Datatype type, int peer, int tag, MPI_Comm comm);

/* Charges for it and starts it. */
void transfer_start(struct request *request);

/* Hands the program a copy of a prepared transfer, which is started unless it is persistent. */
MPI_Request transfer_publish(const struct request *prepared, const struct request_kind *kind);

/* MPI_Wait, from within another call. */
int requests_wait_one(struct mpi_rank *mpi, MPI_Request *request, MPI_Status *status);

/* One mpi_block, in which the request says what the rank waits for. */
void request_block(const struct request *request);

/* Blocks until no send needs the program's memory any more. */
void sends_drain(struct mpi_rank *mpi);

/* Sets all but MPI_ERROR, unless the program ignores the status. */
static inline void status_give(MPI_Status *to, const MPI_Status *from)
{
    if (to)
        *to = (MPI_Status){from->MPI_SOURCE, from->MPI_TAG, to->MPI_ERROR, from->t3e_cancelled,
                           from->t3e_bytes};
}

/* Like request_new, but nothing in it is set. */
struct request *request_take(struct mpi_rank *mpi);
