/* A process's stdio streams. The host's C library does the buffering and the formatting, on FILEs that lie in
 * the rank's own memory and that read and write through the process's descriptors. */
#pragma once

#include "kernel/libc/process.h"

/* Makes stdin, stdout and stderr. */
void streams_open(struct process *process, char *input_buffer);

/* For the child of a fork. */
GPtrArray *streams_copy(GPtrArray *streams);

/* On the rank's fiber. Returns 0 or EOF. */
int streams_flush(struct process *process);

/* What a stream reads and writes. Results are those of POSIX, or -errno. */
struct stream_kind {
    ssize_t (*read)(void *state, char *to, size_t bytes);
    ssize_t (*write)(void *state, const char *from, size_t bytes);
    off_t (*seek)(void *state, off_t offset, int whence);
    int (*close)(void *state);
};

/* Keeps a copy of the state. `mode` is fopen's. NULL, with errno, if it is not valid. */
FILE *stream_open(const struct stream_kind *kind, const void *state, size_t state_bytes, const char *mode);
