/* One read or write of MPI-IO. It is a schedule of the engine of collectives, which the file server's answers
 * and other ranks' messages carry forward, so a blocking call is a nonblocking one and a wait. */
#pragma once

#include "kernel/mpiio/file.h"

struct access {
    struct request request;
    struct mpi_file *file;
    const struct datarep *datarep;
    struct buffer buffer;
    bool writes, is_collective, is_delivered;

    char *data; /* the buffer's, packed and in the file's form */
    int64_t bytes;
    struct file_runs runs;
    int64_t end_of_file; /* INT64_MAX until a read has met it */
    int error;           /* an errno */

    struct collective *coll;
    struct system_call *call;
    struct chain waiting; /* for the file's lock */

    /* What the file server is working through. */
    struct {
        const struct file_run *run, *end;
        int64_t done_bytes; /* of `run` */
        char *data;
    } moving;

    struct two_phase *two_phase;
};

/* Checks the buffer, and takes the data of a write from it. */
struct access *access_new(struct mpi_rank *mpi, struct mpi_file *file, struct buffer buffer, bool writes);

/* At that etype of the view. Then its request is ready for handle_new or access_wait. */
void access_start(struct access *access, int64_t etype, bool is_collective);

/* Frees it, and raises its error if it has one. */
void access_wait(struct access *access, MPI_Status *status);

/* For schedules. */

static inline struct access *access_of(const struct collective *coll)
{
    return coll->request.owner;
}

/* Plans the calls to the file server, one after another, that move those runs of `data`. Only one such step
 * may be planned and not yet done. */
void plan_file_runs(struct access *access, const struct file_runs *runs, char *data);

/* Plans a collective access, which ends with the step `then`. It covers this rank's runs only if `joins`. */
void plan_two_phase(struct access *access, bool joins, step_action *then);
void two_phase_free(struct two_phase *state);
