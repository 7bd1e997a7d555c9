/* The storm with a way back. The plan is run straight; then whole, with a rewind to a random instant and the
 * same commands from there; and then in two processes, with a save and a load at that instant. What is
 * printed afterwards, which ends with every application's fate and the whole log, must be the same each time.
 */
#pragma once

#include "tests/storm/plan.h"

/* Gives the straight run's digest, for g_free, or NULL. */
char *check_going_back(const struct plan *plan, GError **error);
