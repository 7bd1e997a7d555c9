/* A family: the processes of one application on the command PEs. It begins when the first of them forks or
 * makes a pipe. The application lasts until the last has exited, and has the exit status of the first;
 * however it ends, they all go with it.
 *
 * A process keeps its struct proc for life, and gets a new context (context.h) at each exec. */
#pragma once

#include "kernel/proc/context.h"
#include "kernel/servers/gpm.h"

enum proc_state { PROC_ALIVE, PROC_EXITING, PROC_ZOMBIE };

struct proc {
    struct family *family;
    struct proc *parent;                    /* NULL if that is init */
    struct rank *rank;                      /* while it is alive */
    struct process_entry *entry, own_entry; /* the first process has its application's */
    pid_t pid, group, session;
    enum proc_state state;
    int status; /* as wait gives it */
    bool is_listed, is_stopped, has_stop_to_report;
    time_ns cpu_ns, children_cpu_ns; /* of its contexts that have ended, and of the children waited for */
    uintptr_t fork_return[6];        /* until a forked child runs: the arguments of return_from_fork */
    uint32_t fork_arithmetic;
    GArray *spawn_actions; /* until a spawned one runs */
};

struct family {
    struct cleanup cleanup;
    struct program_app *application; /* NULL once that has ended */
    GPtrArray *procs;                /* oldest first */
    GPtrArray *retired;              /* contexts that have called exec, until their tasks have ended */
    GPtrArray *pipes;                /* kernel/libc/pipes.c's */
    GHashTable *programs;            /* those that exec has opened */
    struct gpm *gpm;
    int32_t exits_under_way;
    struct event review; /* looks whether all have ended, or none can go on */

    const struct process_body *application_body;
    struct terminal terminal, *real_terminal;
    int open_line; /* the stream whose last line has no end yet, or 0 */
};

/* NULL unless the rank is in a family. */
static inline struct proc *proc_of(const struct rank *rank)
{
    return program_app_of(rank)->proc;
}

/* For the running rank: begins its family if need be. NULL, after the call is refused, off the command PEs.
 */
struct proc *proc_require(struct rank *rank);

struct proc *proc_find(const struct family *family, pid_t pid);

/* The running rank asks the GPM, and waits for the answer. False if none came. */
bool proc_ask_gpm(struct rank *rank, enum gpm_request request, const char *call);

/* Whether there is room for one more process. The first refusal says why. */
bool family_has_room(struct rank *asker);

/* A child that has no context yet. Give it one at once. */
struct proc *proc_new(struct proc *parent, struct node *node);

/* The process goes on in that context, which inherits from the running rank and starts at `main` on `node`. A
 * rank that it had before must end its task next. */
void proc_start(struct proc *proc, struct program_app *context, struct node *node,
                void (*main)(struct task *));

/* Forgets a zombie. */
void proc_reap(struct proc *proc);

/* The running process stops until SIGCONT. */
void proc_stop(struct proc *proc, int signal);

/* Makes the signal pending, and interrupts what the process is doing. */
void proc_signal(struct proc *proc, int signal);
