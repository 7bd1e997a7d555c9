#include "pe/crash.h"

#include "pe/task.h"

#include <string.h>
#include <unistd.h>

static void *copy_failed[5];
static volatile sig_atomic_t copying;

static void on_fatal_signal(int number)
{
    if (copying) {
        copying = false;
        __builtin_longjmp(copy_failed, 1);
    }
    if (current_task)
        task_end(current_task, number);
    signal(number, SIG_DFL);
    raise(number);
}

static void on_watchdog(G_GNUC_UNUSED int number)
{
    copying = false;
    if (current_task)
        task_end(current_task, SIGINT);
}

void crash_handlers_install(void)
{
    static char stack[256 * 1024];
    static bool installed;
    if (installed)
        return;
    installed = true;
    sigaltstack(&(stack_t){.ss_sp = stack, .ss_size = sizeof stack}, NULL);
    /* The handlers leave by a jump, so nothing may stay blocked. */
    struct sigaction action = {.sa_handler = on_fatal_signal,
                               .sa_flags = SA_ONSTACK | SA_NODEFER | SA_RESTART};
    static const int fatal[] = {SIGSEGV, SIGBUS, SIGFPE, SIGILL, SIGTRAP};
    for (size_t i = 0; i < G_N_ELEMENTS(fatal); i++)
        sigaction(fatal[i], &action, NULL);
    action.sa_handler = on_watchdog;
    sigaction(SIGALRM, &action, NULL);
}

bool guarded_copy(void *to, const void *from, size_t bytes)
{
    if (!bytes)
        return true;
    if (!to || !from)
        return false;
    if (__builtin_setjmp(copy_failed))
        return false;
    copying = true;
    __atomic_signal_fence(__ATOMIC_SEQ_CST);
    memmove(to, from, bytes);
    __atomic_signal_fence(__ATOMIC_SEQ_CST);
    copying = false;
    return true;
}

void crash_watchdog_arm(void)
{
    if (current_task)
        alarm(1);
}

void crash_watchdog_disarm(void)
{
    alarm(0);
}
