/* A rank's signals: those that it raises itself, those of other processes, and its alarm. The host's handlers
 * are never touched, so a fault such as SIGSEGV ends the application whatever the program asked for. */
#include "kernel/libc/process.h"
#include "kernel/proc/family.h"

#include <sys/time.h>

struct signals {
    struct sigaction actions[NSIG];
    sigset_t blocked, pending;
    unsigned handled, interruptions;
    time_ns interval_ns; /* of the alarm */
};

static struct signals *signals_of(struct process *process)
{
    return process->signals = process->signals ? process->signals : g_new0(struct signals, 1);
}

unsigned signals_handled(const struct process *process)
{
    return process->signals ? process->signals->handled : 0;
}

unsigned signal_interruptions(const struct process *process)
{
    return process->signals ? process->signals->interruptions : 0;
}

bool signal_is_ignored(const struct process *process, int number)
{
    return process->signals && process->signals->actions[number].sa_handler == SIG_IGN;
}

struct signals *signals_copy(const struct signals *signals)
{
    struct signals *copy = g_memdup2(signals, sizeof *signals);
    if (copy)
        sigemptyset(&copy->pending);
    return copy;
}

void signals_reset_handlers(struct process *process, const struct process *before)
{
    for (int number = 1; process->signals && number < NSIG; number++) {
        if (!signal_is_ignored(process, number))
            process->signals->actions[number] = (struct sigaction){.sa_handler = SIG_DFL};
    }
    if (process->signals && before)
        process->signals->pending = before->signals->pending;
}

void signals_arrange(struct process *process, const sigset_t *mask, const sigset_t *defaults)
{
    if (mask)
        signals_of(process)->blocked = *mask;
    for (int number = 1; defaults && number < NSIG; number++) {
        if (sigismember(defaults, number) > 0)
            signals_of(process)->actions[number].sa_handler = SIG_DFL;
    }
}

static bool stops(int number)
{
    return number == SIGSTOP || number == SIGTSTP || number == SIGTTIN || number == SIGTTOU;
}

static bool is_signal(int number)
{
    return number > 0 && number < NSIG;
}

static bool is_harmless(int number)
{
    return number == SIGCHLD || number == SIGCONT || number == SIGURG || number == SIGWINCH;
}

static void handle(struct signals *signals, int number)
{
    struct sigaction action = signals->actions[number];
    if (action.sa_handler == SIG_IGN || (action.sa_handler == SIG_DFL && is_harmless(number)))
        return;
    if (action.sa_handler == SIG_DFL && stops(number) && proc_of(current_rank())) {
        proc_stop(proc_of(current_rank()), number);
        return;
    }
    if (action.sa_handler == SIG_DFL)
        crash_now(number, NULL);
    signals->handled++;
    signals->interruptions += !(action.sa_flags & SA_RESTART);
    if (action.sa_flags & SA_RESETHAND)
        signals->actions[number].sa_handler = SIG_DFL;
    siginfo_t facts = {.si_signo = number};
    rank_upcall(current_rank(), (const void *)action.sa_handler, (uintptr_t[6]){WORD(number), WORD(&facts)});
}

static void handle_pending(struct task *task)
{
    struct signals *signals = signals_of(OWNER(task, struct rank, task)->process);
    for (int number = 1; number < NSIG; number++) {
        if (sigismember(&signals->pending, number) > 0 &&
            (number == SIGKILL || number == SIGSTOP || !sigismember(&signals->blocked, number))) {
            sigdelset(&signals->pending, number);
            handle(signals, number);
        }
    }
}

void signal_send(struct rank *rank, int number)
{
    sigaddset(&signals_of(rank->process)->pending, number);
    rank->task.interrupt = handle_pending;
    rank_wake(rank);
}

LIBC(int, raise, (int number))
{
    if (number && !is_signal(number))
        return (int)posix_result(-EINVAL);
    if (number)
        sigaddset(&signals_of(current_process())->pending, number);
    handle_pending(current_task);
    return 0;
}

LIBC_ALIAS(gsignal, raise);

LIBC(int, pthread_kill, (G_GNUC_UNUSED pthread_t thread, int number))
{
    return t3e_libc_raise(number) < 0 ? errno : 0;
}

LIBC(int, sigpending, (sigset_t * set))
{
    *set = signals_of(current_process())->pending;
    return 0;
}

LIBC(int, siginterrupt, (int number, int interrupts))
{
    if (!is_signal(number))
        return (int)posix_result(-EINVAL);
    int *flags = &signals_of(current_process())->actions[number].sa_flags;
    *flags = interrupts ? *flags & ~SA_RESTART : *flags | SA_RESTART;
    return 0;
}

LIBC(void, abort, (void))
{
    struct process *process = current_process();
    if (process->signals && process->signals->actions[SIGABRT].sa_handler != SIG_DFL) {
        process->signals->actions[SIGABRT].sa_flags |= SA_RESETHAND;
        handle(process->signals, SIGABRT);
    }
    crash_now(SIGABRT, NULL);
}

LIBC(int, sigaction, (int number, const struct sigaction *action, struct sigaction *old))
{
    if (!is_signal(number) || (action && (number == SIGKILL || number == SIGSTOP)))
        return (int)posix_result(-EINVAL);
    struct sigaction *own = &signals_of(current_process())->actions[number], before = *own;
    if (action)
        *own = *action;
    if (old)
        *old = before;
    return 0;
}

