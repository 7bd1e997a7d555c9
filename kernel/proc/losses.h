/* The kernel's side of mpprun --survive: which failures end one rank alone, and the record of them. */
#pragma once

#include "kernel/proc/program_app.h"

struct loss {
    int32_t rank;
    logical_pe pe;
    time_ns when_ns;
    enum app_state state; /* these two say how the application would have ended without --survive */
    int exit_status;
    char *why;
};

/* As a run starts. */
void losses_open(struct program_app *own);

/* Each returns false if the whole application is to end as usual. The first is a body's `outlives`. */
bool losses_take_pe(struct app *app, const struct node *node);
bool losses_take_ended(struct rank *rank);

/* If a loss has reached the default error handler, ends the application as that loss would have. */
bool losses_end_if_fatal(struct program_app *own);
