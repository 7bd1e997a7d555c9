/* An application that only holds its PEs for a known time, as a job in a log does. On a command PE that time
 * is CPU time, shared with the other work there. */
#pragma once

#include "kernel/proc/app.h"

struct checkpoints {
    time_ns every_ns; /* of work; 0 for none */
    time_ns cost_ns;
};

struct timed_app {
    struct app app;
    time_ns run_ns;
    time_ns asked_ns; /* its user's estimate, for its submitter to keep */
    struct checkpoints checkpoints;

    /* Over the runs that have ended: work that stands, time spent saving it, and time spent in vain. */
    time_ns saved_ns, checkpointing_ns, lost_ns;
    int32_t fruitless_runs; /* in a row */

    time_ns active_ns, since_ns; /* of this run, as of its last pause or resumption */
    struct ranges held;          /* PEs whose CPUs count as busy */
    struct burst *burst;         /* on a command PE */
    struct event timer;
    struct timed_batch *batch; /* that holds it, or NULL */
};

/* Fill in the rest of the request, and submit it. */
struct timed_app *timed_app_new(int32_t size, time_ns run_ns);

/* Room for very many in one piece, which lasts until it is released and all of them are freed. */
struct timed_batch *timed_batch_new(size_t count);
void timed_batch_release(struct timed_batch *batch);
struct timed_app *timed_batch_take(struct timed_batch *batch, int32_t size, time_ns run_ns);

/* How long that much work takes with its checkpoints, up to TIME_LIMIT. None is taken at the very end. */
time_ns checkpoints_stretch(struct checkpoints checkpoints, time_ns work_ns);
