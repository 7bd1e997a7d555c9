/* Pipes between the processes of a family. The file server keeps the data, so each read and write is a
 * request to it. A descriptor's target names an end: FIRST_PIPE_TARGET + 2 * the pipe's number, + 1 for
 * writing. */
#pragma once

#include "kernel/libc/process.h"

enum { FIRST_PIPE_TARGET = 1 << 20 };

static inline bool is_pipe(int target)
{
    return target >= FIRST_PIPE_TARGET;
}

/* Returns the target of the end for reading, which that for writing follows; or -errno. */
int pipe_create(struct rank *rank);

/* One more descriptor stands for that end, or one less. */
void pipe_hold(const struct rank *rank, int target);
void pipe_release(const struct rank *rank, int target);

/* For a rank that has ended. */
void pipes_close_all(struct rank *rank);

/* As POSIX has them, or -errno. */
ssize_t pipe_read(struct rank *rank, int target, void *buffer, size_t bytes);
ssize_t pipe_write(struct rank *rank, int target, const void *buffer, size_t bytes);
int pipe_flags(const struct rank *rank, int target);
void pipe_set_flags(const struct rank *rank, int target, int flags);

/* The bits of poll that are true of the end. When they may have changed, every process is woken. */
short pipe_events(const struct rank *rank, int target);
