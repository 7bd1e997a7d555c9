/* Calls that would copy, replace, share or block the emulator itself, or take a rank's descriptor for one of
 * the host's. Each fails, and the first of its kind in an application says why. */
#include "kernel/libc/process.h"

#include <string.h>
#include <threads.h>

enum refusal { REFUSE_PROCESS, REFUSE_THREAD, REFUSE_CHANNEL, REFUSE_DESCRIPTOR, REFUSE_WAIT };

static void refuse(const char *call, enum refusal kind)
{
    static const char *const reasons[] = {
        [REFUSE_PROCESS] = "a PE runs one task of an application",
        [REFUSE_THREAD] = "a rank has one thread",
        [REFUSE_CHANNEL] = "ranks talk by MPI or SHMEM",
        [REFUSE_DESCRIPTOR] = "the file server has no such call",
        [REFUSE_WAIT] = "wait for a signal with pause or sleep",
    };
    struct rank *rank = SYSTEM_CALL(call);
    struct program_app *own = program_app_of(rank);
    charge_local_call(rank);
    task_sync(&rank->task);
    if (!(own->refusals_told & 1U << kind)) {
        g_autofree char *line =
            g_strdup_printf("t3e: apid %d (%s), rank %d: %s is refused: %s\n", own->app.apid, own->app.name,
                            rank->number, call, reasons[kind]);
        own->terminal->write(own->terminal, 2, line, strlen(line));
    }
    own->refusals_told |= 1U << kind;
    errno = ENOSYS;
}

LIBC(int, system, (const char *command))
{
    if (!command)
        return 0; /* there is no shell */
    refuse("system", REFUSE_PROCESS);
    return -1;
}

/* The end of a process's only thread. */
LIBC(void, pthread_exit, (void))
{
    t3e_libc_exit(0);
}

LIBC_ALIAS(thrd_exit, pthread_exit);

#define REFUSED(type, name, kind, result)                                                                    \
    LIBC(type, name, (void))                                                                                 \
    {                                                                                                        \
        refuse(#name, kind);                                                                                 \
        return result;                                                                                       \
    }
#define NO_PROCESS(name) REFUSED(int, name, REFUSE_PROCESS, -1)
#define NO_CHANNEL(name) REFUSED(int, name, REFUSE_CHANNEL, -1)
#define NO_SERVICE(name) REFUSED(int, name, REFUSE_DESCRIPTOR, -1)

/* clang-format off */
NO_PROCESS(fork) NO_PROCESS(vfork) NO_PROCESS(_Fork) NO_PROCESS(clone) NO_PROCESS(daemon)
NO_PROCESS(execl) NO_PROCESS(execle) NO_PROCESS(execlp) NO_PROCESS(execv) NO_PROCESS(execve)
NO_PROCESS(execvp) NO_PROCESS(execvpe) NO_PROCESS(fexecve)
REFUSED(int, posix_spawn, REFUSE_PROCESS, ENOSYS)
REFUSED(int, posix_spawnp, REFUSE_PROCESS, ENOSYS)
REFUSED(FILE *, popen, REFUSE_PROCESS, NULL)
REFUSED(int, pthread_create, REFUSE_THREAD, ENOSYS)
REFUSED(int, thrd_create, REFUSE_THREAD, thrd_error)
NO_CHANNEL(pipe) NO_CHANNEL(pipe2) NO_CHANNEL(socket) NO_CHANNEL(socketpair) NO_CHANNEL(shm_open) NO_CHANNEL(shmget)
NO_SERVICE(fchmod) NO_SERVICE(fchown) NO_SERVICE(fchdir) NO_SERVICE(futimens) NO_SERVICE(futimes)
NO_SERVICE(fstatfs) NO_SERVICE(fstatvfs) NO_SERVICE(fallocate) NO_SERVICE(close_range) NO_SERVICE(closefrom)
REFUSED(ssize_t, preadv, REFUSE_DESCRIPTOR, -1) REFUSED(ssize_t, pwritev, REFUSE_DESCRIPTOR, -1)
REFUSED(ssize_t, sendfile, REFUSE_DESCRIPTOR, -1) REFUSED(ssize_t, copy_file_range, REFUSE_DESCRIPTOR, -1)
REFUSED(int, sigsuspend, REFUSE_WAIT, -1) REFUSED(int, sigwait, REFUSE_WAIT, ENOSYS)
REFUSED(int, sigwaitinfo, REFUSE_WAIT, -1) REFUSED(int, sigtimedwait, REFUSE_WAIT, -1)
REFUSED(void *, fdopendir, REFUSE_DESCRIPTOR, NULL)
