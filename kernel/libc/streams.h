/* A process's stdio streams: the host's own FILEs, which read and write through the process's descriptors. */
#pragma once

#include "kernel/libc/process.h"

/* Makes stdin, stdout and stderr. */
void streams_open(struct process *process);

/* On the rank's fiber. Returns 0 or EOF. */
int streams_flush(struct process *process);

/* From outside the rank. What was not flushed is lost, as when a process is killed. */
void streams_destroy(struct process *process);

/* fclose, for a stream that is not one of those. */
int memory_stream_close(struct process *process, FILE *file);
void memory_streams_destroy(struct process *process);
