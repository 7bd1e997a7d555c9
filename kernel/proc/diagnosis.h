/* What the user is told about a program that went wrong. */
#pragma once

#include "kernel/proc/program_app.h"

/* For a world in which every rank that lives is blocked. */
char *diagnose_deadlock(const struct world *world);

/* For a rank whose task was ended by a signal. */
char *diagnose_crash(const struct rank *rank);

/* `why`, and the place of the call that failed, if one did. */
char *diagnose_failure(const struct world *world, const char *why);
