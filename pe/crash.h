/* Keeps a program's fatal signals from ending the emulator: they end the task that was running. */
#pragma once

#include "pe/base.h"

enum { CRASH_FRAMES = 8 };

#define CRASH_STACK_OVERFLOW "stack overflow (pe.stack sets the size)"

struct crash {
    const char *cause;   /* or NULL, where the signal says it all */
    const char *address; /* that could not be reached */
    bool has_address;
    bool in_library; /* rather than in the program's own code */
    int frame_count;
    size_t frames[CRASH_FRAMES]; /* places in the program, innermost first, as offsets in its image */
};

/* Ends the running task as if by that signal, and records where it was. `cause` is a constant, or NULL. */
G_NORETURN void crash_now(int signal, const char *cause);

/* May be called any number of times. */
void crash_handlers_install(void);

/* The one way in and out of a program's memory. False if either range is not mapped; the caller then blames
 * the buffer's owner, whoever happens to be running. The ranges may overlap. */
G_GNUC_WARN_UNUSED_RESULT bool guarded_copy(void *to, const void *from, size_t bytes);

/* The same, for data that would leave the host's caches before it is read. The two may not overlap. */
bool guarded_stream(void *to, const void *from, size_t bytes);

/* For the handler of Ctrl-C: if a task is running and has still not yielded a second later, it ends with
 * SIGINT. A loop with an empty body has no counting hook, and never yields. */
void crash_watchdog_arm(void);
void crash_watchdog_disarm(void);
