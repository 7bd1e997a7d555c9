/* fork, wait, kill and process groups. Each asks the GPM, and acts when the answer is back. */
#include "kernel/libc/process.h"
#include "kernel/libc/variables.h"
#include "kernel/proc/address_space.h"
#include "kernel/proc/family.h"

#include <string.h>
#include <sys/resource.h>
#include <sys/wait.h>

void return_from_fork(void);

/* The child's stack is a copy of its parent's, down to the call of fork. It enters the program as main was
 * entered, but returns from that call at once; so when main returns, it returns to here. */
static void run_child(struct task *task)
{
    struct rank *rank = OWNER(task, struct rank, task);
    const struct proc *proc = proc_of(rank);
    arithmetic_set(proc->fork_arithmetic);
    t3e_libc_exit((int)gate_upcall((const void *)return_from_fork, proc->fork_return));
}

static pid_t fork_process(struct rank *rank)
{
    struct proc *parent = proc_require(rank);
    if (!parent)
        return -ENOSYS;
    if (!proc_ask_gpm(rank, GPM_FORK, "fork()") || !family_has_room(rank))
        return -EAGAIN;
    const struct program_app *own = program_app_of(rank);
    struct program_app *context = rank->memory_bytes <= pe_memory_free(rank->task.pe)
                                      ? context_new(own, rank->image.program, own->app.name)
                                      : NULL;
    if (!context)
        return -ENOMEM;
    if (rank->process->has_shared_mapping)
        rank_warn(rank, "MAP_SHARED", "its child gets a copy of memory that was mapped with MAP_SHARED");
    struct rank *child = context_rank(context);
    struct proc *proc = proc_new(parent, rank_node(rank));
    const struct gate_call *call = rank->task.gate.call;
    proc->fork_return[0] = WORD(call->program_frame);
    memcpy(proc->fork_return + 1, call->program_registers, sizeof call->program_registers);
    proc->fork_arithmetic = call->program_arithmetic ? (uint32_t)call->program_arithmetic : arithmetic_get();
    child->image = rank->image;
    child->image.started = g_ptr_array_copy(rank->image.started, NULL, NULL);
    proc_start(proc, context, rank_node(rank), run_child);
    child->task.gate.error_number = rank->task.gate.error_number;
    heap_copy(&child->heap, &rank->heap);
    rank_memory_take(child, rank->memory_bytes);
    process_copy(child->process, rank->process);
    address_space_fork(rank, child);
    return proc->pid;
}

/* clang-format off */
LIBC_SYSTEM(pid_t, fork, (void), fork_process(rank))
/* clang-format on */

/* POSIX lets vfork be fork. */
LIBC_ALIAS(vfork, fork);
LIBC_ALIAS(_Fork, fork);

/* `pid` is as for waitpid and kill: a process, 0 for the caller's group, -1 for all, or a group negated. */
static bool is_meant(const struct proc *proc, const struct proc *caller, pid_t pid)
{
    return pid > 0 ? proc->pid == pid : pid == -1 || proc->group == (pid ? -(int64_t)pid : caller->group);
}

struct child_wait {
    struct wait wait;
    const struct proc *parent;
    pid_t pid;
};

static int32_t describe_wait(const struct wait *wait, GString *text)
{
    const struct child_wait *own = OWNER(wait, const struct child_wait, wait);
    const GPtrArray *procs = own->parent->family->procs;
    g_string_append(text, "for the end of pid");
    for (unsigned i = 0; i < procs->len; i++) {
        const struct proc *proc = procs->pdata[i];
        if (proc->parent == own->parent && is_meant(proc, own->parent, own->pid))
            g_string_append_printf(text, " %d", proc->pid);
    }
    return -1;
}

/* Sets *found to a child that has something to report. Returns whether any child is meant at all. */
static bool find_child(const struct proc *parent, pid_t pid, int options, struct proc **found)
{
    bool has_any = false;
    for (unsigned i = 0; i < parent->family->procs->len && !*found; i++) {
        struct proc *proc = parent->family->procs->pdata[i];
        if (proc->parent != parent || !is_meant(proc, parent, pid))
            continue;
        has_any = true;
        if (proc->state == PROC_ZOMBIE || (proc->rank && proc->has_stop_to_report && options & WUNTRACED))
            *found = proc;
    }
    return has_any;
}

static pid_t collect(struct proc *child, int *status, int options, struct rusage *used)
{
    pid_t pid = child->pid;
    time_ns cpu_ns = child->cpu_ns + child->children_cpu_ns;
    if (status)
        *status = child->status;
    if (used)
        *used = (struct rusage){.ru_utime = as_timeval(cpu_ns)};
    if (options & WNOWAIT)
        return pid;
    child->has_stop_to_report = false;
    if (child->state == PROC_ZOMBIE) {
        child->parent->children_cpu_ns += cpu_ns;
        proc_reap(child);
    }
    return pid;
}

