#include "pe/watchdog.h"

#include "pe/crash.h"
#include "pe/guarded.h"
#include "pe/task.h"

#include <unistd.h>

static volatile sig_atomic_t has_fired;
static const struct clock *watched_clock;

void watchdog_cut_off(struct host_thread *thread, struct task *task)
{
    task->cut_off = true;
    pthread_kill(thread->id, SIGALRM);
}

/* The main thread may be stuck in one task and then wait for another, so the alarm is set again. */
__attribute__((noinline)) static void take_watchdog(void)
{
    struct host_thread *thread = this_thread(), *stuck = thread->awaited ? thread->awaited : thread;
    struct task *task = stuck->task;
    if (thread == &main_thread)
        watchdog_arm(watched_clock);
    if (!task)
        return;
    if (thread == &main_thread)
        has_fired = true;
    if (stuck != thread) {
        watchdog_cut_off(stuck, task);
        return;
    }
    guard.is_up = false;
    task->cut_off = true;
    crash_now(SIGINT, "interrupted while no virtual time was passing");
}

IN_HANDLER void watchdog_on_alarm(int number, siginfo_t *info, G_GNUC_UNUSED void *context)
{
    /* The host may give an alarm to any thread, but it is the main one's. */
    if (info->si_code != SI_TKILL && gettid() != getpid()) {
        tgkill(getpid(), getpid(), number);
        return;
    }
    if (current_task && this_thread() != &main_thread && !current_task->cut_off)
        return;
    if (current_task)
        gate_restore_thread_pointer();
    take_watchdog();
}

void watchdog_start(const struct clock *clock)
{
    watched_clock = clock;
    alarm(1);
}

void watchdog_arm(const struct clock *clock)
{
    if ((clock && clock->is_running) || current_task || main_thread.awaited)
        watchdog_start(clock);
}

void watchdog_disarm(void)
{
    alarm(0);
    watched_clock = NULL;
}

bool watchdog_has_fired(void)
{
    bool had_fired = has_fired;
    has_fired = false;
    return had_fired;
}
