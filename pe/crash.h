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
