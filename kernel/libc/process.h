/* A rank as a process. The loader binds a program's call NAME to t3e_libc_NAME where the emulator has one. */
#pragma once

#include "kernel/program_app.h"

#include <stdio.h>

/* Declares and opens the definition of a rank's own version of a C library function. */
#define LIBC(type, name, parameters)                                                                         \
    EXPORT type t3e_libc_##name parameters;                                                                  \
    type t3e_libc_##name parameters

struct stream {
    struct process *process;
    int number;
    FILE *file;
    GString *line; /* not yet complete */
};

struct process {
    struct rank *rank;
    struct cleanup cleanup;
    char **arguments;
    int exit_status;
    struct stream streams[2];
    GQueue lines; /* written, at a time that the clock has yet to reach */
};

/* The body of a rank's task. */
void process_main(struct task *task);

void streams_open(struct process *process);
void streams_close(struct process *process);
