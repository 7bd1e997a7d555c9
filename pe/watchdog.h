/* Lets Ctrl-C end a task that never yields, as a loop in code that does not count would. */
#pragma once

#include "pe/clock.h"
#include "pe/threads.h"

/* For the handler of Ctrl-C: if the present event has still not ended a second later, the task that holds it
 * up ends with SIGINT. */
void watchdog_arm(const struct clock *clock);
void watchdog_disarm(void);

/* Ends the task at once, as the watchdog does, if that other thread is running it. */
void watchdog_cut_off(struct host_thread *thread, struct task *task);

/* As watchdog_arm, before an event that is known never to end. */
void watchdog_start(const struct clock *clock);

/* Whether it has ended a task since this was last asked. */
bool watchdog_has_fired(void);

/* The handler of SIGALRM, which crash_handlers_install sets. */
void watchdog_on_alarm(int number, siginfo_t *info, void *context);
