/* Requests, and the messages between two ranks that complete them.
 *
 * Messages are matched and moved when they arrive, without the CPU. The functions that start a transfer
 * neither block, raise nor charge CPU time, so events may call them; they are told the time at which to act.
 */
#pragma once

#include "ipc/mpi/comm.h"
#include "ipc/mpi/datatype.h"

/* What the network carries with each message, beyond its data. */
enum { ENVELOPE_BYTES = 16 };

/* What an eager message counts against mpi.eager_memory, beyond its data. */
enum { QUEUED_BYTES = 64 };

/* Messages of different channels never match. */
enum channel { CHANNEL_PROGRAM, CHANNEL_COLLECTIVE, CHANNEL_SETUP, CHANNELS };

/* Tags in CHANNEL_SETUP, apart from those that the program gives. */
enum { TAG_SPLIT = -2, TAG_MERGE = -3, TAG_EDGE = -4 };

enum send_mode { SEND_STANDARD, SEND_SYNCHRONOUS, SEND_BUFFERED };

struct request;

/* Any may be NULL but `describe`. Those other than `describe` run in the rank, within a call. */
struct request_kind {
    /* As in struct wait. */
    int32_t (*describe)(const struct request *request, GString *text);
    /* The program learns that it is complete. May set the status; returns an error code. */
    int (*query)(struct request *request);
    /* Its handle is gone and it is complete. Returns an error code. Without this, MPI_Request_free refuses.
     */
    int (*release)(struct request *request);
    int (*cancel)(struct request *request);
    void (*start)(struct request *request); /* only a persistent request has it */
};

/* Embed it anywhere that stays put until it is complete, or take one from request_new. */
struct request {
    struct mpi_rank *mpi;
    const struct request_kind *kind;
    struct comm *comm; /* not held, except by request_new */

    /* Optional. Called once it is complete, from an event or from within the function that started it. It may
     * restart or free the request. */
    void (*done)(struct request *request);
    void *owner; /* for `done` */

    int32_t pending; /* 0 when complete */
    bool awaited, inactive, is_receive;
    bool is_watched;   /* it is one of the program's own transfers, in a world that has a watch */
    time_ns time_ns;   /* when it started; then when it completed, which may be ahead of the clock */
    time_ns finish_ns; /* CPU time that the rank owes once it learns of completion */
    MPI_Status status; /* MPI_ERROR is MPI_ERR_TRUNCATE if more was sent than fits */

    /* A transfer's. */
    struct buffer buffer;
    struct posted posted;
    int32_t peer, tag; /* the peer is a rank of comm->peers, MPI_PROC_NULL or MPI_ANY_SOURCE */
    enum channel channel;
    enum send_mode mode;   /* for SEND_BUFFERED, the caller checks that there is room */
    int64_t sent_bytes;    /* of the message that was received, whether or not it fitted */
    const void *call_site; /* of the call that made it, if it outlives that */
    uint32_t serial;
    bool may_lend;             /* the buffer stays as it is until transfer_reclaim, even after completion */
    struct envelope *envelope; /* that borrows the buffer, or that a matched probe took */
    struct checked_transfer *checked; /* under --check, until the program learns that it is complete */
};

extern const struct request_kind transfer_kind;
extern const struct request blank_transfer;

/* Prepares a transfer, which may then be given a `done` or a `mode`, and started many times. */
static inline void transfer_init(struct request *request, struct mpi_rank *mpi, struct comm *comm,
                                 enum channel channel, struct buffer buffer, int32_t peer, int32_t tag)
{
    /* Copying a blank is quicker than the string instruction with which gcc would clear it. */
    *request = blank_transfer;
    request->mpi = mpi;
    request->comm = comm;
    request->buffer = buffer;
    request->peer = peer;
    request->tag = tag;
    request->channel = channel;
}

/* `when` is not before the clock. The sender's cost, comm->costs->send_ns, is for the caller to add first. A
 * receive leaves its cost in `finish_ns`. A buffer that is not mapped ends the application. */
void transfer_send(struct request *request, time_ns when);
void transfer_receive(struct request *request, time_ns when);

/* For other kinds of request: set mpi, kind, comm and pending = 1, and later call this. It takes one from
 * `pending`, and at 0 wakes the rank if its wait is over, and calls `done`. */
void request_complete(struct request *request, time_ns when);

/* A recycled request, zeroed but for its arguments and pending = 1. It holds the communicator, which may be
 * NULL. request_recycle gives it back, returns MPI_SUCCESS, and suits as a kind's `release`. */
struct request *request_new(struct mpi_rank *mpi, const struct request_kind *kind, struct comm *comm);
int request_recycle(struct request *request);

/* Work that needs the rank's own fiber, such as a call of the program's operator. */
struct deferred_work {
    struct chain link;
    void (*run)(struct deferred_work *work);
};

/* Wakes the rank. The work runs once, in its next mpi_block or mpi_poll. */
void mpi_defer(struct mpi_rank *mpi, struct deferred_work *work);

/* The rest is for the running rank, within a call. Hand a request to the program with
 * handle_new(mpi, KIND_REQUEST, request). */

/* Blocks until it is complete and its time has come, and charges `finish_ns`. Never raises. */
void request_wait(struct request *request);

/* Tells the watch that the program has learnt that a transfer is complete. */
void transfer_watch_finish(struct request *request);

/* The same for one that is known to be complete. */
static inline void request_finish(struct request *request)
{
    struct task *task = &request->mpi->rank->task;
    if (request->time_ns > task->pe->clock->now + task->owed_ns)
        task_charge(task, MAX(0, request->time_ns - task_now(task)));
    task_charge(task, request->finish_ns);
    request->finish_ns = 0;
    if (G_UNLIKELY(request->is_watched))
        transfer_watch_finish(request);
}

/* Says what went wrong with it, given its error code. */
void request_explain(const struct request *request, int code, char *text, size_t room);

/* Raises the error, if any, in its status. */
void request_check(const struct request *request);

/* Runs the deferred work if there is any, and otherwise is rank_block. Callers loop on their own condition.
 */
void mpi_block(struct mpi_rank *mpi, const struct wait *wait);

/* Charges for one poll and lets the clock catch up, so that a polling loop moves time on. */
void mpi_poll(struct mpi_rank *mpi);

/* Blocking transfers of bytes, with their costs. */
void mpi_send_bytes(struct mpi_rank *mpi, struct comm *comm, enum channel channel, const void *data,
                    int64_t bytes, int32_t to, int32_t tag);
void mpi_receive_bytes(struct mpi_rank *mpi, struct comm *comm, enum channel channel, void *data,
                       int64_t bytes, int32_t from, int32_t tag);
