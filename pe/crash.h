/* Keeps a program's fatal signals from ending the emulator: they end the task that was running. */
#pragma once

#include "pe/threads.h"

enum { CRASH_FRAMES = 8 };

struct crash {
    const char *cause;   /* or NULL, where the signal says it all */
    const char *address; /* that could not be reached */
    bool has_address;
    bool in_library; /* rather than in the program's own code */
    int frame_count;
    const char *frames[CRASH_FRAMES];     /* places in the program and its libraries, innermost first */
    const char *frame_ends[CRASH_FRAMES]; /* of each on the stack, just above its return address; or NULL */
};

/* Ends the running task as if by that signal, and records where it was. `cause` is a constant, or NULL. */
G_NORETURN void crash_now(int signal, const char *cause);

/* For the handler of a signal, which may find a program's thread-local data in the place of the host's. The
 * sanitizers need theirs. */
#define IN_HANDLER __attribute__((no_sanitize("address", "thread"), no_stack_protector))

/* crash_now, from such a handler. */
G_NORETURN void crash_from_handler(int signal, const char *cause);

/* The running task's places in its program, as a crash would record them. */
void crash_walk_stack(struct crash *crash);

/* For the main thread, any number of times. */
void crash_handlers_install(void);

/* The one way in and out of a program's memory. False if either range is not mapped; the caller then blames
 * the buffer's owner, whoever happens to be running. The ranges may overlap. */
G_GNUC_WARN_UNUSED_RESULT bool guarded_copy(void *to, const void *from, size_t bytes);

/* For the handler of Ctrl-C: if the present event has still not ended a second later, the task that holds it
 * up ends with SIGINT. A loop in code that does not count never yields. */
struct clock;
void crash_watchdog_arm(const struct clock *clock);
void crash_watchdog_disarm(void);

/* Ends the task at once, as the watchdog does, if that other thread is running it. */
void crash_cut_off(struct host_thread *thread, struct task *task);

/* As crash_watchdog_arm, before an event that is known never to end. */
void crash_watchdog_start(const struct clock *clock);

/* Whether it has ended a task since this was last asked. */
bool crash_watchdog_has_fired(void);
