/* Where an application's virtual time is not to be trusted. When a program ends well, a note on standard
 * error says so too, which keeps the program's own output clean. */
#pragma once

#include "kernel/proc/app.h"

#include <jansson.h>

/* Adds `uncounted` and `unchecked` to the result of a program that has ended, where they apply. */
void caveats_add(json_t *result, const struct app *app);
