/* The clock as MPI_Wtime and shmemx_wtime give it. Reading is free, except to a rank that would read the same
 * time twice: it pays for a poll first, since a loop that waits for the clock would otherwise never end. */
#pragma once

#include "pe/task.h"

/* One for each rank, zero at first. */
struct wtime {
    time_ns read_ns;
};

/* For the running task. In seconds. */
static inline double wtime_read(struct wtime *wtime, struct task *task, time_ns poll_ns)
{
    if (task_now(task) == wtime->read_ns) {
        task_charge(task, poll_ns);
        task_pace(task);
    }
    wtime->read_ns = task_now(task);
    return (double)wtime->read_ns / SECOND;
}
