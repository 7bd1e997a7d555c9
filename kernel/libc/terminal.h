/* A rank's side of its application's terminal. Only whole lines reach it, in the order of virtual time. */
#pragma once

#include "kernel/libc/process.h"

/* `stream` is 1 or 2. */
void terminal_write(struct process *process, int stream, const char *text, size_t bytes);

/* Only rank 0 finds anything to read. */
size_t terminal_read(struct process *process, char *text, size_t bytes);

/* Shows what there is of the lines that are unfinished. */
void terminal_send_unfinished(struct process *process);

/* At an exit: ends the lines that are unfinished. */
void terminal_finish_lines(struct process *process);

/* From outside the rank, which is over: drops what it wrote after that time, and shows unfinished lines. */
void terminal_leave(struct process *process);