pid_t wait_for_child(struct rank *rank, pid_t pid, int *status, int options, struct rusage *used)
{
    struct proc *parent = proc_of(rank), *child = NULL;
    if (!parent)
        return -ECHILD;
    proc_ask_gpm(rank, GPM_WAIT, "wait()");
    struct child_wait wait = {{describe_wait}, parent, pid};
    unsigned interruptions = signal_interruptions(rank->process);
    while (find_child(parent, pid, options, &child)) {
        if (child)
            return collect(child, status, options, used);
        if (options & WNOHANG)
            return 0;
        if (signal_interruptions(rank->process) != interruptions)
            return -EINTR;
        rank_block(rank, &wait.wait);
    }
    return -ECHILD;
}

/* clang-format off */
LIBC_SYSTEM(pid_t, wait, (int *status), wait_for_child(rank, -1, status, 0, NULL))
LIBC_SYSTEM(pid_t, waitpid, (pid_t pid, int *status, int options), wait_for_child(rank, pid, status, options, NULL))
LIBC_SYSTEM(pid_t, wait3, (int *status, int options, struct rusage *used), wait_for_child(rank, -1, status, options, used))
LIBC_SYSTEM(pid_t, wait4, (pid_t pid, int *status, int options, struct rusage *used),
    wait_for_child(rank, pid, status, options, used))
/* clang-format on */

LIBC(int, waitid, (idtype_t kind, id_t id, siginfo_t *facts, int options))
{
    int status = 0;
    pid_t wanted = kind == P_ALL ? -1 : kind == P_PID ? (pid_t)id : (pid_t)-id;
    pid_t pid = wait_for_child(SYSTEM_CALL("waitid"), wanted, &status, options, NULL);
    *facts = (siginfo_t){0};
    if (pid > 0) {
        facts->si_signo = SIGCHLD;
        facts->si_pid = pid;
        facts->si_code = WIFEXITED(status) ? CLD_EXITED : WIFSTOPPED(status) ? CLD_STOPPED : CLD_KILLED;
        facts->si_status = WIFSIGNALED(status) ? WTERMSIG(status) : WEXITSTATUS(status);
    }
    return (int)posix_result(MIN(pid, 0));
}

/* A signal stays within its application. */
static int send_signal(struct rank *rank, pid_t pid, int number)
{
    const struct proc *caller = proc_of(rank);
    if (number < 0 || number >= NSIG)
        return -EINVAL;
    if (pid == process_id(rank) || (!caller && (!pid || pid == -process_id(rank))))
        return t3e_libc_raise(number);
    if (!caller)
        return -EPERM;
    proc_ask_gpm(rank, GPM_SIGNAL, "kill()");
    int result = -ESRCH;
    for (unsigned i = 0; i < caller->family->procs->len; i++) {
        struct proc *proc = caller->family->procs->pdata[i];
        if (!is_meant(proc, caller, pid) || (pid == -1 && proc == caller))
            continue;
        result = 0;
        if (number)
            proc_signal(proc, number);
    }
    t3e_libc_raise(0); /* takes what it has sent to itself */
    return result;
}

/* The caller for 0. NULL if there is none. */
static struct proc *named(const struct proc *caller, pid_t pid)
{
    return proc_find(caller->family, pid ? pid : caller->pid);
}

static int set_group(struct rank *rank, pid_t pid, pid_t group)
{
    const struct proc *caller = proc_require(rank);
    if (!caller || group < 0)
        return caller ? -EINVAL : -ENOSYS;
    proc_ask_gpm(rank, GPM_SIGNAL, "setpgid()");
    struct proc *proc = named(caller, pid);
    if (!proc || (proc != caller && proc->parent != caller))
        return -ESRCH;
    proc->group = group ? group : proc->pid;
    return 0;
}

static pid_t begin_session(struct rank *rank)
{
    struct proc *proc = proc_require(rank);
    if (!proc || proc->group == proc->pid)
        return proc ? -EPERM : -ENOSYS;
    proc_ask_gpm(rank, GPM_SIGNAL, "setsid()");
    return proc->session = proc->group = proc->pid;
}

static pid_t group_of(const struct rank *rank, pid_t pid, bool wants_session)
{
    if (!proc_of(rank))
        return process_id(rank);
    const struct proc *proc = named(proc_of(rank), pid);
    return !proc ? -ESRCH : wants_session ? proc->session : proc->group;
}

/* clang-format off */
LIBC_SYSTEM(int, kill, (pid_t pid, int number), send_signal(rank, pid, number))
LIBC_SYSTEM(int, killpg, (pid_t group, int number), group < 0 ? -EINVAL : send_signal(rank, -group, number))
LIBC_SYSTEM(int, setpgid, (pid_t pid, pid_t group), set_group(rank, pid, group))
LIBC_SYSTEM(int, setpgrp, (void), set_group(rank, 0, 0))
LIBC_SYSTEM(pid_t, setsid, (void), begin_session(rank))
LIBC_SYSTEM(pid_t, getpgrp, (void), group_of(rank, 0, false))
LIBC_SYSTEM(pid_t, getpgid, (pid_t pid), group_of(rank, pid, false))
LIBC_SYSTEM(pid_t, getsid, (pid_t pid), group_of(rank, pid, true))
/* clang-format on */

LIBC_ALIAS(sigqueue, kill);

LIBC(pid_t, getppid, (void))
{
    const struct proc *proc = proc_of(current_rank());
    return proc && proc->parent ? proc->parent->pid : INIT_PID;
}
