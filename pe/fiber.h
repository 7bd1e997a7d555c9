/* Fibers: stacks that the host enters and that leave again. One runs at a time, and they do not nest. */
#pragma once

#include "pe/base.h"

#include <fenv.h>

struct fiber {
    void *resume[5];
    void (*entry)(struct fiber *fiber); /* must end with a fiber_leave that is never resumed */
    char *stack;
    size_t stack_bytes;
    int saved_errno;
    bool started;
    bool own_arithmetic; /* it may change the rounding mode or the like, which no one else must see */
    fenv_t arithmetic;
};

/* Runs the fiber until it leaves. */
void fiber_enter(struct fiber *fiber);

/* Returns when the fiber is next entered. Also works from a signal handler, if the fiber is then abandoned.
 */
void fiber_leave(struct fiber *fiber);

/* The C library keeps one list of the stdio calls under way for the whole host thread, and it must be empty
 * between fibers. To leave from inside such a call, swap the list for NULL, and later swap it back. */
void *fiber_swap_library_calls(void *list);

/* Call before the stack's memory is used for anything else. */
void fiber_abandon(struct fiber *fiber);
