/* The result of mpprun --profile, and its text. */
#pragma once

#include "ipc/profile.h"

#include <jansson.h>

json_t *profile_result(const struct profile *profile);
void profile_show(const json_t *result, int64_t ranks);
