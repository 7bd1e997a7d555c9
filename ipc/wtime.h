/* The clock as MPI_Wtime and shmemx_wtime give it. Reading is free, except to a rank that reads the same time
 * again and again: it pays for a poll, since a loop that is not counted would otherwise never end. */
#pragma once

#include "pe/task.h"

/* One for each rank, zero at first. */
struct wtime {
    time_ns read_ns;
    int32_t repeats;
};

/* For the running task. In seconds. */
static inline double wtime_read(struct wtime *wtime, struct task *task, time_ns poll_ns)
{
    time_ns now = task_now(task);
    wtime->repeats = now == wtime->read_ns ? wtime->repeats + 1 : 0;
    wtime->read_ns = now;
    if (wtime->repeats > 1) {
        task_charge(task, poll_ns);
        task_pace(task);
    }
    return (double)now / SECOND;
}
