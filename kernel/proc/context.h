/* A context: one program running on one PE that the GRM did not launch. Forked children, programs started by
 * exec and users' servers run in one. It is a program_app with one rank, so the C library treats it like any
 * other; its `app` only tells that library its name, pid and nice value, and is in no queue or table. */
#pragma once

#include "kernel/proc/program_app.h"

/* Makes a context like `model`, with its machine, terminal, nice value and callbacks. Its rank has no image
 * yet. NULL if the host has no room. */
struct program_app *context_new(const struct program_app *model, struct program *program, const char *name);

/* Loads the program afresh, with copies of the two lists. */
bool context_load(struct program_app *context, char *const *arguments, char *const *environment,
                  GError **error);

static inline struct rank *context_rank(const struct program_app *context)
{
    return context->world.ranks;
}

/* Not from its own fiber. The program and the terminal stay open. */
void context_free(struct program_app *context);