static sighandler_t set_handler(int number, sighandler_t handler, int flags)
{
    struct sigaction action = {.sa_handler = handler, .sa_flags = flags};
    return t3e_libc_sigaction(number, &action, &action) < 0 ? SIG_ERR : action.sa_handler;
}

LIBC(sighandler_t, signal, (int number, sighandler_t handler))
{
    return set_handler(number, handler, SA_RESTART);
}

LIBC_ALIAS(bsd_signal, signal);
LIBC_ALIAS(sigset, signal);

/* What signal is in a program that asks for strict C. */
LIBC(sighandler_t, sysv_signal, (int number, sighandler_t handler))
{
    return set_handler(number, handler, SA_RESETHAND);
}

LIBC(int, sigprocmask, (int how, const sigset_t *set, sigset_t *old))
{
    sigset_t *blocked = &signals_of(current_process())->blocked, before = *blocked;
    for (int number = 1; set && number < NSIG; number++) {
        bool named = sigismember(set, number) > 0;
        if (named || how == SIG_SETMASK)
            (named && how != SIG_UNBLOCK ? sigaddset : sigdelset)(blocked, number);
    }
    if (old)
        *old = before;
    handle_pending(current_task);
    return 0;
}

LIBC_ALIAS(pthread_sigmask, sigprocmask);

/* BSD's form, with a bit for each of the first signals. */
LIBC(int, sigsetmask, (int bits))
{
    enum { BITS = 31 };
    sigset_t set, old;
    int old_bits = 0;
    sigemptyset(&set);
    for (int i = 0; i < BITS; i++) {
        if (bits >> i & 1)
            sigaddset(&set, i + 1);
    }
    t3e_libc_sigprocmask(SIG_SETMASK, &set, &old);
    for (int i = 0; i < BITS; i++)
        old_bits |= (sigismember(&old, i + 1) > 0) << i;
    return old_bits;
}

LIBC(int, sigsuspend, (const sigset_t *mask))
{
    struct rank *rank = SYSTEM_CALL("sigsuspend");
    unsigned handled = signals_handled(rank->process);
    sigset_t old;
    t3e_libc_sigprocmask(SIG_SETMASK, mask, &old);
    if (signals_handled(rank->process) == handled)
        sleep_until(rank, TIME_NEVER);
    t3e_libc_sigprocmask(SIG_SETMASK, &old, NULL);
    return (int)posix_result(-EINTR);
}

/* No handler ever needs another stack. */
LIBC(int, sigaltstack, (G_GNUC_UNUSED const stack_t *stack, stack_t *old))
{
    if (old)
        *old = (stack_t){.ss_flags = SS_DISABLE};
    return 0;
}

/* A rank that is computing notices when its slice ends. */
static void ring(struct event *event)
{
    struct process *process = OWNER(event, struct process, alarm);
    struct rank *rank = process->rank;
    if (process->signals->interval_ns && process->alarm_ns < TIME_LIMIT)
        clock_schedule(rank->task.pe->clock, event, process->alarm_ns += process->signals->interval_ns);
    signal_send(rank, SIGALRM);
}

/* Returns what was left of the alarm before. */
static time_ns set_alarm(struct rank *rank, time_ns after_ns, time_ns interval_ns)
{
    struct process *process = rank->process;
    charge_local_call(rank);
    task_sync(&rank->task);
    struct clock *clock = rank->task.pe->clock;
    time_ns left_ns = event_scheduled(&process->alarm) ? MAX(1, process->alarm_ns - clock->now) : 0;
    clock_cancel(clock, &process->alarm);
    signals_of(process)->interval_ns = interval_ns;
    rank->task.onlookers += !process->alarm.fire;
    process->alarm.fire = ring;
    if (after_ns && clock->now < TIME_LIMIT)
        clock_schedule(clock, &process->alarm, process->alarm_ns = clock->now + after_ns);
    return left_ns;
}

LIBC(unsigned, alarm, (unsigned seconds))
{
    return (unsigned)((set_alarm(SYSTEM_CALL("alarm"), MIN(seconds * SECOND, TIME_LIMIT), 0) + SECOND - 1) /
                      SECOND);
}

LIBC(useconds_t, ualarm, (useconds_t after, useconds_t interval))
{
    return (useconds_t)(set_alarm(SYSTEM_CALL("alarm"), after * MICROSECOND, interval * MICROSECOND) /
                        MICROSECOND);
}

static time_ns from_timeval(struct timeval span)
{
    return CLAMP(span.tv_sec, 0, TIME_LIMIT / SECOND) * SECOND + CLAMP(span.tv_usec, 0, 999999) * MICROSECOND;
}

LIBC(int, setitimer, (int which, const struct itimerval *timer, struct itimerval *old))
{
    struct rank *rank = SYSTEM_CALL("alarm");
    if (which != ITIMER_REAL)
        return (int)posix_result(-EINVAL);
    time_ns interval_ns = signals_of(rank->process)->interval_ns;
    time_ns left_ns = set_alarm(rank, from_timeval(timer->it_value), from_timeval(timer->it_interval));
    if (old)
        *old = (struct itimerval){as_timeval(interval_ns), as_timeval(left_ns)};
    return 0;
}

LIBC(int, getitimer, (int which, struct itimerval *timer))
{
    struct process *process = current_process();
    bool is_set = which == ITIMER_REAL && event_scheduled(&process->alarm);
    *timer = (struct itimerval){
        as_timeval(is_set ? process->signals->interval_ns : 0),
        as_timeval(is_set ? MAX(MICROSECOND, process->alarm_ns - task_now(current_task)) : 0)};
    return 0;
}
