/* Fibers: stacks that the host enters and that leave again. One runs at a time, and they do not nest. */
#pragma once

#include "pe/base.h"

struct fiber {
    void *resume[5];
    void (*entry)(struct fiber *fiber); /* must end with a fiber_leave that is never resumed */
    char *stack;
    size_t stack_bytes;
    int saved_errno;
    bool started;
};

/* Runs the fiber until it leaves. */
void fiber_enter(struct fiber *fiber);

/* Returns when the fiber is next entered. Also works from a signal handler, if the fiber is then abandoned.
 */
void fiber_leave(struct fiber *fiber);

/* Call before the stack's memory is used for anything else. */
void fiber_abandon(struct fiber *fiber);
