/* The result of mpprun --profile, and its text. */
#pragma once

#include "ipc/watch/profile.h"
#include "kernel/proc/app.h"

#include <jansson.h>

json_t *profile_result(const struct profile *profile, const struct app *app);
void profile_show(const json_t *result);
