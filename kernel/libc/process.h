/* A rank as a process. The gate binds a program's call NAME to t3e_libc_NAME where the emulator has one, so
 * this folder replaces whatever in the host's C library keeps state, tells the time or reaches the kernel.
 * pure.c lists what needs no replacing, and refusals.c what has none.
 *
 * Any of these functions may yield and never resume. So what it allocates is either in the rank's heap or
 * reachable from its process. */
#pragma once

#include "ipc/rank_memory.h"
#include "kernel/proc/program_app.h"

#include <errno.h>
#include <search.h>
#include <stdio.h>
#include <sys/stat.h>
#include <sys/time.h>

/* Declares and opens the definition of a rank's own version of a C library function. */
#define LIBC(type, name, parameters)                                                                         \
    EXPORT type t3e_libc_##name parameters;                                                                  \
    type t3e_libc_##name parameters

/* Another name for one that is defined above it. */
#define LIBC_ALIAS(name, original)                                                                           \
    EXPORT __typeof__(t3e_libc_##original) t3e_libc_##name __attribute__((alias("t3e_libc_" #original)))

/* Defines a function whose parameters end with `format` and "...". It returns `call`, in which `arguments` is
 * the va_list. */
#define LIBC_VARIADIC(name, call, ...)                                                                       \
    LIBC(int, name, (__VA_ARGS__, ...))                                                                      \
    {                                                                                                        \
        va_list arguments;                                                                                   \
        va_start(arguments, format);                                                                         \
        int result = call;                                                                                   \
        va_end(arguments);                                                                                   \
        return result;                                                                                       \
    }

/* Defines a system call from an expression that gives its result or -errno, in which `rank` is the caller. */
#define LIBC_SYSTEM(type, name, parameters, result)                                                          \
    LIBC(type, name, parameters)                                                                             \
    {                                                                                                        \
        struct rank *rank = SYSTEM_CALL(#name);                                                              \
        return (type)posix_result(result);                                                                   \
    }

/* The calendar reads 1999-01-01 00:00:00 UTC at virtual time 0. */
#define CALENDAR_EPOCH_S INT64_C(915148800)

enum { STANDARD_STREAMS = 3 };

/* Parts that are pointers are made at their first use. */
struct process {
    struct rank *rank;
    char **own_environment; /* in the rank's heap, once the program has changed its environment */
    int exit_status;
    bool destructed;
    GArray *exit_handlers, *thread_exit_handlers, *quick_exit_handlers;

    GString *unfinished[STANDARD_STREAMS]; /* lines of output, by stream */
    GQueue lines;                          /* written, at a time that the clock has yet to reach */
    GArray *descriptors, *mappings;
    GPtrArray *streams, *folders;
    unsigned temporaries;
    uint8_t *close_on_exec; /* by descriptor */
    pid_t *shells;          /* by descriptor: the child that popen started */
    bool has_shared_mapping;

    struct event wake_up, alarm;
    time_ns alarm_ns; /* when it rings, if it is scheduled */
    struct signals *signals;
    struct option_scan *option_scan;
    struct argp_tree *argp;
    GPtrArray *specifics; /* by pthread_key_t */
    locale_t locale, used_locale;
    struct hsearch_data table;
    void *tree_function;

    /* These are in the rank's heap, since the program is given pointers into them. */
    struct hidden_state *hidden;
    struct account *user, *group;
    char *loader_error;
    bool has_loader_error;
};

static inline struct process *current_process(void)
{
    return current_rank()->process;
}

/* Turns -errno into -1 and errno. */
static inline ssize_t posix_result(ssize_t result)
{
    if (result >= 0)
        return result;
    errno = (int)-result;
    return -1;
}

static inline struct timeval as_timeval(time_ns span)
{
    return (struct timeval){span / SECOND, span % SECOND / MICROSECOND};
}

/* Zeroed memory for what the C library lends the program. See rank_lend. */
static inline void *library_alloc(size_t bytes)
{
    return rank_lend(current_rank(), bytes);
}

/* The body of a rank's task. */
void process_main(struct task *task);

/* Gives a rank that is about to start what survives an exec: descriptors, working directory, umask, and the
 * handling of signals. process_copy adds the rest that a fork keeps. */
void process_inherit(struct rank *rank, struct rank *parent);
void process_copy(struct process *child, const struct process *parent);

/* Shows its unfinished lines and frees it. Call it before the world is destroyed. */
void process_destroy(struct rank *rank);

void process_flush(struct rank *rank);
pid_t process_id(const struct rank *rank);

/* What the files of this folder call in one another, on the rank's fiber. */

EXPORT G_NORETURN void t3e_libc_exit(int status);
EXPORT G_NORETURN void t3e_libc__exit(int status);
EXPORT int t3e_libc_clock_nanosleep(clockid_t clock, int flags, const struct timespec *span,
                                    struct timespec *left);
EXPORT int t3e_libc_dprintf(int descriptor, const char *format, ...);
EXPORT char *t3e_libc_mktemp(char *pattern);
EXPORT char *t3e_libc_realpath(const char *path, char *resolved);
EXPORT void *t3e_libc_calloc(size_t count, size_t bytes);
EXPORT void *t3e_libc_malloc(size_t bytes);
EXPORT void *t3e_libc_realloc(void *pointer, size_t bytes);
EXPORT void t3e_libc_free(void *pointer);
EXPORT char *t3e_libc_strdup(const char *text);
EXPORT char *t3e_libc_getenv(const char *name);
EXPORT int t3e_libc_raise(int number);
EXPORT FILE *t3e_libc_fdopen(int descriptor, const char *mode);
EXPORT int t3e_libc_fileno(FILE *file);
EXPORT int t3e_libc_fclose(FILE *file);

/* As wait4, or -errno. */
struct rusage;
pid_t wait_for_child(struct rank *rank, pid_t pid, int *status, int options, struct rusage *used);

/* Copies of a process's parts, for its child. Each takes NULL too. */
struct signals *signals_copy(const struct signals *signals);
struct option_scan *option_scan_copy(const struct option_scan *scan);
GPtrArray *folders_copy(const GPtrArray *folders);

/* Says, once in an application, that the call is refused and why. Sets errno to ENOSYS. */
void refuse(const char *call, const char *reason);

/* For a call that the PE answers itself, such as a reading of the clock. Polling it moves time on. */
void charge_local_call(struct rank *rank);

/* Blocks until that time, which may be TIME_NEVER. False if a signal was handled before it. */
bool sleep_until(struct rank *rank, time_ns when);

/* How many signals the process has handled. */
unsigned signals_handled(const struct process *process);

/* How many of those ended a call that waits, for want of SA_RESTART. */
unsigned signal_interruptions(const struct process *process);

bool signal_is_ignored(const struct process *process, int number);

/* From anywhere: makes the signal pending, and interrupts what the rank is doing. */
void signal_send(struct rank *rank, int number);

/* At an exec, which takes the handlers away. What was pending for `before` still is, unless that is NULL. */
void signals_reset_handlers(struct process *process, const struct process *before);

/* Sets the mask, and gives signals their default action. Either may be NULL. */
void signals_arrange(struct process *process, const sigset_t *mask, const sigset_t *defaults);
