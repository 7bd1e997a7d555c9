/* Fibers: stacks that the host enters and that leave again. A thread runs one at a time, since they do not
 * nest. The main thread starts each, and any may go on with it. */
#pragma once

#include "pe/base.h"

#include <fenv.h>
#include <locale.h>

struct fiber {
    void *resume[5];
    void (*entry)(struct fiber *fiber); /* must end with a fiber_leave that is never resumed */
    char *stack;
    size_t stack_bytes;
    int saved_errno;
    bool started;

    /* Its rounding mode, traps and exception flags, which no one else must see. */
    uint32_t arithmetic;
    bool has_long_arithmetic;
    fenv_t long_arithmetic;
    locale_t locale; /* or NULL, for the emulator's */

    void *race_record; /* ThreadSanitizer's */
};

/* Runs the fiber until it leaves. */
void fiber_enter(struct fiber *fiber);

/* Returns when the fiber is next entered. Also works from a signal handler, if the fiber is then abandoned.
 */
void fiber_leave(struct fiber *fiber);

/* The C library keeps one list of the stdio calls under way for the whole host thread, and it must be empty
 * between fibers. To leave from inside such a call, swap the list for NULL, and later swap it back. */
void *fiber_swap_library_calls(void *list);

/* Call before frames of the running fiber may be dropped without returning. It only matters to ASan. */
void fiber_forget_red_zones(void);

/* Call before the stack's memory is used for anything else. */
void fiber_abandon(struct fiber *fiber);
