/* Starting a program in a process, which exec and posix_spawn share. */
#pragma once

#include "kernel/libc/process.h"
#include "kernel/proc/family.h"

struct exec_request {
    const char *path;
    char *const *arguments, *const *environment;
    bool searches; /* a name with no slash is looked for on the PATH */
    bool forks;    /* a new child runs the program, rather than the caller */
    void (*prepare)(struct proc *child, const void *plan); /* or NULL: for that child, before it runs */
    const void *plan;
};

/* Returns the child's pid, or -errno. Unless it forks, it returns only if it fails. */
pid_t exec_program(struct rank *rank, const struct exec_request *request);

/* Whether the PATH has an sh that exec can run. */
bool exec_has_shell(struct rank *rank);

/* On the fiber of a child of posix_spawn: carries out its file actions. False if one fails. */
bool spawn_take_actions(struct rank *rank, const GArray *actions);
